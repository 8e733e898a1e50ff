//! What the workspace adds to each process that runs in it.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use include_skill_format::hook::paths::SKILL_DIR_VARIABLES;
use include_skill_format::places::paths::slashed;
use include_skill_format::places::plugin::PLUGIN_ROOT_VARIABLE;

use super::{Workspace, WorkspaceConfig, copies};
use crate::error::Hint;
use crate::process::{Exit, GitAccess, Output, Process, ProcessError, ProcessErrorKind, Scratch};
use crate::skills::VisibleSkills;

impl WorkspaceConfig {
    fn process_time(&self) -> Duration {
        self.process_timeout.unwrap_or(self.limits.process_time)
    }

    /// What `${CLAUDE_PLUGIN_ROOT}` is: the plugin that the host named, or else the folder that
    /// stands in for one around a skill's `copy`.
    pub(super) fn plugin_root<'a>(&'a self, copy: Option<&'a Path>) -> Option<&'a Path> {
        let of_host = self.env.get(PLUGIN_ROOT_VARIABLE).map(Path::new);
        of_host.or_else(|| copies::root_above(copy?))
    }

    /// What a model should know of the processes that it starts.
    pub(crate) fn describe_limits(&self) -> String {
        let network = match (self.network, self.loopback) {
            (true, _) => "",
            (false, true) => " It has no network, and on localhost it reaches only what it starts.",
            (false, false) => " It has no network, not even localhost.",
        };
        let writable = (self.writable.iter()).map(|path| format!(" or {:?}", slashed(path)));
        format!(
            "A process is killed after {:?}, and what it started ends with it.{network} Files in \
             /tmp and $HOME are gone after this session, so put results in the workspace{}.",
            self.process_time(),
            writable.collect::<String>()
        )
    }
}

impl Workspace {
    /// Says why no process at all can be run, if that is so.
    pub(crate) fn check_executor(&self) -> Result<(), ProcessError> {
        self.config.executor.check()
    }

    /// The way round a part of the sandbox that this system lacks.
    pub(crate) fn hint_for(&self, error: &ProcessError) -> Option<Hint> {
        (error.kind() == ProcessErrorKind::NoSandbox).then(|| match self.check_executor() {
            Ok(()) if self.config.loopback && !self.config.network => Hint::Network,
            Ok(()) if !self.is_temporary() && !self.config.git_config => Hint::GitConfig,
            _ => Hint::Unconfined,
        })
    }

    /// The host's time limit for a script, a command, a shell line or a search.
    pub(crate) fn process_time(&self) -> Duration {
        self.config.process_time()
    }

    /// Runs a script, a command or a shell line, within that limit and the time that it `asked` for.
    pub(crate) async fn run(
        &mut self,
        process: Process,
        asked: Option<Duration>,
    ) -> Result<Output, ProcessError> {
        let limit = self.process_time();
        let time = asked.map_or(limit, |asked| asked.min(limit));
        let outcome = self.execute(process.with_timeout(time)).await;
        let stopped = |exit: Exit, hint| Some((format!("a process was {exit}"), hint));
        self.missing
            .extend(match outcome.as_ref().map(Output::exit) {
                Ok(Exit::TimedOut) if time == limit => Some((
                    format!("a process timed out after {limit:?}"),
                    Hint::ProcessTime,
                )),
                Ok(exit @ Exit::MemoryLimit) => stopped(exit, Hint::Memory),
                Ok(exit @ Exit::ProcessLimit) => stopped(exit, Hint::Processes),
                Ok(_) => None,
                Err(error) => self.hint_for(error).map(|hint| (error.to_string(), hint)),
            });
        outcome
    }

    /// Runs a hook, which may have asked for a time of its own.
    pub(crate) async fn run_hook(
        &mut self,
        process: Process,
        asked: Option<Duration>,
    ) -> Result<Output, ProcessError> {
        let time = asked.into_iter().chain(self.config.process_timeout).min();
        self.execute(time.into_iter().fold(process, Process::with_timeout))
            .await
    }

    /// The process can change its working directory and read the skills.
    async fn execute(&mut self, process: Process) -> Result<Output, ProcessError> {
        let (scratch, config) = (self.scratch()?, &self.config);
        let git = match (&config.folder, config.git_config) {
            // A repository around the temporary folder is none of the session's business.
            (None, _) => GitAccess::None,
            (Some(_), false) => GitAccess::Commit,
            (Some(_), true) => GitAccess::Configure,
        };
        let (cwd, network) = (
            process.cwd().to_owned(),
            process.network() || config.network,
        );
        let mut process = process
            .with_writable(cwd)
            .with_network(network)
            .with_loopback(config.loopback)
            .with_scratch(scratch)
            .with_git(git);
        for (name, value) in &config.env {
            if process.env().all(|(own, _)| own != name) {
                process = process.with_env(name, value);
            }
        }
        if let Some((name, address)) = &config.git_author {
            process = process.with_git_author(name, address);
        }
        process = self
            .writable()
            .into_iter()
            .skip(1)
            .fold(process, Process::with_writable);
        let limits = config.limits;
        process = limits
            .memory
            .into_iter()
            .fold(process, Process::with_memory_limit);
        process = limits
            .processes
            .into_iter()
            .fold(process, Process::with_process_limit);
        process = limits
            .file_size
            .into_iter()
            .fold(process, Process::with_file_size_limit);
        process = self
            .read_only()
            .into_iter()
            .fold(process, Process::with_readable);
        process = self
            .secrets
            .texts()
            .iter()
            .fold(process, Process::with_secret);
        config.executor.run(&process).await
    }

    fn scratch(&mut self) -> Result<Scratch, ProcessError> {
        let scratch = self
            .scratch
            .take()
            .map_or_else(Scratch::new, Ok)
            .map_err(|error| {
                let message = format!("cannot write to the temporary folder: {error}");
                ProcessError::new(ProcessErrorKind::Io, message).with_source(error)
            })?;
        Ok(self.scratch.insert(scratch).clone())
    }

    /// Has a script of the skill in `folder` find the programs that were installed there.
    pub(crate) fn with_installed_programs(&self, process: Process, folder: &Path) -> Process {
        let own = [".venv/bin", "node_modules/.bin"].map(|programs| folder.join(programs));
        let own: Vec<_> = own
            .into_iter()
            .filter(|programs| programs.is_dir())
            .collect();
        let path = self
            .config
            .env
            .get("PATH")
            .cloned()
            .or_else(|| env::var_os("PATH"));
        let path = path.filter(|_| !own.is_empty());
        let path = path
            .and_then(|path| env::join_paths(own.into_iter().chain(env::split_paths(&path))).ok());
        path.into_iter()
            .fold(process, |process, path| process.with_env("PATH", path))
    }

    /// Tells a process where the workspace is, and the files of the skill in `folder`.
    pub(crate) fn with_folders(&self, process: Process, folder: Option<&Path>) -> Process {
        let variables = self.variables(folder).into_iter();
        variables.fold(process, |process, (name, path)| {
            process.with_env(name, path)
        })
    }

    pub(crate) fn variables(&self, folder: Option<&Path>) -> Vec<(&'static str, PathBuf)> {
        let others = [
            (PLUGIN_ROOT_VARIABLE, self.config.plugin_root(folder)),
            ("CLAUDE_PROJECT_DIR", self.existing_cwd()),
        ];
        let all = SKILL_DIR_VARIABLES
            .map(|name| (name, folder))
            .into_iter()
            .chain(others);
        all.filter_map(|(name, path)| Some((name, path?.to_owned())))
            .collect()
    }

    /// The folder of the skill whose instructions the model was given last, if it is written out.
    pub(crate) fn current_folder(&self, skills: VisibleSkills<'_>) -> Option<PathBuf> {
        self.written_folder(skills.current()?)
    }
}
