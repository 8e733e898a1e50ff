//! How include-skill replaces and removes files. Its other crates require this one at an exact
//! version, and it makes no promise to anyone else.
//!
//! A command replaces or removes only what it can show that it wrote, and only if that has not
//! changed since it looked. No flag lets it touch one of its own sources.
//!
//! | To | Use |
//! |---|---|
//! | Write, rewrite or remove a file | [`Snapshot`] |
//! | Put a folder in the place of another | [`swap`], under a [`Lock`] |
//! | Remove a folder that others can reach | [`remove_where`] |
//! | Remove a scratch folder | [`remove_all`] |
//! | Keep away from what was read | [`Sources`] |
//!
//! ```
//! use include_skill_disk::{Snapshot, is_changed};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("notes.md");
//! std::fs::write(&path, "one")?;
//! let seen = Snapshot::take(&path, 1 << 20)?;
//! std::fs::write(&path, "an editor saves")?;
//! assert!(seen.replace(b"two").is_err_and(|error| is_changed(&error)));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! An error does not name the path that was passed in, since the caller knows how to show it.

mod draft;
mod entry;
mod lock;
mod removal;
mod snapshot;
mod sources;
mod swap;

pub use self::entry::{exists, if_found, is_real_folder};
pub use self::lock::Lock;
pub use self::removal::{make_writable, remove_all, remove_where};
pub use self::snapshot::{Snapshot, is_changed};
pub use self::sources::Sources;
pub use self::swap::{move_new, swap};
