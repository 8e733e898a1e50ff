//! Makes the runs that work in one folder take turns.

use std::fs::File;
use std::path::Path;
use std::{env, io};

use fs4::{FileExt, TryLockError};

/// Sole access to a folder among threads and processes. The system frees it if the process dies.
///
/// It is not re-entrant, and a [`Snapshot`](crate::Snapshot) takes it for the folder of its file.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Takes the lock of an existing folder. If another holds it, calls `on_wait` and waits.
    ///
    /// Windows can lock only files, so there the folder keeps an empty `.include-skill.lock`.
    pub fn folder(folder: &Path, on_wait: impl FnOnce()) -> io::Result<Self> {
        match cfg!(unix) {
            true => Self::take(File::open(folder)?, on_wait),
            false => Self::file(&folder.join(".include-skill.lock"), on_wait),
        }
    }

    /// As [`folder`](Self::folder), for short work in a folder that must gain no file.
    ///
    /// Some network file systems have no locks, and a comparison must then do alone.
    pub fn briefly(folder: &Path) -> Option<Self> {
        match cfg!(unix) {
            true => Self::folder(folder, || ()).ok(),
            false => Self::file(&env::temp_dir().join("include-skill.lock"), || ()).ok(),
        }
    }

    /// The file stays: deleting it would race with a waiter.
    fn file(path: &Path, on_wait: impl FnOnce()) -> io::Result<Self> {
        let file = File::create_new(path).or_else(|_| File::open(path))?;
        Self::take(file, on_wait)
    }

    fn take(file: File, on_wait: impl FnOnce()) -> io::Result<Self> {
        match FileExt::try_lock(&file) {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {
                on_wait();
                FileExt::lock(&file)?;
            }
        }
        Ok(Self { _file: file })
    }
}
