use std::fs;
use std::process::Command;

use include_skill::Skill;
use include_skill::install::{Agent, Installer};

#[test]
fn the_subcommand_lists_shows_installs_and_uninstalls() {
    let project = tempfile::tempdir().unwrap();
    let expect = |arguments: &str, code, start: &str| {
        let output = Command::new(env!("CARGO_BIN_EXE_example-installer"))
            .arg("skills")
            .args(arguments.split(' '))
            .current_dir(&project)
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{text}");
        assert!(text.starts_with(start), "{text}");
    };
    let copy = project.path().join(".agents/skills/count-words/SKILL.md");

    expect("list", 0, "missing");
    expect("install count", 2, "error: no skill is named");
    expect(
        "show count-words",
        0,
        include_str!("../skills/count-words/SKILL.md"),
    );
    expect(
        "show count-words x.md",
        2,
        "error: \"count-words\" has no file",
    );
    expect("status", 1, "missing");
    expect("install", 0, "installed");
    expect("status --format json", 0, "{\"name\":\"count-words\"");
    expect("list count-words", 0, "current");
    fs::write(&copy, "mine").unwrap();
    expect("list", 0, "edited");
    expect("uninstall", 1, "error:");
    expect("install --force", 0, "replaced");

    let dropped = Skill::builder("count-lines", "Counts.").instructions("Count.");
    let installer = Installer::project(&project, Agent::Shared)
        .unwrap()
        .source("example-installer");
    installer.install(&dropped.build().unwrap()).unwrap();
    let leftover = installer.folder().join("count-lines");
    expect("install", 0, "current");
    assert!(leftover.exists());
    expect("install --prune", 0, "current");
    assert!(!leftover.exists());

    expect("uninstall", 0, "removed");
    assert!(!copy.exists());
}

#[test]
fn an_outdated_copy_is_mentioned_at_the_start_even_in_a_subfolder() {
    let project = tempfile::tempdir().unwrap();
    fs::create_dir(project.path().join(".git")).unwrap();
    fs::create_dir(project.path().join("src")).unwrap();
    let notes = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_example-installer"));
        command
            .args(arguments)
            .current_dir(project.path().join("src"));
        String::from_utf8(
            command
                .env("HOME", project.path().join("home"))
                .output()
                .unwrap()
                .stderr,
        )
        .unwrap()
    };
    let older = Skill::builder("count-words", "Counts.").instructions("Count.");
    let installer = Installer::project(&project, Agent::Claude).unwrap();
    installer
        .source("example-installer")
        .install(&older.build().unwrap())
        .unwrap();
    assert!(notes(&["count", "tea"]).contains("count-words is outdated"));

    notes(&["skills", "install", "--agent", "claude", "--project-root"]);
    assert_eq!(notes(&["count", "tea"]), "");
}

#[test]
fn a_stub_leads_to_the_skill_and_that_to_its_files() {
    let project = tempfile::tempdir().unwrap();
    // Runs the first command in backticks.
    let follow = |text: &str| {
        let mut words = text.split('`').nth(1).unwrap().split(' ');
        assert_eq!(words.next(), Some("example-installer"));
        let mut command = Command::new(env!("CARGO_BIN_EXE_example-installer"));
        let output = command.args(words).current_dir(&project).output().unwrap();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    follow("`example-installer skills install --stub`");
    let stub = project.path().join(".agents/skills/count-words/SKILL.md");
    let [skill, files] = follow(&fs::read_to_string(stub).unwrap());
    assert_eq!(skill, include_str!("../skills/count-words/SKILL.md"));
    let [rules, _] = follow(&files.replace("FILE", files.split_whitespace().last().unwrap()));
    assert_eq!(rules, include_str!("../skills/count-words/words.md"));
}
