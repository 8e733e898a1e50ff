use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Image, Response};

/// One entry of a conversation.
///
/// Its JSON is stored data: what one release writes, every later release reads.
///
/// | Key | Holds |
/// |---|---|
/// | `user` | A string |
/// | `image` | A PNG, JPEG, GIF or WebP file in Base64 |
/// | `assistant` | `text`. Unless empty: `tool_calls` (each has `id`, `name`, and `arguments` or `malformed_arguments`), `usage` (`input_tokens`, `output_tokens`, `cached_tokens`), `stop_reason` (`truncated` or `refused`) and `state`, which only the provider reads |
/// | `tool` | `call_id`, `name` and `content`. Unless empty: `images` and `is_error`. One follows for each call, in order |
///
/// ```
/// use include_skill_runtime::model::{Message, Response};
///
/// let history = [Message::User("Hi.".into()), Message::Assistant(Response::new("Hello."))];
/// let json = serde_json::to_string(&history)?;
///
/// assert_eq!(json, r#"[{"user":"Hi."},{"assistant":{"text":"Hello."}}]"#);
/// assert_eq!(serde_json::from_str::<Vec<Message>>(&json)?, history);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Message {
    /// What the user, or the runtime on their behalf, said.
    User(String),
    /// A turn of the model, whole, so that its provider gets back what it needs.
    Assistant(Response),
    /// The answer to one call of the preceding turn.
    Tool(ToolResult),
    /// A picture from the user. It belongs to the [`User`](Self::User) message that follows it.
    Image(Image),
}

impl Message {
    /// The text of the message, whoever wrote it. An image has none.
    pub fn text(&self) -> &str {
        match self {
            Self::User(text) => text,
            Self::Assistant(response) => response.text(),
            Self::Tool(result) => result.content(),
            Self::Image(_) => "",
        }
    }
}

/// A model's request to run a tool.
///
/// ```
/// use include_skill_runtime::model::ToolCall;
///
/// let call = ToolCall::new("call_1", "get_weather", serde_json::json!({ "city": "Oslo" }));
/// assert_eq!(call.arguments().unwrap()["city"], "Oslo");
///
/// let cut_off = ToolCall::malformed("call_2", "get_weather", r#"{"ci"#);
/// assert_eq!(cut_off.arguments(), Err(r#"{"ci"#));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    id: String,
    name: String,
    #[serde(flatten)]
    arguments: Arguments,
    #[serde(skip)]
    ask_reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Arguments {
    #[serde(rename = "arguments")]
    Json(Value),
    #[serde(rename = "malformed_arguments")]
    Malformed(String),
}

impl ToolCall {
    /// A call whose arguments are JSON.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: Value) -> Self {
        Self {
            id: id.into(),
            name: name.into(),
            arguments: Arguments::Json(arguments),
            ask_reason: None,
        }
    }

    /// A call whose arguments are `text` that is not JSON. It still needs an answer.
    pub fn malformed(
        id: impl Into<String>,
        name: impl Into<String>,
        text: impl Into<String>,
    ) -> Self {
        Self {
            id: id.into(),
            name: name.into(),
            arguments: Arguments::Malformed(text.into()),
            ask_reason: None,
        }
    }

    /// What ties the call to its [`ToolResult`].
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments, or the text that the model sent in place of JSON.
    pub fn arguments(&self) -> Result<&Value, &str> {
        match &self.arguments {
            Arguments::Json(arguments) => Ok(arguments),
            Arguments::Malformed(text) => Err(text),
        }
    }

    /// Why a guard asked for approval. It is set only on the call that the `approve` callback gets.
    pub fn ask_reason(&self) -> Option<&str> {
        self.ask_reason.as_deref()
    }
}

/// The answer to a [`ToolCall`].
///
/// ```
/// use include_skill_runtime::model::{ToolCall, ToolResult};
///
/// let call = ToolCall::new("call_1", "get_weather", serde_json::json!({ "city": "Oslo" }));
/// let result = ToolResult::new(&call, "Snow.");
///
/// assert_eq!((result.call_id(), result.content()), ("call_1", "Snow."));
/// assert!(ToolResult::error(&call, "No such city.").is_error());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    call_id: String,
    name: String,
    content: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    images: Vec<Image>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    is_error: bool,
}

impl ToolResult {
    /// The answer to a call that worked.
    pub fn new(call: &ToolCall, content: impl Into<String>) -> Self {
        Self {
            call_id: call.id.clone(),
            name: call.name.clone(),
            content: content.into(),
            images: Vec::new(),
            is_error: false,
        }
    }

    /// The answer to a call that failed or was refused.
    pub fn error(call: &ToolCall, content: impl Into<String>) -> Self {
        Self {
            is_error: true,
            ..Self::new(call, content)
        }
    }

    /// Adds pictures for the model to look at, after the text.
    #[must_use]
    pub fn with_images(mut self, images: impl IntoIterator<Item = Image>) -> Self {
        self.images.extend(images);
        self
    }

    /// The [`ToolCall::id`] of the call.
    pub fn call_id(&self) -> &str {
        &self.call_id
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the model reads.
    pub fn content(&self) -> &str {
        &self.content
    }

    /// The pictures that come with the text.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// Whether the call failed or was refused.
    pub fn is_error(&self) -> bool {
        self.is_error
    }
}

/// The texts and the JSON that someone wrote, as opposed to names, ids and images.
pub fn written_mut(message: &mut Message) -> (Vec<&mut String>, Vec<&mut Value>) {
    match message {
        Message::User(text) | Message::Tool(ToolResult { content: text, .. }) => {
            (vec![text], Vec::new())
        }
        Message::Image(_) => (Vec::new(), Vec::new()),
        Message::Assistant(turn) => {
            let (mut texts, mut values) = (vec![&mut turn.text], Vec::from_iter(&mut turn.state));
            for call in &mut turn.tool_calls {
                match &mut call.arguments {
                    Arguments::Json(arguments) => values.push(arguments),
                    Arguments::Malformed(text) => texts.push(text),
                }
            }
            (texts, values)
        }
    }
}

/// `call` with its [`ToolCall::ask_reason`].
pub fn with_ask_reason(call: ToolCall, ask_reason: Option<String>) -> ToolCall {
    ToolCall { ask_reason, ..call }
}

/// Puts `note` in place of a result's text and images.
pub fn replace_output(result: &mut ToolResult, note: &str) {
    (result.content, result.images) = (note.to_owned(), Vec::new());
}
