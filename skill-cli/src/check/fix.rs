//! `check --fix`: the corrections that have only one reading.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use include_skill::Report;
use include_skill_format::diagnostic::{Detail, parts};
use include_skill_format::text::credentials::without_credentials;
use include_skill_format::text::printable;
use similar::TextDiff;

use crate::terminal;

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
            let name = printable(&name.to_string_lossy());
            let mut diff = format!("diff --git a/{name} b/{name}\n");
            if file.needs_mode {
                diff += "old mode 100644\nnew mode 100755\n";
            }
            if !file.edits.is_empty() {
                let (old, new) = file.texts(path).with_context(|| file.failure())?;
                let (old, new) = (without_credentials(&old), without_credentials(&new));
                let lines = TextDiff::from_lines(&*old, &*new);
                let (from, to) = (format!("a/{name}"), format!("b/{name}"));
                diff += &lines.unified_diff().header(&from, &to).to_string();
            }
            terminal::print_with_line_ends(diff.strip_suffix('\n').unwrap_or(&diff))?;
        }
        Ok(())
    }

    pub(super) fn apply(&self) -> anyhow::Result<()> {
        for (path, file) in &self.0 {
            file.apply(path).with_context(|| file.failure())?;
            let count = terminal::count(file.count(), "fault");
            terminal::note(&format!("fixed {count} in {}", file.shown.display()));
        }
        Ok(())
    }
}

impl File {
    fn count(&self) -> usize {
        self.edits.len() + usize::from(self.needs_mode)
    }

    fn failure(&self) -> String {
        format!("cannot fix `{}`", self.shown.display())
    }

    /// The text before and after.
    fn texts(&self, path: &Path) -> io::Result<(String, String)> {
        let old = fs::read_to_string(path)?;
        let (mut new, mut done) = (String::new(), 0);
        for (start, end, text) in &self.edits {
            if old.get(*start..*end).is_none() {
                return Err(io::Error::other("it changed while it was checked"));
            }
            // Of two edits that overlap, the first stands.
            if let Some(between) = old.get(done..*start) {
                new.extend([between, text]);
                done = *end;
            }
        }
        new += &old[done..];
        Ok((old, new))
    }

    fn apply(&self, path: &Path) -> io::Result<()> {
        if !self.edits.is_empty() {
            // A full disk or a kill leaves the old file, and never half of the new one.
            let mut new = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
            new.write_all(self.texts(path)?.1.as_bytes())?;
            new.as_file()
                .set_permissions(fs::metadata(path)?.permissions())?;
            new.persist(path)?;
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
