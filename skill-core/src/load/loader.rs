//! The compiler's front door.

use std::path::Path;

use include_skill_compiler::{Checked, Request, Target};
use include_skill_format::error::if_any;
use include_skill_format::{Error, Level, Resource};

use super::report::Report;
use crate::{Skill, SkillSet};

/// Loads skills at run time, with the checks and options of the macros.
///
/// A lint's own level beats that of its group, and a later setting beats an earlier one.
///
/// ```
/// # use include_skill::Loader;
/// let loader = Loader::new().deny("strict")?.allow("long_body")?.exclude("evals/**")?;
/// let skill = loader.load("../skills/triage-issue")?;
/// assert!(skill.resource("evals/evals.json").is_none());
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader {
    pub(crate) request: Request,
}

impl Skill {
    /// Loads the skill at `path`, a `SKILL.md` or its folder. It equals the one `include_skill!` gives.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// assert_eq!(Skill::load("../skills/triage-issue")?.name(), "triage-issue");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Wherever the macro would fail the build. For warnings or other options, use a [`Loader`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Loader::new().load(path)
    }

    /// Makes a skill of files in memory, one of which is `SKILL.md`.
    ///
    /// A file is a `(path, bytes)` pair or a [`Resource`], with its path from the skill's folder.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// let skill = Skill::from_files([("SKILL.md", source), ("times.md", "3 minutes")])?;
    /// assert_eq!(skill.resources().len(), 1);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), and for a path that leaves the folder or is given twice.
    pub fn from_files(files: impl IntoIterator<Item = impl Into<Resource>>) -> Result<Self, Error> {
        Loader::new().check_files("", files).load()
    }
}

impl SkillSet {
    /// Loads every skill under `path`. The set equals the one `include_skills!` gives.
    ///
    /// ```
    /// # use include_skill::SkillSet;
    /// assert!(SkillSet::load("../skills")?.get("triage-issue").is_some());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Wherever the macro would fail the build, with the diagnostics of all the skills.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Loader::new().load_all(path)
    }
}

impl Loader {
    /// A loader with each lint at its default level.
    pub fn new() -> Self {
        Self::default()
    }

    /// A loader for other people's skills: the `correctness` lints only warn.
    ///
    /// ```
    /// # use include_skill::{Level, Loader};
    /// # let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// let report = Loader::lenient().check_files("tea", [("SKILL.md", source)]);
    /// assert_eq!(report.diagnostics()[0].level(), Level::Warning);
    /// ```
    pub fn lenient() -> Self {
        Self {
            request: Request::lenient(),
        }
    }

    /// Silences a lint, a group, or all `warnings`.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// let report = Loader::new().allow("dead_link")?.check_files("tea", [("SKILL.md", source)]);
    /// assert!(report.diagnostics().is_empty());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no such name, or the lint is always an error.
    pub fn allow(self, lint: &str) -> Result<Self, Error> {
        self.level(lint, None)
    }

    /// Makes a lint or a group a warning.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// let report = Loader::new().warn("correctness")?.check_files("tea", [("SKILL.md", source)]);
    /// assert!(!report.has_errors());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`allow`](Self::allow).
    pub fn warn(self, lint: &str) -> Result<Self, Error> {
        self.level(lint, Some(Level::Warning))
    }

    /// Makes a lint, a group, or all `warnings` an error.
    ///
    /// `warnings` spares the lints that came after release 0.1.0, so that an update breaks no build.
    /// `strict` makes every warning an error, those of future lints too.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// let files = [("SKILL.md", "---\nname: tea\ndescription: Brews tea.\n---\n[Up](#start)")];
    /// assert!(!Loader::new().deny("warnings")?.check_files("tea", files).has_errors());
    /// assert!(Loader::new().deny("strict")?.check_files("tea", files).has_errors());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no such name.
    pub fn deny(self, lint: &str) -> Result<Self, Error> {
        self.level(lint, Some(Level::Error))
    }

    fn level(mut self, lint: &str, level: Option<Level>) -> Result<Self, Error> {
        self.request.options.level(lint, level)?;
        Ok(self)
    }

    /// Leaves out the files and folders that match a glob, which is relative to each skill.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// let files = [("SKILL.md", source), ("times.md", ""), ("art/cup.psd", "")];
    /// let skill = Loader::new().exclude("**/*.psd")?.check_files("tea", files).load()?;
    /// assert_eq!(skill.resources().len(), 1);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the glob is malformed or leaves the skill.
    pub fn exclude(mut self, glob: &str) -> Result<Self, Error> {
        self.request.options.exclude(glob)?;
        Ok(self)
    }

    /// Keeps the junk, secrets and outside links that match a glob, unless they are excluded.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// let files = [("SKILL.md", source), ("times.md", ""), ("public.pem", "")];
    /// let skill = Loader::new().include("public.pem")?.check_files("tea", files).load()?;
    /// assert!(skill.resource("public.pem").is_some());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`exclude`](Self::exclude).
    pub fn include(mut self, glob: &str) -> Result<Self, Error> {
        self.request.options.include(glob)?;
        Ok(self)
    }

    /// Also reports what `target` would refuse, as errors, and what it would change, as warnings.
    ///
    /// ```
    /// # use include_skill_core::{Loader, Target};
    /// let text = "---\nname: tea\ndescription: Brews tea.\nversion: 2\n---\nBoil.";
    /// let report = Loader::new().target(Target::Claude).check_files("tea", [("SKILL.md", text)]);
    /// assert_eq!(report.diagnostics()[0].rule(), "refused_field");
    /// ```
    #[must_use]
    pub fn target(mut self, target: Target) -> Self {
        self.request.options.target(target);
        self
    }

    /// Follows `[package.metadata.include-skill]` in the nearest `Cargo.toml` above each skill, as
    /// the macros and `include-skill check` do. This loader's own options win over those.
    ///
    /// A [`lenient`](Self::lenient) loader takes no `deny` from there.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// let skills = Loader::new().package_settings().load_all("../examples/library/skills")?;
    /// assert!(skills.get("release-notes").is_some());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[must_use]
    pub fn package_settings(mut self) -> Self {
        self.request.seeks_settings = true;
        self
    }

    /// [`Skill::load`] with these options.
    ///
    /// # Errors
    ///
    /// If the skill has an error, or a file cannot be read.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Skill, Error> {
        self.check(path).load()
    }

    /// [`SkillSet::load`] with these options.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// assert!(!Loader::lenient().load_all("../skills")?.is_empty());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If any skill has an error, or a file cannot be read.
    pub fn load_all(&self, path: impl AsRef<Path>) -> Result<SkillSet, Error> {
        into_set(&self.request.all(&[path.as_ref()])[0])
    }

    /// Checks the skill at `path`, a `SKILL.md` or its folder.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// assert_eq!(Loader::new().check("../skills/triage-issue").name(), Some("triage-issue"));
    /// ```
    pub fn check(&self, path: impl AsRef<Path>) -> Report {
        Report(self.request.one(path.as_ref()))
    }

    /// Checks a `SKILL.md`, a skill's folder, or every skill under a folder, in the order of their paths.
    ///
    /// There is always a report: finding no skill is an error. So is a name that a different skill
    /// has. Equal copies of a skill get one report.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// let reports = Loader::new().check_all("../skills");
    /// assert!(!reports.iter().any(|report| report.has_errors()));
    /// ```
    pub fn check_all(&self, path: impl AsRef<Path>) -> Vec<Report> {
        let set = self.request.all(&[path.as_ref()]).swap_remove(0);
        set.into_iter().map(Report).collect()
    }

    /// Checks a skill whose files are in memory, as for [`Skill::from_files`].
    ///
    /// Diagnostics name their files under `folder`, and `name_mismatch` compares with its last
    /// part. Pass `""` if the files are in no folder.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// let report = Loader::new().check_files("chai", [("SKILL.md", source), ("times.md", "")]);
    /// assert_eq!(report.diagnostics()[0].rule(), "name_mismatch");
    /// ```
    pub fn check_files(
        &self,
        folder: impl AsRef<Path>,
        files: impl IntoIterator<Item = impl Into<Resource>>,
    ) -> Report {
        let files = files.into_iter().map(Into::into).collect();
        Report(self.request.one_in_memory(folder.as_ref(), files))
    }
}

pub(super) fn into_set(set: &[Checked]) -> Result<SkillSet, Error> {
    let diagnostics = set.iter().flat_map(|checked| checked.diagnostics.clone());
    if_any(&Vec::from_iter(diagnostics))?;
    let skills = set.iter().map(|checked| checked.load().map(Skill::new));
    SkillSet::new(skills.collect::<Result<Vec<_>, _>>()?)
}
