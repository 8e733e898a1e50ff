//! `mytool skills ..`. The `include-skill` command is built of the same parts.

pub(crate) mod destination;
mod give_way;
mod invocation;
mod show;
pub(crate) mod steps;
mod verbs;

use std::process::ExitCode;

use self::invocation::Stub;
pub use self::verbs::{InstallCommand, ListCommand, ShowCommand, StatusCommand, UninstallCommand};
use crate::SkillSet;

/// A ready `list`, `status`, `show`, `install` and `uninstall` for a program's own skills.
///
/// ```
/// use clap::Parser;
/// use include_skill::install::SkillsCommand;
///
/// include_skill::include_skills!(mod skills = "../../../../skills");
///
/// #[derive(Parser)]
/// enum Cli {
///     /// Give this program's skills to your coding agent
///     Skills(SkillsCommand),
/// }
///
/// fn main() -> std::process::ExitCode {
///     match Cli::parse_from(["mytool", "skills", "list"]) {
///         Cli::Skills(command) => command.run(env!("CARGO_PKG_NAME"), &skills::ALL),
///     }
/// }
/// ```
#[derive(Clone, Debug, clap::Args)]
#[command(about = "Install this program's skills for coding agents", long_about = None)]
pub struct SkillsCommand {
    #[command(subcommand)]
    verb: SkillsSubcommand,
}

impl SkillsCommand {
    /// Does what was asked, with a line for each skill on stdout, and errors and notes on stderr.
    ///
    /// `source` is the program's name, as for [`Installer::source`](super::Installer::source), and
    /// `skills` are all that it has. A skill that fails does not stop the others. The exit code is 1
    /// if any failed, and 2 if a name is not in `skills`.
    #[must_use = "the exit code tells whether it failed"]
    pub fn run(&self, source: &str, skills: &SkillSet) -> ExitCode {
        self.verb.run(source, skills)
    }
}

/// The verbs of [`SkillsCommand`], to flatten among a program's own.
///
/// To take only some, or to rename them, use the types that the variants hold.
///
/// ```
/// use std::process::ExitCode;
///
/// use clap::Parser;
/// use include_skill::install::SkillsSubcommand;
///
/// include_skill::include_skills!(mod skills = "../../../../skills");
///
/// #[derive(Parser)]
/// enum Cli {
///     /// Count the skills
///     Count,
///     #[command(flatten)]
///     Skills(SkillsSubcommand),
/// }
///
/// fn main() -> ExitCode {
///     match Cli::parse_from(["mytool", "show", "triage-issue"]) {
///         Cli::Count => println!("{}", skills::ALL.len()),
///         Cli::Skills(verb) => return verb.run("mytool", &skills::ALL),
///     }
///     ExitCode::SUCCESS
/// }
/// ```
#[derive(Clone, Debug, clap::Subcommand)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub enum SkillsSubcommand {
    /// Show each skill, and whether its copy is current
    List(ListCommand),
    /// Show how each copy stands, and fail unless all are current
    Status(StatusCommand),
    /// Print a skill, or one of its files
    Show(ShowCommand),
    /// Copy skills to where agents find them, or update the copies
    #[command(arg = Stub::flag())]
    Install(InstallCommand),
    /// Remove the copies
    Uninstall(UninstallCommand),
}

impl SkillsSubcommand {
    /// As [`SkillsCommand::run`].
    #[must_use = "the exit code tells whether it failed"]
    pub fn run(&self, source: &str, skills: &SkillSet) -> ExitCode {
        match self {
            Self::List(verb) => verb.run(source, skills),
            Self::Status(verb) => verb.run(source, skills),
            Self::Show(verb) => verb.run(skills),
            Self::Install(verb) => verb.run(source, skills),
            Self::Uninstall(verb) => verb.run(source, skills),
        }
    }
}
