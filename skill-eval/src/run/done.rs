//! A run before and after, whoever makes it.

use include_skill_runtime::Session;
use tempfile::TempDir;

use super::catalog::Skills;
use super::settings::Settings;
use crate::recording::file::Recording;
use crate::recording::scrub::Rules;
use crate::suite::Eval;
use crate::workspace::Workspace;

pub(super) struct Task<'a> {
    pub(super) settings: &'a Settings,
    pub(super) eval: &'a Eval,
    pub(super) skills: Skills,
    pub(super) rules: Rules,
}

pub(super) struct Done {
    pub(super) recording: Recording,
    /// The answer, or why there is none.
    pub(super) answer: Result<String, String>,
    /// The skills that the model turned to.
    pub(super) loaded: Vec<String>,
    /// What the `<secret-N>` of the recording stand for.
    pub(super) credentials: Vec<String>,
    pub(super) workspace: Workspace,
    /// One of these two holds the workspace until it has been graded.
    pub(super) session: Option<Session>,
    pub(super) _folder: Option<TempDir>,
}
