//! Finds skills, and lists the files that belong to each.

mod crate_root;
pub(crate) mod filter;
pub(crate) mod folder;
mod ignore;
pub(crate) mod locate;
pub(crate) mod search;
pub(crate) mod walk;

pub use self::filter::is_secret;
pub(crate) use self::filter::{Filter, Selector};
pub use self::locate::{exact_path, nearest_path};
pub use self::search::skill_folders;
