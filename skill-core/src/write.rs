//! Writes a skill back out as a folder.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use include_skill_format::error::caused;
use include_skill_format::places::paths::slashed;
use include_skill_format::{Error, ErrorKind};

use crate::Skill;

impl Skill {
    /// Writes the skill's folder at `folder`, with the same bytes and executable bits.
    ///
    /// Missing folders are created, the skill's files are replaced, and other files are left alone.
    /// Nothing is written outside `folder`: a link in place of one of the files is replaced and not
    /// followed, and a link in place of one of the skill's subfolders is an error.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let scratch = tempfile::tempdir().unwrap();
    /// # let folder = scratch.path().join("tea");
    /// let skill = Skill::builder("tea", "Brews tea.").resource("times.md", "3").build()?;
    /// skill.write_to(&folder)?;
    /// assert_eq!(Skill::load(&folder)?, skill);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Io`](crate::ErrorKind::Io), naming the file. Files written by then stay.
    pub fn write_to(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        self.write_folder(folder.as_ref())
    }

    #[inline]
    fn write_folder(&self, root: &Path) -> Result<(), Error> {
        fs::create_dir_all(root).map_err(|error| writing(root, error))?;
        let resources = self.resources().iter();
        let files = resources.map(|file| (file.path(), file.bytes(), file.is_executable()));
        // SKILL.md comes last, so that a new folder is not taken for a skill before it is whole.
        for (path, bytes, executable) in
            files.chain([("SKILL.md", self.source().as_bytes(), false)])
        {
            write_file(root, path, bytes, executable)
                .map_err(|error| writing(&root.join(path), error))?;
        }
        Ok(())
    }
}

#[inline]
fn writing(path: &Path, error: io::Error) -> Error {
    let message = format!("cannot write {:?}: {error}", slashed(path));
    caused(ErrorKind::Io(error.kind()), message, error)
}

#[inline]
fn write_file(root: &Path, relative: &str, bytes: &[u8], executable: bool) -> io::Result<()> {
    let mut path = root.to_owned();
    for (depth, name) in relative.split('/').enumerate() {
        // A name that is ordinary where the skill was made may be a path here, as `..\x` or `C:` is
        // on Windows.
        if Path::new(name).file_name() != Some(name.as_ref()) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "not a file name on this system",
            ));
        }
        if depth > 0 {
            create_folder(&path)?;
        }
        path.push(name);
    }
    match create_file(&path, bytes, executable) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
        created => return created,
    }
    // The old file stays until the new one is whole, and a rename cuts the hard and symbolic links
    // that writing in place would go through. A name that ends in `~` is junk, if a kill leaves it.
    let mut number = 0_u64;
    loop {
        let draft = path.with_file_name(format!(".include-skill-{number}~"));
        match create_file(&draft, bytes, executable) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            written => {
                let replaced = written.and_then(|()| fs::rename(&draft, &path));
                return replaced.inspect_err(|_| _ = fs::remove_file(&draft));
            }
        }
    }
}

#[inline]
fn create_file(path: &Path, bytes: &[u8], executable: bool) -> io::Result<()> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if executable { 0o777 } else { 0o666 });
    #[cfg(not(unix))]
    let _ = executable;
    options.open(path)?.write_all(bytes)
}

#[inline]
fn create_folder(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(existing) if existing.is_dir() => Ok(()),
        Ok(_) => {
            let message = format!("{:?} is a link or a file, not a folder", slashed(path));
            Err(io::Error::new(io::ErrorKind::NotADirectory, message))
        }
        Err(_) => fs::create_dir(path),
    }
}
