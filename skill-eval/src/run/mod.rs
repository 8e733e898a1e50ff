//! Decides what to replay and what to record, and takes each run from start to end.
//!
//! A `plan` is a `course` for each eval. That makes an `attempt` at each of the eval's runs, which
//! happens `in_runtime` or `in_agent`.

mod attempt;
mod catalog;
mod course;
mod done;
mod halt;
mod in_agent;
mod in_runtime;
mod needs;
pub(crate) mod plan;
mod prompt;
pub(crate) mod runner;
pub(crate) mod settings;
