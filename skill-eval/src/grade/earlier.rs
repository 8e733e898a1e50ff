//! How a recording fared, told without a replay, since it may be stale by now.

use super::{checks, judge, trigger};
use crate::recording::file::Recording;
use crate::recording::scrub::Rules;
use crate::suite::{Eval, Slot};

/// The recording that a run replaces, or failed to replay.
pub(crate) struct Earlier {
    pub(crate) maker: String,
    pub(crate) answer: Option<String>,
    /// One for each of the eval's grades today. `None` for an assertion that is newer.
    pub(crate) verdicts: Vec<Option<bool>>,
}

impl Earlier {
    pub(crate) fn of(recording: &Recording, eval: &Eval, slot: Slot, rules: &Rules) -> Self {
        let (tape, agent) = (&recording.exchanges, recording.agent.as_ref());
        let has_failed = agent.is_some_and(|run| run.failure.is_some());
        let answer = tape.answer().filter(|_| !has_failed);
        let is_taken = match agent {
            Some(run) => run.loaded.iter().any(|name| name == eval.skill()),
            None => {
                let called = tape
                    .calls()
                    .map(|call| trigger::wanted(&call.name, &call.arguments));
                called
                    .chain([trigger::typed(eval)])
                    .any(|name| name == Some(eval.skill()))
            }
        };
        let is_wanted = eval.case.should_trigger.filter(|_| !slot.is_baseline);
        let of_trigger = is_wanted.map(|is_wanted| Some(is_wanted == is_taken));
        let calls = Vec::from_iter(tape.calls().cloned());
        let of_assertions = eval.case.assertions.iter().map(|assertion| {
            let text = rules.mask(&assertion.text);
            match (&assertion.check, &answer) {
                (_, None) => Some(false),
                (None, _) => judge::recorded_verdict(&recording.judge, &text),
                // The first recordings kept no such verdict, and what is committed has mostly passed.
                (Some(check), _) if checks::needs_workspace(check) => {
                    let kept = recording.checks.get(&text).copied();
                    kept.or(recording.checks.is_empty().then_some(true))
                }
                (Some(check), Some(answer)) => checks::holds(check, answer, eval, &calls, rules),
            }
        });
        Self {
            maker: recording.maker(),
            verdicts: of_trigger.into_iter().chain(of_assertions).collect(),
            answer: answer.map(|answer| rules.mask(&answer)),
        }
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.verdicts.contains(&Some(false))
    }
}
