//! The `Skill` value and, behind the `compile` feature, its loader.
//!
//! Depend on `include-skill`, which re-exports this crate's API beside the macros.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod argument;
mod builder;
mod call;
mod catalog;
mod fields;
pub mod inner;
#[cfg(feature = "compile")]
mod load;
mod set;
mod skill;
mod template;
mod write;

#[cfg(feature = "compile")]
#[doc(inline)]
pub use include_skill_compiler::Target;
#[doc(inline)]
pub use include_skill_format::{
    Diagnostic, Error, ErrorKind, Hook, Level, ProviderPreference, Resource, Value,
};

pub use crate::argument::Argument;
pub use crate::builder::SkillBuilder;
pub use crate::call::Call;
#[cfg(feature = "compile")]
pub use crate::load::{Loader, Report};
pub use crate::set::SkillSet;
pub use crate::skill::Skill;
pub use crate::template::{Part, ShellCommand};

/// What the macros' output names. Not part of the API: it may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use include_skill_format::{Data, Stored};

    pub use crate::set::Skills;
    pub use crate::skill::{Handle, PLACEHOLDER};
}
