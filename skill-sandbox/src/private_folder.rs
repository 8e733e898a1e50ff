//! A temporary folder that goes away whatever a process left in it.

use std::path::{Path, PathBuf};
use std::{env, io};

/// Only this user can enter it. It is removed on drop.
#[derive(Debug)]
pub struct PrivateFolder(PathBuf);

impl PrivateFolder {
    /// A new folder under the system's temporary one.
    pub fn new() -> io::Result<Self> {
        Self::inside(&env::temp_dir().canonicalize()?)
    }

    /// A new folder in `parent`, which must be a canonical path.
    pub(crate) fn inside(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self(
            builder.prefix("include-skill-").tempdir_in(parent)?.keep(),
        ))
    }

    /// Its canonical path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Leaves the folder in place for good.
    pub fn keep(self) {
        drop(std::mem::take(&mut std::mem::ManuallyDrop::new(self).0));
    }

    /// Removes the folder now, to learn of a failure.
    pub fn remove(&self) -> io::Result<()> {
        #[cfg(unix)]
        let outcome = unix::remove(&self.0);
        #[cfg(not(unix))]
        let outcome = std::fs::remove_dir_all(&self.0);
        match outcome {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        if let Err(error) = self.remove() {
            tracing::warn!(folder = ?self.0, %error, "cannot remove a temporary folder");
        }
    }
}

/// `remove_dir_all` needs a descriptor and a stack frame for each level, and stops at a read-only
/// folder, of which Go's module cache is made.
#[cfg(unix)]
mod unix {
    use std::ffi::{CStr, CString};
    use std::io;
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

    use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags};
    use rustix::io::Errno;

    /// Goes down and up again by `..`, so only one folder is open at a time. Follows no link.
    pub(super) fn remove(root: &Path) -> io::Result<()> {
        let mut current = open(fs::CWD, &CString::new(root.as_os_str().as_bytes())?)?;
        let mut levels = vec![Level::clear(&current)?];
        while let Some(level) = levels.last() {
            if let Some(name) = level.folders.last() {
                current = open(&current, name)?;
                levels.push(Level::clear(&current)?);
                continue;
            }
            levels.pop();
            let Some(parent) = levels.last_mut() else {
                break;
            };
            current = open(&current, c"..")?;
            let found = fs::fstat(&current)?;
            if (found.st_dev, found.st_ino) != (parent.stat.st_dev, parent.stat.st_ino) {
                return Err(io::Error::other("a folder was moved during the removal"));
            }
            if let Some(name) = parent.folders.pop() {
                fs::unlinkat(&current, &name, AtFlags::REMOVEDIR)?;
            }
        }
        std::fs::remove_dir(root)
    }

    /// A folder on the way down, with the subfolders that it still has.
    struct Level {
        stat: fs::Stat,
        folders: Vec<CString>,
    }

    impl Level {
        /// Removes all but the subfolders.
        fn clear(folder: &OwnedFd) -> io::Result<Self> {
            let stat = fs::fstat(folder)?;
            if !Mode::from_raw_mode(stat.st_mode).contains(Mode::RWXU) {
                fs::fchmod(folder, Mode::RWXU)?;
            }
            let mut folders = Vec::new();
            for entry in Dir::read_from(folder)? {
                let entry = entry?;
                let name = entry.file_name();
                if name == c"." || name == c".." {
                    continue;
                }
                let mode = fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode;
                if FileType::from_raw_mode(mode) == FileType::Directory {
                    folders.push(name.to_owned());
                } else {
                    fs::unlinkat(folder, name, AtFlags::empty())?;
                }
            }
            Ok(Self { stat, folders })
        }
    }

    fn open(parent: impl AsFd, name: &CStr) -> rustix::io::Result<OwnedFd> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        match fs::openat(&parent, name, flags, Mode::empty()) {
            Err(Errno::ACCESS) => {
                fs::chmodat(&parent, name, Mode::RWXU, AtFlags::empty())?;
                fs::openat(&parent, name, flags, Mode::empty())
            }
            outcome => outcome,
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use rustix::fs::{self, Mode, OFlags};

    use super::*;

    #[test]
    fn deep_and_locked_folders_are_removed_and_links_are_not_followed() {
        let (folder, other) = (PrivateFolder::new().unwrap(), PrivateFolder::new().unwrap());
        std::fs::write(other.path().join("kept"), "").unwrap();
        let mut current = fs::open(folder.path(), OFlags::RDONLY, Mode::empty()).unwrap();
        for _ in 0..3000 {
            fs::mkdirat(&current, "deeper", Mode::RWXU).unwrap();
            fs::symlinkat(other.path(), &current, "link").unwrap();
            let next = fs::openat(&current, "deeper", OFlags::RDONLY, Mode::empty()).unwrap();
            fs::fchmod(&current, Mode::empty()).unwrap();
            current = next;
        }
        drop(current);

        folder.remove().unwrap();

        assert!(!folder.path().exists());
        assert!(other.path().join("kept").exists());
    }
}
