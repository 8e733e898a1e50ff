//! `mytool skills install --stub`. The example `installer` tests what `show` prints.

use std::env;
use std::process::{Command, ExitCode};

use clap::{CommandFactory, Parser};
use include_skill::install::{InstallCommand, Installer, SkillsCommand, SkillsSubcommand, Status};
use include_skill::{Skill, SkillSet};

use crate::installing::{Site, names};
use crate::scratch::source;

#[derive(Parser)]
enum Cli {
    Agents(SkillsCommand),
    Setup(InstallCommand),
    #[command(flatten)]
    Flat(SkillsSubcommand),
}

fn tea(front: &str, body: &str) -> Skill {
    let files = [("SKILL.md", source(front, body)), ("times.md", body.into())];
    Skill::from_files(files).unwrap()
}

fn run(site: &Site, line: &str, skill: &Skill) -> ExitCode {
    let to = site.path("skills");
    run_words(line.split(' ').chain(["--to", to.to_str().unwrap()]), skill)
}

fn run_words<'a>(words: impl Iterator<Item = &'a str>, skill: &Skill) -> ExitCode {
    let skills = SkillSet::from(skill.clone());
    match Cli::parse_from(words) {
        Cli::Agents(command) => command.run("kettle", &skills),
        Cli::Setup(command) => command.run("kettle", &skills),
        Cli::Flat(command) => command.run("kettle", &skills),
    }
}

#[test]
fn a_stub_names_the_show_that_stands_beside_its_install() {
    Cli::command().debug_assert();
    for (line, show) in [
        (
            "/bin/mytool agents install --stub",
            "`mytool agents show tea`",
        ),
        ("mytool install tea --stub", "`mytool show tea`"),
    ] {
        let (site, skill) = (Site::new(), tea("license: MIT", "Boil."));
        assert_eq!(run(&site, line, &skill), ExitCode::SUCCESS);
        assert_eq!(names(&site.path("skills/tea")), ["SKILL.md"]);
        let stub = site.copy();
        assert_eq!(stub.description(), skill.description());
        assert!(stub.instructions().contains(show), "{}", stub.source());
        assert!(!stub.source().contains("Boil") && stub.license().is_none());
    }
    // Nothing says that this program has a `show`.
    assert!(Cli::try_parse_from(["mytool", "setup", "--stub"]).is_err());
}

#[test]
fn a_stub_is_current_until_the_description_changes_or_a_guard_is_added() {
    let site = Site::new();
    let installer = Installer::new(site.path("skills")).source("kettle");
    let _ = run(&site, "mytool install --stub", &tea("", "Boil."));
    let described = Skill::builder("tea", "Other.")
        .instructions("Boil.")
        .build();
    for (later, status) in [
        (tea("", "Steep."), Status::Current),
        (described.unwrap(), Status::Outdated),
        (tea("disallowed-tools: Bash", "Boil."), Status::Outdated),
    ] {
        assert_eq!(installer.status(&later).unwrap(), status);
        let is_outdated = !installer.outdated(&later.into()).unwrap().is_empty();
        assert_eq!(is_outdated, status == Status::Outdated);
    }
    for line in ["mytool install", "mytool install --stub", "mytool install"] {
        assert_eq!(run(&site, line, &tea("", "Boil.")), ExitCode::SUCCESS);
        assert_eq!(site.copy() == tea("", "Boil."), !line.ends_with("--stub"));
    }
}

#[test]
fn a_skill_with_a_hook_or_a_restriction_gets_no_stub() {
    let fields = [
        "hooks: {PreToolUse: [{hooks: [{command: exit 2}]}]}",
        "hooks: {Stop: [{hooks: [{type: prompt, prompt: Done?}]}]}",
        "allowed-tools: Read",
        "allowed_tools: []",
        "disallowed-tools: Bash",
        "disable-model-invocation: true",
        "user-invocable: false",
        "context: fork",
    ];
    let hidden = Skill::builder("tea", "Brews.")
        .instructions("Boil.")
        .resource(
            "agents/openai.yaml",
            "policy:\r\n  allow_implicit_invocation: false\r\n",
        );
    let skills = fields.map(|front| tea(front, "Boil.")).into_iter();
    for skill in skills.chain([hidden.build().unwrap()]) {
        let site = Site::new();
        let code = run(&site, "mytool install --stub", &skill);
        assert_eq!(code, ExitCode::FAILURE, "{}", skill.source());
        assert!(!site.path("skills/tea").exists());
    }
}

#[test]
fn show_refuses_while_a_stub_stands_for_a_skill_that_has_gained_a_guard() {
    // `show` looks in the current folder, so the test starts itself again in one of its own.
    if env::var_os("IN_OWN_FOLDER").is_none() {
        let (site, mut again) = (Site::new(), Command::new(env::current_exe().unwrap()));
        again.arg("stubs::show_refuses").env("IN_OWN_FOLDER", "1");
        let output = again.current_dir(site.path("")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        return assert!(said.contains("ok. 1 passed"), "{said}");
    }
    let (plain, guarded) = (tea("", "Boil."), tea("disallowed-tools: Bash", "Boil."));
    for (line, skill, code) in [
        ("mytool show tea", &guarded, ExitCode::SUCCESS),
        ("mytool install --stub", &plain, ExitCode::SUCCESS),
        ("mytool show tea", &plain, ExitCode::SUCCESS),
        ("mytool show tea", &guarded, ExitCode::FAILURE),
        ("mytool install", &guarded, ExitCode::SUCCESS),
        ("mytool show tea", &guarded, ExitCode::SUCCESS),
    ] {
        assert_eq!(run_words(line.split(' '), skill), code, "{line}");
    }
}
