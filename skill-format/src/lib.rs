//! What an Agent Skill means: its fields, hooks and rules, the lints, and where it keeps its files.
//!
//! The other crates of `include-skill` share these definitions, and require this one at an exact
//! version. Depend on `include-skill`, which re-exports the types that are part of its API.
//!
//! Every program that embeds a skill compiles this crate, and most call little of it. So a function
//! that rendering does not need is `#[inline]`, and is optimised only where it is used.

pub mod check;
pub mod contents;
pub mod diagnostic;
pub mod error;
pub mod fields;
pub mod hook;
pub mod lint;
pub mod markdown;
pub mod placeholders;
pub mod places;
mod resource;
pub mod rule;
pub mod sort;
pub mod text;
pub mod value;

pub use crate::contents::{Contents, Data};
pub use crate::diagnostic::Diagnostic;
pub use crate::error::{Error, ErrorKind};
pub use crate::fields::ProviderPreference;
pub use crate::hook::Hook;
pub use crate::lint::Level;
pub use crate::resource::{Resource, Stored};
pub use crate::value::Value;
