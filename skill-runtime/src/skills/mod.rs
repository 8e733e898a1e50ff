//! The skills of a runtime: where they come from, how far they are trusted, and what a model sees
//! of them. Nothing here runs a process or writes a file.

pub(crate) mod discovery;
mod entry;
pub(crate) mod files;
mod registry;
pub(crate) mod script;
mod visible;

pub(crate) use self::entry::{Entry, Source, arguments_of, with_arguments};
pub(crate) use self::registry::Registry;
pub(crate) use self::visible::{Activation, VisibleSkills};
