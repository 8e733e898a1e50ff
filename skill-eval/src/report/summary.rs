//! Pass rates and tokens, with and without the skill.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::{Value, json};

use crate::outcome::{Graded, Outcome, Status, reaches};
use crate::text::{count, for_terminal, mean, percent};

const STATUSES: [Status; 5] = [
    Status::Passed,
    Status::Failed,
    Status::Stale,
    Status::Missing,
    Status::Error,
];

/// What [`Runner::summarize`](crate::Runner::summarize) counts. It displays as a table.
#[derive(Debug)]
pub struct Summary {
    pub(super) skills: BTreeMap<String, Tally>,
    pub(super) total: Tally,
    min_pass_rate: Option<f64>,
}

#[derive(Debug, Default)]
pub(super) struct Tally {
    statuses: Vec<Status>,
    /// Whether each trigger passed. Triggers have no baseline, so they are not among the samples.
    triggers: Vec<bool>,
    with_skill: Samples,
    without_skill: Samples,
    models: BTreeSet<String>,
    judges: BTreeSet<String>,
    replayed: usize,
    recorded: usize,
    /// The replays of an agent's runs.
    regraded: usize,
    /// The runs that failed and were recorded again.
    failed_tries: usize,
    held_back: usize,
}

/// One value for each run.
#[derive(Debug, Default)]
struct Samples {
    pass_rates: Vec<f64>,
    seconds: Vec<f64>,
    tokens: Vec<f64>,
}

impl Summary {
    pub(crate) fn of(outcomes: &[Outcome], min_pass_rate: Option<f64>) -> Self {
        let (mut skills, mut total) = (BTreeMap::<_, Tally>::new(), Tally::default());
        for outcome in outcomes {
            skills
                .entry(outcome.eval.skill().to_owned())
                .or_default()
                .add(outcome);
            total.add(outcome);
        }
        Self {
            skills,
            total,
            min_pass_rate,
        }
    }

    /// Whether there were evals, and all of them passed. With a
    /// [`min_pass_rate`](crate::Runner::min_pass_rate), some may have failed.
    pub fn has_passed(&self) -> bool {
        let (total, gate) = (&self.total, self.min_pass_rate);
        let is_allowed = |status: &Status| {
            *status == Status::Passed || (*status == Status::Failed && gate.is_some())
        };
        !total.statuses.is_empty()
            && total.statuses.iter().all(is_allowed)
            && total
                .rates()
                .all(|(_, rate)| reaches(rate, gate.unwrap_or_default()))
    }

    /// The headings, and a row for each skill. A column with nothing in it is left out.
    pub(super) fn rows(&self) -> Vec<Vec<String>> {
        let cells = self.total.cells();
        let is_shown = |column: &usize| cells[*column].1.is_some();
        let columns: Vec<_> = (0..cells.len()).filter(is_shown).collect();
        let headings = columns.iter().map(|&column| cells[column].0.to_owned());
        let mut rows = vec![["skill".to_owned()].into_iter().chain(headings).collect()];
        for (skill, tally) in &self.skills {
            let cells = tally.cells();
            let cell = |&column: &usize| cells[column].1.clone().unwrap_or("-".to_owned());
            rows.push(
                [skill.clone()]
                    .into_iter()
                    .chain(columns.iter().map(cell))
                    .collect(),
            );
        }
        rows
    }

    /// `3 passed, 1 stale; runs: 2 replayed, 1 recorded; model: openai/gpt-5.5`, and a line for each caveat.
    pub(super) fn conclusion(&self) -> String {
        let total = &self.total;
        let counts = STATUSES.iter().filter_map(|status| {
            let count = total
                .statuses
                .iter()
                .filter(|other| *other == status)
                .count();
            (count > 0 || *status == Status::Passed).then(|| format!("{count} {status}"))
        });
        let mut text = counts.collect::<Vec<_>>().join(", ");
        text += &format!(
            "; runs: {} replayed, {} recorded",
            total.replayed, total.recorded
        );
        for (label, names) in [("model", &total.models), ("model-graded by", &total.judges)] {
            if !names.is_empty() {
                text += &format!("; {label}: {}", Vec::from_iter(names.clone()).join(", "));
            }
        }
        if total.failed_tries > 0 {
            let (runs, failed) = (total.replayed + total.recorded, total.failed_tries);
            text += &format!(
                "\n{} tries for {}: {failed} failed and were recorded again",
                runs + failed,
                count(runs, "run")
            );
        }
        if total.held_back > 0 {
            text += &format!(
                "\n{} kept the old recording over a newer run",
                count(total.held_back, "eval")
            );
        }
        if total.regraded > 0 {
            text += "\nan agent's recordings were graded again; the skill's scripts do not run in such a replay";
        }
        if let Some(gate) = self.min_pass_rate {
            for (name, rate) in total.rates() {
                let verb = if reaches(rate, gate) {
                    "reaches"
                } else {
                    "is below"
                };
                text += &format!(
                    "\n{name}, {:.1}%, {verb} the minimum of {:.1}%",
                    100.0 * rate,
                    100.0 * gate
                );
            }
        }
        text
    }
}

impl Tally {
    /// What a minimum is held against.
    fn rates(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let triggers: Vec<_> = self.triggers.iter().copied().map(f64::from).collect();
        let rates = [
            ("the pass rate", mean(&self.with_skill.pass_rates)),
            ("the share of triggers that passed", mean(&triggers)),
        ];
        rates
            .into_iter()
            .filter_map(|(name, rate)| Some((name, rate?)))
    }

    fn add(&mut self, outcome: &Outcome) {
        self.statuses.push(outcome.status());
        self.held_back += usize::from(outcome.is_held_back);
        for run in outcome.graded(false).chain(outcome.graded(true)) {
            self.models.insert(run.recording.maker());
            self.judges
                .extend(run.recording.judge_name().map(str::to_owned));
            self.failed_tries += run.recording.failed_tries as usize;
            self.regraded += usize::from(run.is_replay && run.recording.agent.is_some());
            self.replayed += usize::from(run.is_replay);
            self.recorded += usize::from(!run.is_replay);
        }
        if outcome.eval.is_trigger() {
            self.triggers.push(outcome.status() == Status::Passed);
        } else if outcome.runs.iter().all(|run| run.result.is_ok()) {
            // A difference means something only between runs of the same evals.
            outcome
                .graded(false)
                .for_each(|run| self.with_skill.add(run));
            outcome
                .graded(true)
                .for_each(|run| self.without_skill.add(run));
        }
    }

    fn passed(&self) -> usize {
        self.statuses
            .iter()
            .filter(|status| **status == Status::Passed)
            .count()
    }

    fn triggers_passed(&self) -> usize {
        self.triggers.iter().filter(|passed| **passed).count()
    }

    /// The mean with the skill, less the mean without it.
    fn delta(&self, of: fn(&Samples) -> &[f64]) -> Option<f64> {
        Some(mean(of(&self.with_skill))? - mean(of(&self.without_skill))?)
    }

    fn cells(&self) -> [(&'static str, Option<String>); 8] {
        let whole = |tokens: f64| format!("{tokens:.0}");
        let (with, without) = (&self.with_skill, &self.without_skill);
        let triggers = format!("{}/{}", self.triggers_passed(), self.triggers.len());
        let gain = self.delta(|samples| &samples.pass_rates);
        let cost = self.delta(|samples| &samples.tokens);
        [
            (
                "passed",
                Some(format!("{}/{}", self.passed(), self.statuses.len())),
            ),
            ("triggers", (!self.triggers.is_empty()).then_some(triggers)),
            ("pass rate", mean(&with.pass_rates).map(percent)),
            ("without", mean(&without.pass_rates).map(percent)),
            (
                "difference",
                gain.map(|gain| format!("{:+.0}%", 100.0 * gain)),
            ),
            ("tokens", mean(&with.tokens).map(whole)),
            ("without", mean(&without.tokens).map(whole)),
            ("difference", cost.map(|cost| format!("{cost:+.0}"))),
        ]
    }

    pub(super) fn benchmark(&self) -> Value {
        let mut summary = json!({});
        for (key, samples) in [
            ("with_skill", &self.with_skill),
            ("without_skill", &self.without_skill),
        ] {
            if !samples.tokens.is_empty() {
                summary[key] = json!({
                    "pass_rate": spread(&samples.pass_rates),
                    "time_seconds": spread(&samples.seconds),
                    "tokens": spread(&samples.tokens),
                });
            }
        }
        if let Some(pass_rate) = self.delta(|samples| &samples.pass_rates) {
            summary["delta"] = json!({
                "pass_rate": rounded(pass_rate),
                "time_seconds": self.delta(|samples| &samples.seconds).map(rounded),
                "tokens": self.delta(|samples| &samples.tokens).map(rounded),
            });
        }
        json!({
            "metadata": {
                "models": self.models,
                "judges": self.judges,
                "runs_replayed": self.replayed,
                "runs_recorded": self.recorded,
                "failed_tries": self.failed_tries,
            },
            "evals": { "passed": self.passed(), "total": self.statuses.len() },
            "triggers": { "passed": self.triggers_passed(), "total": self.triggers.len() },
            "run_summary": summary,
        })
    }
}

impl Samples {
    fn add(&mut self, run: &Graded) {
        self.pass_rates.push(run.pass_rate());
        self.seconds.push(run.duration.as_secs_f64());
        self.tokens.push(run.tokens() as f64);
    }
}

/// The mean, and the standard deviation of a sample.
fn spread(values: &[f64]) -> Value {
    let mean = mean(values).unwrap_or_default();
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let stddev = (squares / (values.len().max(2) - 1) as f64).sqrt();
    json!({ "mean": rounded(mean), "stddev": rounded(stddev) })
}

fn rounded(value: f64) -> f64 {
    (value * 10_000.0).round() / 10_000.0
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rows();
        let width = |column: usize| {
            let widths = rows.iter().map(|row| row[column].chars().count());
            widths.max().unwrap_or_default()
        };
        let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
        for row in &rows {
            write!(f, "{:<1$}", for_terminal(&row[0]), widths[0])?;
            for (cell, width) in row.iter().zip(&widths).skip(1) {
                write!(f, "  {cell:>width$}")?;
            }
            writeln!(f)?;
        }
        write!(f, "\n{}", for_terminal(&self.conclusion()))
    }
}
