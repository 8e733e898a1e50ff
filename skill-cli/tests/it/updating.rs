//! `status`, `install --prune`, several agents at once, and dependencies' own settings.

use std::fs;

use include_skill::SkillSet;
use include_skill::install::Installer;
use include_skill_testing::lacks;
use serde_json::json;

use crate::command::Project;
use crate::installing::{drinks, manifest, skill};
#[cfg(feature = "run")]
use crate::run::{Server, says};

impl Project {
    pub(crate) fn has(&self, path: &str) -> bool {
        self.path().join(path).exists()
    }

    pub(crate) fn without(self, folder: &str) -> Self {
        fs::remove_dir_all(self.path().join(folder)).unwrap();
        self
    }
}

#[test]
fn status_fails_unless_every_copy_is_current() {
    let project = drinks();
    project.output(&["install", "skills/tea"]);
    assert_eq!(
        project.output(&["status", "skills/tea"]),
        "current    .agents/skills/tea\n"
    );
    let ran = project.run(&["status", "skills", "--format", "json", "--to", "."]);
    assert_eq!((ran.code, ran.rows().len()), (1, 2));
    assert_eq!(
        ran.rows()[1],
        json!({"name": "tea", "status": "missing", "path": "tea", "source": null})
    );
    let project = project.file("skills/tea/SKILL.md", &skill("tea", "Steep."));
    let ran = project.run(&["status", "skills/tea"]);
    assert!(ran.code == 1 && ran.stdout.starts_with("outdated"));
}

#[test]
fn each_folder_of_several_agents_is_written_once() {
    let project = drinks();
    let agents = ["--agent", "codex", "--agent", "claude,cursor"];
    assert_eq!(
        project.output(&[&["install", "skills/tea"], &agents[..]].concat()),
        "installed  .agents/skills/tea\ninstalled  .claude/skills/tea\n"
    );
    let all = project.output(&["install", "skills/tea", "--agent", "all"]);
    assert_eq!(all.matches("current").count(), 2);
    assert!(project.has(".windsurf/skills/tea"));
    let removed = project.output(&["uninstall", "tea", "--agent", "all"]);
    assert_eq!(removed.matches("removed").count(), all.lines().count());
}

#[test]
fn detected_agents_are_those_of_the_machine_and_of_the_project() {
    let project = drinks().file(".github/workflows/ci.yml", "");
    let install = ["install", "skills/tea", "--agent", "detected"];
    let ran = project.run(&install);
    assert!(ran.code == 1 && ran.stderr.contains("no agent was detected"));

    let project = project
        .file("home/.claude/settings.json", "")
        .file(".kiro/x", "");
    assert_eq!(
        project.output(&install),
        "installed  .claude/skills/tea\ninstalled  .kiro/skills/tea\n"
    );
}

#[test]
fn variables_move_the_folders_of_the_agents_that_read_them() {
    for (variable, value, agent, folder) in [
        ("CLAUDE_CONFIG_DIR", "$/moved", "claude", "moved/skills"),
        ("CLAUDE_CONFIG_DIR", "", "claude", "home/.claude/skills"),
        ("CODEX_HOME", "$/moved", "codex", "moved/skills"),
        ("CODEX_HOME", "$/moved", "shared", "home/.agents/skills"),
        (
            "XDG_CONFIG_HOME",
            "$/moved",
            "opencode",
            "moved/opencode/skills",
        ),
        (
            "XDG_CONFIG_HOME",
            "relative",
            "opencode",
            "home/.config/opencode/skills",
        ),
        (
            "XDG_CONFIG_HOME",
            "$/moved",
            "cursor",
            "home/.cursor/skills",
        ),
    ] {
        let project = drinks();
        let mut command = project.command(&["install", "skills/tea", "--user", "--agent", agent]);
        command.env(
            variable,
            value.replace('$', project.path().to_str().unwrap()),
        );
        assert!(command.output().unwrap().status.success());
        assert!(
            project.has(&format!("{folder}/tea")),
            "{variable}={value} {agent}"
        );
    }
}

#[test]
#[cfg(feature = "run")]
fn discovery_finds_a_copy_under_the_variable_that_placed_it() {
    for (variable, agent) in [
        ("CLAUDE_CONFIG_DIR", "claude"),
        ("CODEX_HOME", "codex"),
        ("XDG_CONFIG_HOME", "opencode"),
    ] {
        let (project, server) = (drinks(), Server::start([says("Done.")]));
        let install = vec!["install", "skills/tea", "--user", "--agent", agent];
        for arguments in [install, server.flags("ask Hello")] {
            let mut command = project.command(&arguments);
            let output = command
                .env(variable, project.path().join("moved"))
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
        assert!(
            server.request().to_string().contains("<name>tea</name>"),
            "{variable}"
        );
    }
}

#[test]
fn the_projects_root_is_used_only_when_asked_for() {
    let project = drinks().file(".git/HEAD", "");
    let from_below = |flags: &[&str]| {
        let mut command = project.command(&[&["install", "tea"], flags].concat());
        assert!(
            command
                .current_dir(project.path().join("skills"))
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    from_below(&[]);
    assert!(project.has("skills/.agents/skills/tea") && !project.has(".agents"));
    from_below(&["--project-root"]);
    assert!(project.has(".agents/skills/tea"));
}

#[test]
fn a_dropped_skill_is_named_and_pruned_and_those_of_other_paths_stay() {
    let project = drinks()
        .file("skills/cocoa/SKILL.md", &skill("cocoa", "Stir."))
        .file("skills-too/juice/SKILL.md", &skill("juice", "Press."));
    project.output(&["install", "skills", "skills-too"]);
    let project = project
        .without("skills/tea")
        .without("skills/cocoa")
        .without("skills-too");
    let project = project.file(".agents/skills/cocoa/notes.md", "Mine.");

    for arguments in [
        &["install", "skills"][..],
        &["install", "skills", "--prune", "--dry-run"],
    ] {
        let notes = project.run(arguments).stderr;
        assert!(
            notes.contains("tea\" was renamed or dropped") && !notes.contains("juice"),
            "{notes}"
        );
    }
    project.output(&["install", "skills/coffee", "--prune"]);
    assert!(project.has(".agents/skills/tea"));

    let ran = project.run(&["install", "./skills/", "--prune", "--force"]);
    assert!(
        ran.code == 0 && ran.stderr.contains("edited, so it stays"),
        "{}",
        ran.stderr
    );
    let left = ["tea", "cocoa", "coffee", "juice"]
        .map(|name| project.has(&format!(".agents/skills/{name}")));
    assert_eq!(left, [false, true, true, true]);
}

#[test]
fn a_skill_that_is_broken_or_a_path_that_is_gone_prunes_nothing() {
    let project = drinks();
    project.output(&["install", "skills"]);
    let project = project.file("skills/tea/SKILL.md", "No frontmatter.");
    assert_eq!(project.run(&["install", "skills", "--prune"]).code, 1);
    let project = project.without("skills");
    assert_eq!(project.run(&["install", "skills", "--prune"]).code, 1);
    assert!(project.has(".agents/skills/tea") && project.has(".agents/skills/coffee"));
}

/// An application that depends on `kettle`, which depends on `lid`.
fn with_kettle(settings: &str) -> Project {
    let uses = "[dependencies]\nkettle.path = \"kettle\"\n[workspace]";
    let kettle = format!("[dependencies]\nlid.path = \"../lid\"\n{settings}");
    Project::new()
        .file("Cargo.toml", &manifest("app", uses))
        .file("kettle/Cargo.toml", &manifest("kettle", &kettle))
        .file("lid/Cargo.toml", &manifest("lid", ""))
        .file("src/lib.rs", "")
        .file("kettle/src/lib.rs", "")
        .file("lid/src/lib.rs", "")
        .file("kettle/skills/tea/SKILL.md", &skill("tea", "Boil."))
        .file("kettle/guides/descale/SKILL.md", &skill("descale", "Soak."))
        .file("lid/skills/close/SKILL.md", &skill("close", "Press."))
}

#[track_caller]
fn installs(project: &Project, expected: &[&str]) -> String {
    let ran = project.run(&["install", "--from-deps", "--to", "."]);
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    let names = ran
        .stdout
        .lines()
        .filter_map(|line| line.split_whitespace().nth(1));
    assert_eq!(names.collect::<Vec<_>>(), expected);
    ran.stderr
}

#[test]
fn a_dependencys_skills_are_where_its_symposium_table_says() {
    if lacks("cargo") {
        return;
    }
    let group = "[[package.metadata.symposium.skills]]";
    let plugin = "[[package.metadata.symposium.plugins]]";
    let no_default = "[package.metadata.symposium.defaults]\nskills = false";
    let cases: [(String, &[&str], &str); 7] = [
        (
            format!("{group}\nsource.path = \"guides\""),
            &["tea", "descale"],
            "",
        ),
        (
            format!("{group}\nsource.path = \"./skills/tea\""),
            &["tea"],
            "",
        ),
        (
            format!("{no_default}\n{group}\npath = \"guides\""),
            &["descale"],
            "",
        ),
        (
            format!("{group}\nsource.path = \"guides\"\ndepends-on = [\"tokio>=1\"]"),
            &["tea"],
            "",
        ),
        (
            format!("{plugin}\nsource.cargo = \"lid\""),
            &["tea", "close"],
            "",
        ),
        (
            format!("{plugin}\nsource.cargo = {{ name = \"urn\" }}"),
            &["tea"],
            "in the crate urn",
        ),
        (
            "[package.metadata.symposium]\nskills = 7".to_owned(),
            &["tea"],
            "passed over",
        ),
    ];
    for (settings, expected, note) in cases {
        let notes = installs(&with_kettle(&settings), expected);
        assert!(notes.contains(note), "{settings}: {notes}");
    }
}

#[test]
fn a_dependencys_own_settings_apply_but_raise_nothing() {
    if lacks("cargo") {
        return;
    }
    let settings = "[package.metadata.include-skill]\nskills = \"guides\"\nskip = [\"draft\"]\n\
                    exclude = [\"*.psd\"]\ndeny = [\"strict\"]\ntarget = [\"claude\"]";
    let faulty = skill("descale", "See [this](gone.md).").replace("Brews.", "Brews <b>.");
    let project = with_kettle(settings)
        .file("kettle/guides/descale/SKILL.md", &faulty)
        .file("kettle/guides/descale/cup.psd", "")
        .file("kettle/guides/draft/SKILL.md", &skill("draft", "Later."));
    installs(&project, &["descale"]);
    assert!(!project.has("descale/cup.psd"));
}

#[test]
fn a_downloaded_crate_cannot_name_folders_outside_itself() {
    if lacks("cargo") {
        return;
    }
    let vendored =
        "[source.crates-io]\nreplace-with = \"here\"\n[source.here]\ndirectory = \"vendor\"";
    let settings = "[package.metadata.include-skill]\nskills = \"../../skills\"";
    let project = drinks()
        .file(".cargo/config.toml", vendored)
        .file(
            "Cargo.toml",
            &manifest("app", "[dependencies]\nkettle = \"1\"\n[workspace]"),
        )
        .file("src/lib.rs", "")
        .file("vendor/kettle/Cargo.toml", &manifest("kettle", settings))
        .file("vendor/kettle/.cargo-checksum.json", "{\"files\": {}}")
        .file("vendor/kettle/src/lib.rs", "");
    assert!(installs(&project, &[]).contains("outside its package"));
}

#[test]
fn a_skill_brings_the_siblings_that_it_links_to() {
    let project = drinks()
        .file(
            "skills/tea/SKILL.md",
            &skill("tea", "Boil [water](../water/SKILL.md)."),
        )
        .file(
            "skills/water/SKILL.md",
            &skill("water", "See [a](../well/SKILL.md), [b](../tea/SKILL.md)."),
        )
        .file("skills/well/SKILL.md", &skill("well", "Draw."));
    let ran = project.run(&[
        "install",
        "skills/tea/SKILL.md",
        "-D",
        "strict",
        "--to",
        ".",
    ]);
    assert_eq!(
        ran.stdout, "installed  tea\ninstalled  water\ninstalled  well\n",
        "{}",
        ran.stderr
    );
    assert_eq!(
        project.output(&["uninstall", "skills/tea", "--to", "."]),
        "removed    tea\n"
    );

    let skills = SkillSet::load(project.path().join("skills")).unwrap();
    let installed = Installer::new(project.path().join("out"))
        .install_from(&skills, "water")
        .unwrap();
    let names: Vec<_> = installed.iter().map(|(skill, _)| skill.name()).collect();
    assert_eq!(names, ["water", "tea", "well"]);
}

#[test]
fn a_whole_project_can_be_the_path_although_it_holds_the_copies() {
    let project = drinks();
    project.output(&["install", "."]);
    let project = project
        .without("skills/coffee")
        .file("skills/tea/SKILL.md", &skill("tea", "Steep."));
    assert_eq!(
        project.output(&["install", ".", "--prune"]),
        "updated    .agents/skills/tea\nremoved    .agents/skills/coffee\n"
    );
}

#[test]
fn installing_for_claude_code_names_a_hook_that_will_not_work_there() {
    let hooks = "\nhooks: {PreToolUse: [{hooks: [{command: sh ./guard.sh}]}]}\n---";
    let project = drinks()
        .file(
            "skills/tea/SKILL.md",
            &skill("tea", "Boil.").replacen("\n---", hooks, 1),
        )
        .file("skills/tea/guard.sh", "exit 2");
    let notes = |agent| project.run(&["install", "skills", "--agent", agent]).stderr;
    assert!(notes("claude").contains("`./guard.sh` is looked up in the project"));
    assert_eq!(notes("shared"), "");
}

#[test]
fn a_dependency_that_has_dropped_all_its_skills_is_pruned() {
    if lacks("cargo") {
        return;
    }
    let project = with_kettle("");
    project.output(&["install", "--from-deps", "lid/skills"]);
    let project = project.without("kettle/skills");
    assert_eq!(
        project.output(&["install", "--from-deps", "--prune"]),
        "removed    .agents/skills/tea  from kettle 1.2.3\n"
    );
    assert!(project.has(".agents/skills/close"));
}

#[test]
#[cfg(unix)]
fn folders_that_are_read_only_or_anothers_block_no_later_run() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    let project = drinks().file("skills/tea/references/leaves.md", "Green.");
    let set_mode = |path: &str, mode| {
        fs::set_permissions(project.path().join(path), fs::Permissions::from_mode(mode)).unwrap();
    };
    // Root may delete anything, so it runs the command as another user, from where that one can.
    let is_root = fs::metadata(project.path()).unwrap().uid() == 0;
    let program = project.path().join("program");
    if is_root {
        let mut copy = std::process::Command::new("cp");
        assert!(
            copy.arg(env!("CARGO_BIN_EXE_include-skill"))
                .arg(&program)
                .status()
                .unwrap()
                .success()
        );
        set_mode("", 0o777);
    }
    let run = |arguments: &[&str]| {
        let mut command = project.command(arguments);
        if is_root {
            command = std::process::Command::new(&program);
            command
                .args(arguments)
                .current_dir(project.path())
                .uid(65534)
                .gid(65534);
        }
        let output = command.output().unwrap();
        let notes = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{notes}");
        assert!(!project.has(".agents/skills/.include-skill/.scratch"));
        notes
    };
    run(&["install", "skills"]);
    for verb in [&["install", "skills"][..], &["uninstall", "tea"]] {
        set_mode(".agents/skills/tea/references", 0o555);
        set_mode(".agents/skills/tea", 0o555);
        fs::write(
            project.path().join("skills/tea/SKILL.md"),
            skill("tea", "Steep."),
        )
        .unwrap();
        assert_eq!(run(verb), "");
    }
    if is_root {
        let litter = project.path().join(".agents/skills/coffee/__pycache__");
        fs::create_dir(&litter).unwrap();
        fs::write(litter.join("grind.pyc"), "").unwrap();
        assert!(run(&["uninstall", "coffee"]).contains("cannot be deleted"));
        assert_eq!(run(&["install", "skills"]), "");
    }
}

#[test]
fn a_skill_brings_the_sibling_that_its_script_sources() {
    let project = drinks()
        .file(
            "skills/tea/scripts/brew.sh",
            ". \"$(dirname \"$0\")/../../common/lib.sh\"",
        )
        .file("skills/common/SKILL.md", &skill("common", "Shared."))
        .file("skills/common/lib.sh", "");
    project.output(&["install", "skills/tea"]);
    assert!(project.has(".agents/skills/common/lib.sh") && !project.has(".agents/skills/coffee"));
}

#[test]
fn only_the_crates_that_are_named_are_installed() {
    if lacks("cargo") {
        return;
    }
    let uses = "[dependencies]\nkettle.path = \"kettle\"\ntea-pot.path = \"pot\"\n[workspace]";
    let project = with_kettle("")
        .file("Cargo.toml", &manifest("app", uses))
        .file("pot/Cargo.toml", &manifest("tea-pot", ""))
        .file("pot/src/lib.rs", "")
        .file("pot/skills/pour/SKILL.md", &skill("pour", "Tilt."));
    // `lid` is a folder here, and a crate that only `kettle` uses.
    for word in ["lid", "ketle", "src"] {
        let ran = project.line(&format!("install --from-deps {word}"));
        assert!(ran.code == 2 && ran.stderr.contains("choose from kettle, tea-pot"));
        assert!(!project.has(".agents"));
    }
    let copies = || ["tea", "pour"].map(|name| project.has(&format!(".agents/skills/{name}")));
    for (line, expected) in [
        ("install --from-deps tea_pot", [false, true]),
        ("install --from-deps kettle --prune", [true, true]),
        ("uninstall --from-deps tea-pot", [true, false]),
        ("uninstall --from-deps kettle,tea-pot", [false, false]),
        ("install --from-deps kettle tea-pot", [true, true]),
    ] {
        assert_eq!((project.line(line).code, copies()), (0, expected), "{line}");
    }
}
