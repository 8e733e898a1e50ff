//! Deletes folders, read-only subfolders included. No link is followed.

use std::path::Path;
use std::{fs, io};

use walkdir::WalkDir;

use crate::entry::{exists, if_found, is_real_folder};

/// Deletes a scratch folder of the caller's own with all that it holds, if it is there.
pub fn remove_all(root: &Path) -> io::Result<()> {
    make_all_writable(root);
    if_found(fs::remove_dir_all(root)).map(drop)
}

/// Deletes the files and links that `is_ours` accepts, and the folders that are then empty.
/// Returns whether all of `root` is gone.
///
/// Each is asked about just before it goes, as a program that has it open may still write to it.
pub fn remove_where(
    root: &Path,
    mut is_ours: impl FnMut(&Path) -> io::Result<bool>,
) -> io::Result<bool> {
    if !exists(root)? {
        return Ok(true);
    }
    make_all_writable(root);
    let walk = WalkDir::new(root).follow_root_links(false);
    for entry in walk.contents_first(true) {
        let entry = entry?;
        if entry.file_type().is_dir() {
            match fs::remove_dir(entry.path()) {
                Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {}
                removed => removed?,
            }
        } else if is_ours(entry.path())? {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(!exists(root)?)
}

/// Lets the owner empty a folder, or move it to another parent. If this fails, so will that.
pub fn make_writable(folder: &Path) {
    #[cfg(unix)]
    if let Ok(entry) = fs::symlink_metadata(folder) {
        use std::os::unix::fs::PermissionsExt;
        let mode = entry.permissions().mode();
        if entry.is_dir() && mode & 0o700 != 0o700 {
            let _ = fs::set_permissions(folder, fs::Permissions::from_mode(mode | 0o700));
        }
    }
    #[cfg(not(unix))]
    let _ = folder;
}

/// Not with `WalkDir`, which opens a folder before it can be made readable.
fn make_all_writable(root: &Path) {
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        if is_real_folder(&path) {
            make_writable(&path);
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            pending.extend(entries.map(|entry| entry.path()));
        }
    }
}
