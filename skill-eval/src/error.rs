//! The one error type.

use std::path::Path;
use std::{fmt, io};

use include_skill_core::Diagnostic;
use include_skill_format::places::paths::slashed;
use include_skill_runtime::Hint;

/// Words a problem, and the way out if there is one.
pub(crate) type Explain = fn(&str, Option<&Hint>) -> String;

/// Why evals could not be read, a recording could not be used, or a report could not be written.
///
/// ```
/// use include_skill_eval::{ErrorKind, Recorder};
///
/// let error = Recorder::replay("tests/none.recording.json").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Missing);
/// ```
pub struct Error {
    kind: ErrorKind,
    message: String,
    /// The way out, which is displayed after the message.
    hint: Option<Box<Hint>>,
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
    /// The tools that a stale recording had, and this run lacks.
    pub(crate) lost_tools: Vec<String>,
    /// Whether only the judge's verdicts are missing or stale.
    pub(crate) needs_judge: bool,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An evals file, a skill or a pattern is malformed, or there are no evals.
    Invalid,
    /// There is no recording.
    Missing,
    /// What the model would be sent differs from what was recorded.
    Stale,
    /// The recording cannot be parsed, or is over a limit.
    Damaged,
    /// A later release wrote the recording.
    Newer,
    /// The runtime, a model or the judge failed.
    Runtime,
    /// The file system refused an operation.
    Io,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            hint: None,
            source: None,
            lost_tools: Vec::new(),
            needs_judge: false,
        }
    }

    /// An error whose message ends with that of its cause.
    pub(crate) fn caused(
        kind: ErrorKind,
        context: impl fmt::Display,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        let cause = cause.into();
        let mut error = Self::new(kind, format!("{context}: {cause}"));
        error.source = Some(cause);
        error
    }

    /// The runtime's error, with `context` before its words.
    pub(crate) fn of_runtime(context: &str, cause: include_skill_runtime::Error) -> Self {
        let mut error = Self::new(ErrorKind::Runtime, format!("{context}{}", cause.problem()));
        error.hint = cause.hint().cloned().map(Box::new);
        error.source = Some(Box::new(cause));
        error
    }

    pub(crate) fn with_hint(mut self, hint: Hint) -> Self {
        self.hint = Some(Box::new(hint));
        self
    }

    /// With its hint in the host's words, if the host has any.
    pub(crate) fn explained(mut self, explain: Option<Explain>) -> Self {
        if let Some(explain) = explain {
            self.message = explain(&self.message, self.hint.take().as_deref());
        }
        self
    }

    pub(crate) fn io(verb: &str, path: &Path, cause: io::Error) -> Self {
        Self::caused(
            ErrorKind::Io,
            format!("cannot {verb} {:?}", slashed(path)),
            cause,
        )
    }

    pub(crate) fn invalid(diagnostics: &[Diagnostic]) -> Self {
        let drawn: Vec<_> = diagnostics.iter().map(Diagnostic::to_string).collect();
        Self::new(ErrorKind::Invalid, drawn.join("\n\n"))
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<include_skill_runtime::Error> for Error {
    fn from(error: include_skill_runtime::Error) -> Self {
        Self::of_runtime("", error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

// `unwrap` and `fn main() -> Result` print this form, and a snippet or a diff should survive both.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&**self.source.as_ref()?)
    }
}
