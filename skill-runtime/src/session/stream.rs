//! A call whose text and events come out while it runs.

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;
use tokio::sync::mpsc::UnboundedReceiver;

use super::Reply;
use crate::error::Error;
use crate::event::{Event, Piece, Reporter};
use crate::model::{Model, ModelError, Request, Response};
use crate::tools::BoxFuture;
use include_skill_sandbox::Secrets;

/// What a [`ReplyStream`] gives, in the order in which it happened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Update<T = String> {
    /// The next piece of what the model writes, with secrets masked.
    Text(String),
    /// An event of the call, such as a tool's start or end.
    Event(Event),
    /// The answer. It comes last, unless an error comes in its place.
    Done(Reply<T>),
}

/// A running call, as a [`Stream`] of [`Update`]s. Dropping it cancels the call.
///
/// ```
/// use include_skill_runtime::testing::{ScriptedModel, Turn};
/// use include_skill_runtime::{Runtime, Update};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), include_skill_runtime::Error> {
/// let model = ScriptedModel::new([Turn::text("Good morning.")]);
/// let runtime = Runtime::builder().model("test/model").provider(model).build()?;
/// let mut session = runtime.session().await?;
///
/// let mut updates = session.prompt("Hello.").stream();
/// let mut shown = String::new();
/// while let Some(update) = updates.next().await {
///     if let Update::Text(piece) = update? {
///         shown += &piece;
///     }
/// }
/// assert_eq!(shown, "Good morning.");
/// # Ok(()) }
/// ```
#[must_use = "nothing happens until it is polled"]
pub struct ReplyStream<'a, T = String> {
    call: Option<BoxFuture<'a, Result<Reply<T>, Error>>>,
    pieces: UnboundedReceiver<Piece>,
    /// Boxed, so that the stream is `Unpin` whatever `T` is.
    end: Option<Box<Result<Reply<T>, Error>>>,
}

impl<'a, T> ReplyStream<'a, T> {
    pub(super) fn new(
        call: impl Future<Output = Result<Reply<T>, Error>> + Send + 'a,
        pieces: UnboundedReceiver<Piece>,
    ) -> Self {
        Self {
            call: Some(Box::pin(call)),
            pieces,
            end: None,
        }
    }

    /// The next update, for a program that has no `StreamExt`.
    pub async fn next(&mut self) -> Option<Result<Update<T>, Error>> {
        poll_fn(|context| Pin::new(&mut *self).poll_next(context)).await
    }
}

impl<T> Stream for ReplyStream<'_, T> {
    type Item = Result<Update<T>, Error>;

    /// Pieces come only while the call is polled, and it is polled only once they are all taken.
    /// So a slow reader holds the call back, and nothing piles up.
    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        if this.pieces.is_empty()
            && let Some(call) = &mut this.call
            && let Poll::Ready(end) = call.as_mut().poll(context)
        {
            (this.call, this.end) = (None, Some(Box::new(end)));
        }
        Poll::Ready(match this.pieces.try_recv() {
            Ok(Piece::Text(text)) => Some(Ok(Update::Text(text))),
            Ok(Piece::Event(event)) => Some(Ok(Update::Event(event))),
            Err(_) if this.call.is_some() => return Poll::Pending,
            Err(_) => this.end.take().map(|end| end.map(Update::Done)),
        })
    }
}

impl<T> fmt::Debug for ReplyStream<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplyStream").finish_non_exhaustive()
    }
}

/// Gets the model's next turn, as a stream if someone reads one. A subtask writes for the model
/// that started it, so its text is not passed on.
pub(super) async fn next_turn(
    model: &dyn Model,
    request: &Request,
    reporter: &Reporter,
    secrets: &Secrets,
    is_subtask: bool,
) -> Result<Response, ModelError> {
    if !reporter.is_streamed() {
        return model.complete(request).await;
    }
    if is_subtask {
        return model.stream(request, &mut |_| {}).await;
    }
    let mut held = String::new();
    let mut on_text = |piece: &str| reporter.text(secrets.mask_piece(&mut held, piece));
    let response = model.stream(request, &mut on_text).await?;
    reporter.text(secrets.mask(&held).into_owned());
    Ok(response)
}
