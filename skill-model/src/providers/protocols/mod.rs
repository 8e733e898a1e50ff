//! The wire formats, one a file.
//!
//! genai has these too, but it reads a reply of any size into memory, streamed or not, and offers
//! no way in between its encoder and its HTTP client. So genai says where each provider is and
//! what its key is called, and speaks only the two protocols of [`through_genai`].

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod responses;
pub(super) mod through_genai;

use serde_json::{Map, Value, json};

use super::attempt::Attempt;
use super::failure::Failure;
use crate::{OnText, Response};

/// How a provider is spoken to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Protocol {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
    ThroughGenai,
}

impl Protocol {
    pub(super) fn format(self) -> Option<&'static dyn Format> {
        match self {
            Self::Chat => Some(&chat::Chat),
            Self::Responses => Some(&responses::Responses),
            Self::Anthropic => Some(&anthropic::Anthropic),
            Self::Gemini => Some(&gemini::Gemini),
            Self::Ollama => Some(&ollama::Ollama),
            Self::ThroughGenai => None,
        }
    }
}

/// A wire format. A stream is folded into the reply that would have come whole, so that one
/// decoder reads both.
pub(super) trait Format: Sync {
    fn encode(&self, attempt: &Attempt<'_>) -> Post;

    /// Adds one event of a stream to `reply`, and says whether that completed it.
    fn fold(&self, reply: &mut Value, event: &Value, on_text: OnText<'_>) -> bool;

    fn decode(&self, reply: &Value, attempt: &Attempt<'_>) -> Result<Response, Failure>;
}

/// A request, ready for HTTP.
pub(super) struct Post {
    /// Below the provider's base URL.
    pub(super) path: String,
    pub(super) query: Option<&'static str>,
    /// The header that holds the key; `None` makes it a bearer token.
    pub(super) key_header: Option<&'static str>,
    pub(super) header: Option<(&'static str, &'static str)>,
    pub(super) body: Value,
}

impl Post {
    fn new(path: impl Into<String>, body: Value) -> Self {
        Self {
            path: path.into(),
            query: None,
            key_header: None,
            header: None,
            body: without_blanks(body),
        }
    }
}

/// Leaves out the fields of an object that are null or an empty list, which many servers reject.
fn without_blanks(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    }
    object
}

fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or([].iter(), |items| items.iter())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// The fields of `value`, for writing. Indexing would panic if a server sent something else there.
fn fields_of(value: &mut Value) -> &mut Map<String, Value> {
    match value {
        Value::Object(fields) => fields,
        other => {
            *other = json!({});
            fields_of(other)
        }
    }
}

/// The place at `path` inside `value`, made if it is missing.
fn at<'a>(value: &'a mut Value, path: &[&str]) -> &'a mut Value {
    path.iter().fold(value, |value, &name| {
        fields_of(value).entry(name).or_insert(Value::Null)
    })
}

fn list_of(value: &mut Value) -> &mut Vec<Value> {
    match value {
        Value::Array(items) => items,
        other => {
            *other = json!([]);
            list_of(other)
        }
    }
}

/// Adds a piece of a streamed string to the field `name`.
fn append(object: &mut Value, name: &str, piece: &Value) {
    if let Value::String(piece) = piece {
        match at(object, &[name]) {
            Value::String(whole) => whole.push_str(piece),
            other => *other = piece.as_str().into(),
        }
    }
}

/// Takes over the field `name` from an event, unless the event leaves it empty.
fn update(object: &mut Value, name: &str, event: &Value) {
    if !event[name].is_null() && event[name] != "" {
        *at(object, &[name]) = event[name].clone();
    }
}
