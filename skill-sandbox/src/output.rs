use std::error::Error;
use std::fmt;
use std::sync::Arc;

/// What a process printed, with its secrets masked, and how it ended.
///
/// ```
/// use include_skill_runtime::process::{Exit, Output};
///
/// let output = Output::new(Exit::Code(2), "", "no such file");
/// assert_eq!(output.exit().to_string(), "exit code 2");
/// assert_eq!(output.stderr(), "no such file");
/// assert!(!output.is_cut());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    exit: Exit,
    stdout: String,
    stderr: String,
    cut: bool,
}

impl Output {
    /// The whole output of a process.
    pub fn new(exit: Exit, stdout: impl Into<String>, stderr: impl Into<String>) -> Self {
        Self {
            exit,
            stdout: stdout.into(),
            stderr: stderr.into(),
            cut: false,
        }
    }

    /// Sets whether the process printed more than was kept.
    #[must_use]
    pub fn with_cut(self, cut: bool) -> Self {
        Self { cut, ..self }
    }

    /// How the process ended.
    pub fn exit(&self) -> Exit {
        self.exit
    }

    /// Its standard output. Bytes that are not UTF-8 become U+FFFD.
    pub fn stdout(&self) -> &str {
        &self.stdout
    }

    /// Its standard error. Bytes that are not UTF-8 become U+FFFD.
    pub fn stderr(&self) -> &str {
        &self.stderr
    }

    /// Whether it printed more than was kept. The text itself carries no mark.
    pub fn is_cut(&self) -> bool {
        self.cut
    }
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// This signal killed it.
    Signal(i32),
    /// It ran out of time and was killed.
    TimedOut,
    /// It printed more than its limit and was killed.
    OutputLimit,
    /// Together with what it started, it used more memory than its limit and was killed.
    MemoryLimit,
    /// It started more processes and threads than its limit and was killed.
    ProcessLimit,
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal(signal) => write!(f, "killed by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
            Self::OutputLimit => f.write_str("stopped at the output limit"),
            Self::MemoryLimit => f.write_str("stopped at the memory limit"),
            Self::ProcessLimit => f.write_str("stopped at the limit on processes and threads"),
        }
    }
}

/// Why a process could not be run.
///
/// Two errors are equal if their kinds and messages are.
///
/// ```
/// use std::error::Error;
/// use include_skill_runtime::process::{ProcessError, ProcessErrorKind};
///
/// let cause = std::io::Error::other("connection refused");
/// let error = ProcessError::new(ProcessErrorKind::Io, "cannot reach the VM").with_source(cause);
/// assert_eq!(error.kind(), ProcessErrorKind::Io);
/// assert_eq!(error.source().unwrap().to_string(), "connection refused");
/// ```
#[derive(Clone, Debug)]
pub struct ProcessError {
    kind: ProcessErrorKind,
    message: String,
    source: Option<Arc<dyn Error + Send + Sync>>,
}

impl fmt::Display for ProcessError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error for ProcessError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl PartialEq for ProcessError {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.message) == (other.kind, &other.message)
    }
}

impl Eq for ProcessError {}

// The source is only ever read, so a panic cannot leave it half changed.
impl std::panic::UnwindSafe for ProcessError {}
impl std::panic::RefUnwindSafe for ProcessError {}

/// The class of a [`ProcessError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProcessErrorKind {
    /// This system cannot confine the process as asked. `LocalExecutor::unconfined` opts out.
    NoSandbox,
    /// The program does not exist.
    NotFound,
    /// Starting the process, or talking to it, failed.
    Io,
}

impl ProcessError {
    /// An error that displays as `message`, which must hold no secret.
    pub fn new(kind: ProcessErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            source: None,
        }
    }

    /// Sets the error that caused this one, which must hold no secret either.
    #[must_use]
    pub fn with_source(self, source: impl Error + Send + Sync + 'static) -> Self {
        Self {
            source: Some(Arc::new(source)),
            ..self
        }
    }

    /// The class of the error.
    pub fn kind(&self) -> ProcessErrorKind {
        self.kind
    }
}
