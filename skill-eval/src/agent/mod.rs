//! Runs the user's own coding agent with no terminal, and reads its events.

mod claude;
mod codex;
pub(crate) mod driver;
pub(crate) mod log;
mod process;
