//! The tools that a model can be offered, one a file.
//!
//! A tool says what a use of it would touch, and does its work. It checks no scope, runs no hook
//! and masks nothing: the session does that around every tool alike.

pub(crate) mod activate;
pub(crate) mod bash;
pub(crate) mod call_context;
pub(crate) mod command;
pub(crate) mod contract;
pub(crate) mod files;
mod handler;
pub(crate) mod host;
pub(crate) mod output;
pub(crate) mod read_resource;
pub(crate) mod result;
pub(crate) mod run_script;
mod shape;
pub(crate) mod task;

use std::collections::HashSet;

pub(crate) use self::handler::{
    Access, AnyTool, BoxFuture, Context, Failure, Offer, ToolHandler, parse,
};
use self::output::ToolOutput;
use crate::error::Error;

/// Checks that every provider will take these names, and that rules can tell them apart.
pub(crate) fn check_names<'a>(tools: impl IntoIterator<Item = &'a AnyTool>) -> Result<(), Error> {
    let mut seen = HashSet::from([result::SUBMIT, result::GIVE_UP].map(str::to_owned));
    for name in tools.into_iter().map(|tool| tool.name().name) {
        let is_plain = name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if !is_plain || !(1..=64).contains(&name.len()) {
            let rule = "1 to 64 ASCII letters, digits, `_` and `-`";
            return Err(Error::configuration(format!(
                "tool name {name:?} must be {rule}"
            )));
        }
        if !seen.insert(name.to_ascii_lowercase()) {
            return Err(Error::configuration(format!(
                "two tools are named {name:?}"
            )));
        }
    }
    Ok(())
}
