//! The outcome of checking one skill.

use std::path::Path;

use include_skill_compiler::Checked;

use crate::{Diagnostic, Error, Skill};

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
pub struct Report(pub(crate) Checked);

impl Report {
    /// The skill's `SKILL.md`, or the path that was asked for if it leads to none.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// assert!(Loader::new().check("../skills/triage-issue").path().ends_with("SKILL.md"));
    /// ```
    pub fn path(&self) -> &Path {
        &self.0.path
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
        self.0.name()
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
        &self.0.diagnostics
    }

    /// Whether any diagnostic is an error.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// assert!(Loader::new().check("no/such/skill").has_errors());
    /// ```
    pub fn has_errors(&self) -> bool {
        self.0.has_errors()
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
        self.0.load().map(Skill::new)
    }
}
