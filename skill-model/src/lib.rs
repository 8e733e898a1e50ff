//! What the runtime asks of a language model, in terms that belong to no provider.
//!
//! This is an inner crate of `include-skill-runtime`, which requires it at an exact version. Use it
//! through that crate's module `model`: what is not there may change in any release. That is why
//! what only the runtime needs is a function here, and not a method.
#![forbid(unsafe_code)]

mod error;
mod image;
mod message;
#[cfg(feature = "http")]
mod providers;
mod recovery;
mod request;
mod response;

use std::pin::Pin;
use std::sync::Arc;

pub use error::{ModelError, ModelErrorKind, Setting, is_outage, is_slip, setting_of, with_slip};
pub use image::{Image, ImageError, base64_of};
pub use message::{Message, ToolCall, ToolResult, replace_output, with_ask_reason, written_mut};
#[cfg(feature = "http")]
pub use providers::Providers;
pub use recovery::Recovery;
pub use request::{Request, ToolChoice, ToolDefinition, messages_mut};
pub use response::{Response, StopReason, Usage, forget_state};

/// The future of [`Model::complete`]. Dropping it abandons the request.
pub type ModelFuture<'a> = Pin<Box<dyn Future<Output = Result<Response, ModelError>> + Send + 'a>>;

/// Where [`Model::stream`] puts each piece of text.
pub type OnText<'a> = &'a mut (dyn FnMut(&str) + Send);

/// Answers requests, for one provider or for many.
///
/// ```
/// use include_skill_runtime::model::{Model, ModelFuture, Request, Response};
///
/// struct Counter;
///
/// impl Model for Counter {
///     fn complete<'a>(&'a self, request: &'a Request) -> ModelFuture<'a> {
///         Box::pin(async { Ok(Response::new(format!("{} messages", request.messages().len()))) })
///     }
/// }
/// ```
pub trait Model: Send + Sync + 'static {
    /// Produces the next turn of the conversation in `request`.
    fn complete<'a>(&'a self, request: &'a Request) -> ModelFuture<'a>;

    /// Like [`complete`](Self::complete), and hands the text to `on_text` as it is written.
    ///
    /// The pieces add up to the response's text, so a request must not be tried again once a piece
    /// is out. Tool calls come only with the whole response. The default gives the text in one piece.
    ///
    /// ```
    /// use include_skill_runtime::model::{Message, Model, ModelFuture, OnText, Request, Response};
    ///
    /// struct Parrot;
    ///
    /// impl Model for Parrot {
    ///     fn complete<'a>(&'a self, request: &'a Request) -> ModelFuture<'a> {
    ///         Box::pin(async { self.stream(request, &mut |_| {}).await })
    ///     }
    ///
    ///     fn stream<'a>(&'a self, request: &'a Request, on_text: OnText<'a>) -> ModelFuture<'a> {
    ///         let text = request.messages().last().map_or("", Message::text);
    ///         Box::pin(async move {
    ///             text.split_inclusive(' ').for_each(on_text);
    ///             Ok(Response::new(text))
    ///         })
    ///     }
    /// }
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let request = Request::new("test/parrot", vec![Message::User("Good morning".into())]);
    /// let mut pieces = Vec::new();
    /// Parrot.stream(&request, &mut |piece| pieces.push(piece.to_owned())).await?;
    /// assert_eq!(pieces, ["Good ", "morning"]);
    /// # Ok(()) }
    /// ```
    fn stream<'a>(&'a self, request: &'a Request, on_text: OnText<'a>) -> ModelFuture<'a> {
        Box::pin(async move {
            let response = self.complete(request).await?;
            if !response.text().is_empty() {
                on_text(response.text());
            }
            Ok(response)
        })
    }

    /// Whether the host has set this provider up, so that a skill may choose it.
    ///
    /// The default is `false`: only the models that the host names are then used.
    fn is_configured(&self, provider: &str) -> bool {
        let _ = provider;
        false
    }

    /// The keys that it sends to providers. The runtime masks them in events and saved sessions.
    fn keys(&self) -> Vec<String> {
        Vec::new()
    }
}

impl<M: Model + ?Sized> Model for Arc<M> {
    fn complete<'a>(&'a self, request: &'a Request) -> ModelFuture<'a> {
        (**self).complete(request)
    }

    fn stream<'a>(&'a self, request: &'a Request, on_text: OnText<'a>) -> ModelFuture<'a> {
        (**self).stream(request, on_text)
    }

    fn is_configured(&self, provider: &str) -> bool {
        (**self).is_configured(provider)
    }

    fn keys(&self) -> Vec<String> {
        (**self).keys()
    }
}

/// Such a field is left out of the JSON, which keeps stored conversations short.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
