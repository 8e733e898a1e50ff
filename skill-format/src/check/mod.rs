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
mod tools;

pub use self::body::body;
pub use self::files::*;
pub use self::findings::{Findings, Place};
pub use self::hidden::hidden_text;
pub use self::inventory::*;
pub use self::link_scan::{Link, candidates as link_candidates};
pub use self::links::{is_relative, percent_decode};
pub use self::texts::*;
pub use self::tools::Tools;
