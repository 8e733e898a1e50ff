//! Grades one run.

mod checks;
pub(crate) mod earlier;
pub(crate) mod evidence;
pub(crate) mod judge;
mod script;
pub(crate) mod trigger;
pub(crate) mod verdicts;
