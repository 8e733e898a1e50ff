//! `check` on a whole repository: plugins, `--skip`, baselines, and output that can be read.

use std::fs;

use crate::command::Project;

fn skill(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Brews.\n---\n{body}\n")
}

/// The findings as `file:line:column: level[rule]`.
fn found(project: &Project, arguments: &str) -> Vec<String> {
    let ran = project.line(format!("check --format short {arguments}").trim_end());
    let place = |line: &str| line.split_inclusive(']').next().unwrap().to_owned();
    ran.stdout.lines().map(place).collect()
}

fn plugins() -> Project {
    let market = r#"{"plugins": [{"source": "./garden"}]}"#;
    Project::new()
        .file(".claude-plugin/marketplace.json", market)
        .file("cafe/.claude-plugin/plugin.json", "{}")
        .file("cafe/MENU.md", "")
        .file(
            "cafe/skills/tea/SKILL.md",
            &skill("tea", "[a](../../MENU.md)"),
        )
        .file("cafe/skills/tea/notes.md", "[a](../../MENU.md)")
        .file("garden/skills/tea/SKILL.md", &skill("tea", "Plant."))
}

#[test]
fn a_plugin_has_its_own_names_and_files_only_where_it_is_checked_whole() {
    let project = plugins();
    assert_eq!(found(&project, "."), [""; 0]);
    assert_eq!(found(&project, "cafe"), [""; 0]);
    let alone = project.line("check --format short cafe/skills").stdout;
    assert_eq!(alone.matches("its target exists").count(), 2, "{alone}");
    let installed = plugins().line("install cafe --to out");
    assert!(
        installed.stderr.contains("outside_link"),
        "{}",
        installed.stderr
    );

    let body = "[a](../../GONE.md)\n[b](../../../garden/)";
    let project = project.file("cafe/skills/hot/tea/SKILL.md", &skill("tea", "Boil."));
    let project = project.file("cafe/skills/tea/SKILL.md", &skill("tea", body));
    let lines = project.line("check --format short .").stdout;
    let lines: Vec<&str> = lines.lines().collect();
    let [clash, gone] = lines[..] else {
        panic!("{lines:?}");
    };
    assert!(clash.contains("error[duplicate_skill]"), "{clash}");
    assert!(gone.ends_with("does not exist"), "{gone}");
    let named = project
        .line("check --format short . -W outside_link")
        .stdout;
    assert_eq!(named.matches("target exists").count(), 1, "{named}");
}

#[test]
fn a_link_into_the_repository_is_reported_only_on_request() {
    let project = Project::new()
        .file("docs/a.md", "")
        .file(
            ".claude/skills/tea/SKILL.md",
            &skill("tea", "[a](../../../docs/a.md)"),
        )
        .file(
            "skills/chai/SKILL.md",
            &skill("chai", "[a](../../docs/a.md)"),
        )
        .file("skills/chai/README.md", "[a](../../docs/a.md)");
    assert_eq!(found(&project, "."), [""; 0]);
    assert_eq!(
        found(&project, ". -W outside_link"),
        ["skills/chai/SKILL.md:5:5: warning[outside_link]"]
    );
    assert_eq!(found(&project, ". -W escaping_link").len(), 1);
}

#[test]
fn a_link_may_be_meant_for_where_the_skill_is_deployed() {
    let body = "[a](../../shop/a.md)\n[b](../../b.md)\n[c](../water/SKILL.md)\n[d](../cups/d.md)";
    let project = Project::new()
        .file(".git/HEAD", "")
        .file("hot/tea/SKILL.md", &skill("tea", body))
        .file("cold/cups/SKILL.md", &skill("cups", "Rinse."))
        .file("cold/cups/d.md", "");
    let at = |line| format!("hot/tea/SKILL.md:{line}:5: warning[outside_link]");
    assert_eq!(found(&project, "."), [6, 7].map(at));
    assert_eq!(found(&project, ". -W outside_link"), [5, 6, 7].map(at));
}

#[test]
fn a_plugins_skills_share_a_folder_and_may_have_the_name_of_a_command() {
    let project = plugins()
        .file("cafe/skills/tea/references/times.md", "")
        .file(
            "cafe/skills/status/SKILL.md",
            &skill("status", "See `references/times.md`."),
        );
    assert_eq!(found(&project, "cafe --target claude-code"), [""; 0]);
    let alone = found(&project, "cafe/skills/status --target claude-code");
    assert_eq!(alone.len(), 2, "{alone:?}");
}

#[test]
fn a_plugins_script_depends_on_no_project_and_a_copy_that_is_put_away_hides_no_command() {
    let project = plugins()
        .file(
            "garden/skills/tea/SKILL.md",
            &skill("tea", "Run `node dig.js`."),
        )
        .file("garden/skills/tea/dig.js", "const os = require('os');\n")
        .file(".old/status/SKILL.md", &skill("status", "Tell."))
        .file(".claude/skills/help/SKILL.md", &skill("help", "Tell."));
    let with = |flags| found(&project, &format!(". --target claude-code{flags}"));
    assert_eq!(
        with(""),
        [".claude/skills/help/SKILL.md:2:7: warning[builtin_name]"]
    );
    assert_eq!(with(" -W module_type -W builtin_name").len(), 3);
}

#[test]
fn a_skill_about_another_may_name_its_files() {
    let upkeep = skill("tea-upkeep", "See `references/times.md`.");
    let project = Project::new()
        .file(".claude/skills/tea-upkeep/SKILL.md", &upkeep)
        .file("skills/tea/SKILL.md", &skill("tea", "Boil."));
    assert_eq!(found(&project, ".").len(), 1);
    let project = project.file("skills/tea/references/times.md", "");
    assert_eq!(found(&project, "."), [""; 0]);
}

#[test]
fn a_nested_skill_is_not_passed_over_in_silence() {
    let project = Project::new()
        .file("tea/SKILL.md", &skill("tea", "Read `black/SKILL.md`."))
        .file("tea/black/SKILL.md", &skill("black", "Boil."))
        .file("tea/green/SKILL.md", &skill("green", "Steep."));
    let said = project.line("check .").stderr;
    assert!(
        said.contains("`./tea/black/SKILL.md` and 1 more are nested"),
        "{said}"
    );
    assert_eq!(project.line("check tea tea/black tea/green").stderr, "");
}

#[test]
fn skip_leaves_out_skills_by_name_or_path() {
    let project = Project::new()
        .file("all/tea/SKILL.md", &skill("tea", "Boil."))
        .file("all/src/templates/SKILL.md", &skill("chai", "Boil."));
    let advice = project.line("check all").stderr;
    assert!(advice.contains("a folder named `chai`") && !advice.contains("name: templates"));
    for glob in [
        "temp*",
        "src",
        "src/**",
        "all/src/*",
        "**/templates/SKILL.md",
    ] {
        assert_eq!(
            found(&project, &format!("all --skip {glob}")),
            [""; 0],
            "{glob}"
        );
    }
    assert_eq!(found(&project, "all --skip src --skip drafts").len(), 1);
    assert!(
        project
            .line("check all --skip *")
            .stderr
            .contains("is skipped")
    );
    assert_eq!(project.line("check all --skip [").code, 2);
}

#[test]
fn errors_come_first_repeats_are_folded_and_each_lint_is_counted() {
    let project = Project::new()
        .file(
            "chai/SKILL.md",
            &skill("chai", &("[a](#a)\n".repeat(58) + "[b](#b)")),
        )
        .file("tea/SKILL.md", &skill("tea", "[a](gone.md)"));
    let said = project.line("check .").stderr;
    assert!(said.starts_with("error[dead_link]"), "{said}");
    assert_eq!(said.matches("warning[dead_anchor]:").count(), 2);
    assert_eq!(said.matches("-D strict").count(), 1);
    assert!(
        said.contains("SKILL.md:10 and 52 more, 58 times in all"),
        "{said}"
    );
    assert!(
        said.ends_with(" 1  dead_link (error)\n59  dead_anchor (warning)\n"),
        "{said}"
    );
    let lines = found(&project, ".");
    assert_eq!(
        (&*lines[0], lines.len()),
        ("tea/SKILL.md:5:5: error[dead_link]", 60)
    );
}

#[test]
fn a_baseline_fails_only_on_new_findings() {
    let with = |project: Project, body| project.file("skills/tea/SKILL.md", &skill("tea", body));
    let project = with(Project::new(), "Old [a](a.md)\n[b](#b)");
    assert_eq!(
        project
            .line("check skills --save-baseline ci/known.json")
            .code,
        0
    );
    let file = project.path().join("ci/known.json");
    let saved = fs::read_to_string(&file).unwrap();
    assert!(saved.contains("\"version\": 1") && saved.contains("\"../skills/tea/SKILL.md\""));
    fs::write(&file, format!("\u{feff}{}", saved.replace('\n', "\r\n"))).unwrap();
    let check = "-D strict --baseline ci/known.json skills/tea/..";

    let project = with(project, "# Moved\n\n[b](#b) and reworded\nOld [a](a.md)");
    let ran = project.line(&format!("check {check}"));
    assert_eq!(
        (ran.code, ran.stdout.trim()),
        (
            0,
            "checked 1 skill: 0 errors, 0 warnings, and 2 in the baseline"
        )
    );

    let project = with(project, "New [a](a.md)\nOld [a](a.md)\n[b](#b)");
    assert_eq!(
        found(&project, check),
        ["skills/tea/SKILL.md:5:9: error[dead_link]"]
    );

    let project = with(project, "[b](#b)");
    assert_eq!(
        found(&project, check),
        ["ci/known.json:5:5: warning[stale_baseline]"]
    );
    assert_eq!(found(&project, &format!("{check} -A dead_link")), [""; 0]);
}

#[test]
fn a_baseline_of_many_skills_serves_a_check_of_one() {
    let project = Project::new()
        .file("chai/SKILL.md", &skill("chai", "[a](a.md)"))
        .file("tea/SKILL.md", &skill("tea", "[a](a.md)"));
    project.line("check . --save-baseline tea/known.json");
    assert_eq!(found(&project, "tea --baseline tea/known.json"), [""; 0]);
    project.line("check tea --save-baseline tea/known.json");
    assert_eq!(found(&project, ". --baseline tea/known.json"), [""; 0]);
    fs::remove_dir_all(project.path().join("chai")).unwrap();
    assert_eq!(found(&project, ". --baseline tea/known.json").len(), 1);
}

#[test]
fn a_baseline_holds_no_fatal_error_and_replaces_no_other_file() {
    let project = Project::new()
        .file("tea/SKILL.md", "Boil.")
        .file("next.json", r#"{"version": 2, "findings": []}"#);
    let ran = project.line("check tea --save-baseline known.json");
    assert!(ran.code == 1 && ran.stderr.contains("cannot hold the 1 fatal error"));
    for file in ["tea/SKILL.md", "next.json"] {
        let before = fs::read(project.path().join(file)).unwrap();
        let ran = project.line(&format!("check tea --save-baseline {file}"));
        assert!(ran.stderr.contains("cannot save"), "{}", ran.stderr);
        assert_eq!(fs::read(project.path().join(file)).unwrap(), before);
    }
    for (file, reason) in [
        ("next.json", "has version 2"),
        ("gone.json", "cannot read the baseline"),
    ] {
        let ran = project.line(&format!("check tea --baseline {file}"));
        assert!(ran.stderr.contains(reason), "{}", ran.stderr);
    }
}

#[test]
fn the_baseline_setting_needs_no_flag() {
    let manifest =
        "[package]\nname = \"a\"\n[package.metadata.include-skill]\nbaseline = \"known.json\"\n";
    let project = Project::new()
        .file("Cargo.toml", manifest)
        .file("skills/tea/SKILL.md", &skill("tea", "[a](a.md)"));
    assert_eq!(project.line("check").code, 1);
    assert_eq!(project.line("check --save-baseline known.json").code, 0);
    assert_eq!(found(&project, ""), [""; 0]);
    let loader = include_skill::Loader::new().package_settings();
    assert!(loader.load(project.path().join("skills/tea")).is_ok());
    assert!(loader.load_all(project.path().join("skills")).is_ok());
}
