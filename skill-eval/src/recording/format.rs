//! The stored form of a recording. Every later release must read what this one writes.
//!
//! It has types of its own because it leaves out what differs between two equal runs: the ids of
//! tool calls, a provider's opaque state, and times.

use std::collections::BTreeMap;
use std::ops::Not;

use include_skill_runtime::model::{ModelErrorKind, StopReason};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What a run of the user's own agent has beside its transcript.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AgentRun {
    pub(crate) name: String,
    pub(crate) version: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) args: Vec<String>,
    /// The prompt, the skills and the inputs, each as its text or its digest.
    pub(crate) given: BTreeMap<String, Lines>,
    /// The skills that the agent loaded.
    #[serde(default)]
    pub(crate) loaded: Vec<String>,
    /// The tools that its permissions kept from it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) refused: Vec<String>,
    /// Why it gave no answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) failure: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) files: BTreeMap<String, Made>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) removed: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lines(#[serde(with = "lines")] pub(crate) String);

/// A file that an agent made or changed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Made {
    #[serde(flatten)]
    pub(crate) content: Content,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) executable: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Content {
    Text(#[serde(with = "lines")] String),
    Base64(String),
    /// Why the recording does not hold it.
    LeftOut(String),
}

/// One request and its answer. It holds only what no earlier exchange does.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Exchange {
    /// The exchange, from 0, whose messages come before these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) continues: Option<usize>,
    /// Absent if it is that of the exchange before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) request: Option<Terms>,
    /// The last is the model's answer, unless there is an `error`.
    pub(super) messages: Vec<Entry>,
    #[serde(default)]
    pub(super) input_tokens: u64,
    #[serde(default)]
    pub(super) output_tokens: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) stop: Option<Stop>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<Failure>,
}

/// A request, but for its messages.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub(crate) model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) temperature: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) max_tokens: Option<u32>,
    #[serde(default, with = "lines", skip_serializing_if = "String::is_empty")]
    pub(crate) system: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tools: Vec<Tool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tool_choice: Option<Choice>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) output_schema: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Choice {
    Required,
    None,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tool {
    pub(super) name: String,
    /// Empty for a tool of the runtime's own, whose words are not recorded.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(super) description: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub(super) schema: Value,
}

/// A message. An image is stored as its digest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    User(#[serde(with = "lines")] String),
    Image(String),
    Assistant {
        #[serde(default, with = "lines", skip_serializing_if = "String::is_empty")]
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        calls: Vec<Call>,
    },
    Tool {
        name: String,
        #[serde(with = "lines")]
        output: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<String>,
        #[serde(default, skip_serializing_if = "Not::not")]
        is_error: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Call {
    pub(crate) name: String,
    /// If they are `malformed`, the text that the model sent in place of JSON.
    pub(crate) arguments: Value,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) malformed: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stop {
    Truncated,
    Refused,
}

impl Stop {
    pub(super) fn of(reason: StopReason) -> Option<Self> {
        match reason {
            StopReason::Finished => None,
            StopReason::Truncated => Some(Self::Truncated),
            _ => Some(Self::Refused),
        }
    }

    pub(super) fn reason(self) -> StopReason {
        match self {
            Self::Truncated => StopReason::Truncated,
            Self::Refused => StopReason::Refused,
        }
    }
}

/// A request that got no answer. Its message is left out, since it may name a host.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Failure {
    pub(super) kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) status: Option<u16>,
    /// Whether the model's own turn was at fault, after which a session asks for another.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) slip: bool,
}

pub(super) const FAILURES: [(&str, ModelErrorKind); 8] = [
    ("configuration", ModelErrorKind::Configuration),
    ("authentication", ModelErrorKind::Authentication),
    ("rejected", ModelErrorKind::Rejected),
    ("rate_limited", ModelErrorKind::RateLimited),
    ("unavailable", ModelErrorKind::Unavailable),
    ("timed_out", ModelErrorKind::TimedOut),
    ("invalid_response", ModelErrorKind::InvalidResponse),
    ("context_overflow", ModelErrorKind::ContextOverflow),
];

/// Text of several lines is a list of them, so that a diff shows the one that changed.
mod lines {
    use serde::{Deserialize, Deserializer, Serializer};

    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string, or a list of lines")]
    enum Text {
        Line(String),
        Lines(Vec<String>),
    }

    pub(super) fn serialize<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
        if text.contains('\n') {
            serializer.collect_seq(text.split('\n'))
        } else {
            serializer.serialize_str(text)
        }
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
        Ok(match Text::deserialize(input)? {
            Text::Line(line) => line,
            Text::Lines(lines) => lines.join("\n"),
        })
    }
}
