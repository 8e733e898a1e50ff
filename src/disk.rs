//! What installing and packing both need of the file system.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use include_skill_format::error::caused;

use crate::{Error, ErrorKind};

/// For `map_err`: says what could not be done to which path.
pub(crate) fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| {
        let message = format!("cannot {verb} {path:?}: {cause}");
        caused(ErrorKind::Io(cause.kind()), message, cause)
    }
}

/// The path of `entry` from `root`, with `/` on every system.
pub(crate) fn path_in(root: &Path, entry: &Path) -> String {
    let relative = entry.strip_prefix(root).unwrap_or(entry);
    let names: Vec<_> = relative.iter().map(|name| name.to_string_lossy()).collect();
    names.join("/")
}

/// What running a script or opening the folder leaves behind. It is nobody's work, so it is no edit.
pub(crate) fn is_litter(path: &str) -> bool {
    let mut names = path.rsplit('/');
    match (names.next(), names.next()) {
        (Some(".DS_Store" | "Thumbs.db"), _) => true,
        (Some(name), Some("__pycache__")) => name.ends_with(".pyc"),
        _ => false,
    }
}

/// The absolute path, with the links resolved in as much of it as exists.
pub fn resolved(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path.ancestors().find_map(|ancestor| {
        let rest = path.strip_prefix(ancestor).ok()?;
        let mut real = fs::canonicalize(ancestor).ok()?;
        real.extend(rest);
        Some(real)
    });
    real.unwrap_or(path)
}
