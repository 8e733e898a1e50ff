//! What the runtime asks of a language model, in terms that belong to no provider.

#[cfg(feature = "http")]
#[doc(inline)]
pub use include_skill_model::Providers;
#[doc(inline)]
pub use include_skill_model::{
    Image, ImageError, Message, Model, ModelError, ModelErrorKind, ModelFuture, OnText, Request,
    Response, StopReason, ToolCall, ToolChoice, ToolDefinition, ToolResult, Usage,
};
