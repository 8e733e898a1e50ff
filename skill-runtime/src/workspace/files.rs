//! Reading and writing files in the host, on a model's behalf.
//!
//! A path is resolved once, to a real path without links, and that is what the scope and the
//! guards judge. Opening it then follows no link at all, so one that is swapped in meanwhile is an
//! error and not a way out.

use std::fs::{File, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use include_skill_format::places::paths::resolved;

use self::folder::Folder;

/// The largest file that is read or written.
pub(crate) const LARGEST: usize = 16 << 20;

const LONGEST_PATH: usize = 4096;

/// Where an absolute path leads. Its last parts need not exist.
pub(super) fn real_path(path: &Path) -> Option<PathBuf> {
    if path.as_os_str().len() > LONGEST_PATH {
        return None;
    }
    let real = resolved(path);
    real.components()
        .all(|part| part != Component::ParentDir)
        .then_some(real)
}

pub(crate) fn read(real: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let (file, metadata) = open(real)?;
    check_size(usize::try_from(metadata.len()).unwrap_or(usize::MAX))?;
    file.take(LARGEST as u64 + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len()).map(|()| bytes)
}

/// Opens a regular file.
pub(crate) fn open(real: &Path) -> io::Result<(File, Metadata)> {
    let (parent, name) = split(real)?;
    regular(Folder::open(parent, false)?.read(name)?)
}

/// Replaces or creates a file in one step, with the folders above it. Its mode and owner stay.
pub(crate) fn write(real: &Path, bytes: &[u8]) -> io::Result<()> {
    check_size(bytes.len())?;
    let (parent, name) = split(real)?;
    let folder = Folder::open(parent, true)?;
    let old = match folder.read(name).and_then(regular) {
        Ok((_, old)) if old.permissions().readonly() => return Err(refusal("it is read-only")),
        Ok((_, old)) => Some(old),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let draft = PathBuf::from(format!(".{:016x}.tmp", RandomState::new().hash_one(())));
    let mut file = folder.create(&draft)?;
    let mut fill = || {
        if let Some(old) = &old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root can give a file away, and only root would otherwise take it over.
                let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
            }
            file.set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.sync_data()?;
        folder.rename(&draft, name)
    };
    fill().inspect_err(|_| drop(folder.remove(&draft)))
}

pub(crate) fn check_size(bytes: usize) -> io::Result<()> {
    if bytes > LARGEST {
        let message = format!("it is over the limit of {} MiB", LARGEST >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

fn regular(file: File) -> io::Result<(File, Metadata)> {
    let metadata = file.metadata()?;
    if metadata.is_file() {
        Ok((file, metadata))
    } else {
        Err(refusal("it is not a regular file"))
    }
}

fn split(real: &Path) -> io::Result<(&Path, &Path)> {
    let parts = real.parent().zip(real.file_name().map(Path::new));
    parts.ok_or_else(|| refusal("it is not a regular file"))
}

fn refusal(why: &str) -> io::Error {
    io::Error::other(why)
}

#[cfg(unix)]
mod folder {
    use std::fs::File;
    use std::io;
    use std::os::fd::OwnedFd;
    use std::path::Path;

    use rustix::fs::{self, AtFlags, Mode, OFlags};
    use rustix::io::Errno;

    const ALWAYS: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC);

    /// Where it can be had, this needs no right to list the folder.
    #[cfg(target_os = "linux")]
    const PASS: OFlags = OFlags::PATH;
    #[cfg(not(target_os = "linux"))]
    const PASS: OFlags = OFlags::RDONLY;

    /// An open folder, which stays the same one whatever becomes of its path.
    pub(super) struct Folder(OwnedFd);

    impl Folder {
        pub(super) fn open(real: &Path, create: bool) -> io::Result<Self> {
            let flags = PASS | OFlags::DIRECTORY | ALWAYS;
            let mut folder = fs::open("/", flags, Mode::empty())?;
            for name in real.iter().skip(1) {
                folder = match fs::openat(&folder, name, flags, Mode::empty()) {
                    Err(Errno::NOENT) if create => {
                        match fs::mkdirat(&folder, name, Mode::from_raw_mode(0o777)) {
                            Ok(()) | Err(Errno::EXIST) => {}
                            Err(error) => return Err(error.into()),
                        }
                        fs::openat(&folder, name, flags, Mode::empty())
                    }
                    opened => opened,
                }?;
            }
            Ok(Self(folder))
        }

        /// It does not wait, should the name be a pipe's.
        pub(super) fn read(&self, name: &Path) -> io::Result<File> {
            let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | ALWAYS;
            match fs::openat(&self.0, name, flags, Mode::empty()) {
                Err(Errno::LOOP | Errno::NXIO) => Err(super::refusal("it is not a regular file")),
                opened => Ok(opened?.into()),
            }
        }

        pub(super) fn create(&self, name: &Path) -> io::Result<File> {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | ALWAYS;
            Ok(fs::openat(&self.0, name, flags, Mode::from_raw_mode(0o666))?.into())
        }

        pub(super) fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
            Ok(fs::renameat(&self.0, from, &self.0, to)?)
        }

        pub(super) fn remove(&self, name: &Path) -> io::Result<()> {
            Ok(fs::unlinkat(&self.0, name, AtFlags::empty())?)
        }
    }
}

/// No process is confined on such a system, so none gains anything from winning a race.
#[cfg(not(unix))]
mod folder {
    use std::fs::{self, File};
    use std::io;
    use std::path::{Path, PathBuf};

    pub(super) struct Folder(PathBuf);

    impl Folder {
        pub(super) fn open(real: &Path, create: bool) -> io::Result<Self> {
            if create {
                fs::create_dir_all(real)?;
            }
            if real.canonicalize()? != real {
                return Err(super::refusal("its path has changed"));
            }
            Ok(Self(real.to_owned()))
        }

        pub(super) fn read(&self, name: &Path) -> io::Result<File> {
            if !self.0.join(name).symlink_metadata()?.is_file() {
                return Err(super::refusal("it is not a regular file"));
            }
            File::open(self.0.join(name))
        }

        pub(super) fn create(&self, name: &Path) -> io::Result<File> {
            File::create_new(self.0.join(name))
        }

        pub(super) fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
            fs::rename(self.0.join(from), self.0.join(to))
        }

        pub(super) fn remove(&self, name: &Path) -> io::Result<()> {
            fs::remove_file(self.0.join(name))
        }
    }
}
