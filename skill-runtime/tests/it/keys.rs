//! Keys stay out of events and saved sessions.

use include_skill_runtime::Runtime;
use include_skill_runtime::model::{Model, ModelFuture, Request};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use serde_json::json;

struct WithKey(ScriptedModel);

impl Model for WithKey {
    fn complete<'a>(&'a self, request: &'a Request) -> ModelFuture<'a> {
        self.0.complete(request)
    }

    fn keys(&self) -> Vec<String> {
        vec!["a-key-of-no-known-shape".into(), "none".into()]
    }
}

#[tokio::test]
async fn what_is_stored_has_no_key_in_use_and_no_token() {
    let random: String = ('a'..='z').chain('0'..='9').rev().collect();
    let text = format!("KEY=a-key-of-no-known-shape\nTOKEN=ghp_{random}\nUSER=none");
    let model = ScriptedModel::new([
        Turn::call("Write", json!({ "file_path": ".env", "content": text })),
        Turn::call("Read", json!({ "file_path": ".env" })),
        Turn::text(&text),
    ]);
    let (sender, events) = std::sync::mpsc::channel();
    let builder = Runtime::builder()
        .model("test/any")
        .provider(WithKey(model.clone()))
        .allow_edit();
    let runtime = builder
        .on_event(move |event| drop(sender.send(json!(event))))
        .build()
        .unwrap();
    let mut session = runtime.session().await.unwrap();
    session.prompt("go").await.unwrap();

    for stored in [
        session.save().unwrap(),
        json!(Vec::from_iter(events.try_iter())).to_string(),
    ] {
        assert_eq!(
            stored.matches(r"KEY=***\nTOKEN=ghp_***\nUSER=none").count(),
            3,
            "{stored}"
        );
        assert!(!stored.contains(&random));
    }
    assert_eq!(model.requests()[2].messages().last().unwrap().text(), text);
}
