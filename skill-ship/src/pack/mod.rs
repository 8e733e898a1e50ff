//! Packs skills for the places that take an upload, host them, or install plugins.
//!
//! | Target | Writes |
//! |---|---|
//! | [`Claude`](crate::Target::Claude) | `NAME.skill`, a zip of `NAME/SKILL.md` and the rest |
//! | [`OpenAi`](crate::Target::OpenAi) | `NAME.zip`, laid out in the same way |
//! | [`WellKnown`](crate::Target::WellKnown) | `.well-known/agent-skills/`, with `index.json` and what it lists |
//! | [`Plugin`](crate::Target::Plugin) | `plugin.json`, `.claude-plugin/plugin.json` and `skills/` |
//!
//! ```
//! use include_skill::Target;
//! use include_skill::pack::Packer;
//!
//! include_skill::include_skills!(mod skills = "../../../examples/library/skills");
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let site = tempfile::tempdir()?;
//! Packer::new(Target::WellKnown).pack(&skills::ALL)?.write_to(&site)?;
//! assert!(site.path().join(".well-known/agent-skills/index.json").is_file());
//! # Ok(()) }
//! ```

mod archive;
mod output;
pub(crate) mod packer;
mod plugin;
mod plugin_folder;
mod well_known;

pub use self::packer::{Pack, Packer};
pub use self::plugin::Plugin;
