//! What an agent is asked, and what its events have told so far.

use std::collections::HashMap;

use include_skill_core::Skill;
use include_skill_runtime::model::{ModelError, ModelErrorKind, Usage};
use serde_json::Value;

use crate::recording::format::{Call, Entry};

/// The skills of one run.
pub(crate) struct Cast<'a> {
    /// The name of the skill under test. No copy of the user's may stand in for it.
    pub(crate) tested: &'a str,
    pub(crate) installed: &'a [Skill],
    /// The skill that the prompt is put to, unless the agent is to choose.
    pub(crate) called: Option<&'a Skill>,
}

impl Cast<'_> {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let others = self.installed.iter().map(Skill::name);
        others
            .filter(|name| *name != self.tested)
            .chain([self.tested])
    }
}

/// What an agent is started with, beside the user's own arguments.
pub(super) struct Start {
    pub(super) args: Vec<String>,
    /// What goes before the prompt.
    pub(super) call: String,
    /// Whether that loads the skill, with no event to show it.
    pub(super) loads: bool,
}

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) model: Option<String>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) usage: Usage,
    /// The skills that it loaded, in order.
    pub(crate) loaded: Vec<String>,
    pub(crate) refused: Vec<String>,
    /// Whether it came to an answer, or why not.
    pub(crate) ending: Option<Result<(), String>>,
    /// A fault that is not the skill's.
    pub(super) fault: Option<ModelError>,
    /// The skills that it says it has.
    pub(super) listed: Vec<String>,
    /// The tool of each call, by the call's id.
    pub(super) calls: HashMap<String, String>,
    /// How many of them have no result yet.
    pub(super) pending: usize,
}

impl Log {
    pub(crate) fn call_count(&self) -> usize {
        self.calls.len()
    }

    /// What it said after its last step.
    pub(super) fn last_words(&self) -> &str {
        match self.entries.last() {
            Some(Entry::Assistant { text, calls }) if calls.is_empty() => text,
            _ => "",
        }
    }

    pub(super) fn say(&mut self, text: &str) {
        let (text, calls) = (text.to_owned(), Vec::new());
        self.entries.push(Entry::Assistant { text, calls });
    }

    /// What it said just before a call belongs with the call.
    pub(super) fn call(&mut self, id: &str, name: &str, arguments: Value) {
        self.calls.insert(id.to_owned(), name.to_owned());
        self.pending += 1;
        if !matches!(self.entries.last(), Some(Entry::Assistant { .. })) {
            self.say("");
        }
        if let Some(Entry::Assistant { calls, .. }) = self.entries.last_mut() {
            calls.push(Call {
                name: name.to_owned(),
                arguments,
                malformed: false,
            });
        }
    }

    pub(super) fn result(&mut self, id: &str, output: String, is_error: bool) {
        self.pending = self.pending.saturating_sub(1);
        self.entries.push(Entry::Tool {
            name: self.calls.get(id).cloned().unwrap_or_default(),
            output,
            images: Vec::new(),
            is_error,
        });
    }

    pub(super) fn load(&mut self, skill: &str) {
        if !self.loaded.iter().any(|known| known == skill) {
            self.loaded.push(skill.to_owned());
        }
    }

    /// An agent also loads a skill by reading it. `text` is a path that it read, or a command.
    pub(super) fn load_by_path(&mut self, text: &str) {
        for command in text.replace('\\', "/").split([';', '&', '|', '\n']) {
            let mut words = command.split([' ', '\'', '"']);
            let only_looks = words.any(|word| ["ls", "find", "stat", "test", "["].contains(&word));
            for (at, _) in command.match_indices("/SKILL.md").filter(|_| !only_looks) {
                let mut folders = command[..at].rsplit('/');
                if let (Some(name), Some("skills")) = (folders.next(), folders.next())
                    && !name.contains(['*', '$'])
                {
                    self.load(name);
                }
            }
        }
    }

    pub(super) fn fail(&mut self, kind: ModelErrorKind, message: &str) {
        self.fault = Some(ModelError::new(kind, message));
    }
}

/// The text of a field, or none.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string, or the text of a list of blocks.
pub(super) fn content(value: &Value) -> String {
    let blocks = items(value)
        .iter()
        .map(|block| match block["text"].as_str() {
            Some(text) => text.to_owned(),
            None => format!("[{}]", text(&block["type"])),
        });
    value
        .as_str()
        .map_or_else(|| blocks.collect::<Vec<_>>().join("\n"), str::to_owned)
}
