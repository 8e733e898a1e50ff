use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;
use std::{env, io};

use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

use super::capture::{Capture, Interruption};
use super::sandbox::{self, Family, Launch};
use super::{
    Executor, Exit, Output, PrivateFolder, Process, ProcessError, ProcessErrorKind, ProcessFuture,
    Scratch,
};
use crate::secrets::Secrets;

const INHERITED: &[&str] = &["PATH", "HOME", "LANG", "TERM", "USER", "SHELL", "LC_ALL"];

/// Most Windows programs do not start without these.
const INHERITED_ON_WINDOWS: &[&str] = &["SystemRoot", "ComSpec", "PATHEXT", "USERPROFILE"];

/// How long to wait for the pipes to close once a process has ended. Only a descendant that got
/// away from an unconfined process can still hold them.
const LINGER: Duration = Duration::from_secs(1);

/// Runs processes on this machine. The default is [`sandboxed`](Self::sandboxed).
///
/// ```
/// use include_skill_runtime::process::{Executor, LocalExecutor, Process};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # if !cfg!(target_os = "linux") { return Ok(()); }
/// let process = Process::new("sh", "/")
///     .with_args(["-c", "echo token=$TOKEN"])
///     .with_env("TOKEN", "hunter2")
///     .with_secret("hunter2");
///
/// let output = LocalExecutor::sandboxed().run(&process).await?;
/// assert_eq!(output.stdout(), "token=***\n");
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct LocalExecutor {
    confined: bool,
}

impl LocalExecutor {
    /// Holds each process to its grants, with Landlock and seccomp. Where the system has neither,
    /// which is anywhere but Linux, every run fails with [`ProcessErrorKind::NoSandbox`].
    ///
    /// A [`Process`] gets a root folder of its own only if you give it a `Scratch` or a loopback.
    /// Otherwise it stays in the host's tree, with read-only mounts.
    pub fn sandboxed() -> Self {
        Self { confined: true }
    }

    /// Lets each process reach every file and address that this program can. The environment is
    /// still filtered, the limits that are set still hold, and secrets are still masked.
    pub fn unconfined() -> Self {
        Self { confined: false }
    }

    /// Says what programs will miss in this system's sandbox, and why. They are confined anyway.
    ///
    /// ```
    /// # use include_skill_runtime::process::LocalExecutor;
    /// if let Some(shortcoming) = LocalExecutor::sandboxed().shortcoming() {
    ///     eprintln!("warning: {shortcoming}");
    /// }
    /// assert_eq!(LocalExecutor::unconfined().shortcoming(), None);
    /// ```
    pub fn shortcoming(&self) -> Option<String> {
        self.confined.then(sandbox::shortcoming).flatten()
    }

    async fn execute(&self, process: &Process) -> Result<Output, ProcessError> {
        self.check()?;
        let program = locate(process)?;
        self.supervise(process, &program).await.map_err(|error| {
            let message = format!("cannot run `{}`: {error}", process.program().display());
            let kind = match error.kind() {
                io::ErrorKind::Unsupported => ProcessErrorKind::NoSandbox,
                _ => ProcessErrorKind::Io,
            };
            ProcessError::new(kind, message).with_source(error)
        })
    }

    async fn supervise(&self, process: &Process, program: &Path) -> io::Result<Output> {
        let secrets = Secrets::new(process.secrets())?;
        let scratch = process.scratch().cloned().map_or_else(Scratch::new, Ok)?;
        let own = PrivateFolder::inside(scratch.root())?;
        let mut command = command(process, program, &scratch.tmp());
        let launch = if self.confined {
            #[cfg(target_os = "linux")]
            if process.git() != crate::GitAccess::None {
                let find = || repository(process);
                scratch.repository().get_or_init(find).await;
            }
            Launch::confined(&mut command, process, program, &scratch, own.path())?
        } else {
            Launch::unconfined(&mut command, process)?
        };
        let spawned = command.envs(process.env()).spawn();
        let mut child = spawned.map_err(|error| launch.explain(error))?;

        let mut stdout = Capture::new(process.output_limit());
        let mut stderr = Capture::new(process.output_limit());
        let exit = watch(process, &mut child, &launch, &mut stdout, &mut stderr).await?;

        let killed = !matches!(exit, Exit::Code(_));
        let cut = stdout.is_cut() || stderr.is_cut();
        let [stdout, stderr] = [stdout, stderr].map(|stream| stream.into_text(&secrets, killed));
        Ok(Output::new(exit, stdout, stderr).with_cut(cut))
    }
}

impl Default for LocalExecutor {
    fn default() -> Self {
        Self::sandboxed()
    }
}

impl Executor for LocalExecutor {
    fn run<'a>(&'a self, process: &'a Process) -> ProcessFuture<'a> {
        Box::pin(self.execute(process))
    }

    fn check(&self) -> Result<(), ProcessError> {
        if !self.confined {
            return Ok(());
        }
        sandbox::check().map_err(|reason| {
            let message = format!("processes cannot be confined here: {reason}");
            ProcessError::new(ProcessErrorKind::NoSandbox, message)
        })
    }
}

/// Git is confined too: the `git` on `PATH` may be one that an earlier session wrote.
#[cfg(target_os = "linux")]
async fn repository(process: &Process) -> Option<crate::git::Repository> {
    /// The most bytes of file names that are taken from git.
    const LONGEST_LISTING: usize = 256 << 20;

    let repository = crate::git::Repository::find(process.cwd(), process.writable())?;
    if !repository.is_above_cwd() {
        return Some(repository);
    }
    let (top, mut lists) = (repository.top(), Vec::new());
    for which in ["--cached", "--others --directory"] {
        let process = Process::new("git", top)
            .with_args(["-c", "core.fsmonitor=false", "ls-files", "-z"])
            .with_args(which.split(' '))
            .with_readable(top)
            .with_readable(repository.store())
            .with_output_limit(LONGEST_LISTING);
        match LocalExecutor::sandboxed().run(&process).await {
            Ok(output) if output.exit() == Exit::Code(0) => lists.push(output),
            failure => {
                tracing::warn!(
                    ?top,
                    ?failure,
                    "git cannot list the repository, so it stays hidden"
                );
                return None;
            }
        }
    }
    repository.with_listing(lists[0].stdout(), lists[1].stdout())
}

fn command(process: &Process, program: &Path, temporary: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .args(process.args())
        .current_dir(process.cwd())
        .kill_on_drop(true);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
        .env_clear()
        .envs(inherited(INHERITED))
        .env("TMPDIR", temporary);
    if cfg!(windows) {
        command
            .envs(inherited(INHERITED_ON_WINDOWS))
            .env("TEMP", temporary)
            .env("TMP", temporary);
    }
    Family::found(&mut command);
    command
}

fn inherited(names: &[&'static str]) -> impl Iterator<Item = (&'static str, std::ffi::OsString)> {
    names
        .iter()
        .filter_map(|&name| Some((name, env::var_os(name)?)))
}

fn locate(process: &Process) -> Result<PathBuf, ProcessError> {
    let (name, cwd) = (process.program().display(), process.cwd());
    let cwd = std::path::absolute(cwd)
        .ok()
        .filter(|cwd| cwd.is_dir())
        .ok_or_else(|| {
            let message = format!("cannot run `{name}`: `{}` is not a folder", cwd.display());
            ProcessError::new(ProcessErrorKind::Io, message)
        })?;
    let own_path = process
        .env()
        .find(|(name, _)| *name == "PATH")
        .map(|(_, path)| path.into());
    which::which_in(
        process.program(),
        own_path.or_else(|| env::var_os("PATH")),
        cwd,
    )
    .map_err(|error| {
        let message = format!("cannot run `{name}`: no such program, or it is not executable");
        ProcessError::new(ProcessErrorKind::NotFound, message).with_source(error)
    })
}

/// Feeds and reads the process until it ends or meets a limit, then kills what is left of it.
async fn watch(
    process: &Process,
    child: &mut Child,
    launch: &Launch,
    stdout: &mut Capture,
    stderr: &mut Capture,
) -> io::Result<Exit> {
    let family = Family::of(child);
    let exceeded = launch.exceeded(child.id().unwrap_or_default());
    // The pipes outlive their readers: closing a full one would end the process by SIGPIPE first.
    let (input, mut out, mut err) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let feed = async {
        if let Some(mut input) = input {
            // A process is free to exit without reading its input.
            let _ = input.write_all(process.stdin()).await;
        }
    };
    let read = async { tokio::try_join!(stdout.fill(out.as_mut()), stderr.fill(err.as_mut())) };
    let deadline = sleep(process.timeout());
    tokio::pin!(feed, read, deadline, exceeded);

    let (mut feeding, mut reading) = (true, true);
    let exit = loop {
        tokio::select! {
            status = child.wait() => break exit_of(status?),
            () = &mut deadline => break Exit::TimedOut,
            exit = &mut exceeded => break exit,
            () = &mut feed, if feeding => feeding = false,
            outcome = &mut read, if reading => {
                reading = false;
                match outcome {
                    Ok(_) => {}
                    Err(Interruption::Full) => break Exit::OutputLimit,
                    Err(Interruption::Failed(error)) => return Err(error),
                }
            }
        }
    };

    drop(family);
    // This fails only if the process has been reaped already.
    let _ = child.kill().await;
    if reading && let Ok(Err(Interruption::Failed(error))) = timeout(LINGER, read).await {
        return Err(error);
    }
    Ok(exit)
}

fn exit_of(status: ExitStatus) -> Exit {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Exit::Signal(signal);
    }
    Exit::Code(status.code().unwrap_or(-1))
}
