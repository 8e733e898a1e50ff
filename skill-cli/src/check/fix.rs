//! `check --fix`: the corrections that have only one reading.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use include_skill::Report;
use include_skill_disk::Snapshot;
use include_skill_format::diagnostic::{Detail, parts};
use include_skill_format::places::paths::slashed;
use include_skill_format::text::credentials::without_credentials;
use include_skill_format::text::printable;

use super::diff::{self, Replaced};
use crate::terminal;

const ROUNDS: usize = 32;
/// More than a skill may hold.
const MAX_BYTES: u64 = 1 << 30;

/// Applies the fixes until none is left. Gives the last reports, and whether a file was refused.
pub(super) fn apply(
    check: impl Fn() -> anyhow::Result<Vec<Report>>,
) -> anyhow::Result<(Vec<Report>, bool)> {
    let (mut reports, mut refused) = (check()?, BTreeSet::new());
    // One fix can uncover the next, as when `Hooks` becomes `hooks`.
    for _ in 0..ROUNDS {
        // The offsets of a fix hold for a text only if the file had it both before and after the check.
        let paths = Fixes::of(&reports).0.into_keys();
        let mut before: BTreeMap<_, _> = (paths.filter(|path| !refused.contains(path)))
            .map(|path| (path.clone(), Snapshot::take(path, MAX_BYTES)))
            .collect();
        if before.is_empty() {
            break;
        }
        for (path, file) in Fixes::of(&check()?).0 {
            let Some(seen) = before.remove(&path) else {
                continue;
            };
            let count = terminal::count(file.count(), "fault");
            match seen.and_then(|seen| file.apply(&path, &seen)) {
                Ok(()) => terminal::note(&format!("fixed {count} in {}", slashed(&file.shown))),
                Err(error) => {
                    terminal::fail(&anyhow::Error::new(error).context(file.failure()));
                    refused.insert(path);
                }
            }
        }
        reports = check()?;
    }
    Ok((reports, !refused.is_empty()))
}

/// By the real path, so that a file which is reached in two ways is fixed once.
#[derive(Default)]
pub(super) struct Fixes(BTreeMap<PathBuf, File>);

#[derive(Default)]
struct File {
    shown: PathBuf,
    /// The start and end of some bytes, and what takes their place.
    edits: BTreeSet<(usize, usize, String)>,
    needs_mode: bool,
}

impl Fixes {
    pub(super) fn of(reports: &[Report]) -> Self {
        let mut fixes = Self::default();
        for report in reports {
            for diagnostic in report.diagnostics() {
                match &parts(diagnostic).detail {
                    Detail::Replace(span, text) => {
                        let edit = (span.start, span.end, text.clone());
                        fixes.file(diagnostic.file()).edits.insert(edit);
                    }
                    Detail::MakeExecutable(path) => {
                        fixes.file(&report.path().with_file_name(path)).needs_mode = true;
                    }
                    _ => {}
                }
            }
        }
        fixes
    }

    fn file(&mut self, path: &Path) -> &mut File {
        let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        self.0.entry(real).or_insert_with(|| File {
            shown: path.to_owned(),
            ..File::default()
        })
    }

    pub(super) fn count(&self) -> usize {
        self.0.values().map(File::count).sum()
    }

    /// Prints a diff in git's format.
    pub(super) fn show(&self) -> anyhow::Result<()> {
        let here = fs::canonicalize(".")?;
        for (path, file) in &self.0 {
            // A diff applies to the file itself, and not to a link to it.
            let name = path.strip_prefix(&here).unwrap_or(&file.shown);
            let name = printable(&slashed(name));
            let mut diff = format!("diff --git a/{name} b/{name}\n");
            if file.needs_mode {
                diff += "old mode 100644\nnew mode 100755\n";
            }
            if !file.edits.is_empty() {
                let seen = Snapshot::take(path, MAX_BYTES).with_context(|| file.failure())?;
                let (old, new, edits) = file.texts(&seen).with_context(|| file.failure())?;
                let (old, new) = (without_credentials(old), without_credentials(&new));
                diff += &format!("--- a/{name}\n+++ b/{name}\n");
                diff += &diff::hunks(&old, &new, &edits);
            }
            terminal::print_with_line_ends(diff.strip_suffix('\n').unwrap_or(&diff))?;
        }
        Ok(())
    }
}

impl File {
    fn count(&self) -> usize {
        self.edits.len() + usize::from(self.needs_mode)
    }

    fn failure(&self) -> String {
        format!("cannot fix `{}`", slashed(&self.shown))
    }

    /// The text before and after, and where they differ.
    fn texts<'a>(&self, seen: &'a Snapshot) -> io::Result<(&'a str, String, Vec<Replaced>)> {
        let changed =
            || io::Error::other("it changed while it was checked, so it is left as it is");
        let old = str::from_utf8(seen.bytes().ok_or_else(changed)?).map_err(io::Error::other)?;
        let (mut new, mut edits, mut done) = (String::new(), Vec::new(), 0);
        for (start, end, text) in &self.edits {
            old.get(*start..*end).ok_or_else(changed)?;
            // Of two edits that overlap, the first stands.
            if let Some(between) = old.get(done..*start) {
                new.extend([between, text]);
                edits.push((*start..*end, new.len() - text.len()..new.len()));
                done = *end;
            }
        }
        new += &old[done..];
        Ok((old, new, edits))
    }

    #[cfg_attr(not(unix), expect(unused_variables))]
    fn apply(&self, path: &Path, seen: &Snapshot) -> io::Result<()> {
        if !self.edits.is_empty() {
            seen.replace(self.texts(seen)?.1.as_bytes())?;
        }
        #[cfg(unix)]
        if self.needs_mode {
            use std::os::unix::fs::PermissionsExt;

            // Whoever may read the file may run it.
            let mode = fs::metadata(path)?.permissions().mode();
            fs::set_permissions(path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))?;
        }
        Ok(())
    }
}
