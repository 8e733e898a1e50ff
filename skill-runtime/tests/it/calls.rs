//! Calling a skill: by value, by name and as `/name`; limits, errors and cancellation.

use std::time::Duration;

use include_skill_runtime::model::{Response, StopReason, ToolCall, Usage};
use include_skill_runtime::testing::Turn;
use include_skill_runtime::{Command, ErrorKind, Limits, Runtime, Tool};
use serde_json::json;

use crate::harness::{Rig, activate, assert_all_answered, done, skill};

#[tokio::test]
async fn a_value_a_call_a_name_and_a_slash_send_the_same_request() {
    let greet = skill("greet", "", "Greet $ARGUMENTS.");
    let rig = Rig::new(Runtime::builder().skill(&greet), vec![done(); 4]);
    rig.session()
        .await
        .skill(&greet)
        .text("Rust")
        .await
        .unwrap();
    rig.session()
        .await
        .skill(greet.call().text("Rust"))
        .await
        .unwrap();
    rig.session()
        .await
        .skill("greet")
        .text("Rust")
        .await
        .unwrap();
    let reply = rig.session().await.prompt("/greet Rust").await.unwrap();
    assert_eq!(
        (reply.text(), rig.said(0).as_str()),
        ("done", "Greet Rust.")
    );
    assert_eq!(rig.model.requests(), vec![rig.request(0); 4]);
}

#[tokio::test]
async fn arguments_come_from_any_serializable_value() {
    #[derive(serde::Serialize)]
    struct Order {
        item: &'static str,
        sizes: [u8; 2],
    }
    let order = skill(
        "order",
        "arguments: item sizes",
        "Order {{item}} in {{sizes}}.",
    );
    let rig = Rig::new(Runtime::builder(), [done()]);
    let mut session = rig.session().await;
    session
        .skill(&order)
        .args(Order {
            item: "hats",
            sizes: [1, 2],
        })
        .await
        .unwrap();
    assert!(
        rig.said(0).ends_with("Order hats in [1,2]."),
        "{}",
        rig.said(0)
    );
    assert_eq!(
        session.skill(&order).args(7).await.unwrap_err().kind(),
        ErrorKind::Arguments
    );
}

#[tokio::test]
async fn mistakes_fail_before_any_model_call() {
    let builder = Runtime::builder()
        .skill(skill("triage", "arguments: issue", "Look at {{issue}}."))
        .skill(skill("inner", "user-invocable: false", "Hush."));
    let rig = Rig::new(builder, []);
    let mut session = rig.session().await;
    let unknown = session.skill("traige").await.unwrap_err();
    assert_eq!(
        unknown.to_string(),
        r#"no skill named "traige"; did you mean "triage"?"#
    );
    let kinds = [
        session.skill("triage").await,
        session.prompt(" ").await,
        session.prompt("hello").arg("a", 1).await,
        session.prompt("/inner").await,
        session.skill("inner").model("gpt").await,
        session
            .skill("inner")
            .command(Command::new("submit_result"))
            .await,
    ]
    .map(|outcome| outcome.unwrap_err().kind());
    use ErrorKind::{Arguments, Configuration, NotAllowed};
    assert_eq!(
        kinds,
        [
            Arguments,
            Arguments,
            Arguments,
            NotAllowed,
            Configuration,
            Configuration
        ]
    );
    assert!(rig.model.requests().is_empty() && session.transcript().is_empty());
}

#[test]
fn bad_settings_are_refused() {
    let tool = |name| Tool::new(name, "", |_: ()| async { Ok::<_, String>(()) });
    let cases = [
        (Runtime::builder().model("gpt-5.5"), "provider/name"),
        (Runtime::builder().role("fast", "openai/"), "provider/name"),
        (
            Runtime::builder()
                .skill(skill("a", "", "1"))
                .skill(skill("a", "", "2")),
            "share a name",
        ),
        (Runtime::builder().tool(tool("a b")), "ASCII"),
        (
            Runtime::builder().tool(tool("read")).allow_read(),
            "two tools",
        ),
        (Runtime::builder().tool(tool("bash")), "taken"),
        (Runtime::builder().workspace("no/such/folder"), "workspace"),
        (
            Runtime::builder().workspace(std::env::temp_dir()),
            "temporary folder",
        ),
    ];
    for (builder, reason) in cases {
        let error = builder.build().unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
}

#[tokio::test]
async fn other_text_with_a_slash_passes_through() {
    let rig = Rig::new(Runtime::builder(), [done()]);
    rig.session()
        .await
        .prompt("/etc/hosts is what?")
        .await
        .unwrap();
    assert_eq!(rig.said(0), "/etc/hosts is what?");
    assert!(rig.request(0).system().is_empty() && rig.tools(0).is_empty());
}

#[tokio::test(start_paused = true)]
async fn each_limit_ends_the_call_and_leaves_the_session_usable() {
    let call = Response::new("").with_tool_call(ToolCall::new("1", "x", json!({})));
    let cases = [
        (Limits::default().turns(1), activate("x"), "1 turns"),
        (
            Limits::default().tokens(9),
            call.with_usage(Usage::new(5, 5)).into(),
            "9 tokens",
        ),
        (
            Limits::default().time(Duration::from_secs(7)),
            Turn::stall(),
            "7s",
        ),
    ];
    for (limits, turn, reason) in cases {
        let rig = Rig::new(Runtime::builder().limits(limits), [turn, done()]);
        let mut session = rig.session().await;
        let error = session.prompt("go").await.unwrap_err();
        assert!(
            error.kind() == ErrorKind::Limit && error.to_string().contains(reason),
            "{error}"
        );
        assert_eq!(error.transcript()[0].text(), "go");
        assert_eq!(session.prompt("again").await.unwrap().text(), "done");
        assert_all_answered(session.transcript());
    }
}

#[tokio::test]
async fn a_cut_off_or_refused_reply_is_an_error_and_its_calls_do_not_run() {
    for (stop, kind) in [
        (StopReason::Truncated, ErrorKind::Truncated),
        (StopReason::Refused, ErrorKind::Refused),
    ] {
        let call = ToolCall::new("1", "activate_skill", json!({ "name": "a" }));
        let reply = Response::new("so")
            .with_tool_call(call)
            .with_stop_reason(stop);
        let turns = [reply.with_usage(Usage::new(1, 2)).into()];
        let rig = Rig::new(Runtime::builder().skill(skill("a", "", "A.")), turns);
        let error = rig.session().await.prompt("go").await.unwrap_err();
        assert_eq!((error.kind(), error.usage().total_tokens()), (kind, 3));
        assert_all_answered(error.transcript());
        assert!(rig.events("tool:").is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn cancelling_during_a_tool_leaves_no_call_unanswered() {
    let hang = Tool::new("hang", "", |_: serde_json::Value| {
        std::future::pending::<Result<(), String>>()
    });
    let turns = [
        Turn::calls([("hang", json!({})), ("hang", json!({}))]),
        done(),
    ];
    let rig = Rig::new(Runtime::builder().tool(hang), turns);
    let mut session = rig.session().await;
    tokio::time::timeout(Duration::from_secs(1), session.prompt("go"))
        .await
        .unwrap_err();
    session.prompt("again").await.unwrap();
    assert_eq!(rig.request(1).messages().len(), 5);
    assert_all_answered(rig.request(1).messages());
}

#[tokio::test]
async fn a_preview_is_the_first_request() {
    for fields in ["", "context: fork"] {
        let builder = Runtime::builder()
            .system("Be brief.")
            .temperature(0.0)
            .max_tokens(9);
        let rig = Rig::new(
            builder.skill(skill("a", fields, "Do $ARGUMENTS.")),
            [done(), done()],
        );
        let mut session = rig.session().await;
        session.prompt("earlier").await.unwrap();
        let preview = session.prompt("/a it").preview().await.unwrap();
        assert_eq!(
            (preview.prompt(), rig.model.requests().len()),
            ("Do it.", 1)
        );
        session.prompt("/a it").await.unwrap();
        assert_eq!(*preview.request(), rig.request(1));
        assert!(preview.request().system().starts_with("Be brief."));
        assert_eq!(
            (
                preview.request().temperature(),
                preview.request().max_tokens()
            ),
            (Some(0.0), Some(9))
        );
    }
}

#[tokio::test]
async fn a_huge_tool_name_is_not_repeated_to_the_model() {
    let turns = [Turn::call("x".repeat(5 << 20), json!({})), done()];
    let rig = Rig::new(Runtime::builder(), turns);
    rig.session().await.prompt("go").await.unwrap();
    rig.assert_refused(1, "the tools are");
    assert!(rig.said(1).len() < 1000);
}
