//! Installs and packs Agent Skills. Depend on `include-skill`, which re-exports the modules `install`
//! and `pack`, and requires this crate at an exact version.
#![cfg(any(feature = "install", feature = "pack"))]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod digest;
mod disk;
#[cfg(feature = "install")]
pub mod install;
#[cfg(feature = "pack")]
pub mod pack;

#[cfg(feature = "pack")]
use include_skill_core::Target;
use include_skill_core::{Error, ErrorKind, Resource, Skill, SkillSet};

/// What the `include-skill` command needs beyond the API.
pub mod command {
    #[cfg(feature = "subcommand")]
    pub use crate::install::command::{destination::Destination, steps::*};
    #[cfg(feature = "pack")]
    pub use crate::pack::packer::{pack, write_apart};
}
