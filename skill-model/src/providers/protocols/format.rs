//! What each wire format provides.

use serde_json::Value;

use super::json::without_blanks;
use crate::providers::attempt::Attempt;
use crate::providers::failure::Failure;
use crate::{OnText, Response};

/// A wire format. A stream is folded into the reply that would have come whole, so that one
/// decoder reads both.
pub(in crate::providers) trait Format: Sync {
    fn encode(&self, attempt: &Attempt<'_>) -> Post;

    /// Adds one event of a stream to `reply`, and says whether that completed it.
    fn fold(&self, reply: &mut Value, event: &Value, on_text: OnText<'_>) -> bool;

    fn decode(&self, reply: &Value, attempt: &Attempt<'_>) -> Result<Response, Failure>;
}

/// A request, ready for HTTP.
pub(in crate::providers) struct Post {
    /// Below the provider's base URL.
    pub(in crate::providers) path: String,
    pub(in crate::providers) query: Option<&'static str>,
    /// The header that holds the key; `None` makes it a bearer token.
    pub(in crate::providers) key_header: Option<&'static str>,
    pub(in crate::providers) header: Option<(&'static str, &'static str)>,
    pub(in crate::providers) body: Value,
}

impl Post {
    pub(super) fn new(path: impl Into<String>, body: Value) -> Self {
        Self {
            path: path.into(),
            query: None,
            key_header: None,
            header: None,
            body: without_blanks(body),
        }
    }
}

/// The text of a turn, followed by the provider's `reasons` for refusing it.
pub(super) fn with_reasons(said: String, reasons: &[&Value]) -> String {
    let reasons = reasons.iter().filter_map(|reason| reason.as_str());
    let reasons = Vec::from_iter(reasons).join(": ");
    if said.is_empty() || reasons.is_empty() {
        return said + &reasons;
    }
    format!("{said}\n\n{reasons}")
}
