//! Puts a pack into a folder: all of it or none, and never over a file that no pack wrote.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use include_skill_disk::{Lock, Sources, exists, remove_all, swap};
use include_skill_format::error::error;
use include_skill_format::places::paths::slashed;
use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use crate::digest::sha256;
use crate::disk::{cannot, is_disposable, path_in};
use crate::{Error, ErrorKind, Resource, Skill};

/// A larger file is taken for one that no pack wrote, and is not read.
const MAX_BYTES: u64 = 512 << 20;
const WRITE: &str = "write the pack to";

/// The SHA-256 of each file, by its path in the pack.
pub(super) type Digests = BTreeMap<String, String>;

/// A skill's files as they are packed, `SKILL.md` first.
pub(super) struct Packed<'a> {
    pub(super) skill: &'a Skill,
    pub(super) files: Vec<Resource>,
}

/// What to write, given what the folder holds.
pub(super) struct Plan {
    pub(super) files: Vec<Resource>,
    /// The files and folders that are each replaced whole.
    pub(super) parts: Vec<String>,
    /// What an earlier pack wrote, which is all that the parts may hold.
    pub(super) earlier: Digests,
}

pub(super) fn json_file(path: &str, json: &impl Serialize) -> Resource {
    let text = serde_json::to_string_pretty(json).expect("a manifest has only text for keys");
    Resource::new(path, text + "\n")
}

/// A JSON file and its digest, unless it is absent or has another shape.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Option<(T, String)> {
    let bytes = read(path)?;
    Some((serde_json::from_slice(&bytes).ok()?, sha256(&bytes)))
}

/// A regular file's bytes. A link is not followed.
pub(super) fn read(path: &Path) -> Option<Vec<u8>> {
    let entry = fs::symlink_metadata(path).ok()?;
    (entry.is_file() && entry.len() <= MAX_BYTES).then(|| fs::read(path).ok())?
}

/// Makes the plan while no other pack works in the folder, carries it out, and gives its parts.
pub(super) fn write(
    folder: &Path,
    sources: &Sources,
    plan: impl FnOnce() -> Result<Plan, Error>,
) -> Result<Vec<PathBuf>, Error> {
    let absent_above = |path: &Path| {
        let absent = path.ancestors().skip(1).filter(|above| !above.exists());
        absent.map(Path::to_owned).collect::<BTreeSet<_>>()
    };
    let mut made = absent_above(&folder.join("part"));
    let write = || {
        fs::create_dir_all(folder).map_err(cannot(WRITE, folder))?;
        let _lock = Lock::briefly(&folder.join("."));
        let plan = plan()?;
        let targets: Vec<_> = plan.parts.iter().map(|part| folder.join(part)).collect();
        for target in &targets {
            made.extend(absent_above(target));
            sources.ensure_apart(target).map_err(|cause| {
                let message = format!(
                    "cannot replace {:?}: {cause}; pack into another folder",
                    slashed(target)
                );
                error(ErrorKind::Conflict, message)
            })?;
        }
        plan.ensure_replaceable(folder, folder)?;
        plan.carry_out(folder).map(|()| targets)
    };
    let outcome = { write }();
    if outcome.is_err() {
        for folder in made.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
    outcome
}

impl Plan {
    /// Looks at the parts as they are under `root`, and names them as they are in `folder`.
    fn ensure_replaceable(&self, root: &Path, folder: &Path) -> Result<(), Error> {
        let new = self.files.iter().map(|file| (file.path(), file.bytes()));
        let new: BTreeMap<_, _> = new.collect();
        for part in &self.parts {
            let start = root.join(part);
            if !exists(&start).map_err(cannot("read", &start))? {
                continue;
            }
            let walk = WalkDir::new(&start).follow_root_links(false);
            for entry in walk.sort_by_file_name() {
                let entry = entry.map_err(|cause| cannot("read", &start)(cause.into()))?;
                let path = path_in(root, entry.path());
                let earlier = self.earlier.get(&path);
                // In a folder, a file that merely equals ours may be the one that was packed.
                let same = new
                    .get(&*path)
                    .filter(|_| earlier.is_some() || path == *part);
                let is_ours =
                    |bytes: Vec<u8>| same == Some(&&*bytes) || earlier == Some(&sha256(&bytes));
                let may_go = match entry.file_type().is_dir() {
                    true => !new.contains_key(part.as_str()),
                    false => is_disposable(&path) || read(entry.path()).is_some_and(is_ours),
                };
                if !may_go {
                    let message = format!(
                        "{:?} is in the way, and is not as a pack wrote it; move it, or pack into another folder",
                        slashed(&folder.join(path))
                    );
                    return Err(error(ErrorKind::Conflict, message));
                }
            }
        }
        Ok(())
    }

    fn carry_out(&self, folder: &Path) -> Result<(), Error> {
        // On the same file system, so that a rename can put each part in place.
        let scratch = tempfile::Builder::new()
            .prefix(".include-skill-")
            .tempdir_in(folder.join("."))
            .map_err(cannot(WRITE, folder))?
            .keep();
        let (staged, spare) = (scratch.join("pack"), scratch.join("spare"));
        let exchange = |part: &String| swap(&staged.join(part), &folder.join(part), &spare);
        let mut done = 0;
        let mut put_in_place = || {
            for file in &self.files {
                create(&staged.join(file.path()), file)?;
            }
            let mut parts = self.parts.iter();
            parts.try_for_each(|part| exchange(part).map(|()| done += 1))
        };
        // Now that no path leads to the old parts, they are compared again.
        let outcome = (put_in_place().map_err(cannot(WRITE, folder)))
            .and_then(|()| self.ensure_replaceable(&staged, folder));
        if outcome.is_err() {
            let undone = self.parts[..done].iter().try_for_each(exchange);
            undone.map_err(cannot("put back the earlier files from", &staged))?;
        }
        let _ = remove_all(&scratch);
        outcome
    }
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
