//! What was sent to a model and what came back, as data that is the same on every machine.

pub(crate) mod difference;
mod essence;
pub(crate) mod file;
pub(crate) mod format;
pub(crate) mod recorder;
pub(crate) mod scrub;
pub(crate) mod tape;
pub(crate) mod tools;
