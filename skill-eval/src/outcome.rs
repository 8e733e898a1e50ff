//! What became of an eval.

use std::fmt::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};

use crate::error::{Error, ErrorKind};
use crate::grade::earlier::Earlier;
use crate::grade::evidence::Grade;
use crate::recording::file::Recording;
use crate::suite::{Eval, Slot};
use crate::text::{for_terminal, mean, percent};

/// How an eval ended. Anything but `Passed` fails its test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Every assertion held.
    Passed,
    /// An assertion did not hold, or the run gave no answer.
    Failed,
    /// It has no recording.
    Missing,
    /// What the model would be sent differs from what was recorded.
    Stale,
    /// It could not be run or graded.
    Error,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Missing => "missing",
            Self::Stale => "stale",
            Self::Error => "error",
        })
    }
}

/// A file that a run made, as the report's page has it.
pub(crate) enum Shown {
    Text(String),
    /// With its media type.
    Picture(&'static str, Vec<u8>),
}

/// A run that was graded.
pub(crate) struct Graded {
    pub(crate) recording: Recording,
    pub(crate) grades: Vec<Grade>,
    /// The skills that the model turned to, if it had the choice.
    pub(crate) taken_by: Option<Vec<String>>,
    pub(crate) answer: Result<String, String>,
    /// Empty if there is no report.
    pub(crate) files: Vec<(String, Shown)>,
    pub(crate) is_replay: bool,
    pub(crate) duration: Duration,
}

impl Graded {
    pub(crate) fn passes(&self) -> usize {
        self.grades.iter().filter(|grade| grade.passed).count()
    }

    pub(crate) fn has_passed(&self) -> bool {
        self.passes() == self.grades.len()
    }

    pub(crate) fn pass_rate(&self) -> f64 {
        self.passes() as f64 / self.grades.len() as f64
    }

    /// Without the judge's.
    pub(crate) fn tokens(&self) -> u64 {
        self.recording.exchanges.usage().total_tokens()
    }

    pub(crate) fn tries(&self) -> u32 {
        self.recording.failed_tries.saturating_add(1)
    }
}

pub(crate) struct Run {
    pub(crate) slot: Slot,
    pub(crate) result: Result<Graded, Error>,
    pub(crate) earlier: Option<Earlier>,
    /// The eval whose message has shown the change that made this run stale.
    pub(crate) shown_at: Option<String>,
}

impl Run {
    pub(crate) fn status(&self) -> Status {
        match &self.result {
            Ok(graded) if graded.has_passed() => Status::Passed,
            Ok(_) => Status::Failed,
            Err(error) => match error.kind() {
                ErrorKind::Missing => Status::Missing,
                ErrorKind::Stale => Status::Stale,
                _ => Status::Error,
            },
        }
    }

    fn to_json(&self) -> Value {
        let mut run = json!({
            "configuration": self.slot.configuration(),
            "run_number": self.slot.number,
            "status": self.status().to_string(),
        });
        match &self.result {
            Err(error) => {
                run["message"] = json!(error.to_string());
                if !error.lost_tools.is_empty() {
                    run["missing_tools"] = json!(error.lost_tools);
                }
            }
            Ok(graded) => {
                run["model"] = json!(graded.recording.model);
                run["judge"] = json!(graded.recording.judge_name());
                run["tries"] = json!(graded.tries());
                if let Some(agent) = &graded.recording.agent {
                    run["agent"] = json!({
                        "name": agent.name,
                        "version": agent.version,
                        "skills_loaded": agent.loaded,
                        "tools_refused": agent.refused,
                    });
                }
                run["replayed"] = json!(graded.is_replay);
                run["pass_rate"] = json!(graded.pass_rate());
                run["tokens"] = json!(graded.tokens());
                run["taken_by"] = json!(graded.taken_by);
                run["assertion_results"] = json!(graded.grades);
            }
        }
        run
    }
}

/// What [`Runner::run`](crate::Runner::run) found. It displays as a line with the status and the
/// name, and below that what went wrong, in a form that is safe for a terminal.
pub struct Outcome {
    pub(crate) eval: Eval,
    pub(crate) runs: Vec<Run>,
    /// Whether newer runs wait beside the recordings, and have not replaced them.
    pub(crate) is_held_back: bool,
}

/// The share of the assertions that held, in the recordings that new runs replace and in those runs.
pub(crate) struct Change {
    before: f64,
    now: f64,
}

impl Outcome {
    /// The eval that was run.
    pub fn eval(&self) -> &Eval {
        &self.eval
    }

    /// How it ended. Every run with the skill must pass, or for a trigger more than half of them.
    /// A run without the skill may fail.
    pub fn status(&self) -> Status {
        let count = |status| {
            self.runs
                .iter()
                .filter(|run| run.status() == status)
                .count()
        };
        let faults = [Status::Error, Status::Stale, Status::Missing];
        if let Some(fault) = faults.into_iter().find(|fault| count(*fault) > 0) {
            return fault;
        }
        let total = self.graded(false).count();
        let passes = self.graded(false).filter(|run| run.has_passed()).count();
        if passes == total || (self.eval.is_trigger() && 2 * passes > total) {
            Status::Passed
        } else {
            Status::Failed
        }
    }

    /// The outcome as one object, with the grades of each run.
    pub fn to_json(&self) -> Value {
        json!({
            "name": self.eval.name(),
            "skill": self.eval.skill(),
            "id": self.eval.case.id,
            "status": self.status().to_string(),
            "pass_rate": self.pass_rate(),
            "change": self.change().map(|change| json!({ "before": change.before, "now": change.now })),
            "awaits_accept": self.is_held_back,
            "runs": self.runs.iter().map(Run::to_json).collect::<Vec<_>>(),
        })
    }

    pub(crate) fn graded(&self, is_baseline: bool) -> impl Iterator<Item = &Graded> {
        let runs = self.runs.iter();
        runs.filter(move |run| run.slot.is_baseline == is_baseline)
            .filter_map(|run| run.result.as_ref().ok())
    }

    /// The mean over the runs with the skill.
    pub(crate) fn pass_rate(&self) -> Option<f64> {
        mean(
            &self
                .graded(false)
                .map(Graded::pass_rate)
                .collect::<Vec<_>>(),
        )
    }

    /// Whether every run was graded, and they reach this pass rate.
    pub(crate) fn reaches(&self, share: f64) -> bool {
        self.runs.iter().all(|run| run.result.is_ok())
            && self.pass_rate().is_some_and(|rate| reaches(rate, share))
    }

    /// It leaves out the assertions that only one side has a verdict on.
    pub(crate) fn change(&self) -> Option<Change> {
        let (mut before, mut now, mut is_new) = (Vec::new(), Vec::new(), false);
        for run in self.runs.iter().filter(|run| !run.slot.is_baseline) {
            let Ok(graded) = &run.result else { continue };
            is_new |= run.earlier.is_some();
            for (index, grade) in graded.grades.iter().enumerate() {
                let verdict = match &run.earlier {
                    Some(earlier) => earlier.verdicts.get(index).copied().flatten(),
                    None => graded.is_replay.then_some(grade.passed),
                };
                before.extend(verdict.map(f64::from));
                now.extend(verdict.map(|_| f64::from(grade.passed)));
            }
        }
        let (before, now) = (mean(&before)?, mean(&now)?);
        is_new.then_some(Change { before, now })
    }

    /// Whether the new runs do worse than the recordings, so that the eval does not pass.
    pub(crate) fn has_fallen(&self) -> bool {
        self.status() != Status::Passed
            && self
                .change()
                .is_some_and(|change| change.now < change.before)
    }

    /// What a reader should know beside the verdicts.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(Change { before, now }) = self.change() {
            notes.push(format!(
                "pass rate: {} before, {} now",
                percent(before),
                percent(now)
            ));
        }
        if self.is_held_back {
            notes.push("the old recording is kept until the newer run is accepted".to_owned());
        }
        for run in &self.runs {
            let (label, Ok(graded)) = (self.label(run), &run.result) else {
                continue;
            };
            if graded.tries() > 1 {
                notes.push(format!("{label}this took {} tries", graded.tries()));
            }
            let Some(agent) = &graded.recording.agent else {
                continue;
            };
            if !agent.refused.is_empty() {
                let tools = agent.refused.join(", ");
                notes.push(format!(
                    "{label}the permissions of {} refused {tools}",
                    agent.name
                ));
            }
            let is_loaded = agent.loaded.iter().any(|name| name == self.eval.skill());
            if self.eval.case.should_trigger.is_none() && !run.slot.is_baseline && !is_loaded {
                notes.push(format!("{label}{} did not load the skill", agent.name));
            }
        }
        notes
    }

    fn label(&self, run: &Run) -> String {
        match run.slot {
            _ if self.runs.len() == 1 => String::new(),
            Slot {
                is_baseline: false,
                number,
            } => format!("run {number}: "),
            Slot { number, .. } => format!("run {number} without the skill: "),
        }
    }

    /// What went wrong in each run that counts.
    fn faults(&self) -> String {
        let mut text = String::new();
        let mut last_error = None;
        for run in &self.runs {
            let label = self.label(run);
            match &run.result {
                Err(error) => {
                    let message = match &run.shown_at {
                        Some(eval) if *eval == self.eval.name() => continue,
                        Some(eval) => format!("the same change as in {eval}"),
                        None => error.to_string(),
                    };
                    if last_error.replace(message.clone()).as_ref() != Some(&message) {
                        _ = writeln!(text, "{label}{message}");
                    }
                }
                Ok(_) if run.slot.is_baseline => {}
                Ok(graded) => {
                    for grade in graded.grades.iter().filter(|grade| !grade.passed) {
                        let how = if grade.model_graded {
                            " (model-graded)"
                        } else {
                            ""
                        };
                        let evidence = grade.evidence.replace('\n', "\n  ");
                        _ = writeln!(text, "{label}not met{how}: {}\n  {evidence}", grade.text);
                    }
                }
            }
        }
        text
    }
}

/// A mean of shares may miss by a rounding error.
pub(crate) fn reaches(rate: f64, share: f64) -> bool {
    rate >= share - 1e-9
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = self.status();
        let mut text = format!("{status:<7} {}", self.eval.name());
        let faults = (status != Status::Passed).then(|| self.faults());
        let notes = self.notes().join("\n");
        for line in faults
            .iter()
            .flat_map(|faults| faults.lines())
            .chain(notes.lines())
        {
            write!(text, "\n        {line}")?;
        }
        f.write_str(&for_terminal(&text))
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
