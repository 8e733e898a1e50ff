//! `install` and `uninstall`.

use std::fs;
use std::process::Stdio;

use include_skill::Skill;
use include_skill_testing::lacks;

use crate::command::Project;

pub(crate) fn skill(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Brews.\n---\n{body}\n")
}

pub(crate) fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"1.2.3\"\nedition = \"2021\"\n{rest}\n")
}

impl Project {
    fn load(&self, path: &str) -> Skill {
        Skill::load(self.path().join(path)).unwrap()
    }

    /// The output of a run that must succeed, with `/` in its paths.
    #[track_caller]
    pub(crate) fn output(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        ran.stdout.replace('\\', "/")
    }
}

pub(crate) fn drinks() -> Project {
    Project::new()
        .file("skills/tea/SKILL.md", &skill("tea", "Boil."))
        .file("skills/coffee/SKILL.md", &skill("coffee", "Grind."))
}

#[test]
fn one_edited_copy_is_kept_and_does_not_stop_the_others() {
    let project = drinks();
    assert_eq!(
        project.output(&["install", "skills"]),
        "installed  .agents/skills/coffee\ninstalled  .agents/skills/tea\n"
    );
    let project = project
        .file(".agents/skills/coffee/SKILL.md", &skill("coffee", "Mine."))
        .file("skills/tea/SKILL.md", &skill("tea", "Steep."));
    assert_eq!(
        project.output(&["install", "skills", "--dry-run"]),
        "edited     .agents/skills/coffee\noutdated   .agents/skills/tea\n"
    );

    let ran = project.run(&["install", "skills"]);
    assert_eq!(ran.code, 1);
    assert!(ran.stderr.contains("was edited") && ran.stderr.contains("--force"));
    assert_eq!(project.load(".agents/skills/tea").instructions(), "Steep.");

    assert_eq!(project.run(&["uninstall", "skills"]).code, 1);
    assert!(!project.path().join(".agents/skills/tea").exists());
    assert_eq!(
        project.load(".agents/skills/coffee").instructions(),
        "Mine."
    );
    assert_eq!(
        project.output(&["uninstall", "coffee", "--force"]),
        "removed    .agents/skills/coffee\n"
    );
}

#[test]
fn flags_choose_the_folder() {
    let project = drinks();
    let cases: &[(&[&str], &str)] = &[
        (&["--agent", "claude"], ".claude/skills"),
        (&["--agent", "copilot"], ".github/skills"),
        (&["--to", "a/b"], "a/b"),
        // Only here does HOME decide where the home folder is.
        (&["--user"], "home/.agents/skills"),
        (&["--user", "--agent", "copilot"], "home/.copilot/skills"),
    ];
    for (flags, folder) in cases {
        project.output(&[&["install", "skills/tea"], *flags].concat());
        assert_eq!(
            project.load(&format!("{folder}/tea")),
            project.load("skills/tea")
        );
        project.output(&[&["uninstall", "tea"], *flags].concat());
        assert!(!project.path().join(folder).join("tea").exists());
    }
    assert_eq!(project.run(&["install", "--to", "x", "--user"]).code, 2);
}

#[test]
fn with_no_path_the_built_in_skill_is_meant() {
    let project = Project::new();
    project.output(&["install"]);
    let original = Skill::load("skills/skills-assist").unwrap();
    assert_eq!(project.load(".agents/skills/skills-assist"), original);
    assert!(project.output(&["uninstall"]).starts_with("removed"));
}

#[test]
fn a_skill_that_is_broken_or_named_as_a_path_is_not_installed() {
    let project = Project::new().file("x/SKILL.md", &skill("../../escaped", "x"));
    let ran = project.run(&["install", "x"]);
    assert!(ran.code == 1 && ran.stderr.contains("invalid_name"));
    let ran = project.run(&["install", "x", "-A", "correctness", "--force"]);
    assert!(ran.code == 1 && ran.stderr.contains("cannot be the name"));
    assert_eq!(fs::read_dir(project.path()).unwrap().count(), 1);
}

#[test]
fn a_skill_is_not_installed_over_itself() {
    let project = drinks().file("skills/tea/.env", "KEY=1");
    let ran = project.run(&["install", "skills/tea", "--to", "skills", "--force"]);
    assert_eq!(ran.code, 1);
    assert!(project.path().join("skills/tea/.env").exists());
}

#[test]
fn direct_dependencies_give_their_skills_and_run_nothing() {
    if lacks("cargo") {
        return;
    }
    let uses = "[dependencies]\nkettle.path = \"../kettle\"\nempty.path = \"../empty\"\n\
                [dev-dependencies]\nurn.path = \"../urn\"\n[workspace]";
    let mut project = Project::new()
        .file("app/Cargo.toml", &manifest("app", uses))
        .file("app/skills/own/SKILL.md", &skill("own", "x"))
        .file(
            "kettle/Cargo.toml",
            &manifest("kettle", "[dependencies]\ndeep.path = \"../deep\""),
        )
        .file("kettle/build.rs", "compile_error!(\"built\");")
        .file(
            "kettle/skills/tea/SKILL.md",
            &skill("tea", "See [this](gone.md)."),
        )
        .file("urn/skills/coffee/SKILL.md", &skill("coffee", "Grind."))
        .file("deep/skills/indirect/SKILL.md", &skill("indirect", "x"))
        .file("empty/skills/mod.rs", "");
    for name in ["urn", "deep", "empty"] {
        project = project.file(&format!("{name}/Cargo.toml"), &manifest(name, ""));
    }
    for name in ["app", "kettle", "urn", "deep", "empty"] {
        project = project.file(&format!("{name}/src/lib.rs"), "");
    }
    let flags = ["--from-deps", "--manifest-path", "app/Cargo.toml"];
    let [install, uninstall] = ["install", "uninstall"].map(|it| [&[it], &flags[..]].concat());
    assert_eq!(
        project.output(&install),
        "installed  .agents/skills/tea  from kettle 1.2.3\n\
         installed  .agents/skills/coffee  from urn 1.2.3\n"
    );
    assert_eq!(project.output(&uninstall).matches("removed").count(), 2);

    let project = project.file("urn/skills/tea/SKILL.md", &skill("tea", "Another."));
    let ran = project.run(&[&install[..], &["--force"]].concat());
    assert!(
        ran.code == 1 && ran.stderr.contains("have one name"),
        "{}",
        ran.stderr
    );
    let kept = fs::read_to_string(project.path().join(".agents/skills/tea/SKILL.md"));
    assert!(kept.unwrap().contains("See [this]"));
}

/// Two versions of a skill with enough files that writing one takes a while.
fn versions() -> (Project, [Skill; 2]) {
    let mut project = Project::new();
    for version in ["old", "new"] {
        project = project.file(&format!("{version}/tea/SKILL.md"), &skill("tea", version));
        for index in 0..300 {
            project = project.file(&format!("{version}/tea/{index}.txt"), version);
        }
    }
    let skills = [project.load("old/tea"), project.load("new/tea")];
    (project, skills)
}

#[test]
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn a_killed_install_leaves_a_whole_skill_and_the_next_one_finishes() {
    let (project, skills) = versions();
    let scratch = project.path().join("out/.include-skill/.scratch");
    let rename = |from, to| fs::rename(project.path().join(from), project.path().join(to)).unwrap();
    let mut interrupted = 0;
    // Killed at the first file, among the files, and as the swap begins.
    for mark in ["new", "new/150.txt", "new/SKILL.md"].repeat(4) {
        rename("old", "live");
        project.output(&["install", "live", "--to", "out"]);
        rename("live", "old");
        rename("new", "live");
        let mut command = project.command(&["install", "live", "--to", "out"]);
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        while !scratch.join(mark).exists() && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();
        interrupted += usize::from(scratch.exists());

        assert!(skills.contains(&project.load("out/tea")));
        assert!(
            project
                .output(&["check", "out"])
                .starts_with("checked 1 skill:")
        );
        project.output(&["install", "live", "--to", "out"]);
        rename("live", "new");
        assert_eq!(project.load("out/tea"), skills[1]);
        assert!(!scratch.exists());
    }
    assert!(interrupted > 0, "no run was caught midway");
}

#[test]
fn installs_at_once_all_succeed_and_leave_one_whole() {
    let (project, skills) = versions();
    let start = |version| {
        let mut command = project.command(&["install", version, "--to", "out", "--force"]);
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    for mut child in ["old", "new", "old", "new", "old", "new"].map(start) {
        assert!(child.wait().unwrap().success());
    }
    assert!(skills.contains(&project.load("out/tea")));
    assert!(
        project
            .output(&["uninstall", "tea", "--to", "out"])
            .starts_with("removed")
    );
}
