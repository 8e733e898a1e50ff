//! The `Skill` value and, behind the `compile` feature, the skill compiler.
//!
//! Depend on `include-skill`, which re-exports this crate's API beside the macros.
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "agents")]
mod agents;
mod argument;
mod builder;
mod call;
mod catalog;
mod check;
#[cfg(feature = "compile")]
mod compile;
mod credentials;
mod diagnostic;
mod error;
#[cfg(feature = "compile")]
mod evals;
mod fields;
mod hook;
mod json;
mod levels;
mod lint;
mod markdown;
mod near;
mod resource;
mod rule;
mod set;
mod skill;
mod sort;
#[cfg(feature = "compile")]
mod target;
mod template;
mod text;
mod value;
mod write;

pub use crate::argument::Argument;
pub use crate::builder::SkillBuilder;
pub use crate::call::Call;
#[cfg(feature = "compile")]
pub use crate::compile::{Loader, Report};
pub use crate::diagnostic::Diagnostic;
pub use crate::error::{Error, ErrorKind};
pub use crate::fields::ProviderPreference;
pub use crate::hook::Hook;
pub use crate::lint::Level;
pub use crate::resource::Resource;
pub use crate::set::SkillSet;
pub use crate::skill::Skill;
#[cfg(feature = "compile")]
pub use crate::target::Target;
pub use crate::template::{Part, ShellCommand};
pub use crate::value::Value;

/// What the macros, their output and the command line use. Not part of the API: it may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::check::{Findings, Place, diagnose};
    #[cfg(feature = "compile")]
    pub use crate::compile::{
        Cache, Content, File, Settings, Spans, is_secret, nearest_path, real_path, stamped,
    };
    #[cfg(feature = "compile")]
    pub use crate::compile::{Fitted, OPENAI_ZIP_BYTES, fit, skill_folders};
    pub use crate::credentials::without_credentials;
    pub use crate::diagnostic::{Abridged, Detail};
    pub use crate::error::{caused, drift, error, invalid};
    pub use crate::lint::{Group, Lint};
    pub use crate::near::nearest;
    pub use crate::resource::Stored;
    pub use crate::set::Skills;
    pub use crate::skill::{Data, Handle, PLACEHOLDER};
    pub use crate::text::printable;
    #[cfg(feature = "compile")]
    pub use crate::{fields::void_restriction, template::words::join_words};

    /// Where each coding agent keeps its skills.
    #[cfg(feature = "agents")]
    pub mod agents {
        pub use crate::agents::*;
    }

    /// What evals files mean.
    #[cfg(feature = "compile")]
    pub mod evals {
        pub use crate::evals::*;
    }

    /// What hooks mean.
    pub mod hook {
        #[cfg(feature = "compile")]
        pub use crate::hook::Matcher;
        #[cfg(feature = "agents")]
        pub use crate::hook::claude_code::lost_path;
        #[cfg(feature = "agents")]
        pub use crate::hook::paths::{
            HookPath, PLUGIN_ROOT_VARIABLE, PluginRoot, Role, SKILL_DIR_VARIABLES, anchor, find,
            holds, plugin_root,
        };
        pub use crate::hook::{HookEvent, handlers};
    }

    /// What tool rules mean.
    pub mod rule {
        pub use crate::rule::Rule;
        #[cfg(feature = "compile")]
        pub use crate::rule::{fits, wildcard};
    }
}
