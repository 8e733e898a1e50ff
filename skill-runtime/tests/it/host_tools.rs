//! Tools with a context, and tools whose schema comes at run time.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::Poll;

use include_skill_runtime::testing::Turn;
use include_skill_runtime::{ErrorKind, Runtime, Tool, ToolContext};
use serde_json::{Value, json};

use crate::harness::{Rig, done, skill};

#[tokio::test]
async fn each_session_and_its_forks_give_a_tool_their_own_context() {
    let whoami = Tool::with_context(
        "whoami",
        "Says who.",
        async |_: Value, context: ToolContext| {
            Ok::<_, String>(json!([
                context.session(),
                context.workspace(),
                context.value::<&str>()
            ]))
        },
    );
    let builder = Runtime::builder()
        .tool(whoami)
        .skill(skill("inner", "context: fork", "Go."));
    let asks = Turn::call("whoami", json!({}));
    let rig = Rig::new(builder, [asks.clone(), done(), asks, done()]);
    let (mut first, mut second) = (rig.session().await, rig.session().await);
    first.set_value("ada");
    second.set_value(7);

    first.skill("inner").await.unwrap();
    second.prompt("Who?").await.unwrap();
    for (index, mut session, value) in [(1, first, Some("ada")), (3, second, None)] {
        let workspace = session.workspace().unwrap();
        assert_eq!(
            rig.said(index),
            json!([session.id(), workspace, value]).to_string()
        );
    }
}

#[tokio::test]
async fn a_schema_from_run_time_is_offered_and_enforced() {
    let schema = json!({ "type": "object", "properties": { "unit": { "enum": ["C", "F"] } } });
    let echo = async |input: Value, _| Ok::<_, String>(input);
    let tool = Tool::dynamic("weather", "Gets it.", schema.clone(), echo).unwrap();
    let turns = ["K", "C"].map(|unit| Turn::call("weather", json!({ "unit": unit })));
    let rig = Rig::new(
        Runtime::builder().tool(tool),
        turns.into_iter().chain([done()]),
    );
    rig.session().await.prompt("Go.").await.unwrap();

    assert_eq!(rig.request(0).tools()[0].schema(), &schema);
    rig.assert_refused(1, r#"at /unit: must be one of ["C","F"]"#);
    rig.assert_ran(2, r#"{"unit":"C"}"#);
    let error = Tool::dynamic("weather", "", json!({ "type": 7 }), echo).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Configuration);
}

/// This is how a signal ends `run`: the call is dropped when it next gives way.
#[tokio::test]
async fn a_long_batch_of_tools_that_never_wait_can_be_cancelled_between_two() {
    let count = Arc::new(AtomicUsize::new(0));
    let counted = count.clone();
    let tick = Tool::with_context("tick", "Counts.", move |_: Value, _| {
        let ticks = counted.fetch_add(1, Ordering::Relaxed);
        async move { Ok::<_, String>(ticks) }
    });
    let batch = Turn::calls(vec![("tick", json!({})); 50]);
    let rig = Rig::new(Runtime::builder().tool(tick), [batch, done()]);
    let mut session = rig.session().await;
    let has_begun = poll_fn(|_| match count.load(Ordering::Relaxed) {
        0 => Poll::Pending,
        _ => Poll::Ready(()),
    });
    tokio::select! {
        biased;
        _ = session.prompt("Go.").into_future() => panic!("it ran to its end"),
        () = has_begun => assert_eq!(count.load(Ordering::Relaxed), 1),
    }
}
