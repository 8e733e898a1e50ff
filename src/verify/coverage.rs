//! What the skills say of a program that they match.

use std::fmt;

use include_skill_format::error::error;
use include_skill_format::text::printable;

use super::check::Verdict;
use super::files::Finding;
use super::report;
use crate::{Error, ErrorKind};

/// What the skills mention of a program, and what they leave out.
///
/// ```
/// use clap::{Command, arg};
/// use include_skill::{Skill, verify};
///
/// let program = Command::new("tea").subcommand(Command::new("brew").arg(arg!(--strong)));
/// let skill = Skill::builder("tea", "Brews tea.").instructions("Run `tea brew`.").build()?;
///
/// let coverage = verify::commands(skill, program)?;
/// assert_eq!(coverage.uses(), 1);
/// assert_eq!(coverage.missing(), ["tea brew --strong"]);
/// assert!(coverage.require_complete().is_err());
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Coverage {
    pub(super) uses: usize,
    pub(super) missing: Vec<String>,
    pub(super) unknown: Vec<(String, Finding)>,
}

impl Coverage {
    /// Takes in what was seen of one program.
    pub(super) fn add(&mut self, verdict: &mut Verdict) {
        self.uses += verdict.count;
        self.missing.append(&mut verdict.missing);
        self.unknown.append(&mut verdict.unknown);
    }

    /// How many uses of the program were checked.
    pub fn uses(&self) -> usize {
        self.uses
    }

    /// The subcommands and flags that no skill mentions, such as `tool build --release`, in the
    /// program's order. Hidden ones, `help`, `--help` and `--version` are never missing.
    pub fn missing(&self) -> &[String] {
        &self.missing
    }

    /// Requires that nothing is [`missing`](Self::missing).
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Drift`], which lists what is.
    pub fn require_complete(self) -> Result<Self, Error> {
        if self.missing.is_empty() {
            return Ok(self);
        }
        let help = "mention each in a skill, or hide it from the program's help";
        let message = format!("no skill mentions these:{}\n{help}", lines(&self.missing));
        Err(error(ErrorKind::Drift, message))
    }

    /// The names that the skills use and the program does not define, but that may be right, sorted.
    ///
    /// `tool deploy` is here if clap takes `deploy` for an external subcommand or a positional
    /// argument. `--staged` is here if it stands alone in a code span, where it may be another
    /// program's flag.
    pub fn unknown(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.unknown.iter().map(|(name, _)| name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Makes a fault of every [`unknown`](Self::unknown) name but those in `except`.
    ///
    /// When a subcommand is renamed, clap may still take the old name for an argument or an external
    /// subcommand, and [`commands`](super::commands) notices only if the two are alike.
    ///
    /// ```
    /// use clap::Command;
    /// use include_skill::{Skill, verify};
    ///
    /// let program = Command::new("tea").allow_external_subcommands(true).subcommand(Command::new("steep"));
    /// let text = "Run `tea brew`, and then the plugin `tea pour`.";
    /// let skill = Skill::builder("tea", "Brews tea.").instructions(text).build()?;
    ///
    /// let coverage = verify::commands(skill, program)?;
    /// assert_eq!(coverage.unknown(), ["tea brew", "tea pour"]);
    /// let error = coverage.deny_unknown(&["tea pour"]).unwrap_err();
    /// assert_eq!(error.diagnostics()[0].message(), "`tea` has no subcommand `brew`");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Drift`], with a diagnostic at each use of such a name.
    pub fn deny_unknown(self, except: &[&str]) -> Result<Self, Error> {
        let denied = self
            .unknown
            .iter()
            .filter(|(name, _)| !except.contains(&name.as_str()));
        let findings = denied.map(|(name, finding)| {
            let mut finding = finding.clone();
            finding.add_help(&format!("If it is right, name {name:?} in `deny_unknown`"));
            finding
        });
        report::fail_on(findings.collect())?;
        Ok(self)
    }

    /// As [`deny_unknown`](Self::deny_unknown), but only for the words that stand in place of a
    /// subcommand. Flags are left alone, since most of the unknown ones are other programs'.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Drift`], with a diagnostic at each use of such a word.
    pub fn deny_unknown_subcommands(self, except: &[&str]) -> Result<Self, Error> {
        let is_flag =
            |name: &&str| name.starts_with('-') || name.contains(" -") || !name.contains(' ');
        let flags = self.unknown().into_iter().filter(is_flag);
        let except: Vec<&str> = flags.chain(except.iter().copied()).collect();
        self.clone().deny_unknown(&except)
    }
}

fn lines(names: &[impl AsRef<str>]) -> String {
    let line = |name| format!("\n  {}", printable(AsRef::as_ref(name)));
    names.iter().map(line).collect()
}

/// A report for people.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "uses of the program: {}", self.uses)?;
        if !self.missing.is_empty() {
            write!(f, "\nnot mentioned:{}", lines(&self.missing))?;
        }
        if !self.unknown.is_empty() {
            write!(f, "\nunknown to the program:{}", lines(&self.unknown()))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Coverage")
            .field("uses", &self.uses)
            .field("missing", &self.missing)
            .field("unknown", &self.unknown())
            .finish()
    }
}
