//! What git ignores, and what Cargo leaves out of a package. Both use the patterns of `.gitignore`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_skill_format::places::paths::slashed;

use super::locate::read_manifest;
use crate::glob::IgnoreRules;

pub(crate) struct Ignore {
    root: PathBuf,
    /// The repository's root, or the crate's if it is in none.
    top: PathBuf,
    /// Those of each folder's `.gitignore`, once it is read.
    git: BTreeMap<PathBuf, IgnoreRules>,
    include: Option<IgnoreRules>,
    exclude: IgnoreRules,
}

impl Ignore {
    /// `include` and `exclude` are those of the manifest, with one pattern a line.
    pub(crate) fn new(root: &Path, include: Option<String>, exclude: Option<String>) -> Self {
        // A package may be unpacked in a repository that ignores all of it.
        let is_unpacked = ["Cargo.toml.orig", ".cargo-checksum.json"]
            .iter()
            .any(|name| root.join(name).exists());
        let repository = root
            .ancestors()
            .find(|up| !is_unpacked && up.join(".git").exists());
        Self {
            root: root.to_owned(),
            top: repository.unwrap_or(root).to_owned(),
            git: BTreeMap::new(),
            exclude: IgnoreRules::new(&exclude.filter(|_| include.is_none()).unwrap_or_default()),
            include: include.as_deref().map(IgnoreRules::new),
        }
    }

    pub(crate) fn ignores(&mut self, path: &str, is_folder: bool) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| (&path[..end], true));
        let steps: Vec<(&str, bool)> = folders.chain([(path, is_folder)]).collect();
        let decide = |rules: &IgnoreRules| {
            steps
                .iter()
                .rev()
                .find_map(|(path, is_folder)| rules.decide(path, *is_folder))
        };
        let is_unpackaged = match &self.include {
            Some(include) => !is_folder && decide(include) != Some(true),
            None => decide(&self.exclude) == Some(true),
        };
        is_unpackaged
            || steps
                .iter()
                .any(|(path, is_folder)| self.git_ignores(path, *is_folder))
    }

    /// The nearest `.gitignore` with a pattern for the path decides.
    fn git_ignores(&mut self, path: &str, is_folder: bool) -> bool {
        let whole = self.root.join(path);
        let mut folders = whole
            .ancestors()
            .skip(1)
            .take_while(|up| up.starts_with(&self.top));
        let decision = folders.find_map(|folder| {
            let rules = self.git.entry(folder.to_owned()).or_insert_with(|| {
                let texts = [".git/info/exclude", ".gitignore"]
                    .map(|name| read_manifest(&folder.join(name)));
                IgnoreRules::new(&texts.join("\n"))
            });
            rules.decide(&slashed(whole.strip_prefix(folder).ok()?), is_folder)
        });
        decision == Some(true)
    }
}
