//! What hooks answer, and that no path through a call loses it.

use std::sync::{Arc, Mutex};

use include_skill_runtime::model::{ToolCall, ToolChoice};
use include_skill_runtime::testing::Turn;
use include_skill_runtime::{ErrorKind, Limits, Runtime};
use serde_json::json;

use crate::harness::{Rig, activate, assert_all_answered, bash, done, skill};
use crate::hooks::{auto, guarded, hooks, made, prints};

fn stop() -> String {
    prints(json!({ "continue": false, "stopReason": "enough" }))
}

#[tokio::test]
async fn continue_false_in_a_fork_ends_the_parents_call() {
    for event in ["SessionStart", "PreToolUse", "PostToolUse", "Stop"] {
        let fork = skill(
            "fork",
            &format!("context: fork\n{}", hooks(&[(event, "", &stop())])),
            "F.",
        );
        let turns = [
            activate("fork"),
            bash("true"),
            done(),
            bash("touch x"),
            done(),
        ];
        let rig = Rig::new(Runtime::builder().allow_bash().skill(fork), turns);
        let mut session = rig.session().await;
        let error = session.prompt("go").await.unwrap_err();
        assert!(
            error.kind() == ErrorKind::Blocked && error.to_string().contains("enough"),
            "{event}"
        );
        assert_all_answered(session.transcript());
        assert!(!made(&mut session, "x"));
    }
}

#[tokio::test]
async fn continue_false_ends_a_loop_of_the_hosts_own() {
    for event in ["PreToolUse", "PostToolUse"] {
        let hook = format!("if grep -q first; then {}; fi", stop());
        let rig = Rig::new(
            Runtime::builder()
                .allow_bash()
                .skill(auto(&[(event, "", &hook)])),
            [],
        );
        let mut session = rig.session().await;
        let call = |command| ToolCall::new("1", "Bash", json!({ "command": command }));
        for command in ["echo first", "touch x"] {
            let result = session.call_tool(&call(command)).await;
            assert!(
                result.is_error() && result.content().contains("enough"),
                "{result:?}"
            );
        }
        assert!(!made(&mut session, "x"));
        assert_eq!(session.take_halt().unwrap().kind(), ErrorKind::Blocked);
        assert!(!session.call_tool(&call("touch x")).await.is_error());
        assert!(session.take_halt().is_none());
    }
}

#[tokio::test]
async fn the_host_sees_that_a_guard_asked_and_why() {
    let ask = json!({ "permissionDecision": "ask", "permissionDecisionReason": "it pushes" });
    let guard = format!(
        "if grep -q push; then {}; fi",
        prints(json!({ "hookSpecificOutput": ask }))
    );
    let seen = Arc::<Mutex<Vec<Option<String>>>>::default();
    let record = Arc::clone(&seen);
    let builder = guarded("Bash", &guard).approve(move |call| {
        record
            .lock()
            .unwrap()
            .push(call.ask_reason().map(str::to_owned));
        async { Ok(()) }
    });
    let rig = Rig::new(builder, [bash("true"), bash("echo push"), done()]);
    rig.session().await.prompt("go").await.unwrap();
    let reason = r#"a PreToolUse hook of skill "guard": it pushes"#;
    assert_eq!(*seen.lock().unwrap(), [None, Some(reason.to_owned())]);
    assert_eq!(rig.events("hook:")[1]["asked"], "it pushes");
}

#[tokio::test]
async fn a_crash_denies_only_if_the_host_says_so_and_an_unknown_decision_always() {
    let defer = prints(json!({ "hookSpecificOutput": { "permissionDecision": "defer" } }));
    for (command, is_strict, runs) in [
        ("exit 1", false, true),
        ("exit 1", true, false),
        ("exit 0", true, true),
        (&defer, false, false),
    ] {
        let builder = guarded("Bash", command);
        let builder = if is_strict {
            builder.strict_guards()
        } else {
            builder
        };
        let rig = Rig::new(builder, [bash("touch x"), done()]);
        let mut session = rig.session().await;
        session.prompt("go").await.unwrap();
        assert_eq!(made(&mut session, "x"), runs, "{command} {is_strict}");
    }
}

#[tokio::test]
async fn a_hook_replaces_a_tools_output_for_the_model_and_for_later_hooks() {
    for output in [
        json!("[redacted]"),
        json!({ "stdout": "[redacted]", "stderr": "" }),
    ] {
        let replace = prints(json!({ "hookSpecificOutput": { "updatedToolOutput": output } }));
        let guard = auto(&[
            ("PostToolUse", "", &replace),
            ("PostToolUse", "", "! grep 4242 >&2 || exit 2"),
        ]);
        let rig = Rig::new(
            Runtime::builder().allow_bash().skill(guard),
            [bash("echo $((42 * 101))"), done()],
        );
        rig.session().await.prompt("go").await.unwrap();
        assert_eq!(rig.said(1), "[redacted]");
    }
}

#[tokio::test]
async fn context_from_a_stop_hook_gives_another_turn_with_tools_even_after_the_last_try() {
    let context =
        prints(json!({ "hookSpecificOutput": { "additionalContext": "Run the tests." } }));
    let hook = format!(r#"grep -q '"stop_hook_active":true' || {context}"#);
    let builder = Runtime::builder().skill(auto(&[("Stop", "", &hook)]));
    let turns = [
        Turn::text("no"),
        Turn::text("1"),
        Turn::text("no"),
        Turn::text("2"),
    ];
    let rig = Rig::new(builder.limits(Limits::default().result_retries(1)), turns);
    assert_eq!(
        rig.session()
            .await
            .prompt("go")
            .result::<u8>()
            .await
            .unwrap(),
        2
    );
    assert_eq!(rig.said(2), "Run the tests.");
    let choices = [1, 2].map(|index| rig.request(index).tool_choice());
    assert_eq!(choices, [ToolChoice::None, ToolChoice::Auto]);
}
