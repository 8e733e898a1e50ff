//! What is the same for every agent: installing the skills, a run, and a verdict.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use include_skill_format::places::agents::{CLAUDE, CODEX};
use include_skill_runtime::model::{
    Model, ModelError, ModelErrorKind, ModelFuture, Request, Response,
};
use serde_json::Value;
use tokio::process::Command;
use tokio::sync::OnceCell;

use super::log::{Cast, Log, Start};
use super::{claude, codex, process};
use crate::error::Error;
use crate::text::clip;
use crate::workspace::Workspace;

/// A coding agent that is installed on this machine, to record evals with.
///
/// It runs with the user's own login, settings and permissions.
///
/// ```no_run
/// use include_skill_eval::{Agent, Evals, Runner};
/// use include_skill_runtime::Runtime;
///
/// let agent = Agent::claude().arg("--permission-mode=acceptEdits");
/// let runner = Runner::new(&Runtime::builder().build()?, Evals::load("skills")?).agent(agent);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Agent {
    kind: Kind,
    program: PathBuf,
    pub(crate) args: Vec<String>,
    time: Duration,
    version: Arc<OnceCell<String>>,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Claude,
    Codex,
}

impl Agent {
    /// Claude Code, as `claude` on the `PATH`.
    pub fn claude() -> Self {
        Self::new(Kind::Claude)
    }

    /// Codex, as `codex` on the `PATH`.
    pub fn codex() -> Self {
        Self::new(Kind::Codex)
    }

    /// Passes one argument on to the agent.
    pub fn arg(mut self, arg: impl Into<String>) -> Self {
        self.args.push(arg.into());
        self
    }

    /// Runs the program at this absolute path.
    pub fn program(mut self, path: impl Into<PathBuf>) -> Self {
        self.program = path.into();
        self
    }

    /// Stops a run after this time, in place of 30 minutes.
    pub fn timeout(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    fn new(kind: Kind) -> Self {
        Self {
            kind,
            program: kind.name().into(),
            args: Vec::new(),
            time: Duration::from_secs(30 * 60),
            version: Arc::default(),
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let mut kinds = [Kind::Claude, Kind::Codex].into_iter();
        kinds.find(|kind| kind.name() == name).map(Self::new)
    }

    pub(crate) fn name(&self) -> &'static str {
        self.kind.name()
    }

    pub(crate) async fn version(&self) -> Result<&str, ModelError> {
        let ask = || async {
            let mut command = Command::new(&self.program);
            command
                .arg("--version")
                .stdin(Stdio::null())
                .kill_on_drop(true);
            let output = tokio::time::timeout(self.time, command.output()).await;
            let output = output.unwrap_or_else(|late| Err(late.into()));
            let output = output.map_err(|error| self.blamed(&process::not_started(error)))?;
            let text = String::from_utf8_lossy(&output.stdout);
            let mut words = text.split_whitespace();
            let number = words.find(|word| word.starts_with(|first: char| first.is_ascii_digit()));
            Ok(clip(number.unwrap_or("unknown"), 64).into_owned())
        };
        self.version.get_or_try_init(ask).await.map(String::as_str)
    }

    /// Installs the skills in the workspace, and puts the prompt to the agent there. It is stopped
    /// once it has done enough. The inner error is the agent's.
    pub(crate) async fn run(
        &self,
        cast: &Cast<'_>,
        workspace: &mut Workspace,
        prompt: &str,
        is_enough: impl Fn(&Log) -> bool,
    ) -> Result<Result<Log, ModelError>, Error> {
        let start = self.install(cast, workspace)?;
        let command = self.command(workspace.root(), &start.args);
        let follow = |log: &mut Log, event: &Value| {
            self.kind.read(log, event);
            if let Some(copy) = claude::stray_copy(cast, log) {
                let why =
                    format!("it has another copy of the skill, `{copy}`; turn off that plugin");
                log.fail(ModelErrorKind::Rejected, &why);
            }
            // Stopped during a command, Codex leaves its sandbox's mount points behind, `/tmp/.git` among them.
            !is_enough(log) || (matches!(self.kind, Kind::Codex) && log.pending > 0)
        };
        let prompt = start.call + prompt;
        Ok(
            match process::converse(command, &prompt, self.time, follow).await {
                Ok(mut log) => {
                    if start.loads {
                        log.load(cast.tested);
                    }
                    Ok(log)
                }
                Err(error) => Err(self.blamed(&error)),
            },
        )
    }

    fn install(&self, cast: &Cast<'_>, workspace: &mut Workspace) -> Result<Start, Error> {
        let folders = match self.kind {
            Kind::Claude => CLAUDE,
            Kind::Codex => CODEX,
        };
        let skills = folders.in_project("".as_ref());
        for name in cast.names() {
            workspace.remove(&skills.join(name))?;
        }
        for skill in cast.installed {
            let folder = skills.join(skill.name());
            workspace.put(&folder.join("SKILL.md"), skill.source().as_bytes(), false)?;
            for file in skill.resources() {
                workspace.put(
                    &folder.join(file.path()),
                    file.bytes(),
                    file.is_executable(),
                )?;
            }
        }
        match self.kind {
            Kind::Claude => claude::arrange(cast, workspace),
            Kind::Codex => Ok(codex::arrange(cast, workspace)),
        }
    }

    /// `last` comes after the user's arguments, so that it prevails.
    fn command(&self, folder: &Path, last: &[String]) -> Command {
        let first: &[&str] = match self.kind {
            Kind::Claude => &claude::ARGS,
            Kind::Codex => &codex::ARGS,
        };
        // Codex refuses a switch that is given twice.
        let is_repeat =
            |arg: &&String| matches!(self.kind, Kind::Codex) && first.contains(&arg.as_str());
        let mut command = Command::new(&self.program);
        command
            .args(first)
            .args(self.args.iter().filter(|arg| !is_repeat(arg)))
            .args(last);
        // Claude Code sets that variable for its commands, and some versions will not start under it.
        command
            .current_dir(folder)
            .env("PWD", folder)
            .env_remove("CLAUDECODE");
        command
    }

    fn blamed(&self, error: &ModelError) -> ModelError {
        ModelError::new(error.kind(), format!("{} failed: {error}", self.name()))
    }
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    fn read(self, log: &mut Log, event: &Value) {
        match self {
            Self::Claude => claude::read(log, event),
            Self::Codex => codex::read(log, event),
        }
    }
}

/// An agent as the judge's model. It runs in an empty folder, and is stopped at any tool call.
pub(crate) struct AsJudge(pub(crate) Agent);

impl Model for AsJudge {
    fn complete<'a>(&'a self, request: &'a Request) -> ModelFuture<'a> {
        let agent = &self.0;
        let failed = |why: &str| agent.blamed(&ModelError::new(ModelErrorKind::Rejected, why));
        Box::pin(async move {
            let folder = tempfile::tempdir().map_err(|error| failed(&error.to_string()))?;
            let args = match agent.kind {
                Kind::Claude => claude::judge_args(request.system()),
                Kind::Codex => codex::judge_args(request.system()),
            };
            let texts: Vec<_> = request
                .messages()
                .iter()
                .map(|message| message.text())
                .collect();
            let follow = |log: &mut Log, event: &Value| {
                agent.kind.read(log, event);
                log.call_count() == 0
            };
            let command = agent.command(folder.path(), &args);
            let log = process::converse(command, &texts.join("\n\n"), agent.time, follow).await;
            let log = log.map_err(|error| agent.blamed(&error))?;
            match &log.ending {
                Some(Err(why)) => Err(failed(why)),
                _ if log.call_count() > 0 => Err(failed("it called a tool, which a judge may not")),
                _ => Ok(Response::new(log.last_words()).with_usage(log.usage)),
            }
        })
    }
}
