//! Runs many evals: says beforehand what that takes, and gives their outcomes in order.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};

use super::course::{Course, Need};
use super::needs;
use super::settings::{Record, Settings};
use crate::error::{Error, ErrorKind};
use crate::outcome::Outcome;
use crate::recording::difference;
use crate::suite::{Eval, Slot};
use crate::text::{count, for_terminal};

/// Evals that are about to be run. It displays as what a user should know before that: how many runs
/// will call a model, and what a baseline still has. It may display as nothing.
///
/// ```
/// use include_skill_eval::{Evals, Runner};
/// use include_skill_runtime::Runtime;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let evals = Evals::load("../skills/severity-triage")?;
/// let runner = Runner::new(&Runtime::builder().build()?, evals.clone()).jobs(4);
/// let mut plan = runner.plan(&evals).await;
/// eprintln!("{plan}");
/// while let Some(outcome) = plan.next().await {
///     println!("{outcome}");
/// }
/// plan.finish()?;
/// # Ok(()) }
/// ```
#[must_use]
pub struct Plan<'a> {
    settings: &'a Settings,
    notes: Vec<String>,
    ungranted: BTreeMap<String, Vec<&'a Eval>>,
    /// Each with its place in the order. `None` is for one that was left out after a halt.
    ending: BoxStream<'a, (usize, Option<Outcome>)>,
    ended: BTreeMap<usize, Option<Outcome>>,
    given: usize,
    left_out: usize,
    /// The eval that first showed each change.
    shown: HashMap<String, String>,
}

impl<'a> Plan<'a> {
    pub(super) async fn new(settings: &'a Settings, evals: Vec<&'a Eval>) -> Self {
        let ungranted = needs::ungranted(settings, &evals).await;
        let mut notes = Vec::new();
        let mut work = Vec::new();
        if settings.record == Record::Never {
            for &eval in &evals {
                work.push(
                    async move { Some(review(settings, eval).await.complete().await) }.boxed(),
                );
            }
        } else {
            let courses = review_all(settings, &evals).await;
            notes.push(cost(settings, &courses));
            for course in courses {
                work.push(unless_halted(settings, course).boxed());
            }
        }
        notes.extend(baseline(settings, &evals));
        let numbered = work.into_iter().enumerate();
        let work: Vec<_> = numbered
            .map(|(index, work)| async move { (index, work.await) })
            .collect();
        Self {
            settings,
            notes,
            ungranted,
            ending: stream::iter(work).buffer_unordered(settings.jobs).boxed(),
            ended: BTreeMap::new(),
            given: 0,
            left_out: 0,
            shown: HashMap::new(),
        }
    }

    /// Each tool that the runtime does not grant, with the evals that need it: their skill's
    /// `allowed-tools` or one of their assertions names it.
    pub fn ungranted(&self) -> impl Iterator<Item = (&str, &[&'a Eval])> {
        self.ungranted
            .iter()
            .map(|(tool, evals)| (&**tool, &**evals))
    }

    /// The outcome of the next eval. A change that an earlier one has displayed is not displayed again.
    pub async fn next(&mut self) -> Option<Outcome> {
        let mut outcome = loop {
            let Some(outcome) = self.ended.remove(&self.given) else {
                self.ended.extend([self.ending.next().await?]);
                continue;
            };
            self.given += 1;
            match outcome {
                Some(outcome) => break outcome,
                None => self.left_out += 1,
            }
        };
        for run in &mut outcome.runs {
            if let Some(error) = run
                .result
                .as_ref()
                .err()
                .filter(|error| error.kind() == ErrorKind::Stale)
            {
                let gist = difference::gist(&error.to_string());
                run.shown_at = self.shown.get(&gist).cloned();
                self.shown
                    .entry(gist)
                    .or_insert_with(|| outcome.eval.name());
            }
        }
        Some(outcome)
    }

    /// Whether an error of authentication or quota has stopped the recording.
    pub fn has_stopped(&self) -> bool {
        self.settings.halt.cause().is_some()
    }

    /// Says whether recording went on to its end.
    ///
    /// # Errors
    ///
    /// If an error of authentication or quota stopped it. The evals that were left got no outcome.
    pub fn finish(self) -> Result<(), Error> {
        let Some(cause) = self.settings.halt.cause() else {
            return Ok(());
        };
        let context = format!(
            "recording stopped with {} left: ",
            count(self.left_out, "eval")
        );
        let error = Error::of_runtime(&context, cause.clone().into());
        let message = error.explained(self.settings.explain).to_string();
        Err(Error::new(
            ErrorKind::Runtime,
            for_terminal(&self.settings.rules.mask(&message)),
        ))
    }
}

async fn review<'a>(settings: &'a Settings, eval: &'a Eval) -> Course<'a> {
    // A replay may never wait, and its caller may be watching for a signal.
    tokio::task::yield_now().await;
    Course::review(settings, eval).await
}

/// Boxed, since the compiler cannot otherwise tell that a plan's future is `Send`.
fn review_all<'a>(settings: &'a Settings, evals: &[&'a Eval]) -> BoxFuture<'a, Vec<Course<'a>>> {
    let reviews: Vec<_> = evals.iter().map(|eval| review(settings, eval)).collect();
    stream::iter(reviews)
        .buffered(settings.jobs)
        .collect()
        .boxed()
}

async fn unless_halted(settings: &Settings, course: Course<'_>) -> Option<Outcome> {
    let needs_model = course.count(Need::Run) + course.count(Need::Judge) > 0;
    match needs_model && settings.halt.cause().is_some() {
        true => None,
        false => Some(course.complete().await),
    }
}

fn cost(settings: &Settings, courses: &[Course<'_>]) -> String {
    let total = |need| {
        courses
            .iter()
            .map(|course| course.count(need))
            .sum::<usize>()
    };
    let agent = settings.agent.as_ref().map(|agent| agent.name());
    let maker = agent
        .or(settings.defaults.model.as_deref())
        .unwrap_or("no model");
    let mut text = format!("recording {} with {maker}", count(total(Need::Run), "run"));
    if let Some(judge) = (settings.judge.as_ref().or(settings.defaults.model.as_ref()))
        .filter(|judge| *judge != maker)
    {
        text += &format!(", judged by {judge}");
    }
    if total(Need::Judge) > 0 {
        text += &format!("; {} more will only be judged again", total(Need::Judge));
    }
    text
}

fn baseline(settings: &Settings, evals: &[&Eval]) -> Option<String> {
    let slot = Slot {
        is_baseline: true,
        number: 1,
    };
    let (mut seen, mut names) = (BTreeSet::new(), BTreeSet::new());
    for eval in evals
        .iter()
        .filter(|eval| settings.has_baseline && !eval.is_trigger())
    {
        if seen.insert((eval.skill(), eval.case.should_trigger.is_some()))
            && let Ok(skills) = settings.catalog.for_run(eval, slot, None, false)
        {
            names.extend(skills.offered.iter().map(|skill| skill.name().to_owned()));
        }
    }
    let mut names = Vec::from_iter(names);
    if names.len() > 8 {
        names[7] = format!("and {} more", names.len() - 7);
        names.truncate(8);
    }
    (!names.is_empty()).then(|| {
        format!(
            "note: a baseline still has the sibling skills: {}",
            names.join(", ")
        )
    })
}

impl fmt::Display for Plan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&for_terminal(&self.notes.join("\n")))
    }
}

impl fmt::Debug for Plan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("notes", &self.notes)
            .finish_non_exhaustive()
    }
}
