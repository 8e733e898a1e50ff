//! A process that stands between the host and a program, and kills the program if the host dies.
//!
//! All of this runs between `fork` and `exec`, so it neither allocates nor locks.

use std::mem::{MaybeUninit, zeroed};
use std::{io, ptr};

use libc::{c_int, c_long, pid_t};
use rustix::fs::{Mode, OFlags, RawDir};

use super::errno::outcome;

/// Forks, and returns in the child only. The parent stays as its keeper, and ends as it ends.
///
/// With `needs_init`, a process namespace has just been made. Its first process then only reaps
/// orphans: the kernel shields that one from signals, so it cannot be the program.
pub(super) fn fork(host: pid_t, needs_init: bool) -> io::Result<()> {
    // SAFETY: the caller has one thread, and the pointers are to live signal sets.
    unsafe {
        let (mut all, mut before) = (zeroed(), zeroed());
        libc::sigfillset(&raw mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &raw const all, &raw mut before);
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        set(libc::PR_SET_CHILD_SUBREAPER, 1);

        let init = needs_init.then(|| libc::fork());
        match init {
            Some(0) => reap_orphans(),
            Some(init) => outcome(init)?,
            None => {}
        }
        match libc::fork() {
            0 => {
                libc::sigprocmask(libc::SIG_SETMASK, &raw const before, ptr::null_mut());
                set(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                // So that `kill 0` in a script spares the keeper.
                outcome(libc::setpgid(0, 0))
            }
            -1 => {
                let error = io::Error::last_os_error();
                init.map(|init| libc::kill(init, libc::SIGKILL));
                Err(error)
            }
            program => keep(host, program, init),
        }
    }
}

fn reap_orphans() -> ! {
    set(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
    // SAFETY: the calls take no pointer.
    unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_IGN);
        withdraw();
        loop {
            libc::pause();
        }
    }
}

fn keep(host: pid_t, program: pid_t, init: Option<pid_t>) -> ! {
    // The signal also comes when only the thread that forked ends, so it is just a prompt to look.
    set(libc::PR_SET_PDEATHSIG, libc::SIGCHLD);
    withdraw();
    // SAFETY: the pointers are to a live signal set and a live integer.
    unsafe {
        let mut prompt = zeroed();
        libc::sigemptyset(&raw mut prompt);
        libc::sigaddset(&raw mut prompt, libc::SIGCHLD);
        let mut status = 0;
        loop {
            match libc::waitpid(-1, &raw mut status, libc::WNOHANG) {
                ended if ended == program => break,
                1.. => {}
                _ if libc::getppid() != host => kill_session(libc::getpid()),
                _ => _ = libc::sigwaitinfo(&raw const prompt, ptr::null_mut()),
            }
        }
        if let Some(init) = init {
            // The first process of a namespace ends only when all the others have.
            libc::kill(init, libc::SIGKILL);
            libc::waitpid(init, ptr::null_mut(), 0);
        }
        end_as(status)
    }
}

fn end_as(status: c_int) -> ! {
    // SAFETY: the pointer is to a live signal set.
    unsafe {
        if libc::WIFSIGNALED(status) {
            let (signal, mut only) = (libc::WTERMSIG(status), zeroed());
            libc::sigemptyset(&raw mut only);
            libc::sigaddset(&raw mut only, signal);
            libc::signal(signal, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_UNBLOCK, &raw const only, ptr::null_mut());
            libc::kill(libc::getpid(), signal);
            libc::_exit(128 + signal);
        }
        libc::_exit(libc::WEXITSTATUS(status))
    }
}

/// Makes this copy of the host harmless: its memory cannot be read or dumped, and it holds open
/// no pipe whose end someone waits for.
fn withdraw() {
    set(libc::PR_SET_DUMPABLE, 0);
    // SAFETY: the calls take no pointer, and no descriptor is used afterwards.
    unsafe {
        if libc::syscall(libc::SYS_close_range, 0, u32::MAX, 0) < 0 {
            // Linux before 5.9, which runs unconfined processes only.
            for descriptor in 0..libc::getdtablesize() {
                libc::close(descriptor);
            }
        }
    }
}

fn set(option: c_int, value: c_int) {
    let unused: c_long = 0;
    // SAFETY: the options used here take no pointer.
    unsafe { libc::prctl(option, c_long::from(value), unused, unused, unused) };
}

/// Kills every process of a session, its leader last.
pub(super) fn kill_session(session: pid_t) {
    kill_other_groups(session);
    // SAFETY: the call takes no pointer.
    unsafe { libc::killpg(session, libc::SIGKILL) };
}

/// `timeout` and shells with job control move their children to process groups of their own.
/// No call signals a whole session, so its members are looked up until they are the same twice.
fn kill_other_groups(session: pid_t) {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let mut earlier = (0, 0);
    while let Ok(folder) = rustix::fs::open(c"/proc", flags, Mode::empty()) {
        let mut entries = RawDir::new(folder, &mut buffer);
        let (mut count, mut sum) = (0_u32, 0_i64);
        while let Some(Ok(entry)) = entries.next() {
            let name = entry.file_name().to_str().unwrap_or_default();
            let Ok(id) = name.parse() else { continue };
            // SAFETY: the calls take no pointer.
            unsafe {
                let group = libc::getpgid(id);
                if libc::getsid(id) == session && group > 1 && group != session {
                    libc::killpg(group, libc::SIGKILL);
                    (count, sum) = (count + 1, sum + i64::from(id) + i64::from(group));
                }
            }
        }
        if earlier == (count, sum) {
            return;
        }
        earlier = (count, sum);
    }
}
