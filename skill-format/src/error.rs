//! The one error type.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::{fmt, io};

use crate::diagnostic::{Abridged, Diagnostic};
use crate::lint::Level;

/// Why a skill could not be made, rendered, merged, written, installed or packed.
///
/// The message is whole by itself. If another error caused this one, `source()` gives it too.
///
/// ```
/// # use include_skill::{ErrorKind, Skill};
/// let error = Skill::builder("Green Tea", "Brews tea.").build().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Invalid);
/// assert!(error.to_string().contains("write `name: green-tea`"));
/// ```
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    diagnostics: Vec<Diagnostic>,
    cause: Option<Cause>,
}

/// It is only ever read, so an `Error` may still cross `catch_unwind`.
type Cause = Arc<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>;

/// The kinds of [`Error`].
///
/// ```
/// # use include_skill::{ErrorKind, Loader};
/// let error = Loader::new().allow("dead_lnik").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::InvalidOption);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The skill breaks a rule of the format.
    Invalid,
    /// A lint name or a glob is not valid.
    InvalidOption,
    /// Two different skills have one name.
    DuplicateSkill,
    /// A call lacks an argument that the skill declares.
    MissingArgument,
    /// Installing or uninstalling would destroy something that was edited or never installed.
    Conflict,
    /// The record of an installed skill is damaged, or was written by a later release.
    InvalidRecord,
    /// The file system refused an operation.
    Io(io::ErrorKind),
    /// The skills do not match the program that they teach.
    Drift,
}

impl Error {
    /// What went wrong.
    #[inline]
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// For [`ErrorKind::Invalid`] and [`ErrorKind::Drift`], every error and warning. `Display`
    /// shows up to 100 errors.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let error = Skill::builder("Tea", "").build().unwrap_err();
    /// let rules = error.diagnostics().iter().map(|found| found.rule());
    /// assert!(rules.take(2).eq(["invalid_name", "missing_field"]));
    /// ```
    #[inline]
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// Makes an error. This is no method, so that users of [`Error`] cannot.
#[inline]
pub fn error(kind: ErrorKind, message: String) -> Error {
    Error {
        kind,
        message,
        diagnostics: Vec::new(),
        cause: None,
    }
}

/// Makes an [`ErrorKind::Invalid`] error that holds these diagnostics.
#[inline]
pub fn invalid(diagnostics: &[Diagnostic]) -> Error {
    let errors = diagnostics
        .iter()
        .filter(|found| found.level() == Level::Error);
    Error {
        diagnostics: diagnostics.to_vec(),
        ..error(ErrorKind::Invalid, Abridged::new(errors).to_string())
    }
}

/// Passes diagnostics that only warn.
///
/// # Errors
///
/// [`invalid`], if any of them is an error.
#[inline]
pub fn if_any(diagnostics: &[Diagnostic]) -> Result<(), Error> {
    let mut levels = diagnostics.iter().map(Diagnostic::level);
    match levels.any(|level| level == Level::Error) {
        true => Err(invalid(diagnostics)),
        false => Ok(()),
    }
}

/// Makes the error of a failed verification. The notes follow the diagnostics.
#[inline]
pub fn drift(diagnostics: Vec<Diagnostic>, notes: &[String]) -> Error {
    let shown = Abridged::new(&diagnostics).shown;
    let mut parts: Vec<String> = shown.iter().map(ToString::to_string).collect();
    if let rest @ 1.. = diagnostics.len() - shown.len() {
        let plural = if rest == 1 { "" } else { "s" };
        parts.push(format!("left out {rest} more error{plural}"));
    }
    parts.extend_from_slice(notes);
    Error {
        diagnostics,
        ..error(ErrorKind::Drift, parts.join("\n\n"))
    }
}

/// Makes an error whose `source()` is `cause`.
pub fn caused(
    kind: ErrorKind,
    message: String,
    cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
) -> Error {
    Error {
        cause: Some(Arc::new(AssertUnwindSafe(cause.into()))),
        ..error(kind, message)
    }
}

impl fmt::Display for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

// `unwrap` and `fn main() -> Result` print this form, and a snippet should survive both.
impl fmt::Debug for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            ErrorKind::Drift => write!(f, "Drift:\n{self}"),
            kind => write!(f, "{kind:?}: {self}"),
        }
    }
}

impl std::error::Error for Error {
    #[inline]
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.cause.as_ref()?.0)
    }
}
