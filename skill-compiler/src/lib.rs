//! The compiler of Agent Skills. The macros, `Skill::load` and the command all run it.
//!
//! A [`Request`] goes in, and a [`Checked`] comes out for each skill, as plain data. The other crates
//! of `include-skill` require this one at an exact version; depend on `include-skill` yourself.

mod checked;
mod content;
pub mod evals;
mod file;
pub mod frontmatter;
pub mod glob;
mod libraries;
pub mod matching;
mod options;
mod run;
mod settings;
pub mod source;
pub mod targets;
mod usage;

pub use crate::checked::Checked;
pub use crate::file::{Content, File};
pub use crate::libraries::{diagnose, nearest};
pub use crate::options::{Options, lint_named};
pub use crate::run::{Request, baseline};
pub use crate::settings::Settings;
pub use crate::targets::Target;
pub use crate::usage::{Language, scripts};
