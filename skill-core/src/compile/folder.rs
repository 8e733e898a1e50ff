//! A skill's folder as a list of files, whether it is on disk or in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::filter::{self, CACHE_TAG, Filter};
use crate::check::{self, Findings, LeftOut};
use crate::error::caused;
use crate::evals::is_recording;
use crate::lint::Lint;
use crate::{Error, ErrorKind, Resource};

#[derive(Default)]
pub(super) struct Folder {
    /// As the caller wrote it, for diagnostics.
    pub(super) path: PathBuf,
    pub(super) name: Option<String>,
    /// SKILL.md, if it could be read.
    pub(super) source: Option<Vec<u8>>,
    /// Sorted by path.
    pub(super) files: Vec<File>,
    pub(super) left_out: BTreeMap<String, LeftOut>,
    /// Whether every file was seen, so that a path which is not listed is missing.
    pub(super) complete: bool,
    /// The folders on disk, which may be empty.
    pub(super) folders: BTreeSet<String>,
    /// Whether it is the root of a crate, whose name and other files differ from place to place.
    pub(super) is_crate_root: bool,
    /// The globs that matched something.
    pub(super) matched: BTreeSet<String>,
}

/// A resource whose bytes may not have been read: the macros leave that to `include_bytes!`.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct File {
    pub path: String,
    pub size: u64,
    pub executable: bool,
    pub content: Content,
}

/// Where the bytes of a [`File`] are.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Content {
    /// An absolute path.
    Disk(PathBuf),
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
            let message = format!("cannot read {disk:?}: {error}");
            caused(ErrorKind::Io(error.kind()), message, error)
        })?;
        Ok(Resource::new(self.path.as_str(), bytes).executable(self.executable))
    }
}

impl Folder {
    pub(super) fn in_memory(
        path: &Path,
        mut files: Vec<Resource>,
        filter: &Filter,
        findings: &mut Findings<'_>,
    ) -> Self {
        let name = path
            .file_name()
            .map(|name| name.to_string_lossy().into_owned());
        let mut folder = Self {
            path: path.to_owned(),
            name,
            complete: true,
            ..Self::default()
        };
        check::paths(&mut files, findings);
        match files
            .iter()
            .find(|file| file.path().eq_ignore_ascii_case("SKILL.md"))
        {
            Some(file) if file.path() == "SKILL.md" => {
                let fits = check::source_size(file.bytes().len() as u64, findings);
                folder.source = fits.then(|| file.bytes().to_vec());
            }
            other => {
                let help = match other {
                    Some(file) => format!("rename `{}` to `SKILL.md`", file.path()),
                    None => {
                        "give each path from the skill's folder, so that one is just `SKILL.md`"
                            .to_owned()
                    }
                };
                findings.add(
                    Lint::SkillNotFound,
                    "",
                    "there is no `SKILL.md` among the files",
                    &help,
                );
            }
        }
        let tagged = files
            .iter()
            .filter_map(|file| file.path().strip_suffix(CACHE_TAG)?.strip_suffix('/'));
        let caches: BTreeSet<String> = tagged.map(str::to_owned).collect();
        for file in files.into_iter().filter(|file| file.path() != "SKILL.md") {
            let path = file.path();
            let folders = path.match_indices('/').map(|(end, _)| (&path[..end], true));
            let admit = |(step, is_folder): (&str, bool)| {
                let reason = caches.contains(step).then_some(LeftOut::Junk);
                folder.admit(step, is_folder, reason, filter, findings)
            };
            if folders.chain([(path, false)]).all(admit) {
                let (path, size) = (path.to_owned(), file.bytes().len() as u64);
                folder.files.push(File {
                    path,
                    size,
                    executable: file.is_executable(),
                    content: Content::Memory(file),
                });
            }
        }
        folder
    }

    /// Whether it has a `SKILL.md` and is within the limits, so that its files are worth reading.
    pub(super) fn is_whole(&self) -> bool {
        let Some(source) = self.source.as_ref().filter(|_| self.complete) else {
            return false;
        };
        let sizes = self.files.iter().map(|file| file.size);
        self.files.len() < check::FILES
            && sizes.fold(source.len() as u64, u64::saturating_add) <= check::BYTES
    }

    /// Whether to take this file, or to enter this folder. `reason` is one that its name cannot tell.
    pub(super) fn admit(
        &mut self,
        path: &str,
        is_folder: bool,
        reason: Option<LeftOut>,
        filter: &Filter,
        findings: &mut Findings<'_>,
    ) -> bool {
        if !is_folder && is_recording(path) {
            return false;
        }
        filter.note_matches(path, is_folder, &mut self.matched);
        if filter.excludes(path, is_folder) {
            self.left_out.insert(path.to_owned(), LeftOut::Excluded);
            return false;
        }
        if filter.includes(path) {
            return true;
        }
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        // A folder that was entered only for the sake of `include` passes its reason down, silently.
        let inherited = self.left_out.get(parent).copied();
        let is_litter = !is_folder && filter::is_litter(name) && !self.names(name);
        let reason = is_litter.then_some(LeftOut::Junk).or(reason);
        let Some(reason) = inherited.or(filter::by_name(name, is_folder)).or(reason) else {
            return true;
        };
        let enters = is_folder && filter.may_include_under(path);
        let is_new = self.left_out.insert(path.to_owned(), reason).is_none();
        if is_new && inherited.is_none() && !enters {
            report(path, reason, findings);
        }
        enters
    }

    /// Whether `SKILL.md` holds this name.
    fn names(&self, name: &str) -> bool {
        // A file is looked for only while few are left out, so that growth stays linear.
        let source = self
            .source
            .as_deref()
            .filter(|_| self.left_out.len() < 1000);
        source.is_some_and(|source| String::from_utf8_lossy(source).contains(name))
    }

    pub(super) fn leave_out(&mut self, path: &str, reason: LeftOut, findings: &mut Findings<'_>) {
        self.left_out.insert(path.to_owned(), reason);
        report(path, reason, findings);
    }
}

fn report(path: &str, reason: LeftOut, findings: &mut Findings<'_>) {
    let (lint, fault) = match reason {
        LeftOut::Secret => (Lint::SecretFile, "looks like a secret"),
        LeftOut::Outside => (Lint::OutsideSymlink, "is a link out of the skill's folder"),
        _ => return,
    };
    let glob = glob::Pattern::escape(path);
    let help = format!("say so with `exclude({glob:?})`, or embed it with `include({glob:?})`");
    findings.add(
        lint,
        path,
        &format!("`{path}` {fault}, and is left out"),
        &help,
    );
}
