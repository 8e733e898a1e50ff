//! Replaces or removes a file only if it is as it was when it was read.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{error, fmt};

use include_skill_format::places::paths::slashed;

use crate::draft::Draft;
use crate::entry::{folder_of, if_found};
use crate::lock::Lock;
use crate::swap::{How, move_new, rename};

/// What a file held, or that there was none. Work from these bytes, and not from a second read.
#[derive(Clone, Debug)]
pub struct Snapshot {
    path: PathBuf,
    bytes: Option<Vec<u8>>,
    is_private: bool,
}

#[derive(Debug)]
struct Changed;

impl fmt::Display for Changed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("it changed after it was read, so it is left as it is")
    }
}

impl error::Error for Changed {}

/// Whether a [`Snapshot`] refused because something else had written, made or removed the file.
pub fn is_changed(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<Changed>())
}

impl Snapshot {
    /// Reads a regular file of at most `limit` bytes, which need not exist.
    ///
    /// A link stays one: it is the file behind it that is read, and later replaced. A link that
    /// leads nowhere is refused.
    pub fn take(path: impl AsRef<Path>, limit: u64) -> io::Result<Self> {
        let path = path.as_ref();
        let path = match path.is_symlink() {
            true => if_found(fs::canonicalize(path))?
                .ok_or_else(|| io::Error::other("it is a link to a file that does not exist"))?,
            false => path.to_owned(),
        };
        Ok(Self {
            bytes: read(&path, limit)?,
            path,
            is_private: false,
        })
    }

    /// Lets only the owner read what is written.
    #[must_use]
    pub fn private(mut self) -> Self {
        self.is_private = true;
        self
    }

    /// What the file held, or `None` if there was none.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    /// Fails now if [`replace`](Self::replace) could not write the file, or its folder is missing.
    pub fn check_writable(&self) -> io::Result<()> {
        self.draft(b"").map(drop)
    }

    /// Puts `bytes` in the file, whole or not at all. It keeps its owner and its permissions, and
    /// missing folders are created.
    ///
    /// # Errors
    ///
    /// If the file [has changed](is_changed), is read-only, has another hard link, or would lose its owner.
    pub fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let folder = folder_of(&self.path);
        if self.bytes.is_none() {
            fs::create_dir_all(folder)?;
        }
        let mut draft = self.draft(bytes)?;
        let _lock = Lock::briefly(folder);
        self.ensure_unchanged()?;
        if self.bytes.is_none() {
            move_new(&draft.path, &self.path).map_err(|error| match error.kind() {
                io::ErrorKind::AlreadyExists => io::Error::other(Changed),
                _ => error,
            })?;
        } else if rename(&draft.path, &self.path, How::Exchange).is_ok() {
            return self.settle(draft, bytes);
        } else {
            fs::rename(&draft.path, &self.path)?;
        }
        draft.keep();
        Ok(())
    }

    /// Writes `bytes` to a new file beside this one, such as `notes-2.json`, and gives its path.
    ///
    /// This is for work that must not be lost when [`replace`](Self::replace) refuses.
    pub fn write_beside(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        let mut draft = Draft::write(folder_of(&self.path), bytes, None, self.is_private)?;
        let _lock = Lock::briefly(folder_of(&self.path));
        let mut number = 2_u64;
        loop {
            let mut name = self.path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{number}"));
            if let Some(extension) = self.path.extension() {
                name.extend([".".as_ref(), extension]);
            }
            let path = self.path.with_file_name(name);
            match move_new(&draft.path, &path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(error),
                Ok(()) => {
                    draft.keep();
                    return Ok(path);
                }
            }
        }
    }

    /// Removes the file, unless it [has changed](is_changed).
    pub fn remove(&self) -> io::Result<()> {
        let _lock = Lock::briefly(folder_of(&self.path));
        self.ensure_unchanged()?;
        match self.bytes {
            Some(_) => fs::remove_file(&self.path),
            None => Ok(()),
        }
    }

    fn draft(&self, bytes: &[u8]) -> io::Result<Draft> {
        let like = if_found(replaceable(&self.path))?;
        Draft::write(folder_of(&self.path), bytes, like.as_ref(), self.is_private)
    }

    fn ensure_unchanged(&self) -> io::Result<()> {
        match holds(&self.path, self.bytes())? {
            true => Ok(()),
            false => Err(io::Error::other(Changed)),
        }
    }

    /// An editor takes no lock, so the file that was taken out is compared once more.
    fn settle(&self, mut old: Draft, new: &[u8]) -> io::Result<()> {
        if holds(&old.path, self.bytes()).unwrap_or(false) {
            return Ok(());
        }
        let is_back = rename(&old.path, &self.path, How::Exchange).is_ok();
        if is_back && holds(&old.path, Some(new)).unwrap_or(false) {
            return Err(io::Error::other(Changed));
        }
        old.keep();
        Err(io::Error::other(format!(
            "it was saved twice while it was being replaced; the other version is in {:?}",
            slashed(&old.path)
        )))
    }
}

fn read(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let Some(metadata) = if_found(fs::symlink_metadata(path))? else {
        return Ok(None);
    };
    let too_large = || {
        let message = match limit >> 20 {
            0 => format!("it is larger than the limit of {limit} bytes"),
            mebibytes => format!("it is larger than the limit of {mebibytes} MiB"),
        };
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    };
    // Opening a FIFO would block, and a device may never end.
    if !metadata.is_file() {
        let kind = io::ErrorKind::InvalidInput;
        return Err(io::Error::new(kind, "it is not a file"));
    } else if metadata.len() > limit {
        return too_large();
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    let mut file = File::open(path)?.take(limit.saturating_add(1));
    match file.read_to_end(&mut bytes)? as u64 > limit {
        true => too_large(),
        false => Ok(Some(bytes)),
    }
}

fn holds(path: &Path, bytes: Option<&[u8]>) -> io::Result<bool> {
    use io::ErrorKind::{FileTooLarge, InvalidInput};
    match read(path, bytes.map_or(0, <[u8]>::len) as u64) {
        Err(error) if matches!(error.kind(), FileTooLarge | InvalidInput) => Ok(false),
        found => Ok(found?.as_deref() == bytes),
    }
}

/// A rename needs only the folder's permission, so it would get round all of these.
fn replaceable(path: &Path) -> io::Result<Metadata> {
    let refuse = |why| Err(io::Error::new(io::ErrorKind::PermissionDenied, why));
    let metadata = fs::symlink_metadata(path)?;
    if !metadata.is_file() {
        Err(io::Error::other(Changed))
    } else if metadata.permissions().readonly() {
        refuse("it is read-only")
    } else if hard_links(path, &metadata)? > 1 {
        refuse("it has another hard link, which would keep the old text")
    } else {
        Ok(metadata)
    }
}

#[cfg(unix)]
fn hard_links(_: &Path, metadata: &Metadata) -> io::Result<u64> {
    Ok(std::os::unix::fs::MetadataExt::nlink(metadata))
}

#[cfg(windows)]
fn hard_links(path: &Path, _: &Metadata) -> io::Result<u64> {
    Ok(winapi_util::file::information(File::open(path)?)?.number_of_links())
}
