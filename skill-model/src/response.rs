use std::ops::AddAssign;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ToolCall, is_default};

/// One turn of a model.
///
/// ```
/// use include_skill_runtime::model::{Response, StopReason, ToolCall, Usage};
///
/// let response = Response::new("Let me look.")
///     .with_tool_call(ToolCall::new("call_1", "list_files", serde_json::json!({})))
///     .with_usage(Usage::new(120, 8));
///
/// assert_eq!(response.tool_calls()[0].name(), "list_files");
/// assert_eq!(response.stop_reason(), StopReason::Finished);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Response {
    pub(super) text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) tool_calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) state: Option<Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    usage: Usage,
    #[serde(default, skip_serializing_if = "is_default")]
    stop_reason: StopReason,
}

impl Response {
    /// A finished turn that says `text`.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// Adds a tool call.
    #[must_use]
    pub fn with_tool_call(mut self, call: ToolCall) -> Self {
        self.tool_calls.push(call);
        self
    }

    /// Attaches what the provider needs to see again in later requests, such as reasoning blocks.
    #[must_use]
    pub fn with_state(self, state: Value) -> Self {
        Self {
            state: Some(state),
            ..self
        }
    }

    /// Sets the tokens that the turn took.
    #[must_use]
    pub fn with_usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    /// Sets why the turn ended.
    #[must_use]
    pub fn with_stop_reason(self, stop_reason: StopReason) -> Self {
        Self {
            stop_reason,
            ..self
        }
    }

    /// What the model said; often empty when it calls tools.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The tools that it called, in order.
    pub fn tool_calls(&self) -> &[ToolCall] {
        &self.tool_calls
    }

    /// Data that only the [`Model`](super::Model) that made the response can read.
    pub fn state(&self) -> Option<&Value> {
        self.state.as_ref()
    }

    /// The tokens that the turn took.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Why the turn ended.
    pub fn stop_reason(&self) -> StopReason {
        self.stop_reason
    }
}

/// Why a model's turn ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// The model finished its text or its tool calls.
    #[default]
    Finished,
    /// A token limit cut the turn short; its text and last tool call may be incomplete.
    Truncated,
    /// The model or the provider's filter declined to answer.
    Refused,
}

/// Token counts, as the provider reported them.
///
/// ```
/// use include_skill_runtime::model::Usage;
///
/// let mut usage = Usage::new(2000, 50);
/// usage += Usage::new(2100, 30).with_cached_tokens(2000);
///
/// assert_eq!((usage.total_tokens(), usage.cached_tokens()), (4180, 2000));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    input_tokens: u64,
    output_tokens: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    cached_tokens: u64,
}

impl Usage {
    /// Counts of tokens read and written.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self {
            input_tokens,
            output_tokens,
            cached_tokens: 0,
        }
    }

    /// Sets how many of the input tokens came from the provider's prompt cache.
    #[must_use]
    pub fn with_cached_tokens(self, cached_tokens: u64) -> Self {
        Self {
            cached_tokens,
            ..self
        }
    }

    /// Tokens that the model read, cached ones included.
    pub fn input_tokens(self) -> u64 {
        self.input_tokens
    }

    /// The input tokens that came from the provider's prompt cache, which cost less.
    pub fn cached_tokens(self) -> u64 {
        self.cached_tokens
    }

    /// Tokens that the model wrote, reasoning included.
    pub fn output_tokens(self) -> u64 {
        self.output_tokens
    }

    /// Input and output together.
    pub fn total_tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
    }
}

/// Drops what the provider wanted back with this turn.
pub fn forget_state(response: &mut Response) {
    response.state = None;
}
