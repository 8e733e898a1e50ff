//! The one compiler. The macros, `Skill::load` and the command line all run [`compile`], which is
//! in `pipeline.rs`.

mod cache;
mod commonmark;
mod content;
mod crate_root;
mod evals;
mod fields;
mod filter;
mod folder;
mod frontmatter;
mod hooks;
mod ignore;
#[cfg(feature = "include_dir")]
mod include_dir;
mod known;
mod loader;
mod locate;
mod matchers;
mod options;
mod outcome;
mod parallel;
mod pipeline;
mod quotes;
mod report;
mod run;
mod search;
mod sets;
mod settings;
mod spans;
mod split;
mod stamp;
mod targets;
mod walk;
mod yaml;

pub use self::cache::Cache;
pub use self::filter::is_secret;
pub use self::folder::{Content, File};
pub use self::loader::Loader;
pub use self::locate::{nearest_path, real_path};
use self::pipeline::compile;
pub use self::report::Report;
pub use self::search::skill_folders;
pub use self::settings::Settings;
pub use self::spans::Spans;
pub use self::stamp::stamped;
pub use self::targets::{Fitted, OPENAI_ZIP_BYTES, fit};
