//! Check Agent Skills at build time, and embed them as static values.
//!
//! An Agent Skill is a folder: a `SKILL.md` with YAML frontmatter and Markdown instructions, and
//! any scripts and references beside it. [`include_skill!`] checks the whole folder while your
//! crate compiles. A fault fails the build at its line of `SKILL.md`; otherwise you get a [`Skill`]
//! that needs no parsing, no allocation and no other crate at run time.
//!
//! # Embed one skill
//!
//! ```
//! use include_skill::{Skill, include_skill};
//!
//! static TRIAGE: Skill = include_skill!("../skills/triage-issue/SKILL.md");
//!
//! assert_eq!(TRIAGE.name(), "triage-issue");
//! assert_eq!(TRIAGE.arguments(), ["issue_number", "repository"]);
//! let labels = TRIAGE.resource("references/labels.md").and_then(|file| file.text());
//! assert!(labels.is_some_and(|text| text.contains("needs-info")));
//! ```
//!
//! # Embed a folder of skills, and prompt a model with them
//!
//! ```
//! include_skill::include_skills!(mod skills = "../skills");
//!
//! # fn main() -> Result<(), include_skill::Error> {
//! let system_prompt = skills::ALL.catalog();
//! assert!(system_prompt.contains("<name>severity-triage</name>"));
//!
//! let call = skills::TriageIssue { issue_number: 42, repository: "octo/repo" }.call();
//! assert!(call.render()?.contains("issue 42 of octo/repo"));
//! # Ok(()) }
//! ```
//!
//! To execute skills, with tools, typed results and sandboxed scripts, add `include-skill-runtime`.
//! The [`guide`] is the manual.
//!
//! # Features
//!
//! None is on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `load` | `Skill::load`, `Skill::from_files`, `SkillSet::load` and `Loader`: the same checks at run time |
//! | `include_dir` | A checked [`SkillSet`] from an `include_dir::Dir` |
//! | `install` | The `install` module, which copies skills to where coding agents find them |
//! | `subcommand` | `install::SkillsCommand`, a ready `mytool skills` subcommand for clap. It links no compiler |
//! | `pack` | The `pack` module, which makes uploads, a folder to host, or a plugin |
//! | `verify` | The `verify` module, which holds what skills say to your program |
//! | `schemars` | `verify`, with `Verifier::output` for the JSON that your program prints |
//! | `clap` | Both `subcommand` and `verify` |
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(doc)]
pub mod guide;
mod macros;
#[cfg(feature = "verify")]
pub mod verify;

#[doc(inline)]
pub use include_skill_core::{
    Argument, Call, Diagnostic, Error, ErrorKind, Hook, Level, Part, ProviderPreference, Resource,
    ShellCommand, Skill, SkillBuilder, SkillSet, Value,
};
#[cfg(feature = "load")]
#[doc(inline)]
pub use include_skill_core::{Loader, Report, Target};
#[cfg(feature = "install")]
#[doc(inline)]
pub use include_skill_ship::install;
#[cfg(feature = "pack")]
#[doc(inline)]
pub use include_skill_ship::pack;

/// What the macros' output names. Not part of the API: it may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use include_skill_core::__private::{Data, Handle, PLACEHOLDER, Skills, Stored};
    pub use include_skill_macros::{include_markdown, include_skill, include_skills};

    pub use crate::{Argument, Call, Resource, Skill, SkillSet};
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// The Rust examples of our own skill are tested against this crate.
#[cfg(doctest)]
const SKILLS_ASSIST: Skill = include_skill!("../skill-cli/skills/skills-assist", doctests);
