//! Renames that overwrite nothing.

use std::path::Path;
use std::{fs, io};

use crate::entry::{exists, folder_of};
use crate::removal::make_writable;

/// Exchanges two files, folders or links, either of which may be absent. A second call undoes it.
///
/// What stood at `target` is then at `staged`, where the caller can compare it in peace. Linux and
/// macOS do this in one step. Elsewhere the old `target` passes through `spare`, a free path on the
/// same file system, and a kill may leave it there.
pub fn swap(staged: &Path, target: &Path, spare: &Path) -> io::Result<()> {
    make_writable(target);
    match (exists(staged)?, exists(target)?) {
        (false, false) => Ok(()),
        (false, true) => fs::rename(target, staged),
        (true, false) => {
            fs::create_dir_all(folder_of(target))?;
            move_new(staged, target)
        }
        (true, true) => rename(staged, target, How::Exchange).or_else(|_| {
            fs::rename(target, spare)?;
            fs::rename(staged, target).inspect_err(|_| _ = fs::rename(spare, target))?;
            fs::rename(spare, staged)
        }),
    }
}

/// Renames, and fails with [`AlreadyExists`](io::ErrorKind::AlreadyExists) if `to` is taken.
pub fn move_new(from: &Path, to: &Path) -> io::Result<()> {
    rename(from, to, How::NoReplace).or_else(|_| match exists(to)? {
        true => Err(io::ErrorKind::AlreadyExists.into()),
        false => fs::rename(from, to),
    })
}

/// What not every system or file system can do in one step.
pub(crate) enum How {
    Exchange,
    NoReplace,
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
pub(crate) fn rename(from: &Path, to: &Path, how: How) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    let flags = match how {
        How::Exchange => RenameFlags::EXCHANGE,
        How::NoReplace => RenameFlags::NOREPLACE,
    };
    Ok(renameat_with(CWD, from, CWD, to, flags)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(crate) fn rename(_: &Path, _: &Path, _: How) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
