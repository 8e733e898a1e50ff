//! Running other programs. Scripts, commands, `Bash`, hooks and shell preprocessing all come here.

#[doc(inline)]
pub use include_skill_sandbox::{
    Executor, Exit, GitAccess, LocalExecutor, Output, Process, ProcessError, ProcessErrorKind,
    ProcessFuture, Scratch,
};
