//! What each stage of a call works with.

use include_skill_format::hook::HookEvent;
use serde_json::{Value, json};

use super::Config;
use super::meter::Meter;
use super::state::Conversation;
use super::step::halted;
use super::terms::Terms;
use crate::error::Error;
use crate::event::Reporter;
use crate::model::Image;
use crate::policy::ToolUse;
use crate::policy::hooks::{self, HookRunner, Loaded, Occasion, Verdict};
use crate::skills::{Activation, Entry};
use crate::tools::call_context::HostValue;
use crate::workspace::Workspace;

/// What a conversation is asked to do.
#[derive(Default)]
pub(super) struct Task {
    pub(super) skill: Option<Activation>,
    /// What the user typed, or what stands for it; `None` when a model is asking.
    pub(super) prompt: Option<String>,
    /// What a model asks of a subagent.
    pub(super) assignment: Option<String>,
    pub(super) images: Vec<Image>,
}

/// One conversation at work. A fork is another, which borrows all but the conversation, the
/// reporter and the terms from its parent.
pub(super) struct Run<'a> {
    pub(super) config: &'a Config,
    pub(super) workspace: &'a mut Workspace,
    pub(super) loaded: &'a mut Vec<Loaded>,
    pub(super) meter: &'a mut Meter,
    pub(super) conversation: &'a mut Conversation,
    pub(super) reporter: &'a Reporter,
    pub(super) terms: &'a Terms,
    pub(super) value: Option<&'a HostValue>,
}

impl Run<'_> {
    /// Arms the skill's hooks, unless they are armed already.
    pub(super) fn load(&mut self, entry: &Entry) -> Result<(), Error> {
        hooks::load(self.loaded, entry, false, self.workspace, self.reporter)
    }

    /// Tells the host what has failed in the workspace for want of a power.
    pub(super) fn report_missing(&mut self) {
        for (problem, hint) in std::mem::take(&mut self.workspace.missing) {
            let problem = self.workspace.secrets.mask(&problem).into_owned();
            self.reporter.lacks(problem, hint);
        }
    }

    /// Runs every armed hook of an event.
    pub(super) async fn hooks(
        &mut self,
        event: HookEvent,
        fields: Value,
        tool_use: Option<&ToolUse<'_>>,
    ) -> Verdict {
        self.hooks_from(
            0,
            Occasion {
                event,
                fields,
                tool_use,
            },
        )
        .await
    }

    /// Runs the `SessionStart` hooks of the skills after the first `inherited`.
    pub(super) async fn start(&mut self, inherited: usize, source: &str) -> Result<(), Error> {
        let occasion = Occasion {
            event: HookEvent::SessionStart,
            fields: json!({ "source": source, "trigger": source }),
            tool_use: None,
        };
        let mut verdict = self.hooks_from(inherited, occasion).await;
        verdict
            .context
            .retain(|text| !self.conversation.context.contains(text));
        self.conversation.context.extend(verdict.context);
        verdict.halt.map_or(Ok(()), |reason| Err(halted(&reason)))
    }

    /// Runs their `SessionEnd` hooks.
    pub(super) async fn end(&mut self, inherited: usize) {
        let occasion = Occasion {
            event: HookEvent::SessionEnd,
            fields: json!({ "reason": "other" }),
            tool_use: None,
        };
        self.hooks_from(inherited, occasion).await;
    }

    async fn hooks_from(&mut self, first: usize, occasion: Occasion<'_>) -> Verdict {
        let runner = HookRunner {
            workspace: self.workspace,
            reporter: self.reporter,
            is_strict: self.config.settings.strict_guards,
        };
        runner.run(&mut self.loaded[first..], occasion).await
    }
}
