//! What happens to one eval: what can be replayed is, the rest is recorded, and the new runs replace
//! the old ones unless they do worse.

use futures_util::{StreamExt, stream};

use super::attempt::Attempt;
use super::settings::{Record, Settings};
use crate::error::{Error, ErrorKind};
use crate::grade::earlier::Earlier;
use crate::outcome::{Outcome, Run, Status};
use crate::recording::file::{Recording, Stored};
use crate::suite::{Eval, Slot};

pub(super) struct Course<'a> {
    settings: &'a Settings,
    /// As far as replays go.
    outcome: Outcome,
    /// One for each of its runs.
    steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Nothing,
    Judge,
    Run,
}

struct Step {
    need: Need,
    /// `None` if they cannot be opened.
    files: Option<Files>,
}

struct Files {
    kept: Stored,
    /// A run that is to replace `kept` is saved here until all of the eval's runs are graded.
    newer: Stored,
    /// Whether the run's result is that of `newer`.
    is_newer: bool,
}

impl<'a> Course<'a> {
    /// Replays what there is. No model is called.
    pub(super) async fn review(settings: &'a Settings, eval: &Eval) -> Self {
        let has_baseline = settings.has_baseline && !eval.is_trigger();
        let kinds = [false].into_iter().chain(has_baseline.then_some(true));
        let slots = kinds.flat_map(|is_baseline| {
            (1..=settings.runs).map(move |number| Slot {
                is_baseline,
                number,
            })
        });
        let reviews: Vec<_> = slots
            .map(|slot| {
                review(Attempt {
                    settings,
                    eval,
                    slot,
                })
            })
            .collect();
        let (runs, mut steps): (_, Vec<Step>) =
            stream::iter(reviews).buffered(settings.jobs).unzip().await;
        let outcome = Outcome {
            eval: eval.clone(),
            runs,
            is_held_back: false,
        };

        let is_tolerated = settings.min_pass_rate.is_some();
        let is_lost = !eval.is_trigger() || outcome.status() == Status::Failed;
        if settings.record == Record::Needed && is_lost && !is_tolerated {
            for (run, step) in outcome.runs.iter().zip(&mut steps) {
                let is_accepted =
                    settings.accepts && step.files.as_ref().is_some_and(|files| files.is_newer);
                if run.status() == Status::Failed && !run.slot.is_baseline && !is_accepted {
                    step.need = Need::Run;
                }
            }
        }
        Self {
            settings,
            outcome,
            steps,
        }
    }

    pub(super) fn count(&self, need: Need) -> usize {
        self.steps.iter().filter(|step| step.need == need).count()
    }

    /// Calls the model and the judge for what is left.
    pub(super) async fn complete(mut self) -> Outcome {
        let (settings, eval) = (self.settings, self.outcome.eval.clone());
        let pairs = self.outcome.runs.iter_mut().zip(&mut self.steps);
        let work: Vec<_> = pairs
            .map(|(run, step)| complete(settings, &eval, run, step))
            .collect();
        stream::iter(work)
            .buffer_unordered(settings.jobs)
            .count()
            .await;

        let is_replaced = settings.accepts || !self.outcome.has_fallen();
        for (run, step) in self.outcome.runs.iter_mut().zip(self.steps) {
            let Some(mut files) = step.files else {
                continue;
            };
            match &run.result {
                Ok(graded) if files.is_newer && is_replaced => {
                    let replaced = files.kept.save(&graded.recording);
                    if let Err(error) = replaced.and_then(|()| files.newer.remove()) {
                        run.result = Err(error);
                    }
                }
                _ => self.outcome.is_held_back |= files.newer.read().is_ok(),
            }
        }
        let explained = |mut run: Run| {
            run.result = run
                .result
                .map_err(|error| error.explained(settings.explain));
            run
        };
        self.outcome.runs = self.outcome.runs.into_iter().map(explained).collect();
        self.outcome
    }
}

async fn review(attempt: Attempt<'_>) -> (Run, Step) {
    let Attempt {
        settings,
        eval,
        slot,
    } = attempt;
    let _turn = settings.permits.acquire().await;
    let run = |result, earlier| Run {
        slot,
        result,
        earlier,
        shown_at: None,
    };
    let mut files = match eval.check().and_then(|()| Files::open(eval, slot)) {
        Ok(files) => files,
        Err(error) => {
            return (
                run(Err(error), None),
                Step {
                    need: Need::Nothing,
                    files: None,
                },
            );
        }
    };
    let mut result = match (settings.record, files.kept.read()) {
        (_, Err(error)) => Err(error),
        (Record::All, Ok(_)) => Err(Error::new(ErrorKind::Missing, "it is to be recorded again")),
        (_, Ok(kept)) => attempt.replay(kept, None).await,
    };
    // A newer run is one that was held back, or one that an interrupted command had finished.
    let is_wanted = match settings.record {
        Record::All => false,
        Record::Needed => settings.accepts || result.is_err(),
        Record::Never => settings.accepts,
    };
    if is_wanted && let Ok(newer) = files.newer.read() {
        let newer = attempt.replay(newer, None).await;
        let needs_judge =
            |result: &Result<_, Error>| result.as_ref().is_err_and(|error| error.needs_judge);
        if newer.is_ok() || (needs_judge(&newer) && !needs_judge(&result)) {
            (result, files.is_newer) = (newer, true);
        }
    }
    let need = match &result {
        Err(error) if settings.record != Record::Never => need_of(error),
        _ => Need::Nothing,
    };
    let is_stale = result
        .as_ref()
        .is_err_and(|error| error.kind() == ErrorKind::Stale && !error.needs_judge);
    let earlier = (files.is_newer || is_stale)
        .then(|| files.kept.read().ok())
        .flatten();
    let earlier = earlier.map(|kept| Earlier::of(&kept, eval, slot, &settings.rules));
    (
        run(result, earlier),
        Step {
            need,
            files: Some(files),
        },
    )
}

fn need_of(error: &Error) -> Need {
    match error.kind() {
        _ if error.needs_judge => Need::Judge,
        ErrorKind::Missing | ErrorKind::Stale | ErrorKind::Damaged => Need::Run,
        _ => Need::Nothing,
    }
}

async fn complete(settings: &Settings, eval: &Eval, run: &mut Run, step: &mut Step) {
    let Some(files) = step.files.as_mut().filter(|_| step.need != Need::Nothing) else {
        return;
    };
    let _turn = settings.permits.acquire().await;
    if let Some(cause) = settings.halt.cause() {
        run.result = Err(Error::of_runtime(
            "recording has stopped: ",
            cause.clone().into(),
        ));
        return;
    }
    let attempt = Attempt {
        settings,
        eval,
        slot: run.slot,
    };
    let earlier = |recording: &Recording| Earlier::of(recording, eval, run.slot, &settings.rules);
    let kept = files.kept.read().ok();
    if step.need == Need::Judge {
        let judged = files.current().read();
        // Another judge may think less of the run, so its verdicts wait as a new run would.
        if let Some(kept) = kept.filter(|kept| !kept.judge.is_empty()) {
            (run.earlier, files.is_newer) = (Some(earlier(&kept)), true);
        }
        run.result = match judged {
            Ok(recording) => attempt.replay(recording, Some(files.current())).await,
            Err(error) => Err(error),
        };
        return;
    }
    let mut failed = Vec::from_iter(kept.iter().cloned().chain(files.newer.read()));
    failed.retain(|recording| !run.slot.is_baseline && earlier(recording).has_failed());
    files.is_newer = kept.is_some();
    run.earlier = kept.as_ref().map(earlier);
    run.result = attempt
        .record(files.current(), kept.as_ref(), &failed)
        .await;
}

impl Files {
    fn open(eval: &Eval, slot: Slot) -> Result<Self, Error> {
        let newer = Stored::open(eval.newer_recording(slot))?;
        match newer.read() {
            Err(error) if need_of(&error) == Need::Nothing => Err(error),
            _ => Ok(Self {
                kept: Stored::open(eval.recording(slot))?,
                newer,
                is_newer: false,
            }),
        }
    }

    fn current(&mut self) -> &mut Stored {
        if self.is_newer {
            &mut self.newer
        } else {
            &mut self.kept
        }
    }
}
