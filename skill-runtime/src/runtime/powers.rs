//! What the host lets a model and its processes do.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use include_skill_format::places::paths::slashed;

use super::RuntimeBuilder;
use crate::error::{Error, ErrorKind};
use crate::process::Executor;
use crate::tools::{self, AnyTool, ToolHandler};
use crate::workspace::WorkspaceConfig;

/// Tools, and the place where they work.
///
/// ```
/// use std::time::Duration;
/// use include_skill_runtime::Runtime;
///
/// let runtime = Runtime::builder()
///     .allow_bash()
///     .allow_edit()
///     .allow_task()
///     .allow_loopback()
///     .env("NO_COLOR", "1")
///     .readable("src")
///     .process_timeout(Duration::from_secs(120))
///     .keep_workspaces()
///     .build()?;
/// # Ok::<(), include_skill_runtime::Error>(())
/// ```
impl RuntimeBuilder {
    /// Grants the `Bash` tool, which runs through the executor, in the workspace.
    pub fn allow_bash(self) -> Self {
        self.grant(tools::bash::Bash)
    }

    /// Grants the `Read` tool, for files in the workspace and in skills' folders.
    pub fn allow_read(self) -> Self {
        self.grant(tools::files::read::Read)
    }

    /// Grants `Write` and `Edit`, for files in the workspace, and `Read`.
    pub fn allow_edit(self) -> Self {
        self.allow_read()
            .grant(tools::files::write::Write)
            .grant(tools::files::edit::Edit)
    }

    /// Grants `Glob` and `Grep`, which search what `Read` could read.
    #[cfg(feature = "search")]
    pub fn allow_search(self) -> Self {
        self.grant(tools::files::glob::Glob)
            .grant(tools::files::grep::Grep)
    }

    /// Grants the `Task` tool, which runs a prompt as a fork under the caller's own terms.
    pub fn allow_task(self) -> Self {
        self.grant(tools::task::Task)
    }

    fn grant(mut self, tool: impl ToolHandler) -> Self {
        let tool = AnyTool::new(tool);
        self.granted.insert(tool.name().name.to_owned(), tool);
        self
    }

    /// Lets every process use the network. For one program, see
    /// [`Command::network`](crate::Command::network).
    pub fn allow_network(mut self) -> Self {
        self.workspace.network = true;
        self
    }

    /// Gives each process a loopback interface of its own, so that it can start a server and test
    /// it. That leads neither to the host's ports nor beyond.
    pub fn allow_loopback(mut self) -> Self {
        self.workspace.loopback = true;
        self
    }

    /// Lets processes and tools change `.git/hooks` and `.git/config`, and so leave a program that
    /// your own git will run.
    pub fn allow_git_config(mut self) -> Self {
        self.workspace.git_config = true;
        self
    }

    /// Sets an environment variable of every process. It is not masked: for a secret, see
    /// [`Command::env`](crate::Command::env).
    pub fn env(mut self, name: impl Into<String>, value: impl Into<OsString>) -> Self {
        self.workspace.env.insert(name.into(), value.into());
        self
    }

    /// Lets every process, and the tools that read files, read this file or folder.
    pub fn readable(mut self, path: impl Into<PathBuf>) -> Self {
        self.workspace.readable.push(path.into());
        self
    }

    /// Lets every process, and the file tools, read and change this file or folder.
    pub fn writable(mut self, path: impl Into<PathBuf>) -> Self {
        self.workspace.writable.push(path.into());
        self
    }

    /// Sets who git commits as in the sandbox, unless the repository's own settings say.
    pub fn git_author(mut self, name: impl Into<String>, address: impl Into<String>) -> Self {
        self.workspace.git_author = Some((name.into(), address.into()));
        self
    }

    /// Sets the time for every process, in place of [`Limits::process_time`](crate::Limits::process_time).
    /// Unlike that it binds hooks, whose own `timeout` can only shorten it.
    pub fn process_timeout(mut self, time: Duration) -> Self {
        self.workspace.process_timeout = Some(time);
        self
    }

    /// Has processes work in this folder, which they may change. Otherwise each session has a
    /// temporary one, or the one given to [`Runtime::session_in`](super::Runtime::session_in).
    pub fn workspace(mut self, folder: impl Into<PathBuf>) -> Self {
        self.workspace.folder = Some(folder.into());
        self
    }

    /// Leaves a temporary workspace in place if it holds a file when its session ends. The event
    /// `workspace:kept` says where it is.
    pub fn keep_workspaces(mut self) -> Self {
        self.workspace.keeps_files = true;
        self
    }

    /// Leaves a session's `/tmp` and `HOME` in place if they hold a file when it ends. The event
    /// `files:left` says where they are.
    pub fn keep_scratch(mut self) -> Self {
        self.workspace.keeps_scratch = true;
        self
    }

    /// Sets what runs processes, in place of
    /// [`LocalExecutor::sandboxed`](crate::process::LocalExecutor::sandboxed).
    pub fn executor(mut self, executor: impl Executor) -> Self {
        self.workspace.executor = Arc::new(executor);
        self
    }
}

/// Checks the host's variables and folders, and makes the paths absolute.
pub(super) fn check(config: &mut WorkspaceConfig) -> Result<(), Error> {
    for (name, value) in &config.env {
        if name.is_empty() || name.contains(['=', '\0']) || value.as_encoded_bytes().contains(&0) {
            return Err(Error::configuration(format!(
                "{name:?} cannot be set in a process's environment"
            )));
        }
    }
    for path in &mut config.readable {
        let unusable = |error| {
            let at = format!("cannot read {:?}", slashed(path));
            Error::caused(ErrorKind::Configuration, &at, error)
        };
        *path = path
            .canonicalize()
            .and_then(|_| std::path::absolute(&path))
            .map_err(unusable)?;
    }
    for path in &mut config.writable {
        *path = check_writable(path, &format!("writable path {:?}", slashed(path)))?;
    }
    config.folder = config.folder.as_deref().map(check_workspace).transpose()?;
    Ok(())
}

pub(super) fn check_workspace(given: &Path) -> Result<PathBuf, Error> {
    let at = format!("workspace {:?}", slashed(given));
    let folder = check_writable(given, &at)?;
    if !folder.is_dir() {
        return Err(Error::configuration(format!("{at}: not a folder")));
    }
    Ok(folder)
}

fn check_writable(given: &Path, at: &str) -> Result<PathBuf, Error> {
    let folder = given
        .canonicalize()
        .map_err(|error| Error::caused(ErrorKind::Configuration, at, error))?;
    // Skills are written out there, and a process could then rewrite the guard that checks it.
    if std::env::temp_dir()
        .canonicalize()
        .is_ok_and(|temporary| temporary.starts_with(&folder))
    {
        return Err(Error::configuration(format!(
            "{at}: it holds the temporary folder; use another, or set TMPDIR"
        )));
    }
    Ok(folder)
}
