//! The way into the sandbox, as a list of steps.
//!
//! The host prepares the list, because a child may not allocate between `fork` and `exec`. The
//! child only makes the system calls, and reports which step failed.

use std::ffi::{CStr, CString};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null;
use std::{fmt, io};

use libc::{c_int, c_long, c_ulong};
use rustix::fs::{self, FileType, Mode, OFlags};

use super::errno::outcome;
use super::files::Ruleset;
use super::keeper;
use super::syscalls::Filter;

pub(super) enum Step {
    /// Enters a new namespace of the named kind.
    Unshare(&'static str, c_int),
    Write(&'static CStr, String),
    /// Leaves a [keeper] behind.
    Fork {
        host: libc::pid_t,
        needs_init: bool,
    },
    Loopback,
    Folder(CString),
    File(CString),
    Link {
        target: CString,
        link: CString,
    },
    /// Mounts a new file system of this kind.
    Mount {
        kind: &'static CStr,
        at: CString,
        options: &'static CStr,
    },
    Propagation(CString, c_ulong),
    /// Shows a file or folder at a second place, or as a mount of its own. Follows no last link.
    Bind {
        source: CString,
        at: CString,
    },
    /// Binds a folder over another, and lets the entries named in `kept` show through.
    Cover {
        source: CString,
        at: CString,
        kept: Vec<CString>,
    },
    ReadOnly(CString),
    Writable(CString),
    /// Makes a folder the root, and lets go of the old one.
    Root(CString),
    Enter(CString),
    Limit(Resource, u64),
    DropPrivileges,
    Landlock(Ruleset),
    Seccomp(Filter),
    /// A step that only sharpens what another layer enforces.
    IfPossible(Box<Step>),
}

#[derive(Clone, Copy)]
pub(super) enum Resource {
    Memory,
    Processes,
    FileSize,
}

/// All that a failed child can pass on is an error number, so the step goes in its upper bits.
const ERROR_BITS: u32 = 12;

/// Takes the steps in order. Safe to call between `fork` and `exec`.
pub(super) fn take_all(steps: &[Step]) -> io::Result<()> {
    for (step, number) in steps.iter().zip(1..) {
        step.take().map_err(|error| {
            let cause = error.raw_os_error().unwrap_or(libc::EINVAL);
            io::Error::from_raw_os_error(number << ERROR_BITS | cause)
        })?;
    }
    Ok(())
}

/// Turns an error of [`take_all`] into one that names the step and its cause.
pub(super) fn explain(steps: &[Step], error: io::Error) -> io::Error {
    let code = error.raw_os_error().unwrap_or(0);
    let index = usize::try_from((code >> ERROR_BITS) - 1).ok();
    let Some(step) = index.and_then(|index| steps.get(index)) else {
        return error;
    };
    let cause = io::Error::from_raw_os_error(code & ((1 << ERROR_BITS) - 1));
    let hint = match (step, cause.raw_os_error()) {
        (Step::Unshare(..), Some(libc::ENOSPC)) => ", which means a limit under /proc/sys/user",
        _ => "",
    };
    io::Error::new(cause.kind(), format!("cannot {step}: {cause}{hint}"))
}

pub(super) fn c_path(path: impl AsRef<Path>) -> io::Result<CString> {
    Ok(CString::new(path.as_ref().as_os_str().as_bytes())?)
}

impl Step {
    fn take(&self) -> io::Result<()> {
        match self {
            // SAFETY: the call takes no pointer.
            Self::Unshare(_, flag) => outcome(unsafe { libc::unshare(*flag) }),
            Self::Write(file, text) => {
                let file = fs::open(*file, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
                rustix::io::write(file, text.as_bytes())?;
                Ok(())
            }
            Self::Fork { host, needs_init } => keeper::fork(*host, *needs_init),
            Self::Loopback => raise_loopback(),
            Self::Folder(path) => Ok(fs::mkdir(path.as_c_str(), Mode::RWXU)?),
            Self::File(path) => Ok(create_file(fs::CWD, path)?),
            Self::Link { target, link } => Ok(fs::symlink(target.as_c_str(), link.as_c_str())?),
            Self::Mount { kind, at, options } => {
                let flags = libc::MS_NOSUID | libc::MS_NODEV | libc::MS_NOEXEC;
                let (kind, options) = (kind.as_ptr(), options.as_ptr().cast());
                // SAFETY: the pointers are to live C strings.
                outcome(unsafe { libc::mount(kind, at.as_ptr(), kind, flags, options) })
            }
            Self::Propagation(path, flags) => {
                // SAFETY: `path` is a live C string, and with these flags no other pointer is read.
                outcome(unsafe { libc::mount(null(), path.as_ptr(), null(), *flags, null()) })
            }
            Self::Bind { source, at } => {
                attach(&copy_tree(libc::AT_FDCWD, source)?, libc::AT_FDCWD, at)
            }
            Self::Cover { source, at, kept } => cover(source, at, kept),
            Self::ReadOnly(path) => change(path, libc::MOUNT_ATTR_RDONLY, 0, libc::AT_RECURSIVE),
            Self::Writable(path) => {
                // What is read-only for the host too refuses, and rightly stays as it is.
                let _ = change(path, 0, libc::MOUNT_ATTR_RDONLY, libc::AT_RECURSIVE)
                    .or_else(|_| change(path, 0, libc::MOUNT_ATTR_RDONLY, 0));
                Ok(())
            }
            // SAFETY: the pointers are to live C strings.
            Self::Root(path) => unsafe {
                let here = c".".as_ptr();
                outcome(libc::chdir(path.as_ptr()))?;
                outcome(libc::syscall(libc::SYS_pivot_root, here, here))?;
                outcome(libc::umount2(here, libc::MNT_DETACH))
            },
            // SAFETY: the pointer is to a live C string.
            Self::Enter(path) => outcome(unsafe { libc::chdir(path.as_ptr()) }),
            Self::Limit(resource, most) => lower_limit(*resource, *most),
            Self::DropPrivileges => drop_privileges(),
            Self::Landlock(ruleset) => ruleset.enter(),
            Self::Seccomp(filter) => filter.enter(),
            Self::IfPossible(step) => step.take().or(Ok(())),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unshare(kind, _) => write!(f, "create a {kind} namespace"),
            Self::Write(file, _) => write!(f, "write {file:?}"),
            Self::Fork { .. } => f.write_str("start a process"),
            Self::Loopback => f.write_str("bring up a loopback interface"),
            Self::Folder(path) | Self::File(path) | Self::Link { link: path, .. } => {
                write!(f, "create {path:?}")
            }
            Self::Mount { kind, .. } => write!(f, "mount a {kind:?} file system"),
            Self::Bind { source, .. } | Self::Cover { source, .. } => write!(f, "mount {source:?}"),
            Self::Propagation(path, _) | Self::ReadOnly(path) | Self::Writable(path) => {
                write!(f, "change the mount at {path:?}")
            }
            Self::Root(_) => f.write_str("change the root folder"),
            Self::Enter(path) => write!(f, "enter {path:?}"),
            Self::Limit(..) => f.write_str("set a resource limit"),
            Self::DropPrivileges => f.write_str("give up privileges"),
            Self::Landlock(_) => f.write_str("apply the Landlock rules"),
            Self::Seccomp(_) => f.write_str("apply the seccomp filter"),
            Self::IfPossible(step) => step.fmt(f),
        }
    }
}

/// # Safety
///
/// `returned` must be negative, or a descriptor that nothing else owns.
unsafe fn descriptor(returned: c_long) -> io::Result<OwnedFd> {
    outcome(returned)?;
    // SAFETY: the caller vouches for it.
    Ok(unsafe { OwnedFd::from_raw_fd(returned as c_int) })
}

fn create_file(folder: impl std::os::fd::AsFd, name: &CStr) -> rustix::io::Result<()> {
    fs::mknodat(folder, name, FileType::RegularFile, Mode::RUSR, 0)
}

/// A detached copy of the mounts at and below `path`.
fn copy_tree(folder: c_int, path: &CStr) -> io::Result<OwnedFd> {
    const CLONE: c_int = 1;
    let flags = CLONE | libc::O_CLOEXEC | libc::AT_RECURSIVE | libc::AT_SYMLINK_NOFOLLOW;
    // SAFETY: the pointer is to a live C string, and the call returns a new descriptor.
    unsafe {
        descriptor(libc::syscall(
            libc::SYS_open_tree,
            folder,
            path.as_ptr(),
            flags,
        ))
    }
}

fn attach(tree: &OwnedFd, folder: c_int, path: &CStr) -> io::Result<()> {
    const FROM_DESCRIPTOR: c_int = 4;
    let (tree, empty, path) = (tree.as_raw_fd(), c"".as_ptr(), path.as_ptr());
    // SAFETY: the pointers are to live C strings.
    outcome(unsafe {
        libc::syscall(
            libc::SYS_move_mount,
            tree,
            empty,
            folder,
            path,
            FROM_DESCRIPTOR,
        )
    })
}

/// Earlier processes have written to `source`, so nothing here follows a link in it.
fn cover(source: &CStr, at: &CStr, kept: &[CString]) -> io::Result<()> {
    let open = || fs::open(at, OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
    let below = open()?;
    attach(&copy_tree(libc::AT_FDCWD, source)?, libc::AT_FDCWD, at)?;
    let above = open()?;
    for name in kept {
        let tree = copy_tree(below.as_raw_fd(), name)?;
        // If the name is taken by something unfit, the mount says so.
        let _ = match FileType::from_raw_mode(fs::fstat(&tree)?.st_mode) {
            FileType::Directory => fs::mkdirat(&above, name.as_c_str(), Mode::RWXU),
            _ => create_file(&above, name),
        };
        attach(&tree, above.as_raw_fd(), name)?;
    }
    Ok(())
}

fn change(path: &CStr, attr_set: u64, attr_clr: u64, flags: c_int) -> io::Result<()> {
    let change = libc::mount_attr {
        attr_set,
        attr_clr,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: the pointers are to a live C string and to a live `mount_attr` of the given size.
    outcome(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags | libc::AT_SYMLINK_NOFOLLOW,
            &raw const change,
            size_of_val(&change),
        )
    })
}

fn raise_loopback() -> io::Result<()> {
    // SAFETY: `socket` returns a new descriptor, zeroes are a valid `ifreq`, and it outlives the call.
    unsafe {
        let socket = libc::socket(libc::AF_INET, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, 0);
        let socket = descriptor(socket.into())?;
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        let set_flags = libc::SIOCSIFFLAGS as libc::Ioctl;
        outcome(libc::ioctl(
            socket.as_raw_fd(),
            set_flags,
            &raw const request,
        ))
    }
}

/// A limit that the host is already under stays, if it is lower.
fn lower_limit(resource: Resource, most: u64) -> io::Result<()> {
    let resource = match resource {
        // Not the address space, of which browsers and Node reserve terabytes.
        Resource::Memory => libc::RLIMIT_DATA,
        Resource::Processes => libc::RLIMIT_NPROC,
        Resource::FileSize => libc::RLIMIT_FSIZE,
    };
    // SAFETY: zeroes are a valid `rlimit64`, and it outlives the calls.
    unsafe {
        let mut limit: libc::rlimit64 = std::mem::zeroed();
        outcome(libc::getrlimit64(resource, &raw mut limit))?;
        limit.rlim_cur = limit.rlim_cur.min(most);
        limit.rlim_max = limit.rlim_max.min(most);
        outcome(libc::setrlimit64(resource, &raw const limit))
    }
}

/// Gives up, for good, every capability and every descriptor that the host left inheritable.
fn drop_privileges() -> io::Result<()> {
    const CAPABILITY_VERSION_3: u32 = 0x2008_0522;
    let header = [CAPABILITY_VERSION_3, 0];
    let no_capabilities = [0_u32; 6];
    let (on, unused): (c_long, c_long) = (1, 0);
    // SAFETY: the arrays have the layout of `cap_user_header_t` and of two `cap_user_data_t`.
    unsafe {
        outcome(libc::prctl(
            libc::PR_SET_NO_NEW_PRIVS,
            on,
            unused,
            unused,
            unused,
        ))?;
        outcome(libc::syscall(
            libc::SYS_capset,
            header.as_ptr(),
            no_capabilities.as_ptr(),
        ))?;
        outcome(libc::syscall(
            libc::SYS_close_range,
            3,
            u32::MAX,
            libc::CLOSE_RANGE_CLOEXEC,
        ))
    }
}
