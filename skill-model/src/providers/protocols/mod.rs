//! The wire formats, one a file.
//!
//! genai has these too, but it reads a reply of any size into memory, streamed or not, and offers
//! no way in between its encoder and its HTTP client. So it speaks only the two of `through_genai`.

pub(super) mod anthropic;
pub(super) mod chat;
pub(super) mod format;
pub(super) mod gemini;
mod json;
pub(super) mod ollama;
pub(super) mod responses;
#[cfg(feature = "providers")]
pub(super) mod through_genai;
