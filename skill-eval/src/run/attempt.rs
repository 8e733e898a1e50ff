//! Takes one run from its start to its grades.

use std::time::Instant;

use super::done::{Done, Task};
use super::settings::Settings;
use super::{in_agent, in_runtime};
use crate::error::{Error, ErrorKind};
use crate::grade::evidence::Evidence;
use crate::grade::judge::Judge;
use crate::grade::verdicts;
use crate::outcome::Graded;
use crate::recording::file::{Recording, Stored};
use crate::recording::scrub::{Scrubber, rewrite};
use crate::report::files;
use crate::suite::{Eval, Slot};

pub(super) struct Attempt<'a> {
    pub(super) settings: &'a Settings,
    pub(super) eval: &'a Eval,
    pub(super) slot: Slot,
}

impl Attempt<'_> {
    /// The judge may be called only if there is a `file` to save its verdicts to.
    pub(super) async fn replay(
        &self,
        recorded: Recording,
        file: Option<&mut Stored>,
    ) -> Result<Graded, Error> {
        let started = Instant::now();
        let task = self.task(Some(&recorded), true)?;
        let agent = self.settings.agent.as_ref().map(|agent| agent.name());
        let named = agent.or(self.settings.defaults.model.as_deref());
        let done = match (&recorded.agent, agent) {
            (None, None) => in_runtime::perform(&task, Some(recorded)).await?,
            (Some(run), _) if named.is_none_or(|name| name == run.name) => {
                in_agent::replay(&task, recorded)?
            }
            _ => {
                let (before, now) = (recorded.maker(), named.unwrap_or_default());
                let message = format!("it was recorded with {before}, and is now run with {now}");
                return Err(Error::new(ErrorKind::Stale, message));
            }
        };
        self.grade(&task, done, file, false, started).await
    }

    /// Makes a new run, and saves it to `file`. `earlier` is what it replaces, and `failed` are the
    /// recordings that it is another try at, unless they started differently.
    pub(super) async fn record(
        &self,
        file: &mut Stored,
        earlier: Option<&Recording>,
        failed: &[Recording],
    ) -> Result<Graded, Error> {
        let (task, started) = (self.task(earlier, false)?, Instant::now());
        let mut done = match &self.settings.agent {
            Some(agent) => in_agent::record(&task, agent).await?,
            None => in_runtime::perform(&task, None).await?,
        };
        let recording = &mut done.recording;
        let tries = failed.iter().filter(|failed| failed.starts_as(recording));
        recording.failed_tries = (tries
            .map(|failed| failed.failed_tries.saturating_add(1))
            .max())
        .unwrap_or(0);
        recording.skills.clone_from(&task.skills.places);
        self.grade(&task, done, Some(file), true, started).await
    }

    fn task(&self, earlier: Option<&Recording>, is_replay: bool) -> Result<Task<'_>, Error> {
        let Self {
            settings,
            eval,
            slot,
        } = *self;
        Ok(Task {
            settings,
            eval,
            skills: settings.catalog.for_run(eval, slot, earlier, is_replay)?,
            rules: settings.rules_for(eval)?,
        })
    }

    async fn grade(
        &self,
        task: &Task<'_>,
        mut done: Done,
        file: Option<&mut Stored>,
        is_new: bool,
        started: Instant,
    ) -> Result<Graded, Error> {
        let session = done.session.take();
        let clean = |text: &str| {
            let text = session
                .as_ref()
                .map_or_else(|| text.to_owned(), |session| session.__mask(text));
            Scrubber::new(&task.rules).without_paths(&task.rules.mask_known(&text))
        };
        let graded = self
            .grade_with(task, done, file, is_new, started, &clean)
            .await;
        if let Some(session) = session {
            let closed = session.close().await;
            return graded.and_then(|graded| Ok(closed.map(|()| graded)?));
        }
        graded
    }

    async fn grade_with(
        &self,
        task: &Task<'_>,
        done: Done,
        mut file: Option<&mut Stored>,
        is_new: bool,
        started: Instant,
        clean: &(dyn Fn(&str) -> String + Sync),
    ) -> Result<Graded, Error> {
        let Self {
            settings,
            eval,
            slot,
        } = *self;
        let (duration, mut recording) = (started.elapsed(), done.recording);
        if is_new && let Some(file) = &mut file {
            // What the model was paid for is kept even if the judge fails.
            file.save(&recording)?;
        }
        let answer = done.answer.as_deref().map(clean).map_err(|why| clean(why));
        let had_choice = eval.case.should_trigger.is_some() && !slot.is_baseline;
        let taken_by = had_choice.then_some(done.loaded);
        let mut scrubber = Scrubber::new(&task.rules);
        scrubber.credentials = done.credentials;
        let mut calls = Vec::from_iter(recording.exchanges.calls().cloned());
        for call in &mut calls {
            call.arguments = rewrite(&call.arguments, &mut |text| scrubber.fill(text));
        }
        let evidence = Evidence {
            calls: &calls,
            eval,
            answer: &answer,
            taken_by: taken_by.as_deref(),
            others: &[&*task.skills.offered, &task.skills.beside].concat(),
            tape: &recording.exchanges,
            workspace: &done.workspace,
            rules: &task.rules,
            clean,
        };
        let judge = Judge {
            bench: settings.bench(),
            recorded: &recording.judge,
            may_call: file.is_some(),
        };
        let verdicts = verdicts::grade(&evidence, &settings.runtime, &judge).await?;
        let outputs = settings.report.as_ref().map(|_| files::outputs(&evidence));
        let has_more = verdicts.new_tape.is_some() || (is_new && !verdicts.of_workspace.is_empty());
        if has_more && let Some(file) = file {
            recording.judge = verdicts.new_tape.unwrap_or(recording.judge);
            recording.checks = verdicts.of_workspace;
            file.save(&recording)?;
        }
        let graded = Graded {
            recording,
            grades: verdicts.grades,
            taken_by,
            answer,
            files: outputs.as_deref().map(files::shown).unwrap_or_default(),
            is_replay: !is_new,
            duration,
        };
        if let Some((report, outputs)) = settings.report.as_ref().zip(outputs) {
            let folder = files::run_folder(report, eval, slot, settings.runs);
            files::write_run(&folder, &graded, &outputs)?;
        }
        Ok(graded)
    }
}
