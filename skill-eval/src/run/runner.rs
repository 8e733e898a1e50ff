//! The public face of a run.

use std::fmt;
use std::path::PathBuf;

use include_skill_runtime::{Hint, Invocation, Runtime};
use serde_json::Value;
use tokio::sync::Semaphore;

use super::course::Course;
use super::plan::Plan;
use super::settings::{Record, Settings};
use crate::agent::driver::Agent;
use crate::error::Error;
use crate::outcome::Outcome;
use crate::report::files;
use crate::report::summary::Summary;
use crate::suite::{Eval, Evals};

/// Runs evals with the tools, guards and settings of a host's [`Runtime`].
///
/// ```
/// use include_skill_eval::{Evals, Record, Runner, Status};
/// use include_skill_runtime::Runtime;
/// use include_skill_runtime::testing::{ScriptedModel, Turn};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let skills = tempfile::tempdir()?;
/// # let tea = skills.path().join("tea");
/// # std::fs::create_dir_all(tea.join("evals"))?;
/// # std::fs::write(tea.join("SKILL.md"), "---\nname: tea\ndescription: Brews.\n---\nBrew.")?;
/// std::fs::write(
///     tea.join("evals/evals.json"),
///     r#"[{"prompt": "How long?", "assertions": [{"type": "contains", "value": "3 minutes"}]}]"#,
/// )?;
/// let model = ScriptedModel::new([Turn::text("For 3 minutes.")]);
/// let runtime = Runtime::builder().model("test/scripted").provider(model).build()?;
///
/// let evals = Evals::load(&skills)?;
/// let runner = Runner::new(&runtime, evals.clone()).record(Record::Needed);
/// for eval in &evals {
///     assert_eq!(runner.run(eval).await.status(), Status::Passed);
/// }
/// # Ok(()) }
/// ```
#[must_use]
pub struct Runner(pub(crate) Settings);

impl Runner {
    /// A runner that replays each eval once.
    ///
    /// A skill of the runtime, such as an embedded one, is tested in place of its folder. If the
    /// runtime names no model, a replay takes the model and its options from each recording.
    pub fn new(runtime: &Runtime, evals: Evals) -> Self {
        Self(Settings::new(runtime, evals))
    }

    /// Sets when the runtime's model, or the agent, is called.
    pub fn record(mut self, record: Record) -> Self {
        self.0.record = record;
        self
    }

    /// Records with this agent, in place of the runtime's model and tools.
    pub fn agent(mut self, agent: Agent) -> Self {
        self.0.agent = Some(agent);
        self
    }

    /// Lets runs that do worse replace an eval's recordings, those that were held back earlier too.
    pub fn accept(mut self) -> Self {
        self.0.accepts = true;
        self
    }

    /// Makes up to this many runs at once.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.0.jobs = jobs.clamp(1, Semaphore::MAX_PERMITS);
        self.0.permits = Semaphore::new(self.0.jobs);
        self
    }

    /// Lets runs fail while the pass rate is at least `share`, which is from 0 to 1. That is the rate of
    /// all evals for a [`Summary`], and of each one under [`test`](Self::test).
    pub fn min_pass_rate(mut self, share: f64) -> Self {
        self.0.min_pass_rate = Some(share);
        self
    }

    /// Runs each eval this often, and at least once. Each run has a recording of its own.
    pub fn runs(mut self, runs: u32) -> Self {
        self.0.runs = runs.max(1);
        self
    }

    /// Also runs each eval without its skill, to show what the skill adds. Such a run still has the
    /// skill's siblings.
    pub fn baseline(mut self) -> Self {
        self.0.has_baseline = true;
        self
    }

    /// Has this `provider/name` grade the assertions in words, in place of the model or the agent
    /// that makes the runs. `claude` and `codex` name an [`Agent`].
    pub fn judge(mut self, model: impl Into<String>) -> Self {
        self.0.judge = Some(model.into());
        self
    }

    /// Sets a named argument of the skill, for the evals that do not set it.
    pub fn arg(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.0.arguments.insert(name.into(), value.into());
        self
    }

    /// Asks for a result that fits a JSON Schema, in the evals that have no `output_schema`.
    pub fn output_schema(mut self, schema: Value) -> Self {
        self.0.output_schema = Some(schema);
        self
    }

    /// Passes each call through `grant`, as in `|call| call.command(Command::new("git"))`.
    pub fn each_call(
        mut self,
        grant: impl Fn(Invocation<'_>) -> Invocation<'_> + Send + Sync + 'static,
    ) -> Self {
        self.0.grant = Some(Box::new(grant));
        self
    }

    /// Has `explain` word each problem that comes with a [`Hint`], as a program does that has flags
    /// where the library has methods.
    pub fn explain_with(mut self, explain: fn(&str, Option<&Hint>) -> String) -> Self {
        self.0.explain = Some(explain);
        self
    }

    /// Keeps `secret` out of recordings and reports, and from the judge.
    pub fn secret(mut self, secret: impl AsRef<str>) -> Self {
        self.0.rules.add_secret(secret.as_ref());
        self
    }

    /// Writes `grading.json`, `benchmark.json`, the files that runs made and a page to this folder.
    pub fn report(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.report = Some(folder.into());
        self
    }

    /// Runs and grades one eval. Each new recording is saved as soon as its run ends.
    pub async fn run(&self, eval: &Eval) -> Outcome {
        Course::review(&self.0, eval).await.complete().await
    }

    /// Finds out what running these evals will take, without calling a model.
    pub async fn plan<'a>(&'a self, evals: impl IntoIterator<Item = &'a Eval>) -> Plan<'a> {
        Plan::new(&self.0, evals.into_iter().collect()).await
    }

    /// Sums up the outcomes, and completes the [`report`](Self::report) if there is one.
    ///
    /// # Errors
    ///
    /// If the report cannot be written.
    pub fn summarize(&self, outcomes: &[Outcome]) -> Result<Summary, Error> {
        let summary = Summary::of(outcomes, self.0.min_pass_rate);
        if let Some(folder) = &self.0.report {
            files::write_summary(folder, &summary, outcomes, &self.0.rules)?;
        }
        Ok(summary)
    }
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner")
            .field("evals", &self.0.evals)
            .field("record", &self.0.record)
            .finish_non_exhaustive()
    }
}
