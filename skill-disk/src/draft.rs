//! A file that is written in full before it gets its name.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process;

/// Removed when it is dropped, unless it was kept.
pub(crate) struct Draft {
    pub(crate) path: PathBuf,
    is_kept: bool,
}

impl Draft {
    /// Writes `bytes` into `folder`, with the owner and the permissions of the file that it is for.
    pub(crate) fn write(
        folder: &Path,
        bytes: &[u8],
        like: Option<&Metadata>,
        is_private: bool,
    ) -> io::Result<Self> {
        let (draft, mut file) = Self::create(folder, is_private || like.is_some())?;
        file.write_all(bytes)?;
        if let Some(like) = like {
            give_owner(&file, like)?;
            if !is_private {
                file.set_permissions(like.permissions())?;
            }
        }
        file.sync_all()?;
        Ok(draft)
    }

    fn create(folder: &Path, is_private: bool) -> io::Result<(Self, File)> {
        let mut options = File::options();
        options.write(true).create_new(true);
        if is_private {
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let mut number = 0_u64;
        loop {
            // A name that ends in `~` is junk to the compiler, so what a kill leaves is no resource.
            let path = folder.join(format!(".include-skill-{}-{number}~", process::id()));
            match options.open(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(error),
                Ok(file) => {
                    let is_kept = false;
                    return Ok((Self { path, is_kept }, file));
                }
            }
        }
    }

    /// Leaves the path alone from now on: it was renamed, or holds someone else's work.
    pub(crate) fn keep(&mut self) {
        self.is_kept = true;
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.is_kept {
            let _ = fs::remove_file(&self.path);
        }
    }
}

#[cfg(unix)]
fn give_owner(file: &File, like: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let own = file.metadata()?;
    if (own.uid(), own.gid()) == (like.uid(), like.gid()) {
        return Ok(());
    }
    fchown(file, Some(like.uid()), Some(like.gid()))
        .map_err(|error| io::Error::new(error.kind(), "it would lose its owner or its group"))
}

#[cfg(not(unix))]
fn give_owner(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}
