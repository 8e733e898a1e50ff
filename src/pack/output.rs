//! Puts a pack into a folder: all of it or none, and never over a file that no pack wrote.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use include_skill_format::error::error;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use crate::digest::sha256;
use crate::disk::{cannot, exchange, exists, is_litter, path_in};
use crate::{Error, ErrorKind, Resource};

/// A larger file is taken for one that no pack wrote, and is not read.
const MAX_BYTES: u64 = 512 << 20;

/// The SHA-256 of each file, by its path in the pack.
pub(super) type Digests = BTreeMap<String, String>;

/// A JSON file and its digest, unless it is absent or has another shape.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Option<(T, String)> {
    let bytes = read(path)?;
    Some((serde_json::from_slice(&bytes).ok()?, sha256(&bytes)))
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let entry = fs::symlink_metadata(path).ok()?;
    (entry.is_file() && entry.len() <= MAX_BYTES).then(|| fs::read(path).ok())?
}

/// `parts` are the files and folders that are each replaced whole.
///
/// They may hold only what is in `earlier` or in `files`. With no `earlier`, each may be any file.
pub(super) fn write(
    folder: &Path,
    files: &[Resource],
    parts: &[&str],
    earlier: Option<&Digests>,
) -> Result<(), Error> {
    let new = files
        .iter()
        .map(|file| (file.path(), file.bytes()))
        .collect();
    for part in parts {
        ensure_replaceable(folder, part, &new, earlier)?;
    }
    let targets: Vec<_> = parts.iter().map(|part| folder.join(part)).collect();
    let parents = targets.iter().flat_map(|target| target.ancestors().skip(1));
    let absent: BTreeSet<&Path> = parents.filter(|parent| !parent.exists()).collect();
    let outcome =
        stage_and_replace(folder, files, parts).map_err(cannot("write the pack to", folder));
    if outcome.is_err() {
        for parent in absent.iter().rev() {
            let _ = fs::remove_dir(parent);
        }
    }
    outcome
}

fn ensure_replaceable(
    folder: &Path,
    part: &str,
    new: &BTreeMap<&str, &[u8]>,
    earlier: Option<&Digests>,
) -> Result<(), Error> {
    let root = folder.join(part);
    if !exists(&root).map_err(cannot("read", &root))? {
        return Ok(());
    }
    for entry in WalkDir::new(&root)
        .follow_root_links(false)
        .sort_by_file_name()
    {
        let entry = entry.map_err(|cause| cannot("read", &root)(cause.into()))?;
        let path = path_in(folder, &entry);
        let is_known = |earlier: &Digests, bytes: Vec<u8>| {
            new.get(&*path) == Some(&&*bytes) || earlier.get(&path) == Some(&sha256(&bytes))
        };
        let may_go = match earlier {
            None => !entry.file_type().is_dir(),
            Some(_) if entry.file_type().is_dir() || is_litter(&path) => true,
            Some(earlier) => read(entry.path()).is_some_and(|bytes| is_known(earlier, bytes)),
        };
        if !may_go {
            let message = format!(
                "{:?} is in the way, and is not as a pack wrote it; move it, or pack into another folder",
                entry.path()
            );
            return Err(error(ErrorKind::Conflict, message));
        }
    }
    Ok(())
}

fn stage_and_replace(folder: &Path, files: &[Resource], parts: &[&str]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // On the same file system, so that a rename can put each part in place.
    let scratch = tempfile::Builder::new()
        .prefix(".include-skill-")
        .tempdir_in(folder.join("."))?;
    let (staged, spare) = (scratch.path().join("pack"), scratch.path().join("spare"));
    for file in files {
        create(&staged.join(file.path()), file)?;
    }
    for (done, part) in parts.iter().enumerate() {
        if let Err(error) = swap(&staged.join(part), &folder.join(part), &spare) {
            for part in &parts[..done] {
                swap(&staged.join(part), &folder.join(part), &spare)?;
            }
            return Err(error);
        }
    }
    Ok(())
}

fn create(path: &Path, file: &Resource) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if file.is_executable() { 0o777 } else { 0o666 },
    );
    options
        .write(true)
        .create_new(true)
        .open(path)?
        .write_all(file.bytes())
}

/// Exchanges two paths, either of which may be absent. A second call undoes the first.
fn swap(staged: &Path, target: &Path, spare: &Path) -> io::Result<()> {
    match (exists(staged)?, exists(target)?) {
        (false, false) => Ok(()),
        (false, true) => fs::rename(target, staged),
        (true, false) => {
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::rename(staged, target)
        }
        (true, true) => exchange(staged, target).or_else(|_| {
            fs::rename(target, spare)?;
            fs::rename(staged, target).inspect_err(|_| _ = fs::rename(spare, target))?;
            fs::rename(spare, staged)
        }),
    }
}
