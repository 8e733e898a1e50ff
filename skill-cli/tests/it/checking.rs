//! `check`: settings, `--fix`, the formats for CI, and the cap on what is printed.

use std::fs;

use serde_json::json;

use crate::command::Project;

fn tea(front: &str, body: &str) -> String {
    format!("---\nname: tea\n{front}\n---\n{body}\n")
}

const PLAIN: &str = "description: Brews tea.";

#[test]
fn the_packages_settings_stand_in_for_the_path_and_the_flags() {
    let manifest = "[package]\nname = \"a\"\n[package.metadata.include-skill]\n\
                    skills = \"ours\"\ndeny = [\"strict\"]\n";
    let project = Project::new()
        .file("a/Cargo.toml", manifest)
        .file("a/src/lib.rs", "")
        .file("a/ours/tea/SKILL.md", &tea(PLAIN, "[a](#b)"));
    let from = |folder: &str, arguments: &[&str]| {
        let mut command = project.command(arguments);
        let output = command
            .current_dir(project.path().join(folder))
            .output()
            .unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    assert_eq!(from("a/src", &["check"]).0, 1);
    assert_eq!(from("a", &["check", "-W", "strict", "-D", "warnings"]).0, 0);
    assert_eq!(from("", &["check", "."]).0, 1);
    assert_eq!(from("", &["check", "--manifest-path", "a/Cargo.toml"]).0, 1);
    assert!(
        from("a/src", &["check", "ours"])
            .1
            .contains("write `../ours`")
    );
}

#[test]
fn skills_that_are_named_one_by_one_are_one_set() {
    let project = Project::new()
        .file("tea/SKILL.md", &tea(PLAIN, "[a](../water/SKILL.md)"))
        .file(
            "water/SKILL.md",
            &tea(PLAIN, "Filter.").replace(": tea", ": water"),
        );
    assert_eq!(
        project.run(&["check", "-D", "strict", "tea", "water"]).code,
        0
    );
    assert_eq!(project.run(&["check", "-D", "strict", "tea"]).code, 1);
}

#[test]
fn fix_changes_what_is_certain_and_no_other_byte() {
    let saved =
        |front: &str, body: &str| format!("\u{feff}{}", tea(front, body).replace('\n', "\r\n"));
    let broken = saved(
        "Description: Posts \"it\" to #tea  \nlicense: Ours: all\nalowed-tools: Read\nuser_invocable: true # why",
        "[a](References/Green.md#time)  [b](gone.md)\nRun `./scripts/Boil.sh`.\t",
    );
    let fixed = saved(
        "description: \"Posts \\\"it\\\" to #tea\"  \nlicense: \"Ours: all\"\nallowed-tools: Read\nuser-invocable: true # why",
        "[a](references/green.md#time)  [b](gone.md)\nRun `./scripts/boil.sh`.\t",
    );
    let project = Project::new()
        .file("tea/SKILL.md", &broken)
        .file("tea/references/green.md", "# Time\n[a](../skill.md)")
        .file("tea/scripts/boil.sh", "#!/bin/sh\n");
    let read = |path: &str| fs::read_to_string(project.path().join("tea").join(path)).unwrap();
    let mode = |path: &str| {
        fs::metadata(project.path().join(path))
            .unwrap()
            .permissions()
    };
    let modes = [mode("tea/SKILL.md"), mode("tea/scripts/boil.sh")];

    let shown = project.run(&["check", "--fix", "--dry-run", "tea"]);
    assert!(
        shown.stdout.contains("-alowed-tools: Read\r\n")
            && shown.stdout.contains("+allowed-tools: Read\r\n")
    );
    assert_eq!(shown.stdout.contains("new mode 100755"), cfg!(unix));
    assert_eq!(
        (read("SKILL.md"), mode("tea/scripts/boil.sh")),
        (broken, modes[1].clone())
    );

    let ran = project.run(&["check", "--fix", "tea", "tea/SKILL.md"]);
    assert_eq!(
        (ran.code, ran.stdout.trim()),
        (1, "checked 2 skills: 2 errors, 0 warnings"),
        "{}",
        ran.stderr
    );
    assert_eq!(
        (read("SKILL.md"), mode("tea/SKILL.md")),
        (fixed.clone(), modes[0].clone())
    );
    assert_eq!(read("references/green.md"), "# Time\n[a](../SKILL.md)");
    assert_eq!(mode("tea/scripts/boil.sh") != modes[1], cfg!(unix));

    assert!(
        !project
            .run(&["check", "--fix", "tea"])
            .stderr
            .contains("fixed")
    );
    assert_eq!(read("SKILL.md"), fixed);
}

#[test]
fn github_and_sarif_place_each_finding() {
    let project = Project::new()
        .file("a,b c/tea/SKILL.md", &tea(PLAIN, "茶 [a](100%25.md)"))
        .file("a,b c/tea/.env", "");
    let run = |format| {
        let mut command = project.command(&["check", "--format", format, "."]);
        let output = command.env_remove("GITHUB_WORKSPACE").output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stdout).unwrap()
    };
    let annotations = run("github");
    let lines: Vec<&str> = annotations.lines().collect();
    let start = "::error file=a%2Cb c/tea/SKILL.md,line=5,col=7,endColumn=16,title=dead_link::the link to `100%25.md`";
    assert!(
        lines[0].starts_with(start) && lines[0].contains("%0Ahelp: "),
        "{annotations}"
    );
    assert!(lines[1].starts_with("::warning file=a%2Cb c/tea/.env,line=1,title=secret_file::"));

    let log: serde_json::Value = serde_json::from_str(&run("sarif")).unwrap();
    let result = &log["runs"][0]["results"][0];
    let place = json!({
        "artifactLocation": {"uri": "a%2Cb%20c/tea/SKILL.md"},
        "region": {"startLine": 5, "startColumn": 7, "endColumn": 16},
    });
    assert_eq!(
        (&log["version"], &result["locations"][0]["physicalLocation"]),
        (&json!("2.1.0"), &place)
    );
    let index = result["ruleIndex"].as_u64().unwrap() as usize;
    assert_eq!(
        log["runs"][0]["tool"]["driver"]["rules"][index]["id"],
        "dead_link"
    );
}

#[test]
fn people_get_a_hundred_findings_and_programs_get_all() {
    let project = Project::new().file("tea/SKILL.md", &tea(PLAIN, &"[a](a.md)\n".repeat(1000)));
    let ran = project.run(&["check", "tea"]);
    assert_eq!(ran.stderr.matches("error[dead_link]").count(), 100);
    assert!(ran.stderr.contains("left out 900 more errors") && ran.stdout.contains("1000 errors"));
    let rows = project.run(&["check", "--format", "json", "tea"]).rows();
    assert_eq!(rows[0]["diagnostics"].as_array().unwrap().len(), 1000);
}
