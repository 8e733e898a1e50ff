//! Listing the files under a folder, for `Glob` and `Grep`.

use std::fs;
use std::path::{Path, PathBuf};

use include_skill_compiler::glob::IgnoreRules;
use include_skill_format::places::junk::VERSION_CONTROL;
use include_skill_format::places::paths::slashed;

use super::files;

/// The most files and folders that one search looks at.
const MOST_ENTRIES: usize = 1_000_000;

pub(crate) struct Walk<'a> {
    /// The real path of a folder, or of one file.
    pub(crate) start: &'a Path,
    /// Whether to leave out what is ignored, by the `.gitignore` files in this folder and below.
    pub(crate) ignoring_from: Option<&'a Path>,
    /// How many folders to go down, if not all.
    pub(crate) depth: Option<usize>,
}

impl Walk<'_> {
    /// The regular files that are `wanted`, sorted. Links are not followed.
    ///
    /// The walker of `ignore` would open a `.gitignore` that is a link or a pipe.
    /// A result is just a name until [`files::open`] has opened it.
    pub(crate) async fn files(
        &self,
        wanted: impl Fn(&Path) -> bool,
    ) -> Result<Vec<PathBuf>, String> {
        if !self.start.is_dir() {
            return Ok(Vec::from_iter(
                wanted(self.start).then(|| self.start.to_owned()),
            ));
        }
        let mut rules = Vec::from_iter(
            self.ignoring_from
                .and_then(|top| ignored(top, ".git/info/exclude")),
        );
        let above: Vec<&Path> = self.start.ancestors().skip(1).collect();
        rules.extend(
            above
                .into_iter()
                .rev()
                .filter_map(|folder| self.rules_of(folder)),
        );

        let (mut found, mut seen) = (Vec::new(), 0);
        let mut pending = vec![(self.start.to_owned(), 0, rules.len())];
        while let Some((folder, depth, inherited)) = pending.pop() {
            tokio::task::yield_now().await;
            rules.truncate(inherited);
            rules.extend(self.rules_of(&folder));
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                seen += 1;
                if seen > MOST_ENTRIES {
                    return Err(format!(
                        "there are over {MOST_ENTRIES} files; give a narrower path"
                    ));
                }
                let (path, Ok(kind)) = (entry.path(), entry.file_type()) else {
                    continue;
                };
                let decide = |(top, rules): &(PathBuf, IgnoreRules)| {
                    rules.decide(&slashed(path.strip_prefix(top).ok()?), kind.is_dir())
                };
                let is_ignored = rules.iter().rev().find_map(decide) == Some(true);
                if is_ignored
                    || VERSION_CONTROL
                        .iter()
                        .chain(&[".jj"])
                        .any(|name| path.ends_with(name))
                {
                    continue;
                }
                if kind.is_dir() && self.depth.is_none_or(|most| depth < most) {
                    pending.push((path, depth + 1, rules.len()));
                } else if kind.is_file() && wanted(&path) {
                    found.push(path);
                }
            }
        }
        found.sort();
        Ok(found)
    }

    fn rules_of(&self, folder: &Path) -> Option<(PathBuf, IgnoreRules)> {
        let applies = folder.starts_with(self.ignoring_from?);
        applies.then(|| ignored(folder, ".gitignore")).flatten()
    }
}

/// The rules of a file in `folder`. As git does, this passes over one that it cannot read.
fn ignored(folder: &Path, file: &str) -> Option<(PathBuf, IgnoreRules)> {
    let bytes = files::read(&folder.join(file)).ok()?;
    Some((
        folder.to_owned(),
        IgnoreRules::new(&String::from_utf8_lossy(&bytes)),
    ))
}
