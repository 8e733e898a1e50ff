//! What a skill or a copy of it holds, in a form that can be stored and compared.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use include_skill_format::places::junk::{CACHE_TAG, VERSION_CONTROL, is_junk};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use crate::Skill;
use crate::digest::{hex, sha256};
use crate::disk::{is_disposable, path_in};

/// A larger file is compared only as it is, and not with other line ends.
const MAX_TEXT_BYTES: u64 = 16 << 20;

/// Files by their path in the skill. This is part of the record's format.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Contents(BTreeMap<String, File>);

#[derive(Clone, Default, Serialize, Deserialize)]
struct File {
    /// Empty for what no skill can hold, so that it matches nothing.
    sha256: String,
    executable: bool,
    /// Of a text on disk: its digests with LF and with CRLF, either of which a checkout may write.
    #[serde(skip)]
    other_line_ends: Vec<String>,
}

impl File {
    fn is(&self, other: &Self) -> bool {
        let same_text = self.sha256 == other.sha256 || self.other_line_ends.contains(&other.sha256);
        same_text && (!cfg!(unix) || self.executable == other.executable)
    }
}

impl Contents {
    pub(super) fn of_skill(skill: &Skill) -> Self {
        let resources = skill.resources().iter();
        let files = resources
            .map(|file| (file.path(), file.bytes(), file.is_executable()))
            .chain([("SKILL.md", skill.source().as_bytes(), false)])
            .filter(|(path, ..)| !is_disposable(path))
            .map(|(path, bytes, executable)| {
                let file = File {
                    sha256: sha256(bytes),
                    executable,
                    other_line_ends: Vec::new(),
                };
                (path.to_owned(), file)
            });
        Self(files.collect())
    }

    /// Follows no link, and reads only the files that `known` has: any other is a difference already.
    pub(super) fn of_folder(root: &Path, known: &[&Self]) -> io::Result<Self> {
        let mut files = BTreeMap::new();
        let walk = WalkDir::new(root).min_depth(1).sort_by_file_name();
        for entry in (walk.into_iter()).filter_entry(|entry| !is_by_product(known, root, entry)) {
            let entry = entry?;
            let path = path_in(root, entry.path());
            if entry.file_type().is_dir() || is_disposable(&path) {
                continue;
            }
            let Some(file) = read(entry.path(), &versions(&path, known))? else {
                files.insert(path, File::default());
                break;
            };
            files.insert(path, file);
        }
        Ok(Self(files))
    }

    /// Whether this entry under `root` is disposable, or a file that one of `known` holds.
    pub(super) fn account_for(known: &[&Self], root: &Path, entry: &Path) -> io::Result<bool> {
        let path = path_in(root, entry);
        let versions = versions(&path, known);
        let is_known = |file: File| versions.iter().any(|version| file.is(version));
        Ok(is_disposable(&path) || read(entry, &versions)?.is_some_and(is_known))
    }

    /// The [by-products](is_by_product) in a copy, by their paths from it.
    pub(super) fn by_products(known: &[&Self], root: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let walk = WalkDir::new(root).follow_root_links(false).min_depth(1);
        let search = walk.into_iter().filter_entry(|entry| {
            let is_one = is_by_product(known, root, entry);
            let path = entry.path().strip_prefix(root).ok().filter(|_| is_one);
            found.extend(path.map(Path::to_owned));
            !is_one
        });
        search.for_each(drop);
        found
    }

    /// Whether there is a file at this path, or under it.
    fn reaches(&self, path: &str) -> bool {
        let folder = format!("{path}/");
        let next = self.0.range(folder.clone()..).next();
        self.0.contains_key(path) || next.is_some_and(|(file, _)| file.starts_with(&folder))
    }

    /// The first path at which this copy differs from `other`, by more than its line ends.
    pub(super) fn difference<'a>(&'a self, other: &'a Self) -> Option<&'a str> {
        let differs = |path: &&String| match (self.0.get(*path), other.0.get(*path)) {
            (Some(own), Some(theirs)) => !own.is(theirs),
            _ => true,
        };
        let path = self.0.keys().chain(other.0.keys()).find(differs)?;
        Some(path)
    }

    pub(super) fn matches(&self, other: &Self) -> bool {
        self.difference(other).is_none()
    }

    /// As [`matches`](Self::matches), and with the same line ends.
    pub(super) fn equals(&self, other: &Self) -> bool {
        let mut pairs = self.0.values().zip(other.0.values());
        self.matches(other) && pairs.all(|(own, theirs)| own.sha256 == theirs.sha256)
    }
}

/// Whether a tool made this while the skill was in use, as with `.venv` or `node_modules`.
///
/// It is no edit. But no install wrote it and it may be costly, so it is never deleted.
fn is_by_product(known: &[&Contents], root: &Path, entry: &DirEntry) -> bool {
    let (name, kind) = (entry.file_name().to_string_lossy(), entry.file_type());
    let is_junk = match &*name {
        // History is someone's work, and what Python leaves is disposable.
        name if VERSION_CONTROL.contains(&name) || name == "__pycache__" => false,
        name if kind.is_dir() => is_junk(name, true) || entry.path().join(CACHE_TAG).exists(),
        name => is_junk(name, false) || (kind.is_symlink() && is_junk(name, true)),
    };
    is_junk && {
        let path = path_in(root, entry.path());
        !is_disposable(&path) && !known.iter().any(|contents| contents.reaches(&path))
    }
}

fn versions<'a>(path: &str, known: &[&'a Contents]) -> Vec<&'a File> {
    let files = known.iter().filter_map(|contents| contents.0.get(path));
    files.collect()
}

/// `None` if the entry is no regular file, or there is no version to compare it with.
fn read(entry: &Path, versions: &[&File]) -> io::Result<Option<File>> {
    if versions.is_empty() || !fs::symlink_metadata(entry)?.is_file() {
        return Ok(None);
    }
    let file = fs::File::open(entry)?;
    let metadata = file.metadata()?;
    #[cfg(unix)]
    let executable = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o100 != 0;
    #[cfg(not(unix))]
    let executable = false;
    let (mut reader, mut hasher) = (BufReader::new(file), Sha256::new());
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    let sha256 = hex(&hasher.finalize());
    let differs = versions.iter().any(|version| version.sha256 != sha256);
    let other_line_ends = match differs && metadata.len() <= MAX_TEXT_BYTES {
        true => with_each_line_end(&fs::read(entry)?),
        false => Vec::new(),
    };
    Ok(Some(File {
        sha256,
        executable,
        other_line_ends,
    }))
}

fn with_each_line_end(bytes: &[u8]) -> Vec<String> {
    // git converts no file that holds a NUL.
    if bytes.contains(&0) {
        return Vec::new();
    }
    let digest = |end: &str| {
        let mut hasher = Sha256::new();
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            let text = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n"));
            hasher.update(text.unwrap_or(line));
            hasher.update(text.map_or("", |_| end));
        }
        hex(&hasher.finalize())
    };
    vec![digest("\n"), digest("\r\n")]
}
