//! Killing a process together with all that it started.

use tokio::process::{Child, Command};

/// A child and its descendants, which are killed when this is dropped.
///
/// On Unix they are the members of a session, and in the sandbox those of a process namespace whose
/// first process is in that session. Windows has no such thing, and only the child is killed, by
/// its own handle.
pub(crate) struct Family {
    #[cfg_attr(not(unix), expect(dead_code))]
    leader: Option<u32>,
}

impl Family {
    /// Has `command` start a session, which also takes the host's terminal away from it.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub(crate) fn found(command: &mut Command) {
        #[cfg(unix)]
        // SAFETY: `setsid` is async-signal-safe, and the closure allocates nothing.
        unsafe {
            command.pre_exec(|| match libc::setsid() {
                -1 => Err(std::io::Error::last_os_error()),
                _ => Ok(()),
            });
        }
    }

    pub(crate) fn of(child: &Child) -> Self {
        Self { leader: child.id() }
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) = self.leader.and_then(|id| libc::pid_t::try_from(id).ok()) {
            #[cfg(target_os = "linux")]
            super::keeper::kill_session(leader);
            #[cfg(not(target_os = "linux"))]
            // SAFETY: the call takes no pointer.
            unsafe {
                libc::killpg(leader, libc::SIGKILL)
            };
        }
    }
}
