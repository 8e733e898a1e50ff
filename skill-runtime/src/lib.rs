//! Executes Agent Skills: typed results, forks, model routing, hooks and sandboxed scripts.
//!
//! Build a [`Runtime`] once, start a [`Session`] for each conversation, and call skills in it.
//! The [`guide`] is the manual.
//!
//! ```
//! use include_skill_runtime::testing::{ScriptedModel, Turn};
//! use include_skill_runtime::{Runtime, Skill};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Mood {
//!     is_happy: bool,
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let skill = Skill::builder("mood", "Judge the mood of a message.")
//!     .instructions("Is the writer of this happy? $ARGUMENTS")
//!     .build()?;
//!
//! // Leave out `provider` to reach the real model.
//! let script = [Turn::call("submit_result", serde_json::json!({ "is_happy": true }))];
//! let runtime = Runtime::builder()
//!     .model("openai/gpt-5.5")
//!     .provider(ScriptedModel::new(script))
//!     .build()?;
//!
//! let mut session = runtime.session().await?;
//! let mood: Mood = session.skill(skill).text("It works!").result().await?;
//! assert!(mood.is_happy);
//! session.close().await?;
//! # Ok(()) }
//! ```
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `providers`, on by default | `model::Providers`, which reaches hosted and local models over HTTP |
//! | `http` | The same without the crate genai, for the main providers only |
//! | `search` | `RuntimeBuilder::allow_search`: the `Glob` and `Grep` tools |
//! | `mcp` | The `mcp` module, which serves skills over the Model Context Protocol |
//! | `rig` | The `rig` module, which gives skills to an agent of rig |
#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(doc)]
pub mod guide;
#[cfg(feature = "mcp")]
pub mod mcp;
pub mod model;
#[cfg(feature = "rig")]
pub mod rig;
pub mod testing;

mod error;
mod event;
mod limits;
mod policy;
mod routing;
mod runtime;
mod session;
mod skills;
mod tools;
mod workspace;

/// The trait that a [`ReplyStream`] implements.
pub use futures_core::Stream;
pub use include_skill_core::{
    Argument, Call, Diagnostic, Error as SkillError, ErrorKind as SkillErrorKind, Hook, Level,
    Loader, Part, ProviderPreference, Report, Resource, ShellCommand, Skill, SkillBuilder,
    SkillSet, Value as FieldValue,
};
/// The version of schemars whose `JsonSchema` results and tools implement.
pub use schemars;
/// The version of serde whose traits arguments and results implement.
pub use serde;
/// The version of serde_json whose `Value` is in this crate's signatures.
pub use serde_json;

pub use crate::error::{Error, ErrorKind, Hint};
pub use crate::event::{Event, EventKind};
pub use crate::limits::Limits;
pub use crate::routing::{Route, RouteLevel, Router};
pub use crate::runtime::{Runtime, RuntimeBuilder};
pub use crate::session::{
    Callable, Invocation, Preview, Reply, ReplyStream, ResultMode, Session, Shell, Update,
};
pub use crate::skills::discovery::Discovery;
pub use crate::tools::call_context::ToolContext;
pub use crate::tools::command::Command;
pub use crate::tools::host::Tool;

/// Running other programs. Scripts, commands, `Bash`, hooks and shell preprocessing all come here.
pub mod process {
    #[doc(inline)]
    pub use include_skill_sandbox::{
        Executor, Exit, GitAccess, LocalExecutor, Output, Process, ProcessError, ProcessErrorKind,
        ProcessFuture, Scratch,
    };
}

/// What `include-skill-eval` uses. Not part of the API: it may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::runtime::{Defaults, Variant};
}
