//! A skill together with what the runtime knows about it.

use std::collections::BTreeMap;

use include_skill_core::{Argument, Call, Skill, inner};
use serde_json::Value;

use super::script;

/// A skill and how it came to be here.
#[derive(Clone, PartialEq)]
pub(crate) struct Entry {
    pub(crate) skill: Skill,
    pub(crate) source: Source,
    /// Whether it has scripts, and may run them.
    pub(crate) has_scripts: bool,
    /// Whether it is kept out of the catalog, though the host can call it.
    pub(crate) is_hidden: bool,
    /// Why it cannot be called. Its `auto_load` guards are still armed.
    pub(crate) refusal: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// Registered, or discovered in a trusted place.
    Trusted,
    /// Discovered anywhere else.
    Untrusted,
    /// Handed to one session by value.
    Passed,
}

impl Entry {
    pub(crate) fn new(skill: Skill, source: Source) -> Self {
        Self {
            has_scripts: source != Source::Untrusted && script::has_scripts(&skill),
            is_hidden: false,
            refusal: None,
            skill,
            source,
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.skill.name()
    }

    pub(crate) fn is_trusted(&self) -> bool {
        self.source != Source::Untrusted
    }

    pub(crate) fn has_files(&self) -> bool {
        // The files of a sibling that it links to are read as its own.
        !self.skill.resources().is_empty() || self.skill.instructions().contains("](../")
    }

    /// Whether a model may find the skill by itself.
    pub(crate) fn is_visible(&self, in_fork: bool) -> bool {
        self.refusal.is_none()
            && !self.is_hidden
            && self.skill.is_model_invocable()
            && !(in_fork && self.skill.is_fork())
    }
}

pub(crate) fn with_arguments(call: Call, named: &BTreeMap<String, Value>) -> Call {
    named.iter().fold(call, |call, (name, value)| match value {
        Value::String(text) => call.arg(name, text),
        other => call.arg(name, Argument::json(other.to_string())),
    })
}

/// The argument text of a call, and its named arguments as [`with_arguments`] takes them.
pub(crate) fn arguments_of(call: &Call) -> (&str, BTreeMap<String, Value>) {
    let (text, named) = inner::arguments(call);
    let value = |json: String| serde_json::from_str(&json).unwrap_or(Value::String(json));
    (
        text,
        named
            .map(|(name, json)| (name.to_owned(), value(json)))
            .collect(),
    )
}
