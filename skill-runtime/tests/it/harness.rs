//! A runtime on a scripted model, with a record of its events.

use std::sync::{Arc, Mutex};

use include_skill_core::Resource;
use include_skill_runtime::model::{Message, Request, ToolResult};
use include_skill_runtime::testing::{ScriptedModel, Turn};
use include_skill_runtime::{Runtime, RuntimeBuilder, Session, Skill};
use serde_json::{Value, json};

pub(crate) fn skill(name: &str, fields: &str, body: &str) -> Skill {
    skill_with(name, fields, body, &[])
}

/// Files that start with `#!` are executable.
pub(crate) fn skill_with(name: &str, fields: &str, body: &str, files: &[(&str, &str)]) -> Skill {
    let source = format!("---\nname: {name}\ndescription: About {name}.\n{fields}\n---\n{body}\n");
    let files = files
        .iter()
        .map(|&(path, text)| Resource::new(path, text).executable(text.starts_with("#!")));
    Skill::from_files(files.chain([Resource::new("SKILL.md", source)])).unwrap()
}

pub(crate) fn bash(command: &str) -> Turn {
    Turn::call("Bash", json!({ "command": command }))
}

pub(crate) fn activate(name: &str) -> Turn {
    Turn::call("activate_skill", json!({ "name": name }))
}

pub(crate) fn script(skill: &str, path: &str) -> Turn {
    Turn::call("run_skill_script", json!({ "skill": skill, "path": path }))
}

pub(crate) fn done() -> Turn {
    Turn::text("done")
}

pub(crate) struct Rig {
    pub(crate) runtime: Runtime,
    pub(crate) model: ScriptedModel,
    events: Arc<Mutex<Vec<Value>>>,
}

impl Rig {
    pub(crate) fn new(builder: RuntimeBuilder, turns: impl IntoIterator<Item = Turn>) -> Self {
        Self::on(builder, ScriptedModel::new(turns))
    }

    pub(crate) fn on(builder: RuntimeBuilder, model: ScriptedModel) -> Self {
        let events = Arc::<Mutex<Vec<Value>>>::default();
        let record = Arc::clone(&events);
        let builder = builder
            .model("test/default")
            .provider(model.clone())
            .on_event(move |event| record.lock().unwrap().push(json!(event)));
        Self {
            runtime: builder.build().unwrap(),
            model,
            events,
        }
    }

    pub(crate) async fn session(&self) -> Session {
        self.runtime.session().await.unwrap()
    }

    pub(crate) fn request(&self, index: usize) -> Request {
        self.model.requests().swap_remove(index)
    }

    /// The names of the tools in a request.
    pub(crate) fn tools(&self, index: usize) -> Vec<String> {
        self.request(index)
            .tools()
            .iter()
            .map(|it| it.name().to_owned())
            .collect()
    }

    /// The last message of a request.
    pub(crate) fn said(&self, index: usize) -> String {
        self.request(index)
            .messages()
            .last()
            .unwrap()
            .text()
            .to_owned()
    }

    /// The tool answer that ends a request.
    pub(crate) fn answer(&self, index: usize) -> ToolResult {
        match self.request(index).messages().last() {
            Some(Message::Tool(result)) => result.clone(),
            other => panic!("request {index} ends with {other:?}"),
        }
    }

    #[track_caller]
    pub(crate) fn assert_refused(&self, index: usize, reason: &str) {
        let answer = self.answer(index);
        assert!(
            answer.is_error() && answer.content().contains(reason),
            "{answer:?}"
        );
    }

    #[track_caller]
    pub(crate) fn assert_ran(&self, index: usize, output: &str) {
        let answer = self.answer(index);
        assert!(
            !answer.is_error() && answer.content().contains(output),
            "{answer:?}"
        );
    }

    /// The events whose names start with `prefix`.
    pub(crate) fn events(&self, prefix: &str) -> Vec<Value> {
        let mut events = self.events.lock().unwrap().clone();
        events.retain(|it| it["event"].as_str().unwrap().starts_with(prefix));
        events
    }

    #[track_caller]
    pub(crate) fn assert_warned(&self, text: &str) {
        let warnings = self.events("warning");
        assert!(
            warnings
                .iter()
                .any(|it| it["message"].as_str().unwrap().contains(text)),
            "{warnings:?}"
        );
    }

    /// Every request and event as text, to search for what must not be there.
    pub(crate) fn everything(&self) -> String {
        format!("{:?}{:?}", self.model.requests(), self.events(""))
    }
}

#[track_caller]
pub(crate) fn assert_all_answered(transcript: &[Message]) {
    let mut open = Vec::new();
    for message in transcript {
        match message {
            Message::Tool(result) => assert_eq!(open.remove(0), result.call_id()),
            _ if !open.is_empty() => break,
            Message::Assistant(turn) => open.extend(turn.tool_calls().iter().map(|it| it.id())),
            _ => {}
        }
    }
    assert!(open.is_empty(), "no answer to {open:?}");
}
