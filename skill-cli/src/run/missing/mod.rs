//! Says what a run lacks, and which flag gives it. Each flag is named once.

mod guess;
mod ignored;
mod symptoms;
mod user_files;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use include_skill_runtime::{EventKind, Hint};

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
    /// What the skill that is called appears to need.
    needs: Vec<Need>,
}

impl State {
    fn has_told(&self, flag: &str) -> bool {
        self.told.iter().any(|told| told.contains(flag))
    }
}

impl Missing {
    pub(super) fn expect(&self, needs: &[Need]) {
        self.state().needs = needs.to_vec();
    }

    pub(super) fn observe(&self, kind: &EventKind, powers: &Powers) {
        match kind {
            EventKind::PowerMissing {
                problem,
                hint: hint @ Hint::ProcessTime,
                ..
            } => {
                // Many programs wait for a network that is not there, and more time would not help.
                const CONNECTIONS: [&str; 2] = ["--network", "--loopback"];
                self.tell_needs(|flag| CONNECTIONS.contains(&flag));
                let is_cut_off = CONNECTIONS
                    .iter()
                    .any(|flag| self.state().has_told(&format!("`{flag}`")));
                let condition = if is_cut_off {
                    "only if it still does, "
                } else {
                    ""
                };
                flags::advice(hint)
                    .inspect(|advice| self.tell(problem, &format!("{condition}{advice}")));
            }
            EventKind::PowerMissing { problem, hint, .. } => {
                flags::advice(hint).inspect(|advice| self.tell(problem, advice));
            }
            EventKind::ToolCalled { input, .. } => self.state().input = input.to_string(),
            EventKind::ToolFinished {
                output, is_error, ..
            } => {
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
    /// A run that lacked it may look fine: a model does not ask for a tool that it was not offered,
    /// and a script may fail with exit code 0.
    pub(super) fn conclude(&self) {
        self.tell_needs(|_| true);
    }

    fn tell_needs(&self, is_due: impl Fn(&str) -> bool) {
        let needs = self.state().needs.clone();
        for need in needs.iter().filter(|need| is_due(&need.flag)) {
            let problem = format!("the skill appears to {}", need.purpose);
            self.tell(&problem, &format!("add `{}`", need.flag));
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
        if !state.has_told(&flag) {
            state.told.insert(advice.to_owned());
            terminal::note(&format!("missing: {problem}; {advice}"));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
