//! One try at a request, and the parts of it that every protocol needs in the same shape.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::schema;
use super::target::Target;
use crate::{Image, Message, Request, Response, ToolCall, ToolChoice, ToolResult};

/// genai and some gateways take a tool of the first name for the provider's own search, so it
/// travels as the second.
const RENAMED_TOOL: (&str, &str) = ("web_search", "web_search_by_host");

/// The start of an id that we made up for a call that came without one.
pub(super) const OWN_ID: &str = "call_local_";

/// Arguments that nest deeper than this could be stored in a history, but not read back.
const DEEPEST_ARGUMENTS: usize = 100;

pub(super) struct Attempt<'a> {
    pub(super) request: &'a Request,
    pub(super) target: Target<'a>,
    pub(super) output_schema: Option<&'a Value>,
    pub(super) is_streamed: bool,
    /// Whether to send what a request can do without: cache hints and earlier reasoning.
    pub(super) has_extras: bool,
}

/// The messages that a provider takes as one.
pub(super) enum Turn<'a> {
    User(Cow<'a, str>, Vec<&'a Image>),
    Assistant(&'a Response),
    Results(Vec<&'a ToolResult>),
}

impl<'a> Attempt<'a> {
    pub(super) fn turns(&self) -> Vec<Turn<'a>> {
        let mut turns = Vec::new();
        for message in self.request.messages() {
            match (message, turns.last_mut()) {
                (Message::User(said), Some(Turn::User(text, _))) if text.is_empty() => {
                    *text = said.into();
                }
                (Message::User(said), _) => turns.push(Turn::User(said.into(), Vec::new())),
                (Message::Image(image), Some(Turn::User(text, images))) if text.is_empty() => {
                    images.push(image);
                }
                (Message::Image(image), _) => turns.push(Turn::User("".into(), vec![image])),
                (Message::Tool(result), Some(Turn::Results(results))) => results.push(result),
                (Message::Tool(result), _) => turns.push(Turn::Results(vec![result])),
                // Providers reject a turn that holds nothing.
                (Message::Assistant(turn), _)
                    if turn.text().trim().is_empty() && turn.tool_calls().is_empty() => {}
                (Message::Assistant(turn), _) => turns.push(Turn::Assistant(turn)),
            }
        }
        turns
    }

    /// For a protocol whose tool results are text only: their images follow in a user's turn.
    pub(super) fn turns_with_images_apart(&self) -> impl Iterator<Item = Turn<'a>> {
        self.turns().into_iter().flat_map(|turn| {
            let Turn::Results(results) = &turn else {
                return [Some(turn), None].into_iter().flatten();
            };
            let images: Vec<_> = results.iter().flat_map(|result| result.images()).collect();
            let note = "These images belong to the tool results above, in the same order.";
            let apart = (!images.is_empty()).then(|| Turn::User(note.into(), images));
            [Some(turn), apart].into_iter().flatten()
        })
    }

    /// For a protocol whose system prompt is the first message. `encode` gives those of a turn.
    pub(super) fn messages(&self, encode: fn(Turn<'_>, &Attempt<'_>) -> Vec<Value>) -> Value {
        let system = self
            .system()
            .map(|system| json!({"role": "system", "content": system}));
        let history = self
            .turns_with_images_apart()
            .flat_map(|turn| encode(turn, self));
        system.into_iter().chain(history).collect()
    }

    pub(super) fn system(&self) -> Option<&'a str> {
        Some(self.request.system()).filter(|system| !system.is_empty())
    }

    /// Each tool's name, description and schema, the last under the name `schema_field`.
    pub(super) fn tools(&self, schema_field: &'static str) -> impl Iterator<Item = Value> {
        self.request.tools().iter().map(move |tool| {
            json!({
                "name": wire_name(tool.name()),
                "description": tool.description(),
                schema_field: schema::for_tool(tool.schema()),
            })
        })
    }

    /// The protocol's word for the tool choice, unless the model is free to choose.
    pub(super) fn tool_choice<T>(&self, required: T, none: T) -> Option<T> {
        match self.request.tool_choice() {
            _ if self.request.tools().is_empty() => None,
            ToolChoice::Auto => None,
            ToolChoice::Required => Some(required),
            ToolChoice::None => Some(none),
        }
    }

    /// Sends requests that start alike to the same cache at OpenAI. Other servers reject the field.
    pub(super) fn prompt_cache_key(&self) -> Option<String> {
        (self.has_extras && self.target.is_openai())
            .then(|| digest(&Sha256::new_with_prefix(self.request.system())))
    }

    /// Keeps what the provider must see again with `response`, under its protocol's `name`.
    pub(super) fn keep(&self, response: Response, name: &str, kept: Value) -> Response {
        response.with_state(json!({"model": self.request.model(), name: kept}))
    }

    /// What was kept with `turn`. Reasoning is signed for the model that wrote it and for no other.
    pub(super) fn kept<'t>(&self, turn: &'t Response, name: &str) -> Option<&'t Value> {
        let state = turn.state()?;
        state
            .get(name)
            .filter(|_| state["model"] == self.request.model())
    }

    /// Adds a call to `response`. The arguments are JSON, or a string that should hold JSON.
    pub(super) fn add_call(
        &self,
        response: Response,
        [id, name, arguments]: [&Value; 3],
    ) -> Response {
        let id = match id.as_str() {
            Some(id) if !id.is_empty() => id.to_owned(),
            _ => {
                let turn = self.request.messages().len();
                format!("{OWN_ID}{turn}_{}", response.tool_calls().len())
            }
        };
        let name = match name.as_str().unwrap_or_default() {
            name if name == RENAMED_TOOL.1 => RENAMED_TOOL.0,
            name => name,
        };
        let parsed = match arguments {
            // Some servers send nothing at all for a tool without parameters.
            Value::Null => Some(json!({})),
            Value::String(text) if text.trim().is_empty() => Some(json!({})),
            Value::String(text) => serde_json::from_str(text).ok(),
            json => Some(json.clone()),
        };
        let parsed = parsed.filter(|json| depth(json) <= DEEPEST_ARGUMENTS);
        response.with_tool_call(match (parsed, arguments) {
            (Some(json), _) => ToolCall::new(id, name, json),
            (None, Value::String(text)) => ToolCall::malformed(id, name, text),
            (None, json) => ToolCall::malformed(id, name, json.to_string()),
        })
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

pub(super) fn digest(hasher: &Sha256) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(hasher.clone().finalize())
}

pub(super) fn wire_name(name: &str) -> &str {
    if name == RENAMED_TOOL.0 {
        RENAMED_TOOL.1
    } else {
        name
    }
}

/// Servers parse the history's arguments again, and fail on any that are not an object.
pub(super) fn arguments(call: &ToolCall) -> Value {
    match call.arguments() {
        Ok(arguments) if arguments.is_object() => arguments.clone(),
        _ => json!({}),
    }
}

/// Most protocols have no flag for a failure, so the text says it.
pub(super) fn result_text(result: &ToolResult) -> String {
    let mark = if result.is_error() { "Error: " } else { "" };
    format!("{mark}{}", result.content())
}

pub(super) fn data_url(image: &Image) -> String {
    format!(
        "data:{};base64,{}",
        image.media_type(),
        crate::base64_of(image)
    )
}
