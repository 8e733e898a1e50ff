//! A file of a skill, listed and not yet read.

use std::fs;
use std::io::{self, Read};
use std::path::PathBuf;

use include_skill_format::error::caused;
use include_skill_format::places::paths::slashed;
use include_skill_format::{Error, ErrorKind, Resource, check};

/// A resource whose bytes may not have been read: the macros leave that to `include_bytes!`.
#[derive(Clone, Debug)]
pub struct File {
    /// From the skill's folder, with `/` separators.
    pub path: String,
    /// In bytes.
    pub size: u64,
    /// Whether it has the executable bit.
    pub executable: bool,
    /// Where its bytes are.
    pub content: Content,
}

/// Where the bytes of a [`File`] are.
#[derive(Clone, Debug)]
pub enum Content {
    /// An absolute path.
    Disk(PathBuf),
    /// A file that was given in memory.
    Memory(Resource),
}

impl File {
    /// The file with its bytes.
    ///
    /// # Errors
    ///
    /// If it can no longer be read, or has grown past the limit of a whole skill.
    pub fn read(&self) -> Result<Resource, Error> {
        let disk = match &self.content {
            Content::Memory(resource) => return Ok(resource.clone()),
            Content::Disk(disk) => disk,
        };
        let read = || -> io::Result<Vec<u8>> {
            let mut bytes = Vec::with_capacity(self.size as usize + 1);
            fs::File::open(disk)?
                .take(check::BYTES + 1)
                .read_to_end(&mut bytes)?;
            if bytes.len() as u64 > check::BYTES {
                Err(io::ErrorKind::FileTooLarge.into())
            } else {
                Ok(bytes)
            }
        };
        let bytes = read().map_err(|error| {
            let message = format!("cannot read {:?}: {error}", slashed(disk));
            caused(ErrorKind::Io(error.kind()), message, error)
        })?;
        Ok(Resource::new(self.path.as_str(), bytes).executable(self.executable))
    }
}
