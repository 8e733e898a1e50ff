//! Checks that skills still match the program that they teach.
//!
//! Use a [`Verifier`] in a test or in `build.rs`. [The guide](crate::guide::verifying) says what
//! each rule finds and checks, and how to test a skill's Rust examples.

mod check;
mod coverage;
mod files;
mod find;
mod reference;
mod report;
mod rules;
mod update;
mod uses;
mod verifier;

#[doc(no_inline)]
pub use clap::Command;
use include_skill_core::__private::Handle;
use include_skill_format::error::error;
use include_skill_format::text::printable;

use self::check::Definition;
pub use self::coverage::Coverage;
use self::files::Files;
pub use self::reference::{reference, reference_for};
use self::rules::programs::{BIN_NAME, never_run};
pub use self::uses::Use;
pub use self::verifier::Verifier;
use crate::{Error, ErrorKind, Skill, SkillSet};

/// Checks each use of a program in the skills against its clap definition.
///
/// It reads every Markdown file and shell script, the tool rules and the hooks, and checks
/// subcommands, flags and literal values. No command is run. The program goes by the name or the
/// `bin_name` of `command`. [`Verifier::command`] checks the same, and more.
///
/// ```
/// use clap::{CommandFactory, Parser};
/// use include_skill::{Skill, verify};
///
/// #[derive(Parser)]
/// #[command(name = "tea")]
/// enum Cli {
///     Brew {
///         #[arg(long)]
///         minutes: u8,
///     },
/// }
///
/// let skill = |text| Skill::builder("tea", "Brews tea.").instructions(text).build();
///
/// verify::commands(skill("Run `tea brew --minutes <N>`.")?, Cli::command())?.require_complete()?;
///
/// let error = verify::commands(skill("Run `tea brew --minute 3`.")?, Cli::command()).unwrap_err();
/// assert_eq!(error.diagnostics()[0].help(), "did you mean `--minutes`?");
/// # Ok::<(), include_skill::Error>(())
/// ```
///
/// # Errors
///
/// - [`ErrorKind::Drift`], with a [diagnostic](Error::diagnostics) for each fault. It has none if
///   the skills never use the program, which is an error because such a check could not fail.
/// - [`ErrorKind::Invalid`] if a Markdown file or a shell script is larger than 4 MiB.
///
/// # Panics
///
/// Where clap itself does: in a debug build, if the definition of `command` is not valid.
pub fn commands(skills: impl Into<SkillSet>, command: Command) -> Result<Coverage, Error> {
    let is_embedded = |skill: &Skill| matches!(skill.__handle, Handle::Static(_));
    let files = Files::of(&skills.into(), is_embedded);
    files.refusal.map_or(Ok(()), Err)?;
    let mut definition = Definition::new(command);
    definition.program.is_strict = false;
    let mut verdict = definition.check(&files.list, &[]);
    let mut coverage = Coverage::default();
    coverage.add(&mut verdict);
    report::fail_on(verdict.faults)?;
    if coverage.uses == 0 {
        let message = never_run(&definition.program.name, BIN_NAME);
        return Err(error(ErrorKind::Drift, printable(&message)));
    }
    Ok(coverage)
}
