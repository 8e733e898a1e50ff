//! Says what a run lacks, and which flag gives it. Each flag is named once.

mod guess;
mod ignored;
mod symptoms;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use include_skill_runtime::EventKind;

pub(super) use self::guess::{Need, needs};
pub(super) use self::ignored::warn_of_ignored;
use super::flags;
use super::powers::Powers;
use crate::terminal;

#[derive(Default)]
pub(super) struct Missing(Mutex<State>);

#[derive(Default)]
struct State {
    /// The advice that has been given.
    told: BTreeSet<String>,
    /// The arguments of the tool call that is running.
    input: String,
    /// Whether a tool call has failed, for whatever reason.
    has_failed: bool,
}

impl State {
    fn has_lacked(&self) -> bool {
        self.has_failed || !self.told.is_empty()
    }
}

impl Missing {
    pub(super) fn observe(&self, kind: &EventKind, powers: &Powers) {
        match kind {
            EventKind::PowerMissing { problem, hint, .. } => {
                flags::advice(hint).inspect(|advice| self.tell(problem, advice));
            }
            EventKind::ToolCalled { input, .. } => self.state().input = input.to_string(),
            EventKind::ToolFinished {
                output, is_error, ..
            } => {
                self.state().has_failed |= is_error;
                let input = std::mem::take(&mut self.state().input);
                for (problem, advice) in symptoms::read(&input, output, *is_error, powers) {
                    self.tell(&problem, &advice);
                }
            }
            _ => {}
        }
    }

    /// Ends a run with what its skill appears to need.
    ///
    /// A model does not ask for a tool that it was not offered, so those are always named. The rest
    /// would be noise after a run that went well, and spares a try after one that did not.
    pub(super) fn conclude(&self, needs: &[Need]) {
        let has_lacked = self.state().has_lacked();
        if has_lacked || needs.iter().any(|need| need.is_tool) {
            for need in needs {
                let problem = format!("the skill appears to {}", need.purpose);
                self.tell(&problem, &format!("add `{}`", need.flag));
            }
        }
    }

    /// Keeps from repeating what a dry run has listed.
    pub(super) fn listed(&self, needs: &[Need]) {
        let advice = needs.iter().map(|need| format!("add `{}`", need.flag));
        self.state().told.extend(advice);
    }

    fn tell(&self, problem: &str, advice: &str) {
        let mut state = self.state();
        // Some advice offers a choice of flags.
        let flag = advice
            .split('`')
            .nth(1)
            .map_or_else(|| advice.to_owned(), |flag| format!("`{flag}`"));
        if !state.told.iter().any(|told| told.contains(&flag)) {
            state.told.insert(advice.to_owned());
            terminal::note(&format!("missing: {problem}; {advice}"));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
