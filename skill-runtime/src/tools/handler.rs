//! The trait that every tool implements.

use std::fmt::Display;
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::call_context::HostValue;
use super::{ToolOutput, shape};
use crate::model::ToolDefinition;
use crate::policy::scope::PathFilter;
use crate::policy::{FileRule, Runs, ToolName};
use crate::skills::{Entry, VisibleSkills};
use crate::workspace::Workspace;

pub(crate) type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

pub(crate) trait ToolHandler: Send + Sync + 'static {
    /// The arguments. The doc comments of its fields are what the model reads of them.
    type Input: DeserializeOwned + JsonSchema + Send;

    /// What rules written for other agents call this tool.
    const ALIAS: Option<&'static str> = None;

    /// The kind of path rule that it obeys, if it works on files.
    const FILES: Option<FileRule> = None;

    /// Usually [`Self::define`] with a name and a description.
    fn definition(&self) -> ToolDefinition;

    fn define(name: &str, description: &str) -> ToolDefinition {
        ToolDefinition::new(name, description, shape::input_schema::<Self::Input>())
    }

    fn offer(&self, _: VisibleSkills<'_>) -> Offer {
        Offer::InScope
    }

    /// What this use would touch. It is asked before any guard, and must change nothing.
    fn access(&self, _: &Self::Input, _: VisibleSkills<'_>) -> Result<Access, Failure> {
        Ok(Access::default())
    }

    fn run(
        &self,
        input: Self::Input,
        context: Context<'_>,
    ) -> impl Future<Output = Result<ToolOutput, Failure>> + Send;
}

/// Whether a tool is in the list that the model gets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Offer {
    /// It has nothing to work on.
    Never,
    InScope,
    /// Unless it is disallowed: it needs no entry in `allowed-tools`.
    Exempt,
}

/// What the scope and the guards need to know of one use.
#[derive(Default)]
pub(crate) struct Access {
    /// It needs no entry in `allowed-tools`.
    pub(crate) is_exempt: bool,
    pub(crate) runs: Runs,
    /// A skill whose guards must be armed first.
    pub(crate) loads: Option<Entry>,
    /// Its `file_path` argument, if it has one.
    pub(crate) file: Option<String>,
}

impl Access {
    pub(crate) fn file(path: &str) -> Self {
        Self {
            file: Some(path.to_owned()),
            ..Self::default()
        }
    }
}

/// What a tool works with.
pub(crate) struct Context<'a> {
    pub(crate) skills: VisibleSkills<'a>,
    pub(crate) workspace: &'a mut Workspace,
    pub(crate) session: &'a str,
    pub(crate) value: Option<&'a HostValue>,
    /// The real path of [`Access::file`], as the scope and the guards judged it.
    pub(crate) file: Option<&'a Path>,
    /// Which of the files that it comes across a tool may use.
    #[cfg_attr(not(feature = "search"), expect(dead_code))]
    pub(crate) permitted: &'a PathFilter,
}

impl<'a> Context<'a> {
    /// One message for a file that is missing and one that is outside, so that the model cannot
    /// probe for files outside.
    pub(crate) fn file(&self, given: &str) -> Result<&'a Path, String> {
        self.file.ok_or_else(|| no_file(given))
    }

    /// The real path of the file or folder that a search starts at, and its path as `given`.
    #[cfg(feature = "search")]
    pub(crate) fn search_root(&mut self, given: &str) -> Result<[std::path::PathBuf; 2], String> {
        let real = self.workspace.to_read(given).filter(|real| real.exists());
        let written = self.workspace.written(given);
        real.zip(written).map(Into::into).ok_or_else(|| {
            self.workspace.note_unreadable(given);
            format!("no file or folder {given:?} in the workspace")
        })
    }
}

pub(super) fn no_file(path: &str) -> String {
    format!("no file {path:?} in the workspace")
}

/// Why a tool gave no output, in words for the model. Any error converts to it.
pub(crate) struct Failure(pub(crate) String);

impl<E: Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

pub(crate) fn parse<T: DeserializeOwned>(arguments: &Value) -> Result<T, Failure> {
    Ok(T::deserialize(arguments).map_err(|error| format!("invalid arguments: {error}"))?)
}

type AccessFn = dyn Fn(&Value, VisibleSkills<'_>) -> Result<Access, Failure> + Send + Sync;
type RunFn =
    dyn for<'a> Fn(&Value, Context<'a>) -> BoxFuture<'a, Result<ToolOutput, Failure>> + Send + Sync;

/// A [`ToolHandler`] that takes JSON, so that tools of different inputs fit in one list.
#[derive(Clone)]
pub(crate) struct AnyTool {
    pub(crate) definition: Arc<ToolDefinition>,
    alias: Option<&'static str>,
    files: Option<FileRule>,
    pub(crate) offer: Arc<dyn Fn(VisibleSkills<'_>) -> Offer + Send + Sync>,
    pub(crate) access: Arc<AccessFn>,
    pub(crate) run: Arc<RunFn>,
}

impl AnyTool {
    pub(crate) fn new<T: ToolHandler>(tool: T) -> Self {
        let tool = Arc::new(tool);
        let (offered, checked) = (Arc::clone(&tool), Arc::clone(&tool));
        Self {
            definition: Arc::new(tool.definition()),
            alias: T::ALIAS,
            files: T::FILES,
            offer: Arc::new(move |skills| offered.offer(skills)),
            access: Arc::new(move |input, skills| checked.access(&parse(input)?, skills)),
            run: Arc::new(move |input, context| {
                let (tool, input) = (Arc::clone(&tool), parse(input));
                Box::pin(async move { tool.run(input?, context).await })
            }),
        }
    }

    pub(crate) fn name(&self) -> ToolName<'_> {
        ToolName {
            name: self.definition.name(),
            alias: self.alias,
            files: self.files,
        }
    }
}
