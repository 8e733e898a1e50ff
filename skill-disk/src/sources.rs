//! Keeps a command away from what it has read.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::{fs, io};

use include_skill_format::places::paths::slashed;

use crate::entry::folder_of;

/// The files and folders that a command reads, with every link on the way to them.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// Each is as [`place`] gives it.
    places: BTreeSet<PathBuf>,
}

impl Sources {
    /// Adds a file or a folder. What a folder holds is not added with it.
    pub fn add(&mut self, path: impl AsRef<Path>) {
        let mut pending = vec![path.as_ref().components().collect::<PathBuf>()];
        while let Some(path) = pending.pop() {
            for step in path.ancestors() {
                let is_link = step.is_symlink();
                let Some(place) = (is_link || step == path).then(|| place(step)).flatten() else {
                    continue;
                };
                if self.places.insert(place.clone()) && is_link {
                    pending.extend(
                        fs::read_link(&place)
                            .map(|to| folder_of(&place).join(to.components().as_path())),
                    );
                }
            }
        }
    }

    /// Fails with [`InvalidInput`](io::ErrorKind::InvalidInput) if replacing or removing `target`
    /// would take a source with it. A link at `target` stands for itself, and is not followed.
    pub fn ensure_apart(&self, target: impl AsRef<Path>) -> io::Result<()> {
        let Some(target) = place(target.as_ref()) else {
            return Ok(());
        };
        // Paths sort by their names, so all that is under the target comes right after it.
        let from = (Bound::Included(target.as_path()), Bound::Unbounded);
        let message = match self.places.range::<Path, _>(from).next() {
            Some(source) if *source == target => "it is one of this command's sources".to_owned(),
            Some(source) if source.starts_with(&target) => {
                format!(
                    "it holds {:?}, which is one of this command's sources",
                    slashed(source)
                )
            }
            _ => return Ok(()),
        };
        Err(io::Error::new(io::ErrorKind::InvalidInput, message))
    }
}

/// The real path of the entry itself, even if it is a link. `None` if there is no such entry.
fn place(path: &Path) -> Option<PathBuf> {
    // This drops a `/` at the end, which would have a link followed.
    let path = path.components().as_path();
    match path.file_name().filter(|_| path.is_symlink()) {
        Some(name) => Some(fs::canonicalize(folder_of(path)).ok()?.join(name)),
        None => fs::canonicalize(path).ok(),
    }
}
