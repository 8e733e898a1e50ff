//! What all sessions of a runtime share.

use std::sync::Arc;

use include_skill_sandbox::Secrets;

use super::{ResultMode, Shell};
use crate::event::Observer;
use crate::limits::Limits;
use crate::model::{Model, ToolCall};
use crate::routing::Router;
use crate::skills::Registry;
use crate::skills::discovery::Findings;
use crate::tools::{AnyTool, BoxFuture};
use crate::workspace::WorkspaceConfig;

pub(crate) struct Config {
    pub(crate) settings: Settings,
    pub(crate) registry: Registry,
    pub(crate) findings: Findings,
    pub(crate) router: Router,
    pub(crate) provider: Arc<dyn Model>,
    /// The masker for events and saved sessions. A command's secrets are the workspace's to mask.
    pub(crate) stored: Arc<Secrets>,
    /// Every tool but those of one call: its commands, and the two for its result.
    pub(crate) tools: Vec<AnyTool>,
    pub(crate) workspace: Arc<WorkspaceConfig>,
}

pub(crate) type Approver =
    Arc<dyn Fn(ToolCall) -> BoxFuture<'static, Result<(), String>> + Send + Sync>;

/// The host's choices that pass from the builder as they are.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub(crate) model: Option<String>,
    pub(crate) system: Option<String>,
    pub(crate) temperature: Option<f64>,
    pub(crate) max_tokens: Option<u32>,
    pub(crate) result_mode: ResultMode,
    pub(crate) limits: Limits,
    pub(crate) shell: Shell,
    pub(crate) strict_guards: bool,
    pub(crate) allows_unlisted: bool,
    pub(crate) approver: Option<Approver>,
    pub(crate) observer: Option<Observer>,
}
