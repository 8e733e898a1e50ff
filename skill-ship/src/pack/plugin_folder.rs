//! What a pack may replace in a plugin's folder, and the record that tells.

use std::fs;
use std::path::Path;

use include_skill_disk::Sources;
use include_skill_format::error::error;
use include_skill_format::places::paths::slashed;
use serde::{Deserialize, Serialize};

use super::output::{self, Digests, Plan, json_file};
use crate::digest::sha256;
use crate::{Error, ErrorKind, Resource};

pub(super) const SKILLS: &str = "skills";
pub(super) const MANIFEST: &str = "plugin.json";
pub(super) const CLAUDE_MANIFEST: &str = ".claude-plugin/plugin.json";
const RECORD: &str = ".include-skill-pack.json";
const RECORD_VERSION: u64 = 1;

/// What a pack wrote, so that the next one can tell its files from those that people added.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u64,
    #[serde(default)]
    files: Digests,
}

/// `files`, and after them their record.
pub(super) fn with_record(mut files: Vec<Resource>) -> Vec<Resource> {
    let digest = |file: &Resource| (file.path().to_owned(), sha256(file.bytes()));
    let record = Record {
        version: RECORD_VERSION,
        files: files.iter().map(digest).collect(),
    };
    files.push(json_file(RECORD, &record));
    files
}

/// A repository that is its own plugin gets only the manifests, and a record of only those.
pub(super) fn plan(folder: &Path, files: &[Resource], sources: &Sources) -> Result<Plan, Error> {
    let earlier = earlier(folder)?;
    let is_in_skills = |path: &str| Path::new(path).starts_with(SKILLS);
    let is_packed = earlier.keys().any(|path| is_in_skills(path))
        && sources.ensure_apart(folder.join(SKILLS)).is_ok();
    let (skills, manifests): (Vec<_>, Vec<_>) = files
        .iter()
        .filter(|file| file.path() != RECORD)
        .cloned()
        .partition(|file| is_in_skills(file.path()));
    let is_own_plugin =
        !is_packed && !skills.is_empty() && skills.iter().all(|file| is_there(folder, file));
    let parts = [SKILLS, CLAUDE_MANIFEST, MANIFEST, RECORD].map(str::to_owned);
    let (files, parts) = match is_own_plugin {
        true => (with_record(manifests), parts[1..].to_vec()),
        false => (files.to_vec(), parts.to_vec()),
    };
    Ok(Plan {
        files,
        parts,
        earlier,
    })
}

/// Links are followed, as they were when the skill was read.
fn is_there(folder: &Path, file: &Resource) -> bool {
    let found = fs::canonicalize(folder.join(file.path())).ok();
    found
        .and_then(|path| output::read(&path))
        .is_some_and(|bytes| {
            // Packing drops a byte order mark.
            bytes == file.bytes() || bytes.strip_prefix("\u{feff}".as_bytes()) == Some(file.bytes())
        })
}

/// The files of an earlier pack in this folder, by its record.
fn earlier(folder: &Path) -> Result<Digests, Error> {
    let path = folder.join(RECORD);
    let Some((Record { version, mut files }, digest)) = output::read_json(&path) else {
        return Ok(Digests::new());
    };
    if version != RECORD_VERSION {
        let message = format!(
            "{:?} is a record of version {version}, and this program reads up to {RECORD_VERSION}; update it",
            slashed(&path)
        );
        return Err(error(ErrorKind::InvalidRecord, message));
    }
    files.insert(RECORD.to_owned(), digest);
    Ok(files)
}
