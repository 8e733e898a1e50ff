//! The trait behind which processes run.

use std::pin::Pin;
use std::sync::Arc;

use crate::{Output, Process, ProcessError};

/// The future of [`Executor::run`].
pub type ProcessFuture<'a> =
    Pin<Box<dyn Future<Output = Result<Output, ProcessError>> + Send + 'a>>;

/// Runs processes. Implement it to run them in a container, a VM or another machine.
///
/// An implementation holds the process to the grants and limits of the [`Process`], masks its
/// secrets in the output, and kills it and its descendants when the future is dropped.
///
/// ```
/// use include_skill_runtime::process::{
///     Executor, LocalExecutor, Process, ProcessError, ProcessErrorKind, ProcessFuture,
/// };
///
/// /// The sandbox, for offline processes only.
/// struct Offline(LocalExecutor);
///
/// impl Executor for Offline {
///     fn run<'a>(&'a self, process: &'a Process) -> ProcessFuture<'a> {
///         if process.network() {
///             let refusal = ProcessError::new(ProcessErrorKind::Io, "this host is offline");
///             return Box::pin(async { Err(refusal) });
///         }
///         self.0.run(process)
///     }
/// }
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() {
/// let curl = Process::new("curl", "/").with_network(true);
/// assert!(Offline(LocalExecutor::sandboxed()).run(&curl).await.is_err());
/// # }
/// ```
pub trait Executor: Send + Sync + 'static {
    /// Runs `process` to its end. A process that starts and then fails is an `Ok`.
    fn run<'a>(&'a self, process: &'a Process) -> ProcessFuture<'a>;

    /// Says why no process at all can be run, if that is so.
    fn check(&self) -> Result<(), ProcessError> {
        Ok(())
    }
}

impl<E: Executor + ?Sized> Executor for Arc<E> {
    fn run<'a>(&'a self, process: &'a Process) -> ProcessFuture<'a> {
        (**self).run(process)
    }

    fn check(&self) -> Result<(), ProcessError> {
        (**self).check()
    }
}
