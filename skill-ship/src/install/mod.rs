//! Copies skills to where coding agents find them, and keeps the copies up to date.
//!
//! ```
//! use include_skill::install::{Agent, Installer, Status};
//! use include_skill::{Skill, include_skill};
//!
//! static TRIAGE: Skill = include_skill!("../../../skills/triage-issue");
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let project = tempfile::tempdir()?;
//! let installer = Installer::project(&project, Agent::Claude)?.source("mytool");
//! assert_eq!(installer.install(&TRIAGE)?, Status::Missing);
//! assert_eq!(installer.status(&TRIAGE)?, Status::Current);
//! assert!(project.path().join(".claude/skills/triage-issue/SKILL.md").is_file());
//! # Ok(()) }
//! ```

mod agent;
#[cfg(feature = "subcommand")]
pub(crate) mod command;
mod contents;
mod installer;
mod notice;
mod origin;
mod places;
mod record;
mod siblings;
mod standing;
mod stub;
mod transaction;
mod upkeep;

pub use self::agent::Agent;
#[cfg(feature = "subcommand")]
pub use self::command::{
    InstallCommand, ListCommand, ShowCommand, SkillsCommand, SkillsSubcommand, StatusCommand,
    UninstallCommand,
};
pub use self::installer::Installer;
pub use self::notice::Notice;
pub use self::places::project_root;
pub use self::standing::Status;
pub use self::upkeep::outdated;

/// Who reads the errors, and so whether the way out is a method or a flag.
#[derive(Clone, Copy, Debug)]
enum Caller {
    Program,
    #[cfg(feature = "subcommand")]
    CommandLine,
}

impl Caller {
    fn force(self) -> &'static str {
        match self {
            Self::Program => "`Installer::force`",
            #[cfg(feature = "subcommand")]
            Self::CommandLine => "`--force`",
        }
    }

    fn folder(self) -> &'static str {
        match self {
            Self::Program => "`Installer::new`",
            #[cfg(feature = "subcommand")]
            Self::CommandLine => "`--to`",
        }
    }
}
