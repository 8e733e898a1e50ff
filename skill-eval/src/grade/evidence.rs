//! What goes into grading, and what comes out.

use include_skill_core::Skill;
use serde::Serialize;

use crate::recording::format::Call;
use crate::recording::scrub::Rules;
use crate::recording::tape::Tape;
use crate::suite::Eval;
use crate::workspace::Workspace;

/// All that a run left behind.
pub(crate) struct Evidence<'a> {
    pub(crate) eval: &'a Eval,
    /// The answer, or why there is none.
    pub(crate) answer: &'a Result<String, String>,
    /// The skills that the model turned to, if it had the choice.
    pub(crate) taken_by: Option<&'a [String]>,
    /// The other skills of the run, whose files a check's script may use.
    pub(crate) others: &'a [Skill],
    pub(crate) tape: &'a Tape,
    /// Its tool calls, with the credentials that they held.
    pub(crate) calls: &'a [Call],
    pub(crate) workspace: &'a Workspace,
    pub(crate) rules: &'a Rules,
    /// Takes the known secrets and temporary paths out of text from the workspace.
    pub(crate) clean: &'a (dyn Fn(&str) -> String + Sync),
}

impl Evidence<'_> {
    /// Text from the workspace as it may be stored or shown.
    pub(crate) fn shown(&self, text: &str) -> String {
        self.rules.mask(&(self.clean)(text))
    }
}

/// Whether what a check looks for is there, and how that shows.
pub(super) type Finding = (bool, String);

/// The verdict on one assertion.
#[derive(Clone, Serialize)]
pub(crate) struct Grade {
    pub(crate) text: String,
    pub(crate) passed: bool,
    pub(crate) evidence: String,
    pub(crate) model_graded: bool,
}

impl Grade {
    /// The grade of a check that needed no model.
    pub(super) fn checked(text: impl Into<String>, passed: bool, evidence: String) -> Self {
        Self {
            text: text.into(),
            passed,
            evidence,
            model_graded: false,
        }
    }
}
