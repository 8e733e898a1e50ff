//! What the workspace adds to each process that runs in it.

use std::path::{Path, PathBuf};

use include_skill_format::hook::paths::SKILL_DIR_VARIABLES;
use include_skill_format::places::plugin::PLUGIN_ROOT_VARIABLE;

use super::Workspace;
use crate::hint::Hint;
use crate::process::{GitAccess, Output, Process, ProcessError, ProcessErrorKind, Scratch};
use crate::skills::VisibleSkills;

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

    /// Runs a script, a command or a shell line, within the host's time limit.
    pub(crate) async fn run(&mut self, process: Process) -> Result<Output, ProcessError> {
        let time = self
            .config
            .process_timeout
            .unwrap_or(self.config.limits.process_time);
        self.execute(process.with_timeout(time)).await
    }

    /// Runs a hook, which may have asked for a time of its own.
    pub(crate) async fn run_hook(
        &mut self,
        process: Process,
        asked: Option<std::time::Duration>,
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

    /// Tells a process where the workspace is, and the files of the skill in `folder`.
    pub(crate) fn with_folders(&self, process: Process, folder: Option<&Path>) -> Process {
        let variables = self.variables(folder).into_iter();
        variables.fold(process, |process, (name, path)| {
            process.with_env(name, path)
        })
    }

    pub(crate) fn variables(&self, folder: Option<&Path>) -> Vec<(&'static str, PathBuf)> {
        let of_host = self.config.env.get(PLUGIN_ROOT_VARIABLE).map(Path::new);
        let plugin_root = of_host.or_else(|| folder?.ancestors().nth(2));
        let others = [
            (PLUGIN_ROOT_VARIABLE, plugin_root),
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
