use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Message, is_default};

/// Everything a model needs to produce one turn.
///
/// ```
/// use include_skill_runtime::model::{Message, Request, ToolChoice, ToolDefinition};
///
/// let schema = serde_json::json!({ "type": "object", "properties": {} });
/// let request = Request::new("openai/gpt-5.5", vec![Message::User("What time is it?".into())])
///     .with_system("Be brief.")
///     .with_tools(vec![ToolDefinition::new("clock", "Gives the time.", schema)])
///     .with_tool_choice(ToolChoice::Required)
///     .with_max_tokens(200);
///
/// assert_eq!(request.tools()[0].name(), "clock");
/// assert_eq!((request.max_tokens(), request.temperature()), (Some(200), None));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    model: String,
    #[serde(default, skip_serializing_if = "is_default")]
    system: String,
    messages: Vec<Message>,
    #[serde(default, skip_serializing_if = "is_default")]
    tools: Vec<ToolDefinition>,
    #[serde(default, skip_serializing_if = "is_default")]
    tool_choice: ToolChoice,
    #[serde(default, skip_serializing_if = "is_default")]
    output_schema: Option<Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    max_tokens: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    temperature: Option<f64>,
}

impl Request {
    /// A request for `model`, written `provider/name`, to continue `messages`.
    pub fn new(model: impl Into<String>, messages: Vec<Message>) -> Self {
        Self {
            model: model.into(),
            system: String::new(),
            messages,
            tools: Vec::new(),
            tool_choice: ToolChoice::Auto,
            output_schema: None,
            max_tokens: None,
            temperature: None,
        }
    }

    /// Sets the system prompt.
    #[must_use]
    pub fn with_system(self, system: impl Into<String>) -> Self {
        Self {
            system: system.into(),
            ..self
        }
    }

    /// Sets the tools on offer.
    #[must_use]
    pub fn with_tools(self, tools: Vec<ToolDefinition>) -> Self {
        Self { tools, ..self }
    }

    /// Sets whether the model must call a tool.
    #[must_use]
    pub fn with_tool_choice(self, tool_choice: ToolChoice) -> Self {
        Self {
            tool_choice,
            ..self
        }
    }

    /// Asks the provider itself to hold the reply's text to a JSON Schema.
    #[must_use]
    pub fn with_output_schema(self, schema: impl Into<Option<Value>>) -> Self {
        Self {
            output_schema: schema.into(),
            ..self
        }
    }

    /// Limits the length of the reply.
    #[must_use]
    pub fn with_max_tokens(self, max_tokens: impl Into<Option<u32>>) -> Self {
        Self {
            max_tokens: max_tokens.into(),
            ..self
        }
    }

    /// Sets the sampling temperature.
    #[must_use]
    pub fn with_temperature(self, temperature: impl Into<Option<f64>>) -> Self {
        Self {
            temperature: temperature.into(),
            ..self
        }
    }

    /// The model, as `provider/name`.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The system prompt; empty if there is none.
    pub fn system(&self) -> &str {
        &self.system
    }

    /// The conversation so far.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The tools on offer.
    pub fn tools(&self) -> &[ToolDefinition] {
        &self.tools
    }

    /// Whether the model must call a tool.
    pub fn tool_choice(&self) -> ToolChoice {
        self.tool_choice
    }

    /// The JSON Schema that the reply's text must fit, if any.
    pub fn output_schema(&self) -> Option<&Value> {
        self.output_schema.as_ref()
    }

    /// The most tokens that the reply may take; `None` leaves it to the provider.
    pub fn max_tokens(&self) -> Option<u32> {
        self.max_tokens
    }

    /// The sampling temperature; `None` leaves it to the provider.
    pub fn temperature(&self) -> Option<f64> {
        self.temperature
    }
}

/// Whether a model must call a tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToolChoice {
    /// The model decides.
    #[default]
    Auto,
    /// It must call one of the tools on offer.
    Required,
    /// It must answer in text. The tools are still sent, since earlier turns refer to them.
    None,
}

/// A tool as a model sees it. [`Request`] has an example.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolDefinition {
    name: String,
    description: String,
    schema: Value,
}

impl ToolDefinition {
    /// A tool whose arguments are an object that fits the JSON Schema `schema`.
    pub fn new(name: impl Into<String>, description: impl Into<String>, schema: Value) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            schema,
        }
    }

    /// The name that the model calls it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does and when to use it.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The JSON Schema of its arguments.
    pub fn schema(&self) -> &Value {
        &self.schema
    }
}

/// The request's conversation, so that a long one can be lent to it without a copy.
pub fn messages_mut(request: &mut Request) -> &mut Vec<Message> {
    &mut request.messages
}
