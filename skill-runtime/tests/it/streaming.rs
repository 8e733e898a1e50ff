//! A call as a stream of text and events.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use include_skill_runtime::model::{Model, ModelFuture, OnText, Request, Response, ToolCall};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use include_skill_runtime::{
    Command, ErrorKind, ReplyStream, Runtime, RuntimeBuilder, Session, Tool, Update,
};
use serde_json::{Value, json};

use crate::harness::{activate, assert_all_answered, skill};

/// Gives a scripted model's text in pieces of this many characters, and waits after each.
struct Typist(ScriptedModel, usize);

impl Model for Typist {
    fn complete<'a>(&'a self, request: &'a Request) -> ModelFuture<'a> {
        self.0.complete(request)
    }

    fn stream<'a>(&'a self, request: &'a Request, on_text: OnText<'a>) -> ModelFuture<'a> {
        Box::pin(async move {
            let response = self.complete(request).await?;
            for piece in Vec::from_iter(response.text().chars()).chunks(self.1) {
                on_text(&String::from_iter(piece));
                tokio::task::yield_now().await;
            }
            Ok(response)
        })
    }
}

async fn session(
    builder: RuntimeBuilder,
    size: usize,
    turns: impl IntoIterator<Item = Turn>,
) -> Session {
    let builder = builder
        .model("test/model")
        .provider(Typist(ScriptedModel::new(turns), size));
    builder.build().unwrap().session().await.unwrap()
}

/// A runtime with the tool `count`, and how often that has run.
fn counting() -> (RuntimeBuilder, Arc<AtomicUsize>) {
    let runs = Arc::<AtomicUsize>::default();
    let counter = Arc::clone(&runs);
    let count = Tool::new("count", "Counts.", move |_: Value| {
        std::future::ready(Ok::<_, String>(counter.fetch_add(1, Ordering::Relaxed)))
    });
    (Runtime::builder().tool(count), runs)
}

fn says_and_counts(text: &str, arguments: Value) -> Turn {
    Response::new(text)
        .with_tool_call(ToolCall::new("c1", "count", arguments))
        .into()
}

/// Each piece of text, each tool event's name, and the end.
async fn outline<T: std::fmt::Debug>(mut updates: ReplyStream<'_, T>) -> Vec<String> {
    let mut lines = Vec::new();
    while let Some(update) = updates.next().await {
        lines.extend(match update {
            Ok(Update::Text(piece)) => Some(piece),
            Ok(Update::Event(event)) => json!(event)["event"]
                .as_str()
                .filter(|name| name.starts_with("tool:"))
                .map(Into::into),
            Ok(Update::Done(reply)) => Some(format!("done {:?}", reply.value())),
            other => Some(format!("{:?}", other.unwrap_err().kind())),
        });
    }
    lines
}

#[tokio::test]
async fn text_and_tool_events_come_in_order_and_the_reply_last() {
    let turns = [
        says_and_counts("Wait.", json!({})),
        Turn::text("It is 0."),
        Turn::text("Plain."),
    ];
    let mut session = session(counting().0, 3, turns).await;
    assert_eq!(
        outline(session.prompt("Count.").stream()).await,
        [
            "Wai",
            "t.",
            "tool:called",
            "tool:finished",
            "It ",
            "is ",
            "0.",
            r#"done "It is 0.""#
        ]
    );
    assert_eq!(session.prompt("Again.").await.unwrap().text(), "Plain.");
}

#[tokio::test]
async fn a_failure_is_the_last_item() {
    let mut session = session(Runtime::builder(), 9, [Turn::fail("down")]).await;
    assert_eq!(
        outline(session.prompt("Hi.").stream()).await,
        ["Model(Unavailable)"]
    );
    assert_eq!(
        outline(session.skill("absent").stream()).await,
        ["UnknownSkill"]
    );
    let mut invalid = session.prompt("Hi.").stream_json(json!({ "type": 7 }));
    assert_eq!(
        invalid.next().await.unwrap().unwrap_err().kind(),
        ErrorKind::Configuration
    );
}

#[tokio::test]
async fn a_typed_call_streams_too() {
    let submit = Turn::call("submit_result", json!({ "value": 7 }));
    let mut session = session(Runtime::builder(), 9, [submit]).await;
    let lines = outline(session.prompt("A number.").stream_reply::<u8>()).await;
    assert_eq!(lines, ["tool:called", "tool:finished", "done 7"]);
}

#[tokio::test]
async fn a_fork_streams_to_the_host_that_called_it_and_not_past_a_model_that_did() {
    let builder = Runtime::builder().skill(skill("review", "context: fork", "Review."));
    let turns = [
        Turn::text("Fine."),
        activate("review"),
        Turn::text("Inner."),
        Turn::text("Outer."),
    ];
    let mut session = session(builder, 9, turns).await;
    assert_eq!(
        outline(session.skill("review").stream()).await,
        ["Fine.", r#"done "Fine.""#]
    );
    assert_eq!(
        outline(session.prompt("Go.").stream()).await,
        ["tool:called", "tool:finished", "Outer.", r#"done "Outer.""#]
    );
}

#[tokio::test]
async fn dropping_the_stream_at_any_point_stops_the_call_there() {
    for taken in 0.. {
        let (builder, runs) = counting();
        let mut session = session(
            builder,
            2,
            [says_and_counts("Wait.", json!({})), Turn::text("Done.")],
        )
        .await;
        let (mut updates, mut seen) = (session.prompt("Count.").stream(), String::new());
        for _ in 0..taken {
            seen += &format!("{:?}", updates.next().await);
        }
        drop(updates);
        tokio::task::yield_now().await;

        assert_eq!(
            runs.load(Ordering::Relaxed),
            usize::from(seen.contains("ToolFinished")),
            "{seen}"
        );
        assert_eq!(
            session.transcript().is_empty(),
            !seen.contains("ModelResponse"),
            "{seen}"
        );
        assert_all_answered(session.transcript());
        if seen.contains("Done(") {
            break;
        }
    }
}

#[tokio::test]
async fn a_secret_stays_masked_however_it_is_cut() {
    let text = "tök-1tök-12 and abab-tök, not tö";
    for size in 1..=text.len() {
        let turns = || {
            [
                says_and_counts(text, json!({ "tök-12": "tök-12" })),
                Turn::text(text),
            ]
        };
        let command = Command::new("true")
            .env("A", "tök-12")
            .env("B", "aba")
            .env("C", "bab-");
        let mut session = session(counting().0, size, turns()).await;
        let mut updates = session.prompt("Go.").command(command).stream();
        let mut shown = String::new();
        while let Some(update) = updates.next().await {
            assert!(!format!("{update:?}").contains("tök-12"), "{update:?}");
            if let Update::Text(piece) = update.unwrap() {
                shown += &piece;
            }
        }
        assert_eq!(
            shown,
            "tök-1*** and ***tök, not tö".repeat(2),
            "in pieces of {size}"
        );
    }
}
