//! What the host chose, which every run shares.

use std::path::PathBuf;
use std::sync::Arc;

use include_skill_runtime::__private::Defaults;
use include_skill_runtime::model::Model;
use include_skill_runtime::{Invocation, ResultMode, Runtime};
use serde_json::{Map, Value};
use tokio::sync::Semaphore;

use super::catalog::Catalog;
use super::halt::Halt;
use crate::agent::driver::{Agent, AsJudge};
use crate::error::{Error, Explain};
use crate::grade::judge::Bench;
use crate::recording::file::AGENT_JUDGE;
use crate::recording::scrub::Rules;
use crate::suite::{Eval, Evals};

/// When a [`Runner`](crate::Runner) calls the real model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Record {
    /// Never: it only replays.
    #[default]
    Never,
    /// For what is missing, stale or failed.
    Needed,
    /// For everything.
    All,
}

pub(super) type Grant = Box<dyn Fn(Invocation<'_>) -> Invocation<'_> + Send + Sync>;

pub(crate) struct Settings {
    pub(crate) evals: Evals,
    pub(crate) min_pass_rate: Option<f64>,
    pub(super) runtime: Runtime,
    pub(super) defaults: Defaults,
    pub(super) agent: Option<Agent>,
    pub(super) catalog: Catalog,
    pub(super) rules: Rules,
    pub(crate) record: Record,
    pub(super) accepts: bool,
    pub(super) runs: u32,
    pub(super) jobs: usize,
    /// A test harness that was told no number of jobs has its own threads.
    pub(super) permits: Semaphore,
    pub(super) halt: Halt,
    pub(super) has_baseline: bool,
    pub(super) judge: Option<String>,
    pub(super) arguments: Map<String, Value>,
    pub(super) output_schema: Option<Value>,
    pub(super) grant: Option<Grant>,
    pub(super) explain: Option<Explain>,
    pub(super) report: Option<PathBuf>,
}

impl Settings {
    pub(super) fn new(runtime: &Runtime, evals: Evals) -> Self {
        let defaults = runtime.__defaults();
        Self {
            rules: Rules::new(Some(&*defaults.provider)),
            catalog: Catalog::new(runtime, &evals),
            evals,
            min_pass_rate: None,
            runtime: runtime.clone(),
            defaults,
            agent: None,
            record: Record::Never,
            accepts: false,
            runs: 1,
            jobs: 1,
            permits: Semaphore::new(Semaphore::MAX_PERMITS),
            halt: Halt::default(),
            has_baseline: false,
            judge: None,
            arguments: Map::new(),
            output_schema: None,
            grant: None,
            explain: None,
            report: None,
        }
    }

    pub(super) fn rules_for(&self, eval: &Eval) -> Result<Rules, Error> {
        let mut rules = self.rules.clone();
        for pattern in eval.case.volatile.iter().flat_map(|patterns| &**patterns) {
            rules.add_volatile(pattern)?;
        }
        Ok(rules)
    }

    pub(super) fn provider(&self) -> Arc<dyn Model> {
        self.halt.guard(Arc::clone(&self.defaults.provider))
    }

    /// The judge that the host named, or else its model, or else its agent.
    pub(super) fn bench(&self) -> Bench {
        let name = self.judge.as_deref().or(self.defaults.model.as_deref());
        let own = self
            .agent
            .clone()
            .filter(|agent| name.is_none_or(|name| name == agent.name()));
        let is_named = self.judge.is_some();
        match own.or_else(|| Agent::named(name?)) {
            Some(agent) => Bench {
                model: format!("{AGENT_JUDGE}{}", agent.name()),
                provider: self.halt.guard(Arc::new(AsJudge(agent))),
                mode: ResultMode::Native,
                temperature: None,
                is_named,
            },
            None => Bench {
                model: name.unwrap_or_default().to_owned(),
                provider: self.provider(),
                mode: self.defaults.result_mode,
                temperature: self.defaults.temperature,
                is_named,
            },
        }
    }
}
