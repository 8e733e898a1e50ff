//! The outcome of checking one skill.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::folder::File;
use crate::check::Findings;
use crate::levels::Levels;
use crate::lint::Lint;
use crate::{Diagnostic, Error, Level, Skill, sort};

/// What checking one skill found. The skill's resources have been listed but not yet read.
///
/// ```
/// # use include_skill::Loader;
/// let report = Loader::new().check("../skills/triage-issue");
/// for diagnostic in report.diagnostics() {
///     eprintln!("{diagnostic}");
/// }
/// assert_eq!(report.load()?.name(), "triage-issue");
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) path: PathBuf,
    pub(super) name: Option<(String, Range<usize>)>,
    /// The skill without its resources, if the frontmatter could be read.
    pub(super) outline: Option<Skill>,
    pub(super) files: Vec<File>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) levels: Levels,
    /// What its links name beside the skill, from the folder above it.
    pub(super) beside: BTreeSet<String>,
    /// The globs that matched something, if every file was seen.
    pub(super) matched: Option<BTreeSet<String>>,
}

impl Report {
    pub(super) fn without_skill(path: &Path, levels: &Levels, findings: Findings<'_>) -> Self {
        let diagnostics = findings.finish(path, "");
        Self {
            path: path.to_owned(),
            name: None,
            outline: None,
            files: Vec::new(),
            diagnostics,
            levels: levels.clone(),
            beside: BTreeSet::new(),
            matched: None,
        }
    }

    pub(super) fn failure(
        path: &Path,
        levels: &Levels,
        lint: Lint,
        message: &str,
        help: &str,
    ) -> Self {
        let mut findings = Findings::new(levels);
        findings.add(lint, "", message, help);
        Self::without_skill(path, levels, findings)
    }

    pub(super) fn folder(&self) -> &Path {
        let is_manifest = self.path.ends_with("SKILL.md");
        let folder = self.path.parent().filter(|_| is_manifest);
        folder.unwrap_or(&self.path)
    }

    /// Whether the skill has a file or a folder at this path.
    pub(super) fn holds(&self, path: &str) -> bool {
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

    pub(super) fn has_same_files(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&File, &File)| {
            a.size == b.size && a.read().is_ok_and(|a| b.read().is_ok_and(|b| a == b))
        };
        self.outline == other.outline
            && self.files.len() == other.files.len()
            && self.files.iter().zip(&other.files).all(is_same)
    }

    /// Whether `other` has each of this report's diagnostics.
    pub(super) fn says_no_more_than(&self, other: &Self) -> bool {
        fn key(found: &Diagnostic) -> (Level, usize, &str) {
            (found.level, found.line, &found.message)
        }
        let mut said: Vec<_> = other.diagnostics.iter().map(key).collect();
        sort::by(&mut said, Ord::cmp);
        let mut own = self.diagnostics.iter();
        own.all(|found| said.binary_search(&key(found)).is_ok())
    }

    /// The skill's `SKILL.md`, or the path that was asked for if it leads to none.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// assert!(Loader::new().check("../skills/triage-issue").path().ends_with("SKILL.md"));
    /// ```
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The skill's name, if it could be read.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// # let report = Loader::new().check_files("tea", [("SKILL.md", source)]);
    /// assert_eq!((report.name(), report.has_errors()), (Some("tea"), true));
    /// ```
    pub fn name(&self) -> Option<&str> {
        self.name.as_ref().map(|(name, _)| name.as_str())
    }

    /// Every error and warning: those in `SKILL.md` by position, then the others by path.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// let report = Loader::new().check_files("tea", [("SKILL.md", source)]);
    /// assert_eq!(report.diagnostics()[0].rule(), "dead_link");
    /// ```
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Whether any diagnostic is an error.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// assert!(Loader::new().check("no/such/skill").has_errors());
    /// ```
    pub fn has_errors(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|found| found.level() == Level::Error)
    }

    /// Reads the resources, and gives the skill.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// let skill = Loader::new().check("../skills/triage-issue").load()?;
    /// assert!(skill.resource("references/labels.md").is_some());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the report [has errors](Self::has_errors), or a file can no longer be read.
    pub fn load(&self) -> Result<Skill, Error> {
        let Some(outline) = self.outline.as_ref().filter(|_| !self.has_errors()) else {
            return Err(Error::invalid(&self.diagnostics));
        };
        Ok(outline.with_resources(
            self.files
                .iter()
                .map(File::read)
                .collect::<Result<_, _>>()?,
        ))
    }

    /// The skill without its resources, errors or not. For the macros and the command line.
    #[doc(hidden)]
    pub fn __outline(&self) -> Option<&Skill> {
        self.outline.as_ref()
    }

    /// The resources, unread.
    #[doc(hidden)]
    pub fn __files(&self) -> &[File] {
        &self.files
    }

    /// Adds what `find` reports in `text`, which is that of the skill's file at `path`, at the
    /// levels that the skill was checked under.
    #[doc(hidden)]
    pub fn __find(&mut self, path: &str, text: &str, find: impl FnOnce(&mut Findings<'_>)) {
        let mut findings = Findings::new(&self.levels);
        find(&mut findings);
        let found = findings.finish_in(self.folder(), &self.folder().join(path), text);
        self.diagnostics.extend(found);
        self.sort();
    }

    /// Adds a diagnostic about a whole file or folder, which need not be the skill's.
    #[doc(hidden)]
    pub fn __add(&mut self, lint: Lint, file: &Path, message: &str, help: &str) {
        let added = Self::failure(file, &self.levels, lint, message, help);
        self.diagnostics.extend(added.diagnostics);
    }

    pub(super) fn sort(&mut self) {
        let manifest = self.path.as_os_str();
        sort::by(&mut self.diagnostics, |a, b| {
            let [a, b] = [a, b].map(|found| {
                let file = found.file.as_os_str();
                let is_in_source = file == manifest && found.excerpt.is_some();
                (!is_in_source, file, found.line, found.column)
            });
            a.cmp(&b)
        });
    }

    /// Adds a `duplicate_skill` error at the skill's name.
    #[doc(hidden)]
    pub fn __clash(&mut self, message: &str) {
        let (Some((_, span)), Some(outline), Some(folder)) =
            (&self.name, &self.outline, self.path.parent())
        else {
            return;
        };
        let levels = Levels::default();
        let mut findings = Findings::new(&levels);
        findings.add(
            Lint::DuplicateSkill,
            span.clone(),
            message,
            "rename or remove one of the two",
        );
        self.diagnostics
            .splice(..0, findings.finish(folder, outline.source()));
    }
}
