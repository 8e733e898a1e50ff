//! The tools that work on files, named and shaped as skills and hooks expect them.

pub(crate) mod edit;
#[cfg(feature = "search")]
pub(crate) mod glob;
#[cfg(feature = "search")]
pub(crate) mod grep;
pub(crate) mod read;
pub(crate) mod write;
