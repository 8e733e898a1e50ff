//! The rules that need no YAML parser and no disk, which the compiler and the builder share.

mod allow;
mod body;
mod files;
mod findings;
mod hidden;
mod inventory;
mod link_scan;
mod links;
mod texts;

pub(crate) use self::body::body;
pub(crate) use self::files::*;
#[cfg(feature = "compile")]
pub(crate) use self::findings::label;
pub use self::findings::{Findings, Place, diagnose};
pub(crate) use self::hidden::hidden_text;
pub(crate) use self::inventory::*;
#[cfg(feature = "compile")]
pub(crate) use self::link_scan::{Link, candidates as link_candidates};
#[cfg(feature = "compile")]
pub(crate) use self::links::{is_relative, percent_decode};
pub(crate) use self::texts::*;
