//! Runs in an agent, which here is a script. `.ci/clients` has the real ones.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use include_skill_eval::{Agent, Outcome, Record, Runner, Status};
use serde_json::{Value, json};

use crate::harness::{RECORDING, Skills, contains, expect, offline};
use crate::secrets::SECRET;

/// An agent that notes its arguments and its prompt, prints these events, and then runs `script`.
fn recorder(skills: &Skills, agent: Agent, events: &[Value], script: &str) -> Runner {
    let lines: Vec<_> = events.iter().map(Value::to_string).collect();
    skills.write("agent/events", lines.join("\n") + "\n");
    let folder = skills.path("agent");
    let source = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] && exec echo 'Agent 1.2.3'\n\
         echo \"$@\" > {folder:?}/args; cat > {folder:?}/prompt; cat {folder:?}/events\n{script}\n"
    );
    // Written by a process of its own, since a file that another thread's child holds open cannot run.
    skills.write("agent/source", source);
    let program = folder.join("program");
    std::process::Command::new("cp")
        .arg(folder.join("source"))
        .arg(&program)
        .status()
        .unwrap();
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    skills
        .runner(offline())
        .agent(agent.program(program))
        .record(Record::Needed)
}

async fn claude(skills: &Skills, events: &[Value], script: &str) -> Outcome {
    skills
        .first(recorder(skills, Agent::claude(), events, script))
        .await
}

fn calls(id: u32, name: &str, input: Value) -> Value {
    let block = json!({ "type": "tool_use", "id": id.to_string(), "name": name, "input": input });
    json!({ "type": "assistant", "message": { "content": [block] } })
}

fn result(text: &str) -> Value {
    let usage = json!({ "input_tokens": 5, "cache_read_input_tokens": 90, "output_tokens": 5 });
    json!({ "type": "result", "subtype": "success", "result": text, "usage": usage })
}

#[tokio::test]
async fn a_replay_grades_the_recorded_files_with_no_agent() {
    let skills = Skills::tea(json!({ "files": ["evals/files/old.txt"], "assertions": [
        { "type": "contains", "value": "3" },
        { "type": "contains", "value": "Steep", "file": "seen.txt" },
        { "type": "file_not_exists", "value": "**/SKILL.md" },
        { "type": "script", "command": "test -x pour -a ! -e old.txt && test $(wc -c < cup.bin) = 2" },
        { "type": "tool_called", "value": "Bash", "arguments": "pour" },
    ] }));
    skills.write("tea/evals/files/old.txt", "old");
    let script = "cat $(find .claude/skills -type f) > seen.txt; printf '\\377\\0' > cup.bin; touch pour; chmod +x pour; rm old.txt";
    let events = [
        calls(1, "Bash", json!({ "command": "./pour" })),
        result("3"),
    ];
    for outcome in [
        claude(&skills, &events, script).await,
        skills.replay().await,
    ] {
        expect(&outcome, Status::Passed, &[]);
        let run = &outcome.to_json()["runs"][0];
        assert_eq!(
            (&run["tokens"], &run["agent"]["version"]),
            (&json!(100), &json!("1.2.3"))
        );
    }
    assert!(
        skills
            .read("agent/prompt")
            .contains("tea How long?\n\nInput files")
    );
    assert!(!skills.read("agent/args").contains("permission"));
    assert!(
        !skills.read(RECORDING).contains("assertions"),
        "the agent was given the evals"
    );
    let summary = skills.runner(offline()).summarize(&[skills.replay().await]);
    assert!(summary.unwrap().to_string().contains("scripts do not run"));
}

#[tokio::test]
async fn it_is_stale_for_the_skill_the_eval_and_the_agent_and_not_for_a_readme() {
    for (path, text, change) in [
        ("tea/README.md", "New.", None),
        ("tea/LICENSE", "Other.", None),
        ("tea/lib.py", "a = 1\r\n", None),
        ("tea/lib.py", "a = 2\n", Some("skills/tea/lib.py changed")),
        (
            "tea/evals/files/a.csv",
            "2",
            Some("the input a.csv changed"),
        ),
        (
            "tea/SKILL.md",
            "---\nname: tea\ndescription: Makes tea.\n---\nStew.",
            Some("+ Stew."),
        ),
    ] {
        let mut keys = contains("3");
        keys["files"] = json!(["a.csv"]);
        let skills = Skills::tea(keys);
        for (path, text) in [
            ("tea/lib.py", "a = 1\n"),
            ("tea/LICENSE", "MIT"),
            ("tea/evals/files/a.csv", "1"),
        ] {
            skills.write(path, text);
        }
        claude(&skills, &[result("3")], "").await;
        skills.write(path, text);
        let status = change.map_or(Status::Passed, |_| Status::Stale);
        expect(&skills.replay().await, status, change.as_slice());
        let other = skills.runner(offline()).agent(Agent::codex());
        expect(&skills.first(other).await, Status::Stale, &["claude 1.2.3"]);
    }
}

#[tokio::test]
async fn a_trigger_may_look_around_first_and_is_stopped_once_it_has_chosen() {
    let command = |id: u32, line: &str| json!({ "type": "item.completed", "item": { "id": id.to_string(), "type": "command_execution", "command": line } });
    let looks = "ls .agents/skills/tea/SKILL.md";
    for (agent, events, status) in [
        (
            Agent::claude(),
            vec![
                calls(1, "Bash", json!({ "command": "ls" })),
                calls(2, "Skill", json!({ "skill": "tea" })),
            ],
            Status::Passed,
        ),
        (
            Agent::codex(),
            vec![
                command(1, looks),
                command(2, "sh -c 'cat .agents/skills/tea/SKILL.md'"),
            ],
            Status::Passed,
        ),
        (
            Agent::codex(),
            (0..10).map(|id| command(id, looks)).collect(),
            Status::Failed,
        ),
    ] {
        let skills = Skills::tea(json!({ "should_trigger": true }));
        expect(
            &skills
                .first(recorder(&skills, agent, &events, "sleep 600"))
                .await,
            status,
            &[],
        );
        assert_eq!(skills.read("agent/prompt"), "How long?");
        skills.skill("tea", "", "Other instructions.");
        expect(&skills.replay().await, status, &[]);
    }
}

#[tokio::test]
async fn a_fault_of_the_agent_is_an_error_and_records_nothing() {
    let skills = Skills::tea(contains("3"));
    let stray = json!({ "type": "system", "subtype": "init", "skills": ["tea", "kettle:tea"] });
    for (events, script, message) in [
        (
            vec![json!("noise")],
            "echo no such flag >&2; exit 2",
            "no such flag",
        ),
        (
            vec![stray, result("3")],
            "",
            "another copy of the skill, `kettle:tea`",
        ),
    ] {
        expect(
            &claude(&skills, &events, script).await,
            Status::Error,
            &[message],
        );
    }
    let hangs = recorder(
        &skills,
        Agent::claude().timeout(Duration::from_secs(1)),
        &[],
        "sleep 600",
    );
    expect(
        &skills.first(hangs).await,
        Status::Error,
        &["claude failed"],
    );
    let absent = skills
        .runner(offline())
        .agent(Agent::codex().program(skills.path("none")));
    expect(
        &skills.first(absent.record(Record::All)).await,
        Status::Error,
        &["is it installed"],
    );
    assert!(!skills.path(RECORDING).exists());
}

#[tokio::test]
async fn the_agent_judges_and_may_call_no_tool_for_that() {
    let skills = Skills::tea(json!({ "assertions": ["Is kind"] }));
    let verdict = result(r#"{"1": {"evidence": "It is.", "passed": true}}"#);
    let busy = [calls(1, "Bash", json!({})), verdict.clone()];
    expect(
        &claude(&skills, &busy, "").await,
        Status::Error,
        &["which a judge may not"],
    );
    for outcome in [claude(&skills, &[verdict], "").await, skills.replay().await] {
        expect(&outcome, Status::Passed, &[]);
        assert_eq!(outcome.to_json()["runs"][0]["judge"], "claude");
    }
}

#[tokio::test]
async fn a_token_of_an_input_is_not_recorded_and_a_recording_writes_nowhere_else() {
    let token = format!("ghp_{SECRET}");
    let skills = Skills::tea(json!({
        "files": [{ "path": "log.txt", "content": token }],
        "assertions": [{ "type": "not_contains", "value": token, "file": "copy.txt" }],
    }));
    for outcome in [
        claude(&skills, &[result(&token)], "cp log.txt copy.txt").await,
        skills.replay().await,
    ] {
        expect(&outcome, Status::Failed, &["what looks like a secret"]);
    }
    assert!(!skills.read(RECORDING).contains(SECRET));
    skills.write(
        RECORDING,
        skills
            .read(RECORDING)
            .replace("\"copy.txt\": {", "\"../copy.txt\": {"),
    );
    expect(
        &skills.replay().await,
        Status::Error,
        &["no path inside the workspace"],
    );
}
