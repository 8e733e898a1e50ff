//! The outcome of checking one skill.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use include_skill_format::check::Findings;
use include_skill_format::diagnostic::parts;
use include_skill_format::error::invalid;
use include_skill_format::lint::{Levels, Lint};
use include_skill_format::{Contents, Data, Diagnostic, Error, Level, sort};

use crate::File;
use crate::libraries::sink;

/// What checking one skill found. The skill's resources have been listed but not yet read.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The skill's `SKILL.md`, or the path that was asked for if it leads to none.
    pub path: PathBuf,
    pub(crate) name: Option<(String, Range<usize>)>,
    /// The skill without its resources, if the frontmatter could be read.
    pub outline: Option<Contents>,
    /// The resources, sorted by path.
    pub files: Vec<File>,
    /// Those in `SKILL.md` by position, then the others by path.
    pub diagnostics: Vec<Diagnostic>,
    /// The file of the [`baseline`](crate::baseline) that applies to it.
    pub baseline: Option<PathBuf>,
    /// The plugin whose name an agent puts before the skill's, if that is checked too.
    pub(crate) plugin: Option<PathBuf>,
    pub(crate) levels: Levels,
    pub(crate) has_targets: bool,
    /// What its links name beside the skill, from the folder above it.
    pub(crate) beside: BTreeSet<String>,
    /// The names that its texts have in the place of a sibling.
    pub(crate) named: BTreeSet<String>,
    /// The skills that it sends the model to.
    pub(crate) referrals: Vec<Referral>,
    /// The globs that matched something, if every file was seen.
    pub(crate) matched: Option<BTreeSet<String>>,
}

/// A place where a skill sends the model to another.
#[derive(Clone, Debug)]
pub(crate) struct Referral {
    pub(crate) file: String,
    pub(crate) span: Range<usize>,
    /// With the plugin that it is written after, if any.
    pub(crate) name: String,
    /// It is surely meant as a skill, and not just a word that may be one.
    pub(crate) is_skill: bool,
    /// The model is to call it, and not just to know of it.
    pub(crate) is_call: bool,
}

impl Checked {
    pub(crate) fn without_skill(path: &Path, levels: &Levels, findings: Findings<'_>) -> Self {
        let diagnostics = findings.finish(path, "");
        Self {
            path: path.to_owned(),
            name: None,
            outline: None,
            files: Vec::new(),
            diagnostics,
            baseline: None,
            plugin: None,
            levels: levels.clone(),
            has_targets: false,
            beside: BTreeSet::new(),
            named: BTreeSet::new(),
            referrals: Vec::new(),
            matched: None,
        }
    }

    pub(crate) fn failure(
        path: &Path,
        levels: &Levels,
        lint: Lint,
        message: &str,
        help: &str,
    ) -> Self {
        let mut findings = sink(levels);
        findings.add(lint, "", message, help);
        Self::without_skill(path, levels, findings)
    }

    pub(crate) fn folder(&self) -> &Path {
        let is_manifest = self.path.ends_with("SKILL.md");
        let folder = self.path.parent().filter(|_| is_manifest);
        folder.unwrap_or(&self.path)
    }

    /// Whether a finding of this lint would be here if the skill had the fault. What takes a target or
    /// a flag of the command may not have been asked for.
    pub(crate) fn looked_for(&self, lint: Lint) -> bool {
        let reason = lint.reason();
        let is_asked = match reason.starts_with("With a target") {
            true => self.has_targets,
            false => !reason.starts_with("From `"),
        };
        is_asked && self.outline.is_some() && self.levels.get(lint).is_some()
    }

    /// Whether the skill has a file or a folder at this path.
    pub(crate) fn holds(&self, path: &str) -> bool {
        let first_from = |start: &str| {
            let index = self
                .files
                .partition_point(|file| file.path.as_str() < start);
            self.files.get(index).map_or("", |file| &file.path)
        };
        let folder = format!("{path}/");
        matches!(path, "" | "SKILL.md")
            || first_from(path) == path
            || first_from(&folder).starts_with(&folder)
    }

    pub(crate) fn has_same_files(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&File, &File)| {
            a.size == b.size && a.read().is_ok_and(|a| b.read().is_ok_and(|b| a == b))
        };
        self.data().map(|own| own.source) == other.data().map(|own| own.source)
            && self.files.len() == other.files.len()
            && self.files.iter().zip(&other.files).all(is_same)
    }

    /// Whether `other` has each of this report's diagnostics.
    pub(crate) fn says_no_more_than(&self, other: &Self) -> bool {
        fn key(found: &Diagnostic) -> (Level, usize, &str) {
            (found.level(), found.line(), found.message())
        }
        let mut said: Vec<_> = other.diagnostics.iter().map(key).collect();
        sort::by(&mut said, Ord::cmp);
        let mut own = self.diagnostics.iter();
        own.all(|found| said.binary_search(&key(found)).is_ok())
    }

    /// The skill's name, if it could be read.
    pub fn name(&self) -> Option<&str> {
        self.name.as_ref().map(|(name, _)| name.as_str())
    }

    /// The skill without its resources, errors or not.
    pub fn data(&self) -> Option<Data<'_>> {
        self.outline.as_ref().map(Contents::data)
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        let mut levels = self.diagnostics.iter().map(Diagnostic::level);
        levels.any(|level| level == Level::Error)
    }

    /// Reads the resources, and gives the whole skill.
    ///
    /// # Errors
    ///
    /// If it has errors, or a file can no longer be read.
    pub fn load(&self) -> Result<Contents, Error> {
        let Some(outline) = self.data().filter(|_| !self.has_errors()) else {
            return Err(invalid(&self.diagnostics));
        };
        let mut resources = Vec::with_capacity(self.files.len());
        for file in &self.files {
            resources.push(file.read()?);
        }
        Ok(outline.with_resources(resources))
    }

    /// Adds what `find` reports in `text`, which is that of the skill's file at `path`, at the
    /// levels that the skill was checked under.
    pub fn find(&mut self, path: &str, text: &str, find: impl FnOnce(&mut Findings<'_>)) {
        let mut findings = sink(&self.levels);
        find(&mut findings);
        let found = findings.finish_in(self.folder(), &self.folder().join(path), text);
        self.diagnostics.extend(found);
        self.sort();
    }

    /// Adds a diagnostic about a whole file or folder, which need not be the skill's.
    pub fn add(&mut self, lint: Lint, file: &Path, message: &str, help: &str) {
        let added = Self::failure(file, &self.levels, lint, message, help);
        self.diagnostics.extend(added.diagnostics);
    }

    pub(crate) fn sort(&mut self) {
        let manifest = self.path.as_os_str();
        sort::by(&mut self.diagnostics, |a, b| {
            let [a, b] = [a, b].map(parts).map(|found| {
                let file = found.file.as_os_str();
                let is_in_source = file == manifest && found.excerpt.is_some();
                (!is_in_source, file, found.line, found.column)
            });
            a.cmp(&b)
        });
    }

    /// Adds a `duplicate_skill` error at the skill's name.
    pub fn clash(&mut self, message: &str) {
        let (Some((_, span)), Some(outline), Some(folder)) =
            (&self.name, &self.outline, self.path.parent())
        else {
            return;
        };
        let levels = Levels::default();
        let mut findings = sink(&levels);
        findings.add(
            Lint::DuplicateSkill,
            span.clone(),
            message,
            "rename or remove one of the two",
        );
        self.diagnostics
            .splice(..0, findings.finish(folder, outline.data().source));
    }
}
