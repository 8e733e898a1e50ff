//! Tests Agent Skills like code: record their evals once with a real model, then replay them with
//! no key and no network.
//!
//! This is a whole test file, with `harness = false`. Each eval under `skills` is a named test.
//!
//! ```no_run
//! use std::error::Error;
//! use std::process::ExitCode;
//!
//! use include_skill_eval::{Evals, Runner};
//! use include_skill_runtime::Runtime;
//!
//! fn main() -> Result<ExitCode, Box<dyn Error>> {
//!     let runtime = Runtime::builder().model("openai/gpt-5.5").build()?;
//!     Ok(Runner::new(&runtime, Evals::load("skills")?).test())
//! }
//! ```
//!
//! [`Recorder`] does the same for any other test that calls a model. The [`guide`] has the rest.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod agent;
mod error;
mod grade;
mod libtest;
mod outcome;
mod pattern;
mod recording;
mod report;
mod run;
mod suite;
mod text;
mod workspace;

pub use include_skill_core::{Diagnostic, Loader};
pub use include_skill_runtime::model::Model;
pub use include_skill_runtime::{Hint, Invocation, Runtime};
pub use serde_json::Value;

pub use crate::agent::driver::Agent;
pub use crate::error::{Error, ErrorKind};
pub use crate::outcome::{Outcome, Status};
pub use crate::recording::recorder::Recorder;
pub use crate::report::summary::Summary;
pub use crate::run::plan::Plan;
pub use crate::run::runner::Runner;
pub use crate::run::settings::Record;
pub use crate::suite::{Eval, Evals};

#[cfg(doc)]
#[doc = include_str!("../docs/evals.md")]
pub mod guide {}
