//! A skill's folder as a list of files, whether it is on disk or in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use include_skill_format::Resource;
use include_skill_format::check::{self, Findings, LeftOut};
use include_skill_format::lint::Lint;
use include_skill_format::places::junk::{CACHE_TAG, is_litter};

use super::filter::{self, Filter};
use crate::evals::is_recording;
use crate::glob::Glob;
use crate::{Content, File};

#[derive(Default)]
pub(crate) struct Folder {
    /// As the caller wrote it, for diagnostics.
    pub(crate) path: PathBuf,
    pub(crate) name: Option<String>,
    /// SKILL.md, if it could be read.
    pub(crate) source: Option<Vec<u8>>,
    /// Sorted by path.
    pub(crate) files: Vec<File>,
    pub(crate) left_out: BTreeMap<String, LeftOut>,
    /// Whether every file was seen, so that a path which is not listed is missing.
    pub(crate) complete: bool,
    /// The folders on disk, which may be empty.
    pub(crate) folders: BTreeSet<String>,
    /// Whether it is the root of a crate, whose name and other files differ from place to place.
    pub(crate) is_crate_root: bool,
    /// The globs that matched something.
    pub(crate) matched: BTreeSet<String>,
}

impl Folder {
    pub(crate) fn in_memory(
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

    /// Whether to take this file, or to enter this folder. `reason` is one that its name cannot tell.
    pub(crate) fn admit(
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
        let is_litter = !is_folder && is_litter(name) && !self.names(name);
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

    pub(crate) fn leave_out(&mut self, path: &str, reason: LeftOut, findings: &mut Findings<'_>) {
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
    let glob = Glob::escape(path);
    let help = format!("say so with `exclude({glob:?})`, or embed it with `include({glob:?})`");
    findings.add(
        lint,
        path,
        &format!("`{path}` {fault}, and is left out"),
        &help,
    );
}
