//! What installing and packing both need of the file system.

use std::io;
use std::path::Path;

use include_skill_format::error::caused;
use include_skill_format::places::paths::slashed;

use crate::{Error, ErrorKind};

/// For `map_err`: says what could not be done to which path.
pub(crate) fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| {
        let message = format!("cannot {verb} {:?}: {cause}", slashed(path));
        caused(ErrorKind::Io(cause.kind()), message, cause)
    }
}

/// The path of `entry` from `root`, as a record has it.
pub(crate) fn path_in(root: &Path, entry: &Path) -> String {
    slashed(entry.strip_prefix(root).unwrap_or(entry))
}

/// The junk that is deleted with a copy or a pack, as it comes back by itself.
///
/// A record of version 1 leaves out exactly these, so this cannot grow with the list of junk.
pub(crate) fn is_disposable(path: &str) -> bool {
    let mut names = path.rsplit('/');
    match (names.next(), names.next()) {
        (Some(".DS_Store" | "Thumbs.db"), _) => true,
        (Some(name), Some("__pycache__")) => name.ends_with(".pyc"),
        _ => false,
    }
}
