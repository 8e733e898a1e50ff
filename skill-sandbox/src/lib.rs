//! Runs other programs in a sandbox, and masks the secrets in what they print.
//!
//! This is an inner crate of `include-skill-runtime`, which requires it at an exact version. Use it
//! through that crate's module `process`: what is not there may change in any release.

mod capture;
mod executor;
#[cfg(target_os = "linux")]
mod git;
mod local;
mod output;
mod private_folder;
mod sandbox;
mod scratch;
mod secrets;
mod spec;

pub use executor::{Executor, ProcessFuture};
pub use local::LocalExecutor;
pub use output::{Exit, Output, ProcessError, ProcessErrorKind};
pub use private_folder::PrivateFolder;
pub use scratch::Scratch;
pub use secrets::{Secrets, edit_strings};
pub use spec::{GitAccess, Process};
