//! Puts the layers of the Linux sandbox together.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use tokio::process::Command;

use super::files::{self, Ruleset};
use super::grants::Grants;
use super::limits::Limits;
use super::step::{self, Step, c_path};
use super::syscalls::{self, Allowed, Filter};
use super::{home, namespaces, view};
use crate::git::{Forbidden, Repository};
use crate::{Exit, GitAccess, Process, Scratch};

/// Programs put their sockets under `TMPDIR`, and a socket's whole path has room for 107 bytes.
const LONGEST_TMPDIR: usize = 48;

/// Says what this machine lacks, if it cannot confine a process.
pub(crate) fn check() -> Result<(), String> {
    syscalls::architecture()?;
    match files::landlock_version() {
        ..=0 => Err("Landlock is not enabled in this kernel (Linux 5.13 or later has it)".into()),
        // These versions let any file be truncated, which only read-only mounts then prevent.
        1 | 2 if namespaces::why_no_mounts().is_some() => {
            Err("before Linux 6.2 the sandbox needs user namespaces, which are disabled".into())
        }
        _ => Ok(()),
    }
}

/// Says what programs will miss in this machine's sandbox, and why.
pub(crate) fn shortcoming() -> Option<String> {
    namespaces::why_no_isolation().map(|reason| {
        format!(
            "the sandbox has no /tmp, /dev/shm, /proc/self or Unix sockets here, because this \
             system withholds namespaces: {reason}"
        )
    })
}

/// What a command has been set to do before it runs its program.
pub(crate) struct Launch {
    steps: Arc<Vec<Step>>,
    limits: Limits,
    _forbidden: Option<Forbidden>,
}

impl Launch {
    /// Gives `command` a keeper and the limits that the host has set, and confines it no further.
    pub(crate) fn unconfined(command: &mut Command, process: &Process) -> io::Result<Self> {
        let limits = Limits::stated(process);
        let mut steps = vec![namespaces::fork(false)];
        steps.extend(limits.for_each_process());
        Ok(Self::new(command, steps, limits, None))
    }

    /// Makes `command` enter the sandbox before it runs `program`, or fail to start.
    ///
    /// `own` is an empty folder that lasts as long as the process.
    pub(crate) fn confined(
        command: &mut Command,
        process: &Process,
        program: &Path,
        scratch: &Scratch,
        own: &Path,
    ) -> io::Result<Self> {
        let repository = repository(process, scratch)?;
        let home = if process.shares_home() {
            scratch.home()
        } else {
            own.join("home")
        };
        fs::create_dir_all(&home)?;
        let folders = [home.clone(), scratch.tmp(), scratch.shm()];
        let grants = Grants::of(process, program, &folders, repository)?;
        home::furnish(&home, &grants, process.git_author())?;
        if let Some(path) = home::path_with_installed(&home, process) {
            command.env("PATH", path);
        }
        command.env("HOME", home);
        if repository.is_some_and(Repository::is_above_cwd) {
            // The working directory is a mount of its own, where git would stop looking.
            command.env("GIT_DISCOVERY_ACROSS_FILESYSTEM", "1");
        }

        let limits = Limits::with_defaults(process);
        let mut steps = if is_isolated(process)? {
            let hosts_tmp = Path::new("/tmp");
            let is_long = scratch.tmp().as_os_str().len() > LONGEST_TMPDIR;
            if is_long && grants.all().all(|grant| grant != hosts_tmp) {
                command.env("TMPDIR", "/tmp");
            }
            isolated(process, &grants, limits, scratch, own)?
        } else {
            in_the_hosts_tree(process, &grants)?
        };
        steps.extend(limits.for_each_process());
        let forbidden = repository
            .filter(|_| process.git() == GitAccess::Commit)
            .and_then(Repository::forbid_redirection);
        Ok(Self::new(command, steps, limits, forbidden))
    }

    fn new(
        command: &mut Command,
        steps: Vec<Step>,
        limits: Limits,
        forbidden: Option<Forbidden>,
    ) -> Self {
        let steps = Arc::new(steps);
        let to_take = Arc::clone(&steps);
        // SAFETY: the steps only make system calls on prepared data. None allocates or locks.
        unsafe { command.pre_exec(move || step::take_all(&to_take)) };
        Self {
            steps,
            limits,
            _forbidden: forbidden,
        }
    }

    /// Names the step at which the command failed to start.
    pub(crate) fn explain(&self, error: io::Error) -> io::Error {
        step::explain(&self.steps, error)
    }

    /// Ends when what `child` started has passed a limit.
    pub(crate) async fn exceeded(&self, child: u32) -> Exit {
        self.limits.exceeded(child).await
    }
}

fn repository<'a>(process: &Process, scratch: &'a Scratch) -> io::Result<Option<&'a Repository>> {
    if process.git() == GitAccess::None {
        return Ok(None);
    }
    match scratch.repository().get().and_then(Option::as_ref) {
        Some(repository) if !repository.is_for(process.cwd()) => Err(io::Error::other(
            "processes that share a `Scratch` and use git must share a working directory",
        )),
        repository => Ok(repository),
    }
}

fn is_isolated(process: &Process) -> io::Result<bool> {
    let needs_loopback = process.loopback() && !process.network();
    if process.scratch().is_none() && !needs_loopback {
        return Ok(false);
    }
    match namespaces::why_no_isolation() {
        Some(reason) if needs_loopback => Err(withheld(format!(
            "a private loopback needs namespaces, which this system withholds: {reason}"
        ))),
        reason => Ok(reason.is_none()),
    }
}

/// The process sees only its grants, its own family and, unless it has the network, its own sockets.
fn isolated(
    process: &Process,
    grants: &Grants,
    limits: Limits,
    scratch: &Scratch,
    stage: &Path,
) -> io::Result<Vec<Step>> {
    let unix_sockets = match files::landlock_version() {
        // Landlock knows whose socket it is.
        9.. => true,
        // The host's abstract sockets come with its network, and Landlock cannot yet close them.
        ..6 if process.network() => false,
        _ => !grants.hold_a_socket(),
    };
    let cwd = std::path::absolute(process.cwd())?;
    let mut steps = namespaces::for_isolation(process.network());
    if process.loopback() && !process.network() {
        steps.push(Step::Loopback);
    }
    steps.extend(limits.for_a_namespace());
    steps.extend(view::private(grants, &cwd, scratch, stage)?);
    steps.extend([
        Step::Enter(c_path(cwd)?),
        Step::DropPrivileges,
        Step::Landlock(Ruleset::for_private_root(&grants.writable)?),
        Step::Seccomp(Filter::new(Allowed {
            network: process.network() || process.loopback(),
            unix_sockets,
            new_sessions: true,
        })?),
    ]);
    Ok(steps)
}

/// The process sees the names of the host's files, and may open only its grants.
fn in_the_hosts_tree(process: &Process, grants: &Grants) -> io::Result<Vec<Step>> {
    let mut steps = vec![namespaces::fork(false)];
    match namespaces::why_no_mounts() {
        None => {
            steps.extend(namespaces::for_mounts());
            steps.extend(view::read_only(grants)?);
            // The working directory was entered earlier, and may lie under one of the new mounts.
            steps.push(Step::Enter(c_path(std::path::absolute(process.cwd())?)?));
        }
        Some(reason) if !grants.protected.is_empty() => {
            return Err(withheld(format!(
                "keeping .git/hooks and .git/config read-only needs user namespaces, which this \
                 system withholds: {reason}"
            )));
        }
        Some(_) => {}
    }
    steps.extend([
        Step::DropPrivileges,
        Step::Landlock(Ruleset::new(&grants.readable, &grants.writable)?),
        Step::Seccomp(Filter::new(Allowed {
            network: process.network(),
            unix_sockets: false,
            new_sessions: false,
        })?),
    ]);
    Ok(steps)
}

fn withheld(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, message)
}
