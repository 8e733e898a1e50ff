//! The one error type.

mod hint;

use std::fmt;
use std::panic::AssertUnwindSafe;

pub use self::hint::Hint;
use crate::model::{Message, ModelError, ModelErrorKind, Usage};

/// Why a runtime could not be built, or a call gave no reply. The session stays usable.
///
/// ```
/// use include_skill_runtime::testing::{ScriptedModel, Turn};
/// use include_skill_runtime::{ErrorKind, Runtime};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), include_skill_runtime::Error> {
/// let model = ScriptedModel::new([Turn::fail("the provider is down")]);
/// let runtime = Runtime::builder().model("test/model").provider(model).build()?;
/// let mut session = runtime.session().await?;
///
/// let error = session.prompt("Hello.").await.unwrap_err();
/// assert!(matches!(error.kind(), ErrorKind::Model(_)));
/// assert_eq!(error.transcript()[0].text(), "Hello.");
/// assert!(std::error::Error::source(&error).is_some());
///
/// let error = session.skill("absent").await.unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::UnknownSkill);
/// # Ok(()) }
/// ```
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<Box<Hint>>,
    /// It is only ever read, so it does not cost the error its unwind safety.
    source: Option<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>,
    transcript: Vec<Message>,
    pub(crate) usage: Usage,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The host's own settings are wrong: a model's name, a tool's name, a schema, a folder.
    Configuration,
    /// No skill has that name.
    UnknownSkill,
    /// An argument is missing, or could not be serialized.
    Arguments,
    /// The skill may not be called this way, or its guard cannot be run.
    NotAllowed,
    /// The skill asks for a provider that the host has not allowed.
    Routing,
    /// The provider gave no response.
    Model(ModelErrorKind),
    /// A token limit cut the model's reply short.
    Truncated,
    /// The model, or its provider's filter, declined to answer.
    Refused,
    /// The model said that it cannot produce the result.
    GaveUp,
    /// The model's result was still invalid after every retry.
    InvalidResult,
    /// The call ran out of turns, time or tokens.
    Limit,
    /// A hook rejected the prompt or ended the call.
    Blocked,
    /// A shell line of the skill failed under [`Shell::Strict`](crate::Shell::Strict).
    Shell,
    /// A temporary folder could not be written.
    Io,
    /// A saved session is damaged, too large, or from a newer release.
    SavedSession,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self {
            kind,
            message,
            hint: None,
            source: None,
            transcript: Vec::new(),
            usage: Usage::default(),
        }
    }

    /// An error that says what the error behind it says.
    pub(crate) fn wrap(
        kind: ErrorKind,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        let mut error = Self::new(kind, &source);
        error.source = Some(AssertUnwindSafe(Box::new(source)));
        error
    }

    /// An error that says `what` failed, and then why.
    pub(crate) fn caused(
        kind: ErrorKind,
        what: &str,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self {
            message: format!("{what}: {source}"),
            ..Self::wrap(kind, source)
        }
    }

    pub(crate) fn with_transcript(self, transcript: &[Message]) -> Self {
        Self {
            transcript: transcript.to_vec(),
            ..self
        }
    }

    pub(crate) fn with_hint(mut self, hint: impl Into<Option<Hint>>) -> Self {
        self.hint = hint.into().map(Box::new);
        self
    }

    pub(crate) fn configuration(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Configuration, message)
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The message without its [hint](Self::hint).
    pub fn problem(&self) -> &str {
        &self.message
    }

    /// What the host could change, if the error has such a way out. The message ends with it.
    pub fn hint(&self) -> Option<&Hint> {
        self.hint.as_deref()
    }

    /// The conversation when the call ended; for a fork, the child's.
    pub fn transcript(&self) -> &[Message] {
        &self.transcript
    }

    /// The tokens that the call had taken.
    pub fn usage(&self) -> Usage {
        self.usage
    }
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        let (problem, setting) = include_skill_model::setting_of(&error);
        let message = problem.to_owned();
        let wrapped = Self::wrap(ErrorKind::Model(error.kind()), error);
        Self { message, ..wrapped }.with_hint(setting.map(Hint::of_setting))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

// `unwrap` and `main` print this form, which a whole transcript would drown.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.source.as_ref()?.0)
    }
}
