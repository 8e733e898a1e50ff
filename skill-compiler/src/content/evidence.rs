//! What a whole skill tells of a path that leads nowhere: its folders, its near names and its subject.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use include_skill_format::check::{self, extension};
use include_skill_format::text::occurrences;

use super::Subject;
use super::context::is_among;
use super::documents::Document;
use super::mentions::Mention;

/// Folders that projects often have.
pub(super) const PROJECT_FOLDERS: &str = "src lib app docs doc test tests config configs data output outputs \
    build dist public .github .claude";

/// What is known of a whole skill. Most of it is worked out only if a path is missing.
pub(super) struct Evidence<'a> {
    pub(super) skill: &'a Subject<'a>,
    pub(super) documents: &'a [Document<'a>],
    /// The last few names of each file's path.
    endings: OnceCell<BTreeSet<String>>,
    /// Each folder with each extension in it, as in `scripts/py`.
    kinds: OnceCell<BTreeSet<String>>,
    /// The last names of the paths in the Markdown files.
    named: OnceCell<BTreeSet<String>>,
    /// The files that no Markdown file names.
    unnamed: OnceCell<Vec<String>>,
    project_files: OnceCell<usize>,
    goes_elsewhere: OnceCell<bool>,
    teaches_skills: OnceCell<bool>,
}

/// A path's folder and its file's name.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(super) fn top(path: &str) -> &str {
    path.split_once('/').map_or("", |(top, _)| top)
}

impl<'a> Evidence<'a> {
    pub(super) fn new(skill: &'a Subject<'a>, documents: &'a [Document<'a>]) -> Self {
        Self {
            skill,
            documents,
            endings: OnceCell::new(),
            kinds: OnceCell::new(),
            named: OnceCell::new(),
            unnamed: OnceCell::new(),
            project_files: OnceCell::new(),
            goes_elsewhere: OnceCell::new(),
            teaches_skills: OnceCell::new(),
        }
    }

    fn paths(&self) -> impl Iterator<Item = &'a str> {
        self.skill.files.iter().map(|file| file.path.as_str())
    }

    fn pages(&self) -> impl Iterator<Item = &'a Document<'a>> {
        self.documents.iter().filter(|page| page.is_markdown)
    }

    /// Whether a file's path ends in this one, as that of `references/a.md` does in `a.md`.
    pub(super) fn has_ending(&self, written: &str) -> bool {
        let endings = self.endings.get_or_init(|| {
            let mut endings = BTreeSet::new();
            for path in self.paths() {
                for (at, _) in path.rmatch_indices('/').take(4) {
                    endings.insert(path[at + 1..].to_owned());
                }
            }
            endings
        });
        endings.contains(written)
    }

    /// Whether the path's folder is there, and is empty or holds other files of its kind.
    pub(super) fn has_place_for(&self, path: &str, mention: &Mention) -> bool {
        let kind = |path| format!("{}/{}", split(path).0, extension(path).unwrap_or(""));
        let kinds = self.kinds.get_or_init(|| self.paths().map(kind).collect());
        let (files, folder) = (self.skill.inventory, split(path).0);
        let is_fitting = check::is_in_skill_folder(&mention.path)
            || files.lacks(folder)
            || kinds.contains(&kind(path));
        files.has_folder(folder) && is_fitting
    }

    /// Whether the user is to make the file, from one such as `pot.example.json` for `pot.json`.
    pub(super) fn has_pattern_for(&self, path: &str) -> bool {
        let (stem, kind) = path.rsplit_once('.').unwrap_or_default();
        ["example", "template", "sample"].iter().any(|word| {
            let patterns = [format!("{stem}.{word}.{kind}"), format!("{path}.{word}")];
            patterns
                .iter()
                .any(|it| !self.skill.inventory.lacks(it) || self.has_ending(it))
        })
    }

    /// Whether a Markdown file has a path that ends in this file's name.
    pub(super) fn is_named(&self, path: &str) -> bool {
        let named = self.named.get_or_init(|| {
            let mut named = BTreeSet::new();
            for page in self.pages() {
                for mention in page.mentions(self.skill.name) {
                    named.insert(split(&mention.path).1.to_owned());
                }
            }
            named
        });
        named.contains(split(path).1)
    }

    /// Whether a file that nothing names is a slip away from this path.
    pub(super) fn has_renamed(&self, written: &str) -> bool {
        let unnamed = self.unnamed.get_or_init(|| {
            let unnamed = self.paths().filter(|path| !self.is_named(path));
            unnamed.map(str::to_owned).collect()
        });
        let (edits, is_bare) = (
            1 + usize::from(split(written).1.len() > 12),
            !written.contains('/'),
        );
        let is_near = |own: &String| {
            let own = if is_bare { split(own).1 } else { own };
            own.len().abs_diff(written.len()) <= edits
                && (own.as_bytes()[0] == written.as_bytes()[0] || !is_bare)
                && extension(own) == extension(written)
                && strsim::osa_distance(own, written) <= edits
        };
        self.skill.inventory.affords_search(unnamed.len()) && unnamed.iter().any(is_near)
    }

    /// A skill about writing skills is full of the paths of others.
    pub(super) fn teaches_skills(&self) -> bool {
        *self.teaches_skills.get_or_init(|| {
            let is_named_so = self
                .skill
                .name
                .split('-')
                .any(|word| is_among(word, "skill skills plugin"));
            let least = if is_named_so { 1 } else { 6 };
            let text = &self.documents[0].text;
            occurrences(text, "SKILL.md", 1)
                .filter(|at| !text[..*at].ends_with('/'))
                .count()
                >= least
        })
    }

    /// Whether the instructions name several files in the folders that projects have.
    pub(super) fn names_a_project(&self) -> bool {
        self.project_files() >= 4
    }

    /// How many files the instructions name in the folders that projects have.
    pub(super) fn project_files(&self) -> usize {
        *self.project_files.get_or_init(|| {
            let mut foreign = BTreeSet::new();
            for Mention { path, .. } in self.documents[0].mentions(self.skill.name) {
                if is_among(top(path), PROJECT_FOLDERS)
                    && extension(path).is_some()
                    && self.skill.inventory.lacks(path)
                {
                    foreign.insert(path.clone());
                }
            }
            foreign.len()
        })
    }

    /// Whether the instructions send the model into a repository that has scripts of its own.
    pub(super) fn goes_elsewhere(&self) -> bool {
        *self.goes_elsewhere.get_or_init(|| {
            let mut signs = "git clone|github.com/| repo | repository|checkout|\ncd ".split('|');
            self.names_a_project() || signs.any(|sign| self.documents[0].text.contains(sign))
        })
    }
}
