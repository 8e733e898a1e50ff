//! The record of one installed skill. Every later release must read what this one writes.
//!
//! One file a skill keeps an install's cost apart from the number of skills, and merges well in git.

use std::fs;
use std::path::{Path, PathBuf};

use include_skill_disk::if_found;
use include_skill_format::error::{caused, error};
use include_skill_format::places::paths::slashed;
use serde::{Deserialize, Serialize};

use super::contents::Contents;
use super::stub::stub;
use crate::disk::cannot;
use crate::{Error, ErrorKind, Skill};

/// Beside the skills' folders. No skill is installed under a name that starts with a dot.
pub(super) const FOLDER: &str = ".include-skill";

const VERSION: u64 = 1;
/// Several times what the largest skill needs.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    version: u64,
    /// The crate or program, or `null` for a skill that was installed from a path.
    pub(super) source: Option<String>,
    /// For a skill from a path: its folder, from the folder of installed skills.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) origin: Option<String>,
    /// For a stub: the command that prints the skill, without the skill's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) stub: Option<String>,
    /// By path, each file's `sha256` in hex and whether it is `executable`.
    pub(super) files: Contents,
    /// The copy that is being replaced, so that after a kill neither looks edited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) previous: Option<Contents>,
}

/// Read first and alone, since a later version may have any other shape.
#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

impl Record {
    pub(super) fn new(source: Option<String>, origin: Option<String>, files: Contents) -> Self {
        Self {
            version: VERSION,
            source,
            origin,
            stub: None,
            files,
            previous: None,
        }
    }

    pub(super) fn path(skills: &Path, name: &str) -> PathBuf {
        skills.join(FOLDER).join(format!("{name}.json"))
    }

    /// The names of the skills that have a record in this folder, sorted.
    pub(super) fn names(skills: &Path) -> Result<Vec<String>, Error> {
        let folder = skills.join(FOLDER);
        let entries = if_found(fs::read_dir(&folder)).map_err(cannot("read", &folder))?;
        let mut names = Vec::new();
        for entry in entries.into_iter().flatten() {
            let file = entry.map_err(cannot("read", &folder))?.file_name();
            let name = file.to_str().and_then(|file| file.strip_suffix(".json"));
            names.extend(name.map(str::to_owned));
        }
        names.sort();
        Ok(names)
    }

    pub(super) fn read(path: &Path) -> Result<Option<Self>, Error> {
        let damage = |why: &dyn std::fmt::Display| {
            format!(
                "{:?} is damaged ({why}); delete it, and install the skill again",
                slashed(path)
            )
        };
        let unreadable =
            |cause: serde_json::Error| caused(ErrorKind::InvalidRecord, damage(&cause), cause);
        let refuse = |message| Err(error(ErrorKind::InvalidRecord, message));
        match if_found(fs::symlink_metadata(path)).map_err(cannot("read", path))? {
            None => return Ok(None),
            Some(file) if file.is_file() && file.len() <= MAX_BYTES => {}
            Some(_) => return refuse(damage(&"it is not a regular file of at most 64 MiB")),
        }
        let bytes = fs::read(path).map_err(cannot("read", path))?;
        let Versioned { version } = serde_json::from_slice(&bytes).map_err(unreadable)?;
        match version {
            VERSION => serde_json::from_slice(&bytes).map_err(unreadable),
            0 => refuse(damage(&"there is no version 0")),
            _ => refuse(format!(
                "{:?} is a record of version {version}, and this program reads up to {VERSION}; update it",
                slashed(path)
            )),
        }
    }

    /// What a current copy of `skill` holds, if it is of the kind that this record describes.
    pub(super) fn wanted(&self, skill: &Skill) -> Contents {
        // A skill that has gained a guard can no longer be a stub, and so its stub is outdated.
        let stub = self.stub.as_ref().and_then(|show| stub(skill, show).ok());
        Contents::of_skill(stub.as_ref().unwrap_or(skill))
    }

    /// Each copy that an installer may have left under this name.
    pub(super) fn copies(&self) -> Vec<&Contents> {
        [&self.files].into_iter().chain(&self.previous).collect()
    }

    /// Whether this is a copy that an installer wrote, untouched since.
    pub(super) fn describes(&self, found: &Contents) -> bool {
        self.copies().iter().any(|copy| found.matches(copy))
    }
}
