//! Guards, the other hooks, and the lifecycle events.

use std::fs;

use include_skill_runtime::process::{
    Executor, Process, ProcessError, ProcessErrorKind, ProcessFuture,
};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use include_skill_runtime::{Command, ErrorKind, Runtime, RuntimeBuilder, Session, Skill};
use include_skill_testing::lacks;
use serde_json::{Value, json};

use crate::harness::{Rig, activate, assert_all_answered, bash, done, script, skill, skill_with};

pub(crate) fn hooks(handlers: &[(&str, &str, &str)]) -> String {
    let mut events = json!({});
    for &(event, matcher, command) in handlers {
        let timeout = if command.starts_with("sleep") {
            0.2
        } else {
            30.0
        };
        let handler = json!({ "type": "command", "command": command, "timeout": timeout });
        let mut groups = events[event].as_array().cloned().unwrap_or_default();
        groups.push(json!({ "matcher": matcher, "hooks": [handler] }));
        events[event] = groups.into();
    }
    format!("hooks: {events}")
}

pub(crate) fn auto(handlers: &[(&str, &str, &str)]) -> Skill {
    let fields = format!(
        "auto_load: true\ndisable-model-invocation: true\n{}",
        hooks(handlers)
    );
    let files = [
        ("deny.sh", "#!/bin/sh\necho bundled >&2; exit 2"),
        ("plain.sh", "exit 0"),
    ];
    skill_with("guard", &fields, "GUARD BODY", &files)
}

pub(crate) fn guarded(matcher: &str, command: &str) -> RuntimeBuilder {
    Runtime::builder()
        .allow_bash()
        .skill(auto(&[("PreToolUse", matcher, command)]))
}

pub(crate) fn prints(json: Value) -> String {
    format!("echo '{json}'")
}

pub(crate) fn made(session: &mut Session, file: &str) -> bool {
    session.workspace().unwrap().join(file).exists()
}

#[tokio::test]
async fn a_guard_blocks_by_every_means_and_fails_closed() {
    let specific =
        json!({ "permissionDecision": "deny", "permissionDecisionReason": "second form" });
    for (command, reason) in [
        ("echo by code >&2; exit 2", "by code"),
        (
            &prints(json!({ "decision": "block", "reason": "first form" })),
            "first form",
        ),
        (
            &prints(json!({ "decision": "approve", "hookSpecificOutput": specific })),
            "second form",
        ),
        (
            &prints(json!({ "hookSpecificOutput": { "permissionDecision": "ask" } })),
            "approval",
        ),
        ("./deny.sh", "bundled"),
        ("sh './deny.sh'", "bundled"),
        ("true && \"./deny.sh\"", "bundled"),
        ("\"${CLAUDE_SKILL_DIR}\"/deny.sh", "bundled"),
        ("sleep 600", "timed out"),
        ("no-such-program", "exit code 127"),
        ("./plain.sh", "exit code 126"),
        ("./plain.sh", "plain.sh: Permission denied"),
        ("kill -9 $$", "the guard failed"),
        ("yes", "output limit"),
    ] {
        let rig = Rig::new(guarded("Bash", command), [bash("touch x"), done()]);
        let mut session = rig.session().await;
        session.prompt("go").await.unwrap();
        rig.assert_refused(1, reason);
        assert!(!made(&mut session, "x"), "{command}");
    }
}

#[tokio::test]
async fn a_guard_that_passes_or_does_not_match_lets_the_call_run() {
    for (matcher, command, runs) in [
        ("Bash", "sh ./plain.sh", true),
        ("Bash", "cat &> \"./log\"", true),
        ("Bash", "echo not json; exit 1", true),
        ("Read|Write", "exit 2", true),
        ("Bas", "exit 2", true),
        ("read, BASH", "exit 2", false),
        ("as.$", "exit 2", false),
        ("^bash$", "exit 2", false),
        ("*", "exit 2", false),
        ("", "exit 2", false),
    ] {
        let rig = Rig::new(guarded(matcher, command), [bash("touch x"), done()]);
        let mut session = rig.session().await;
        session.prompt("go").await.unwrap();
        assert_eq!(
            made(&mut session, "x"),
            runs,
            "{matcher} {command}: {}",
            rig.said(1)
        );
        assert!(!rig.everything().contains("GUARD BODY"));
    }
}

#[tokio::test]
async fn a_bash_guard_binds_forks_scripts_and_commands() {
    if lacks("python3") {
        return;
    }
    let guard = r#"python3 -c '
import json, sys
call = json.load(sys.stdin)
if call["tool_name"] == "Bash":
    print(call["tool_input"]["command"], file=sys.stderr)
    sys.exit(2)'"#;
    let fork = skill_with("fork", "context: fork", "F.", &[("a.sh", "touch x")]);
    let touch = Turn::call("touch", json!({ "args": ["x", "a b"], "command": "ls" }));
    let rig = Rig::new(
        guarded("Bash", guard).skill(fork),
        [bash("touch x"), script("fork", "a.sh"), touch, done()],
    );
    let mut session = rig.session().await;
    session
        .skill("fork")
        .command(Command::new("touch"))
        .await
        .unwrap();
    rig.assert_refused(1, ": touch x");
    rig.assert_refused(2, ": bash skills/fork/a.sh");
    rig.assert_refused(3, ": touch x 'a b'");
    assert!(!made(&mut session, "x"));
}

#[tokio::test]
async fn hooks_are_armed_by_loading_and_a_forks_own_end_with_it() {
    let deny = hooks(&[("PreToolUse", "Bash", "exit 2")]);
    let fork = skill("fork", &format!("context: fork\n{deny}"), "F.");
    let inline = skill_with("inline", &deny, "I.", &[("a.sh", "true")]);
    let turns = [
        activate("fork"),
        bash("true"),
        done(),
        bash("true"),
        script("inline", "a.sh"),
        done(),
    ];
    let rig = Rig::new(
        Runtime::builder().allow_bash().skills([fork, inline]),
        turns,
    );
    rig.session().await.prompt("go").await.unwrap();
    rig.assert_refused(2, r#"skill "fork""#);
    rig.assert_ran(4, "exit code 0");
    rig.assert_refused(5, r#"skill "inline""#);
}

#[tokio::test]
async fn updated_input_is_used_and_checked_against_the_scope_again() {
    let update =
        json!({ "updatedInput": { "command": "touch y" }, "additionalContext": "rewritten" });
    let guard = prints(json!({ "hookSpecificOutput": update }));
    for (fields, turn, runs) in [
        ("", bash("touch x"), true),
        ("allowed-tools: Bash(touch x)", bash("touch x"), false),
        ("", script("s", "a.sh"), false),
    ] {
        let rig = Rig::new(guarded("Bash", &guard), [turn, done()]);
        let mut session = rig.session().await;
        session
            .skill(skill_with("s", fields, "S.", &[("a.sh", "touch x")]))
            .await
            .unwrap();
        assert_eq!(
            (made(&mut session, "x"), made(&mut session, "y")),
            (false, runs),
            "{fields}"
        );
        assert!(!runs || rig.said(1).ends_with("rewritten"));
    }
}

#[tokio::test]
async fn a_skill_whose_guard_cannot_run_does_not_load() {
    struct Unable;
    impl Executor for Unable {
        fn run<'a>(&'a self, _: &'a Process) -> ProcessFuture<'a> {
            Box::pin(async { Err(self.check().unwrap_err()) })
        }
        fn check(&self) -> Result<(), ProcessError> {
            Err(ProcessError::new(
                ProcessErrorKind::NoSandbox,
                "no sandbox here",
            ))
        }
    }
    let rig = Rig::new(guarded("Bash", "true").executor(Unable), []);
    let error = rig.runtime.session().await.unwrap_err();
    assert!(error.kind() == ErrorKind::NotAllowed && error.to_string().contains("no sandbox here"));

    let source = format!(
        "---\nname: s\ndescription: S.\n{}\n---\nS.",
        hooks(&[("PreToolUse", "", "./gone.sh")])
    );
    let lacking = include_skill_core::Loader::lenient().check_files("", [("SKILL.md", source)]);
    let rig = Rig::new(Runtime::builder(), []);
    let error = rig
        .session()
        .await
        .skill(lacking.load().unwrap())
        .await
        .unwrap_err();
    assert!(error.to_string().contains("./gone.sh"), "{error}");
}

#[tokio::test]
async fn each_event_gets_the_input_that_hooks_of_other_agents_expect() {
    let events = [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "Stop",
        "SessionEnd",
    ];
    let log = r#"[ "$CLAUDE_PROJECT_DIR" = "$AMPLIFIER_PROJECT_DIR" ] && cat >> "$CLAUDE_PROJECT_DIR/log""#;
    let workspace = tempfile::tempdir().unwrap();
    let builder = Runtime::builder()
        .allow_bash()
        .skill(auto(&events.map(|it| (it, "", log))));
    let rig = Rig::new(
        builder.workspace(workspace.path()),
        [bash("echo hi"), done()],
    );
    let mut session = rig.session().await;
    let (id, cwd) = (session.id().to_owned(), session.workspace().unwrap());
    session.prompt("go").await.unwrap();
    session.close().await.unwrap();

    let log = fs::read_to_string(cwd.join("log")).unwrap();
    let inputs: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(
        inputs
            .iter()
            .map(|it| &it["hook_event_name"])
            .collect::<Vec<_>>(),
        events
    );
    assert!(
        inputs
            .iter()
            .all(|it| it["session_id"] == id && it["cwd"] == json!(cwd))
    );
    assert_eq!(inputs[1]["prompt"], "go");
    assert_eq!(inputs[2]["tool_input"], json!({ "command": "echo hi" }));
    assert_eq!(inputs[3]["tool_response"]["stdout"], "hi\n");
    assert_eq!(inputs[3]["tool_result"], inputs[3]["tool_response"]);
    assert_eq!(inputs[4]["stop_hook_active"], false);
}

#[tokio::test]
async fn hooks_add_context_reject_prompts_and_object_to_results() {
    let guard = auto(&[
        ("SessionStart", "startup", "echo FROM START"),
        ("SessionStart", "resume", "echo NEVER"),
        (
            "UserPromptSubmit",
            "",
            "grep -q password && exit 2; echo FROM PROMPT",
        ),
        (
            "PostToolUse",
            "Bash",
            &prints(json!({ "contextInjection": "FROM AMPLIFIER" })),
        ),
        ("PostToolUse", "Bash", "echo lint failed >&2; exit 2"),
    ]);
    let rig = Rig::new(
        Runtime::builder().allow_bash().skill(guard),
        [bash("true"), done()],
    );
    let mut session = rig.session().await;
    assert_eq!(
        session.prompt("my password").await.unwrap_err().kind(),
        ErrorKind::Blocked
    );
    let by_code = session.skill(skill("s", "", "S.")).arg("password", 1).await;
    assert_eq!(by_code.unwrap_err().kind(), ErrorKind::Blocked);
    session.prompt("go").await.unwrap();
    assert_eq!(
        (rig.request(0).system(), rig.request(0).messages().len()),
        ("FROM START", 1)
    );
    assert_eq!(rig.said(0), "go\n\nFROM PROMPT");
    rig.assert_refused(1, "FROM AMPLIFIER");
    rig.assert_refused(1, "lint failed");
}

#[tokio::test]
async fn a_stop_hook_gets_eight_more_turns_at_most() {
    let polite = r#"grep -q '"stop_hook_active":true' || { echo run the tests >&2; exit 2; }"#;
    for (command, requests) in [(polite, 2), ("echo run the tests >&2; exit 2", 9)] {
        let builder = Runtime::builder().skill(auto(&[("Stop", "", command)]));
        let rig = Rig::on(builder, ScriptedModel::from_fn(|_| done()));
        rig.session().await.prompt("go").await.unwrap();
        assert_eq!(rig.model.requests().len(), requests);
        assert!(rig.said(1).contains("run the tests"));
    }
}

#[tokio::test]
async fn continue_false_ends_the_call() {
    let guard = prints(json!({ "continue": false, "stopReason": "enough" }));
    let rig = Rig::new(guarded("", &guard), [bash("touch x")]);
    let mut session = rig.session().await;
    let error = session.prompt("go").await.unwrap_err();
    assert!(error.kind() == ErrorKind::Blocked && error.to_string().contains("enough"));
    assert_all_answered(error.transcript());
    assert!(!made(&mut session, "x"));
}

#[tokio::test]
async fn loaded_and_unloaded_pair_up_after_an_error_on_close_and_on_drop() {
    for closes in [true, false] {
        let builder =
            guarded("Read", "true").skills([skill("a", "", "A."), skill("unused", "", "U.")]);
        let rig = Rig::new(builder, [activate("a"), activate("a"), Turn::fail("down")]);
        let mut session = rig.session().await;
        session.prompt("go").await.unwrap_err();
        assert!(rig.events("skill:unloaded").is_empty());
        if closes {
            session.close().await.unwrap()
        } else {
            drop(session)
        }
        let seen: Vec<_> = rig
            .events("skill:")
            .iter()
            .map(|it| json!([it["event"], it["skill"], it["auto_loaded"]]))
            .collect();
        let expected = json!([
            ["skill:loaded", "guard", true],
            ["skill:loaded", "a", false],
            ["skill:unloaded", "guard", null],
            ["skill:unloaded", "a", null],
        ]);
        assert_eq!(json!(seen), expected);
        assert_eq!(
            rig.events("skills:discovered")[0]["skills"],
            json!(["a", "guard", "unused"])
        );
    }
}
