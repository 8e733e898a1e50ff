//! The plain and the real form of a path.

use std::fs;
use std::path::{self, Component, Path, PathBuf};

/// Resolves `.`, `..` and doubled slashes in a path of a skill, which has `/` on every system.
/// `None` if the path leaves the folder.
#[inline]
pub fn normalise(path: &str) -> Option<String> {
    let mut plain = String::with_capacity(path.len());
    for name in path.split('/') {
        match name.as_bytes() {
            [] | [b'.'] => {}
            [b'.', b'.'] if plain.is_empty() => return None,
            [b'.', b'.'] => plain.truncate(plain.rfind('/').unwrap_or(0)),
            _ => {
                if !plain.is_empty() {
                    plain.push('/');
                }
                plain.push_str(name);
            }
        }
    }
    Some(plain)
}

/// Resolves `.` and `..` as text, without a look at the disk, so links stay as they are.
#[inline]
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() || plain.has_root() => {
                plain.pop();
            }
            step => plain.push(step),
        }
    }
    plain
}

/// The path from the root, [`without_dots`].
#[inline]
pub fn absolute(path: &Path) -> PathBuf {
    without_dots(path::absolute(or_here(path)).as_deref().unwrap_or(path))
}

/// Where a path leads: absolute, with the links resolved in as much of it as exists.
///
/// The rest stays as it is written. A `..` in there leads nowhere, and is kept.
#[inline]
pub fn resolved(path: &Path) -> PathBuf {
    let whole = path::absolute(or_here(path));
    let whole = whole.as_deref().unwrap_or(path);
    for start in whole.ancestors() {
        if let (Ok(mut real), Ok(rest)) = (fs::canonicalize(start), whole.strip_prefix(start)) {
            real.extend(rest);
            return real;
        }
    }
    whole.to_owned()
}

/// `.` in place of the empty path, which the system refuses.
#[inline]
pub fn or_here(path: &Path) -> &Path {
    match path.as_os_str().is_empty() {
        true => Path::new("."),
        false => path,
    }
}

/// The one spelling of a path in messages and stored files: with `/` on every system, and without
/// the `\\?\` that Windows puts before a real path.
pub fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    if !cfg!(windows) {
        return text.into_owned();
    }
    let text = text.replace('\\', "/");
    match text.strip_prefix("//?/UNC/") {
        Some(share) => format!("//{share}"),
        None => text.strip_prefix("//?/").unwrap_or(&text).to_owned(),
    }
}
