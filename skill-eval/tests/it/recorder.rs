//! The recorder, as an application's own tests use it.

use include_skill_eval::{ErrorKind, Model, Recorder};
use include_skill_runtime::model::{
    Image, Message, ModelError, ModelErrorKind, Request, Response, StopReason, ToolCall, ToolResult,
};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use serde_json::json;

fn asking(text: &str) -> Request {
    Request::new("test/scripted", vec![Message::User(text.into())])
}

#[tokio::test]
async fn requests_may_come_in_another_order_and_each_answer_is_used_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/chat.json");
    let recorder = Recorder::record(&path, ScriptedModel::new(["1", "2", "3"].map(Turn::text)));
    for text in ["a", "b", "a"] {
        recorder.complete(&asking(text)).await.unwrap();
    }
    recorder.finish().unwrap();

    let replay = Recorder::replay(&path).unwrap();
    for (text, answer) in [("b", "2"), ("a", "1"), ("a", "3")] {
        assert_eq!(replay.finish().unwrap_err().kind(), ErrorKind::Stale);
        assert_eq!(replay.complete(&asking(text)).await.unwrap().text(), answer);
    }
    replay.finish().unwrap();
    assert!(replay.complete(&asking("a")).await.is_err());
    let error = replay.finish().unwrap_err().to_string();
    assert!(
        error.contains("was not recorded") && error.contains("INCLUDE_SKILL_RECORD=1"),
        "{error}"
    );
}

#[tokio::test]
async fn secrets_hosts_and_a_providers_state_are_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chat.json");
    let leak = Response::new("It is s3\"cret.")
        .with_tool_call(ToolCall::new(
            "random-id",
            "log",
            json!({ "s3\"cret": ["s3\"cret"] }),
        ))
        .with_state(json!("signature"));
    let down =
        ModelError::new(ModelErrorKind::RateLimited, "gateway.internal is busy").with_status(429);
    let recorder = Recorder::record(&path, ScriptedModel::new([down.into(), leak.into()]))
        .secret("s3\"cret\n");
    let request = asking("Use s3\"cret.").with_system("s3\"cret");
    recorder.complete(&request).await.unwrap_err();
    recorder.complete(&request).await.unwrap();
    recorder.finish().unwrap();
    let saved = std::fs::read_to_string(&path).unwrap();
    for private in ["cret", "random-id", "signature", "gateway"] {
        assert!(!saved.contains(private), "{saved}");
    }

    let replay = Recorder::replay(&path).unwrap().secret("another");
    let request = asking("Use another.").with_system("another");
    let error = replay.complete(&request).await.unwrap_err();
    assert_eq!(
        (error.kind(), error.status()),
        (ModelErrorKind::RateLimited, Some(429))
    );
    assert_eq!(
        replay.complete(&request).await.unwrap().text(),
        "It is ***."
    );
}

#[tokio::test]
async fn a_session_that_got_past_a_slip_replays() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slip.json");
    let answer = async |recorder: Recorder| {
        let builder = include_skill_runtime::Runtime::builder().model("test/model");
        let runtime = builder.provider(recorder.clone()).build().unwrap();
        let mut session = runtime.session().await.unwrap();
        assert_eq!(session.prompt("Go.").await.unwrap().text(), "Done.");
        recorder.finish().unwrap();
    };
    let slip = ModelError::new(ModelErrorKind::InvalidResponse, "a garbled call");
    let slip = include_skill_model::with_slip(slip, true);
    let model = ScriptedModel::new([slip.into(), Response::new("Done.").into()]);
    answer(Recorder::record(&path, model)).await;
    answer(Recorder::replay(&path).unwrap()).await;
}

#[tokio::test]
async fn a_long_conversation_stores_each_message_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chat.json");
    let recorder = Recorder::record(&path, ScriptedModel::from_fn(|_| Turn::text("Go on.")));
    let mut messages = Vec::new();
    for turn in 0..20 {
        messages.push(Message::User(format!("Turn {turn}.")));
        let request = Request::new("test/scripted", messages.clone()).with_system("Be brief.");
        messages.push(Message::Assistant(
            recorder.complete(&request).await.unwrap(),
        ));
    }
    recorder.finish().unwrap();
    let saved = std::fs::read_to_string(&path).unwrap();
    assert_eq!(
        ["Turn 0.", "Be brief."].map(|text| saved.matches(text).count()),
        [1, 1]
    );
}

/// This text is what version 1 wrote. It must never change.
const VERSION_1: &str = r#"{
  "version": 1,
  "model": "test/scripted",
  "exchanges": [
    {
      "request": { "model": "test/scripted", "max_tokens": 9, "system": ["Be", "brief."] },
      "messages": [
        { "image": "sha256:610f5ae4d76e332636a17bd357fd6ce99029316a99d320280d4d77a746bf29e8" },
        { "user": "At <volatile>, in <temp-1>/a?" },
        { "assistant": { "calls": [
          { "name": "open", "arguments": { "path": "<temp-1>/a", "time": "<volatile-1>" } },
          { "name": "open", "arguments": "{", "malformed": true }
        ] } }
      ],
      "input_tokens": 7,
      "output_tokens": 2
    },
    {
      "continues": 0,
      "messages": [
        { "tool": { "name": "open", "output": "No.", "is_error": true } },
        { "assistant": { "text": "Sor" } }
      ],
      "stop": "truncated"
    }
  ]
}"#;

#[tokio::test]
async fn a_recording_of_version_1_replays() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chat.json");
    std::fs::write(&path, VERSION_1).unwrap();
    let replay = Recorder::replay(&path)
        .unwrap()
        .volatile(r"\d\d:\d\d:\d\d")
        .unwrap();
    let file = format!("{}/a", folder.path().display());
    let image = Message::Image(Image::new(b"GIF89a".to_vec()).unwrap());
    let mut messages = vec![image, Message::User(format!("At 12:30:59, in {file}?"))];
    let request = |messages: &[Message]| {
        Request::new("test/scripted", messages.to_vec())
            .with_system("Be\nbrief.")
            .with_max_tokens(9)
    };

    let first = replay.complete(&request(&messages)).await.unwrap();
    let calls = first.tool_calls();
    assert_eq!(
        calls[0].arguments(),
        Ok(&json!({ "path": file, "time": "12:30:59" }))
    );
    assert_eq!(
        (calls[1].arguments(), first.usage().total_tokens()),
        (Err("{"), 9)
    );
    messages.extend([
        Message::Assistant(first.clone()),
        Message::Tool(ToolResult::error(&calls[0], "No.")),
    ]);
    let second = replay.complete(&request(&messages)).await.unwrap();
    assert_eq!(
        (second.text(), second.stop_reason()),
        ("Sor", StopReason::Truncated)
    );
    replay.finish().unwrap();
}

#[tokio::test]
async fn a_temporary_path_that_the_model_made_up_is_replayed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chat.json");
    let answer = "Saved to /tmp/tmp_analysis.";
    let recorder = Recorder::record(&path, ScriptedModel::new([Turn::text(answer)]));
    recorder.complete(&asking("a")).await.unwrap();
    recorder.finish().unwrap();
    let replay = Recorder::replay(&path).unwrap();
    assert_eq!(replay.complete(&asking("a")).await.unwrap().text(), answer);
}
