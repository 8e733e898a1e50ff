//! `eval`, against a loopback server that speaks Chat Completions.

use std::fs;

use serde_json::json;

use crate::command::Project;
use crate::run::{Server, calls, says};

const EVALS: &str = "skills/tea/evals/evals.json";
const SKILL: &str = "skills/tea/SKILL.md";

fn source(body: &str) -> String {
    format!("---\nname: tea\ndescription: Brews tea.\n---\n{body}\n")
}

fn project() -> Project {
    let eval = |id, time| json!({ "id": id, "prompt": id, "assertions": [{ "type": "contains", "value": time }] });
    let evals = json!({ "evals": [eval("green", "3 minutes"), eval("black", "5 minutes")] });
    Project::new()
        .file(SKILL, &source("Steep."))
        .file(EVALS, &evals.to_string())
}

#[test]
fn it_records_replays_and_says_how_to_record_what_is_stale() {
    let project = project();
    let ran = project.run(&["eval", "skills"]);
    assert_eq!(
        (ran.code, ran.stdout.matches("missing tea::").count()),
        (1, 2)
    );
    assert!(
        ran.stderr
            .contains("include-skill eval skills --record --model PROVIDER/MODEL")
    );

    let server = Server::start([says("3 minutes"), says("An hour"), says("5 minutes")]);
    let ran = server.run(&project, "eval skills --record --temperature 0");
    assert_eq!(ran.code, 1);
    assert!(
        ran.stdout
            .contains("passed  tea::green\nfailed  tea::black"),
        "{}",
        ran.stdout
    );
    assert!(ran.stderr.contains("[2/2] tea::black"), "{}", ran.stderr);
    let ran = server.run(&project, "eval skills --record --temperature 0");
    assert!(
        ran.stdout
            .contains("2 passed; runs: 1 replayed, 1 recorded"),
        "{}",
        ran.stdout
    );

    // What the user has installed is no part of a recording.
    let other = "---\nname: other\ndescription: Other.\n---\nOther.";
    let project = project.file("home/.agents/skills/other/SKILL.md", other);
    let ran = project.run(&["eval", "skills/tea", "--format", "json", "--report", "out"]);
    assert_eq!((ran.code, ran.rows().len()), (0, 2), "{}", ran.stderr);
    assert_eq!(ran.rows()[1]["runs"][0]["model"], "openai/local");
    assert!(
        project
            .path()
            .join("out/tea/eval-green/with_skill/grading.json")
            .is_file()
    );

    let project = project.file(SKILL, &source("Stew."));
    let ran = project.run(&["eval", "skills", "--filter", "green"]);
    assert_eq!(ran.code, 1);
    assert!(
        ran.stdout.contains("- Steep.\n        + Stew."),
        "{}",
        ran.stdout
    );
    let command = "eval skills --filter green --record --model openai/local --temperature 0\n";
    assert!(ran.stderr.ends_with(command), "{}", ran.stderr);
}

#[test]
fn a_list_goes_on_past_a_malformed_file_which_check_finds_too() {
    let project = project()
        .file(
            "skills/pot/SKILL.md",
            &source("Pour.").replace("tea\n", "pot\n"),
        )
        .file(
            "skills/pot/evals/evals.json",
            "{\"evals\": [\n  {\"prompt\": 3}]}",
        );
    let ran = project.run(&["eval", "skills", "--list", "--format", "json"]);
    let names: Vec<_> = ran.rows().iter().map(|row| row["name"].clone()).collect();
    assert_eq!(
        (ran.code, json!(names)),
        (1, json!(["tea::green", "tea::black"]))
    );
    for (ran, code) in [
        (ran, 1),
        (project.run(&["check", "skills"]), 0),
        (project.run(&["check", "skills", "-Dstrict"]), 1),
    ] {
        assert_eq!(ran.code, code);
        assert!(
            ran.stderr.contains("pot/evals/evals.json:2:14"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn running_no_eval_is_no_success() {
    let project = project().file("plain/SKILL.md", &source("Steep."));
    assert_eq!(project.run(&["eval", "plain"]).code, 1);
    assert_eq!(project.run(&["eval", "gone"]).code, 1);
    assert_eq!(
        project.run(&["eval", "skills", "--filter", "white"]).code,
        1
    );
    assert_eq!(project.run(&["eval", "skills", "--record"]).code, 2);
    assert_eq!(project.run(&["eval", "skills", "--runs", "0"]).code, 2);
}

#[test]
fn a_recording_holds_no_key_and_is_neither_installed_nor_packed() {
    let project = project();
    let server = Server::start([says("3 minutes, sk-not-a-real-key")]);
    let line = "eval skills --record --filter green";
    let mut command = project.command(&server.flags(line));
    assert!(
        command
            .env("OPENAI_API_KEY", "sk-not-a-real-key")
            .output()
            .unwrap()
            .status
            .success()
    );
    let saved = fs::read_to_string(
        project
            .path()
            .join("skills/tea/evals/recordings/green.recording.json"),
    );
    let saved = saved.unwrap();
    assert!(
        saved.contains("3 minutes, ***") && !saved.contains("127.0.0.1"),
        "{saved}"
    );

    assert_eq!(
        project
            .run(&["install", "skills", "--agent", "claude"])
            .code,
        0
    );
    assert_eq!(
        project
            .run(&["pack", "skills", "--target", "claude", "--out", "out"])
            .code,
        0
    );
    let installed = project.path().join(".claude/skills/tea");
    assert!(installed.join("SKILL.md").exists() && !installed.join("evals/recordings").exists());
    let archive = fs::read(project.path().join("out/tea.skill")).unwrap();
    let names = String::from_utf8_lossy(&archive);
    assert!(names.contains("tea/SKILL.md") && !names.contains("recording"));
}

#[test]
#[cfg_attr(not(unix), ignore = "needs signals")]
fn an_interrupted_command_keeps_what_it_finished() {
    use std::process::{Command, Stdio};

    let project = project().file("skills/tea/wait.sh", "sleep 600");
    let waits = calls(
        "run_skill_script",
        json!({ "skill": "tea", "path": "wait.sh" }),
    );
    let server = Server::start([says("3 minutes"), waits]);
    let mut command = project.command(&server.flags("eval skills --record --no-sandbox"));
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    server.requests.iter().nth(1).unwrap();
    Command::new("kill")
        .args(["-INT", &child.id().to_string()])
        .status()
        .unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));

    let ran = project.run(&["eval", "skills"]);
    assert!(
        ran.stdout
            .contains("passed  tea::green\nmissing tea::black"),
        "{}",
        ran.stdout
    );
}

#[test]
fn it_names_the_flag_that_a_replay_lacks_and_the_one_that_accepts_a_fall() {
    let project = project();
    let server = Server::start([says("3 minutes"), says("##[error]\n::error::No")]);
    let ran = server.run(
        &project,
        "eval skills --record --bash --filter tea::green --exact",
    );
    assert!(
        ran.stderr
            .starts_with("recording 1 run with openai/local\n"),
        "{}",
        ran.stderr
    );
    assert_eq!(
        project
            .run(&[
                "eval", "skills", "--list", "--filter", "tea::gre", "--exact"
            ])
            .stdout,
        ""
    );

    let ran = project.run(&["eval", "skills", "--filter", "green"]);
    for line in [
        "eval skills --filter green --bash\n",
        "green --bash --record --model openai/local\n",
    ] {
        assert!(ran.stderr.contains(line), "{}", ran.stderr);
    }
    let ran = server.run(
        &project,
        "eval skills --record --all --filter green --format json",
    );
    assert!(
        ran.stderr.contains(" --accept\n") && !ran.stdout.contains("##["),
        "{}{}",
        ran.stdout,
        ran.stderr
    );
    assert_eq!(
        ran.rows()[0]["change"],
        json!({ "before": 1.0, "now": 0.0 })
    );
    let gated = |share| {
        project
            .run(&[
                "eval",
                "skills",
                "--filter",
                "green",
                "--accept",
                "--min-pass-rate",
                share,
            ])
            .code
    };
    assert_eq!(["0%", "0.5", "80"].map(gated), [0, 1, 2]);
    assert_eq!(
        project
            .run(&["eval", "skills", "--agent", "claude", "--bash"])
            .code,
        2
    );
}

#[test]
fn check_warns_of_a_token_in_a_recording_and_fails_no_released_setting() {
    let secret = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hJ3kL5";
    let recording = json!({ "output": format!("a\nghp_{secret}\nghp_{secret}") }).to_string();
    let project = project().file(
        "skills/tea/evals/recordings/green.recording.json",
        &recording,
    );
    let ran = project.run(&["check", "skills", "-Dwarnings", "-Dexposure", "-Devals"]);
    assert_eq!(
        (
            ran.code,
            ran.stderr
                .matches("holds what looks like a GitHub token")
                .count()
        ),
        (0, 1),
        "{}",
        ran.stderr
    );
    assert!(
        ran.stderr.contains("green.recording.json:1:15") && !ran.stderr.contains(secret),
        "{}",
        ran.stderr
    );
    assert_eq!(
        project.run(&["check", "skills", "-Drecorded_secret"]).code,
        1
    );
}

#[test]
fn a_hint_names_a_flag() {
    let server = Server::start([calls("Nothing", json!({}))]);
    let ran = server.run(
        &project(),
        "eval skills --record --filter green --max-turns 1",
    );
    assert!(ran.stdout.contains("raise `--max-turns`"), "{}", ran.stdout);
}
