//! How each stage of a call says what comes next.

use serde_json::Value;

use crate::error::{Error, ErrorKind};

/// Where a reply of the model, or one of its tool calls, leaves the call.
pub(super) enum Step {
    Continue,
    /// The model has answered. Text is a JSON string.
    Finish(Value),
    /// The model handed in a result with these problems.
    Reject(String),
    /// The call ends, whatever else the model asked for.
    Halt(Error),
}

/// The error for a hook's `"continue": false`.
pub(super) fn halted(reason: &str) -> Error {
    Error::new(ErrorKind::Blocked, format!("stopped by {reason}"))
}

/// `text`, and after it what hooks added.
pub(super) fn with_context(text: String, context: &[String]) -> String {
    context.iter().fold(text, |text, more| text + "\n\n" + more)
}

pub(super) fn as_text(answer: &Value) -> String {
    answer
        .as_str()
        .map_or_else(|| answer.to_string(), str::to_owned)
}
