//! The Landlock ruleset: which files a process may open.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};
use rustix::fs::{Mode, OFlags};

use super::errno::outcome;

/// The newest version whose rights are used. An older kernel enforces those that it knows.
const RIGHTS: ABI = ABI::V9;

pub(super) const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
];

/// The kernel's version of Landlock; zero or less if it has none.
pub(super) fn landlock_version() -> libc::c_long {
    const ASK_FOR_VERSION: u32 = 1;
    let no_attributes = std::ptr::null::<libc::c_void>();
    // SAFETY: with this flag the call takes a null pointer and creates nothing.
    unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            no_attributes,
            0_usize,
            ASK_FOR_VERSION,
        )
    }
}

/// A ruleset that the kernel has accepted.
pub(super) struct Ruleset {
    descriptor: OwnedFd,
    reads_root: bool,
}

impl Ruleset {
    pub(super) fn new(readable: &[PathBuf], writable: &[PathBuf]) -> io::Result<Self> {
        let descriptor = create(readable, writable)
            .map_err(io::Error::other)?
            .ok_or_else(|| io::Error::other("Landlock would not be enforced"))?;
        Ok(Self {
            descriptor,
            reads_root: false,
        })
    }

    /// For a process whose root holds nothing but its grants, so that it may read all of it.
    pub(super) fn for_private_root(writable: &[PathBuf]) -> io::Result<Self> {
        Ok(Self {
            reads_root: true,
            ..Self::new(&[], writable)?
        })
    }

    /// Binds the calling process. Safe to call between `fork` and `exec`.
    pub(super) fn enter(&self) -> io::Result<()> {
        let ruleset = self.descriptor.as_raw_fd();
        if self.reads_root {
            // That root is made by the child, so the host could not name it.
            let root = rustix::fs::open(c"/", OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
            let rule = PathBeneath {
                rights: AccessFs::from_read(RIGHTS).bits(),
                folder: root.as_raw_fd(),
            };
            const PATH_BENEATH: libc::c_int = 1;
            // SAFETY: the pointer is to a live rule of the kind that is named.
            outcome(unsafe {
                libc::syscall(
                    libc::SYS_landlock_add_rule,
                    ruleset,
                    PATH_BENEATH,
                    &raw const rule,
                    0,
                )
            })?;
        }
        // SAFETY: the call takes an open descriptor and no pointer.
        outcome(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0) })
    }
}

/// The kernel's `landlock_path_beneath_attr`.
#[repr(C, packed)]
struct PathBeneath {
    rights: u64,
    folder: libc::c_int,
}

fn create(readable: &[PathBuf], writable: &[PathBuf]) -> Result<Option<OwnedFd>, RulesetError> {
    let all = AccessFs::from_all(RIGHTS);
    // Without `ResolveUnix`, a process still reaches the sockets that its own family made.
    let withheld =
        AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::IoctlDev | AccessFs::ResolveUnix;
    let ruleset = landlock::Ruleset::default()
        .handle_access(all)?
        .scope(Scope::from_all(RIGHTS))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(RIGHTS)))?
        .add_rules(path_beneath_rules(
            DEVICES,
            AccessFs::ReadFile | AccessFs::WriteFile,
        ))?
        .add_rules(path_beneath_rules(writable, all & !withheld))?;
    Ok(ruleset.into())
}
