//! A `SKILL.md` at the root of a crate, where most of the folder is no part of the skill.
//!
//! The skill is `scripts/`, `references/`, `assets/` and whatever its Markdown names, less what git
//! ignores or Cargo would not package. So a checkout, a git dependency and a package give one skill.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use include_skill_format::check;
use include_skill_format::places::paths::{normalise, slashed};
use toml::de::DeTable;

use super::ignore::Ignore;
use super::locate::read_manifest;
use crate::content::mentions::{self, Start};
use crate::content::{SCANNED_BYTES, is_markdown};

/// With a last `/`, like every folder that is taken whole.
const CONVENTIONAL: [&str; 5] = [
    "scripts/",
    "references/",
    "assets/",
    "evals/",
    "agents/openai.yaml",
];
/// Cargo rewrites or makes these when it packages a crate.
const CARGOS: [&str; 4] = [
    "Cargo.toml",
    "Cargo.lock",
    "Cargo.toml.orig",
    ".cargo_vcs_info.json",
];
/// Instructions that name one of these in passing mean the user's own.
const EVERY_CRATES: &str =
    "src tests benches target build.rs README.md CHANGELOG.md CONTRIBUTING.md AGENTS.md CLAUDE.md";

pub(crate) struct CrateRoot {
    root: PathBuf,
    /// What is linked to or run, and so belongs even if it is ignored.
    required: BTreeSet<String>,
    /// What belongs unless it is ignored.
    named: BTreeSet<String>,
    ignore: Ignore,
}

impl CrateRoot {
    /// `None` unless the folder is the root of a package or a workspace.
    pub(crate) fn new(root: &Path, source: &str) -> Option<Self> {
        let manifest = read_manifest(&root.join("Cargo.toml"));
        // A skill in a `skills` folder may carry a crate for the model to build.
        let is_among_skills = root
            .ancestors()
            .skip(1)
            .take(2)
            .any(|up| up.ends_with("skills"));
        if manifest.is_empty() || (is_among_skills && !manifest.contains("include-skill")) {
            return None;
        }
        let table = DeTable::parse(&manifest).ok()?.into_inner();
        let package = table.get("package").or(table.get("workspace"))?.get_ref();
        let patterns = |key: &str| {
            let items = package.get(key)?.get_ref().as_array()?.iter();
            Some(
                items
                    .filter_map(|item| item.get_ref().as_str())
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        };
        let is_package = table.contains_key("package");
        let [include, exclude] =
            ["include", "exclude"].map(|key| patterns(key).filter(|_| is_package));
        let mut this = Self {
            root: root.to_owned(),
            required: BTreeSet::new(),
            named: CONVENTIONAL.map(str::to_owned).into(),
            ignore: Ignore::new(root, include, exclude),
        };
        this.follow(source);
        Some(this)
    }

    /// Notes what `SKILL.md` names, and what the Markdown files among that link to.
    fn follow(&mut self, source: &str) {
        let mut pending = self.note("", source);
        let frontmatter = source.find("\n---").unwrap_or(0);
        for mention in mentions::find(source, "") {
            let Some(path) = self.existing(&mention.path) else {
                continue;
            };
            let is_hooks = mention.span.start < frontmatter && mention.start != Start::Bare;
            let is_resource = mention.start == Start::Skill && check::is_surely_ours(&path);
            let top = path.split('/').next().unwrap_or_default();
            if (is_hooks || is_resource) && !path.ends_with('/') {
                self.required.insert(path.clone());
            } else if mention.start == Start::Skill
                || !EVERY_CRATES.split(' ').any(|name| name == top)
            {
                self.named.insert(path.clone());
            } else {
                continue;
            }
            pending.push(path);
        }
        let references = walkdir::WalkDir::new(self.root.join("references")).into_iter();
        let references = references.take(check::FILES).flatten();
        pending.extend(
            references.filter_map(|entry| entry.path().strip_prefix(&self.root).ok().map(slashed)),
        );
        let mut seen = BTreeSet::new();
        while let Some(path) = pending.pop().filter(|_| seen.len() < check::FILES) {
            let file = self.root.join(&path);
            let is_small =
                fs::metadata(&file).is_ok_and(|file| file.is_file() && file.len() <= SCANNED_BYTES);
            if is_markdown(&path)
                && is_small
                && self.holds(&path, false)
                && seen.insert(path.clone())
            {
                pending.extend(self.note(&path, &fs::read_to_string(file).unwrap_or_default()));
            }
        }
    }

    /// Notes the targets of the links in the file at `path`, which is empty for `SKILL.md`.
    fn note(&mut self, path: &str, text: &str) -> Vec<String> {
        let folder = &path[..path.rfind('/').map_or(0, |end| end + 1)];
        let targets = crate::libraries::commonmark::links(text)
            .into_iter()
            .filter_map(|(_, target)| {
                let written = target
                    .split(['#', '?'])
                    .next()
                    .filter(|path| check::is_relative(path))?;
                self.existing(&format!("{folder}{}", check::percent_decode(written)))
            });
        let targets: Vec<String> = targets.collect();
        for target in targets.iter().cloned() {
            match path.is_empty() && !target.ends_with('/') {
                true => self.required.insert(target),
                false => self.named.insert(target),
            };
        }
        targets
    }

    /// The plain form of a path that leads to something, with a last `/` if that is a folder.
    fn existing(&self, written: &str) -> Option<String> {
        let path = normalise(written).filter(|path| !path.is_empty())?;
        let is_folder = fs::metadata(self.root.join(&path)).ok()?.is_dir();
        Some(if is_folder { path + "/" } else { path })
    }

    /// Whether this file belongs to the skill, or this folder may hold one that does.
    pub(crate) fn holds(&mut self, path: &str, is_folder: bool) -> bool {
        let inside = format!("{path}/");
        let reaches = |paths: &BTreeSet<String>| match is_folder {
            true => paths
                .range(inside.clone()..)
                .next()
                .is_some_and(|next| next.starts_with(&inside)),
            false => paths.contains(path),
        };
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..=end]);
        // Cargo leaves out hidden files or not, as it finds a repository or none.
        let is_hidden = path.split('/').any(|name| name.starts_with('.'));
        let is_named = reaches(&self.named) || folders.any(|folder| self.named.contains(folder));
        !CARGOS.contains(&path)
            && (reaches(&self.required)
                || (is_named && !is_hidden && !self.ignore.ignores(path, is_folder)))
    }
}
