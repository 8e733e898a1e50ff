//! The namespaces that a process is put in, and whether this system gives them.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use super::grants::Grants;
use super::step::{self, Step};
use super::view;
use crate::Scratch;

/// Why a process cannot have mounts of its own here, if that is so.
pub(super) fn why_no_mounts() -> Option<&'static str> {
    static REASON: LazyLock<Option<String>> = LazyLock::new(|| {
        let trial = || {
            let mut steps = for_mounts();
            steps.extend(view::read_only(&Grants::default())?);
            try_in_a_child(steps)
        };
        let error = trial().err()?;
        tracing::warn!(%error, "no user namespaces: the sandbox cannot guard modes and times");
        Some(error.to_string())
    });
    REASON.as_deref()
}

/// Why a process cannot have a root, process numbers and a network of its own, if that is so.
pub(super) fn why_no_isolation() -> Option<&'static str> {
    static REASON: LazyLock<Option<String>> = LazyLock::new(|| {
        let trial = || {
            let scratch = Scratch::new()?;
            let mut steps = for_isolation(false);
            let (grants, stage) = (Grants::default(), scratch.root());
            steps.extend(view::private(&grants, Path::new("/"), &scratch, stage)?);
            try_in_a_child(steps)
        };
        let error = trial().err()?;
        tracing::warn!(%error, "the sandbox has no /tmp, /dev/shm or /proc of its own");
        Some(error.to_string())
    });
    REASON.as_deref()
}

/// A process that gets halfway in cannot get out again, so a disposable one goes first.
fn try_in_a_child(steps: Vec<Step>) -> io::Result<()> {
    let steps = Arc::new(steps);
    let to_take = Arc::clone(&steps);
    let mut command = std::process::Command::new("/");
    // SAFETY: the steps and `_exit` are async-signal-safe. The child never reaches `exec`.
    unsafe { command.pre_exec(move || step::take_all(&to_take).map(|()| libc::_exit(0))) };
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(io::Error::other(status.to_string())),
        Err(error) => Err(step::explain(&steps, error)),
    }
}

/// A user namespace, in which the user is still themself, and a mount namespace.
pub(super) fn for_mounts() -> Vec<Step> {
    // SAFETY: the calls take nothing and cannot fail.
    let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
    vec![
        Step::Unshare("user", libc::CLONE_NEWUSER),
        Step::Write(c"/proc/self/setgroups", "deny".into()),
        Step::Write(c"/proc/self/uid_map", format!("{user} {user} 1")),
        Step::Write(c"/proc/self/gid_map", format!("{group} {group} 1")),
        Step::Unshare("mount", libc::CLONE_NEWNS),
        Step::Propagation(c"/".into(), libc::MS_PRIVATE | libc::MS_REC),
    ]
}

/// Those, and the ones that hide other processes and the host's network.
pub(super) fn for_isolation(keeps_network: bool) -> Vec<Step> {
    let mut steps = for_mounts();
    steps.push(Step::Unshare("System V IPC", libc::CLONE_NEWIPC));
    if !keeps_network {
        steps.push(Step::Unshare("network", libc::CLONE_NEWNET));
    }
    steps.extend([Step::Unshare("process", libc::CLONE_NEWPID), fork(true)]);
    steps
}

pub(super) fn fork(needs_init: bool) -> Step {
    let host = std::process::id().cast_signed();
    Step::Fork { host, needs_init }
}
