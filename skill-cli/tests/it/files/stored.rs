//! What the command of release 3b2c9f3 wrote from `skills/tea`, with a scripted model: a recording,
//! a session, an installed copy and two packs. Every release must open them, so never edit them.

use std::fs;

use serde_json::Value;
use walkdir::WalkDir;

use crate::command::Project;
use crate::installing::skill;
use crate::run::{Server, says};

const FIXTURE: &str = "../tests/fixtures/written-by-3b2c9f3";

fn stored() -> Project {
    let project = Project::new();
    for entry in WalkDir::new(FIXTURE).min_depth(1) {
        let from = entry.unwrap().into_path();
        let to = project.path().join(from.strip_prefix(FIXTURE).unwrap());
        match from.is_dir() {
            true => fs::create_dir(to).unwrap(),
            false => fs::write(to, fs::read(from).unwrap()).unwrap(),
        }
    }
    project
}

#[test]
fn the_recording_replays_as_passed() {
    stored().expect("eval skills", 0, "1 passed; runs: 1 replayed");
}

#[test]
fn the_session_goes_on_with_all_of_its_messages() {
    let (project, server) = (stored(), Server::start([says("5 minutes.")]));
    let messages = || {
        let saved: Value = serde_json::from_str(&project.text("session.json")).unwrap();
        saved["messages"].as_array().unwrap().clone()
    };
    let before = messages();
    let ran = server.run(
        &project,
        "ask Black? --skills skills --session session.json",
    );
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert!(server.request().to_string().contains("Green: 3 minutes"));
    assert_eq!(messages()[..messages().len() - 2], before);
}

#[test]
fn the_copy_and_the_packs_are_known_as_ours() {
    let project = stored();
    project.expect("status skills --to installed", 0, "current");
    let project = project
        .file("skills/tea/SKILL.md", &skill("tea", "Steep."))
        .file("other/tea/SKILL.md", &skill("tea", "Other."));
    project.expect("status other --to installed", 1, "foreign");
    project.expect("install skills --to installed", 0, "updated");
    project.expect("pack skills --target claude --out packed", 0, "wrote");
    project.expect(
        "pack skills --target plugin --name tea --out packed",
        0,
        "wrote",
    );
    assert!(
        project
            .text("packed/skills/tea/SKILL.md")
            .contains("Steep.")
    );
}

#[test]
fn events_overwrite_only_events() {
    let project = stored();
    let server = Server::start([says("One."), says("Two.")]);
    let (session, skill) = (
        project.text("session.json"),
        project.text("skills/tea/SKILL.md"),
    );
    for (flags, code) in [
        ("--events ./session.json --session session.json", 2),
        ("--events skills/../new.json --session new.json", 2),
        ("--events session.json", 1),
        ("--events skills/tea/SKILL.md", 1),
        ("--events log", 0),
        ("--events log", 0),
    ] {
        let ran = server.run(&project, &format!("ask Hi. --skills skills {flags}"));
        assert_eq!(ran.code, code, "{flags}: {}", ran.stderr);
    }
    assert_eq!(project.text("session.json"), session);
    assert_eq!(project.text("skills/tea/SKILL.md"), skill);
    assert!(!project.has("new.json"));
}
