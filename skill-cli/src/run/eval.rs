//! `include-skill eval`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::ensure;
use include_skill::Loader;
use include_skill_eval::{Agent, Eval, Evals, Record, Runner};
use include_skill_format::places::paths::slashed;
use include_skill_runtime::EventKind;

use super::eval_advice::{self, Advice};
use super::progress::Progress;
use super::setup::Setup;
use super::{flags, read_schema};
use crate::options::{Format, Skills};
use crate::{Outcome, signals, terminal};

/// The most characters of a prompt in a list.
const WIDTH: usize = 60;

/// Whether the replays are over, and the runs that call a model have begun.
static IS_RECORDING: AtomicBool = AtomicBool::new(false);

/// The flags that an agent's run would ignore.
const OF_OUR_LOOP: [&str; 12] = [
    "allow_shell",
    "allow_unlisted_tools",
    "bash",
    "command",
    "edit",
    "force_model",
    "image",
    "max_tokens",
    "max_turns",
    "role",
    "strict_guards",
    "task",
];

#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("maker").args(["model", "agent"]).multiple(true)),
    mut_arg("dry_run", |flag| flag.help("Only replay, to see what --record would run")),
    mut_arg("schema", |flag| flag.help("Ask for a result that fits this JSON Schema, unless the eval has its own")),
    mut_arg("workspace", |flag| flag.help("Start each run with a copy of this folder"))
)]
pub(crate) struct EvalArgs {
    /// Call --model or --agent for the evals that are missing, stale or failed, and save the recordings
    #[arg(long, requires = "maker")]
    record: bool,
    /// Record every eval again
    #[arg(long, alias = "force", requires = "record")]
    all: bool,
    /// Let runs that do worse replace the recordings
    #[arg(long, conflicts_with = "list")]
    accept: bool,
    /// Make the runs with your installed agent, which keeps its own tools and permissions
    #[arg(long, value_enum, conflicts_with_all = OF_OUR_LOOP)]
    agent: Option<AgentName>,
    /// Pass one argument on to the agent
    #[arg(
        long,
        value_name = "ARG",
        requires = "agent",
        allow_hyphen_values = true
    )]
    agent_arg: Vec<String>,
    /// The model that grades assertions in words, or claude or codex [default: --model, or else --agent]
    #[arg(long, value_name = "P/M")]
    judge: Option<String>,
    /// Take only the evals whose name, skill::id, contains this
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Take a --filter for a whole name
    #[arg(long, requires = "filter")]
    exact: bool,
    /// Also run each eval without its skill. Such a run still has the skill's siblings
    #[arg(long)]
    baseline: bool,
    /// Run each eval this often
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    runs: u32,
    /// Make up to this many runs at once
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,
    /// Succeed if the pass rate is at least this, such as 0.8 or 80%, and record no failure again
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_pass_rate: Option<f64>,
    /// Write grading.json, benchmark.json and report.html to this folder
    #[arg(long, alias = "out", value_name = "DIR")]
    report: Option<PathBuf>,
    /// Print the evals, and run none
    #[arg(long, conflicts_with_all = ["record", "report"])]
    list: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten, next_help_heading = "Loading")]
    skills: Skills,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum AgentName {
    /// Claude Code
    #[value(alias = "claude-code")]
    Claude,
    /// Codex
    Codex,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text
        .strip_suffix('%')
        .map_or((text, 1.0), |number| (number, 100.0));
    let share = number.parse::<f64>().ok().map(|number| number / whole);
    (share.filter(|share| (0.0..=1.0).contains(share)))
        .ok_or("expected a share from 0 to 1, such as 0.8 or 80%")
}

pub(crate) fn eval(mut args: EvalArgs) -> Outcome {
    // A model with no provider is one of the agent's.
    if let Some(model) =
        (args.setup.model).take_if(|model| args.agent.is_some() && !model.contains('/'))
    {
        args.agent_arg.push(format!("--model={model}"));
    }
    let loader = args.skills.options.apply(Loader::lenient())?;
    let (evals, faults) = Evals::load_with(&loader, &args.skills.paths);
    terminal::diagnostics(&faults);
    let is_chosen = |eval: &&Eval| {
        let name = eval.name();
        let fits = |text: &String| {
            if args.exact {
                name == *text
            } else {
                name.contains(text)
            }
        };
        args.filter.is_empty() || args.filter.iter().any(fits)
    };
    let chosen: Vec<&Eval> = evals.iter().filter(is_chosen).collect();
    let has_passed = if args.list {
        chosen.iter().try_for_each(|eval| list(eval, args.format))?;
        true
    } else if chosen.is_empty() {
        ensure!(evals.iter().len() == 0, "no eval's name matches --filter");
        ensure!(
            !faults.is_empty(),
            "no skill has an eval in `evals/evals.json`"
        );
        false
    } else {
        let progress = Progress::open(args.setup.events.as_deref())?;
        let progress = progress.showing(|event| {
            IS_RECORDING.load(Ordering::Relaxed)
                && !matches!(
                    event,
                    EventKind::SkillLoaded { .. } | EventKind::ModelRouted { .. }
                )
        });
        let runner = args.runner(evals.clone(), &progress)?;
        let has_passed = signals::block_on(args.run(&runner, &chosen))?;
        progress.finish()?;
        has_passed
    };
    Ok(ExitCode::from(u8::from(!has_passed || !faults.is_empty())))
}

fn list(eval: &Eval, format: Format) -> std::io::Result<()> {
    if format == Format::Json {
        return terminal::print_json(&eval.to_json());
    }
    let line = eval
        .prompt()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let shown: String = line.chars().take(WIDTH).collect();
    let more = if shown.len() < line.len() { "…" } else { "" };
    terminal::print(&format!("{}  {shown}{more}", eval.name()))
}

impl EvalArgs {
    fn runner(&self, evals: Evals, progress: &Progress) -> anyhow::Result<Runner> {
        let setup = &self.setup;
        let record = match (self.record && !setup.dry_run, self.all) {
            (false, _) => Record::Never,
            (true, false) => Record::Needed,
            (true, true) => Record::All,
        };
        let mut runner = Runner::new(&setup.portable_runtime(progress)?, evals)
            .record(record)
            .runs(self.runs)
            .explain_with(flags::explain)
            .jobs(self.jobs.into())
            .each_call(setup.grants()?);
        if let Some(name) = self.agent {
            let agent = match name {
                AgentName::Claude => Agent::claude(),
                AgentName::Codex => Agent::codex(),
            };
            let agent = setup.timeout.into_iter().fold(agent, Agent::timeout);
            runner = runner.agent(self.agent_arg.iter().fold(agent, Agent::arg));
        }
        if self.accept && !setup.dry_run {
            runner = runner.accept();
        }
        runner = self
            .min_pass_rate
            .into_iter()
            .fold(runner, Runner::min_pass_rate);
        if self.baseline {
            runner = runner.baseline();
        }
        if let Some(path) = &setup.schema {
            runner = runner.output_schema(read_schema(path)?);
        }
        for (name, value) in &setup.arg {
            runner = runner.arg(name, &**value);
        }
        runner = setup
            .secret
            .iter()
            .flat_map(std::env::var)
            .fold(runner, Runner::secret);
        runner = self.judge.iter().fold(runner, Runner::judge);
        Ok(self.report.iter().fold(runner, Runner::report))
    }

    /// Whether every eval passed.
    async fn run(&self, runner: &Runner, chosen: &[&Eval]) -> anyhow::Result<bool> {
        let mut plan = runner.plan(chosen.iter().copied()).await;
        IS_RECORDING.store(self.record, Ordering::Relaxed);
        plan.to_string().lines().for_each(terminal::note);
        for (tool, evals) in plan.ungranted() {
            terminal::note(&eval_advice::ungranted(tool, evals));
        }
        let (mut outcomes, mut advice) = (Vec::new(), Advice::default());
        for (number, eval) in (1..).zip(chosen) {
            if self.record && !plan.has_stopped() {
                terminal::note(&format!("[{number}/{}] {}", chosen.len(), eval.name()));
            }
            let Some(outcome) = plan.next().await else {
                break;
            };
            match self.format {
                Format::Text => terminal::print(&outcome.to_string())?,
                Format::Json => terminal::print_json(&outcome.to_json())?,
            }
            advice.add(&outcome);
            outcomes.push(outcome);
        }
        let summary = runner.summarize(&outcomes)?;
        match self.format {
            Format::Text => terminal::print(&format!("\n{summary}"))?,
            Format::Json => terminal::note(&summary.to_string()),
        }
        if let Some(folder) = &self.report {
            terminal::note(&format!("report: {}", slashed(&folder.join("report.html"))));
        }
        plan.finish()?;
        advice.print(summary.has_passed());
        Ok(summary.has_passed())
    }
}
