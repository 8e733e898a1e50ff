//! The seccomp filter: the ways out of the sandbox that do not pass through a file.

use std::collections::BTreeMap;
use std::io;

use libc::{c_int, c_long};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, TargetArch,
};

const DENIED: &[c_long] = &[
    // A ring opens sockets without the system call.
    libc::SYS_io_uring_setup,
    // These could make a read-only mount writable, and Landlock does not see them.
    libc::SYS_mount_setattr,
    libc::SYS_open_tree,
    OPEN_TREE_ATTR,
    // The user's keyrings, and memory and queues shared with the user's other programs.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    libc::SYS_msgctl,
    libc::SYS_msgrcv,
    libc::SYS_msgsnd,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    // Watching the kernel.
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_syslog,
];

/// Added in Linux 6.15, under this number on every architecture.
const OPEN_TREE_ATTR: c_long = 467;

/// What a network grant opens. Name resolution asks netlink for the machine's addresses.
const NETWORK_FAMILIES: [c_int; 3] = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];

/// x86-64 kernels may accept each call under a second number, with this bit set.
const X32: i64 = 0x4000_0000;

pub(super) fn architecture() -> Result<TargetArch, String> {
    let name = std::env::consts::ARCH;
    name.try_into()
        .map_err(|_| format!("there is no seccomp filter for {name}"))
}

/// What is safe to allow, because the host granted it or another layer contains it.
#[derive(Clone, Copy)]
pub(super) struct Allowed {
    pub(super) network: bool,
    /// Only where those of the host are out of reach, such as the Docker daemon's.
    pub(super) unix_sockets: bool,
    /// Only in a process namespace. Elsewhere, leaving the session would mean outliving the kill.
    pub(super) new_sessions: bool,
}

pub(super) struct Filter(BpfProgram);

impl Filter {
    pub(super) fn new(allowed: Allowed) -> io::Result<Self> {
        let architecture = architecture().map_err(io::Error::other)?;
        compile(allowed, architecture)
            .map(Self)
            .map_err(io::Error::other)
    }

    /// Binds the calling process. Safe to call between `fork` and `exec`.
    pub(super) fn enter(&self) -> io::Result<()> {
        seccompiler::apply_filter(&self.0).map_err(|_| io::Error::last_os_error())
    }
}

fn compile(allowed: Allowed, architecture: TargetArch) -> Result<BpfProgram, BackendError> {
    // A call is denied if any of its rules holds, or always if it has none.
    let mut denied: Vec<_> = DENIED.iter().map(|&call| (call, Vec::new())).collect();
    let mut families = Vec::new();
    if allowed.network {
        families.extend(NETWORK_FAMILIES);
    }
    if allowed.unix_sockets {
        families.push(libc::AF_UNIX);
    } else {
        // One end of a datagram pair can still send to any named socket.
        let datagrams = vec![of_type(libc::SOCK_DGRAM)?, of_type(libc::SOCK_RAW)?];
        denied.push((libc::SYS_socketpair, datagrams));
    }
    denied.push((libc::SYS_socket, other_than(&families)?));
    if !allowed.new_sessions {
        denied.push((libc::SYS_setsid, Vec::new()));
    }

    let mut rules = BTreeMap::new();
    for (call, conditions) in denied {
        #[allow(
            clippy::useless_conversion,
            reason = "`c_long` is narrower on 32-bit targets"
        )]
        let call = i64::from(call);
        if architecture == TargetArch::x86_64 {
            rules.insert(call | X32, conditions.clone());
        }
        rules.insert(call, conditions);
    }
    let refuse = SeccompAction::Errno(libc::EPERM.unsigned_abs());
    SeccompFilter::new(rules, SeccompAction::Allow, refuse, architecture)?.try_into()
}

fn other_than(families: &[c_int]) -> Result<Vec<SeccompRule>, BackendError> {
    if families.is_empty() {
        return Ok(Vec::new());
    }
    let is_not = |&family| argument(0, SeccompCmpOp::Ne, family);
    let conditions = families.iter().map(is_not).collect::<Result<_, _>>()?;
    Ok(vec![SeccompRule::new(conditions)?])
}

fn of_type(socket_type: c_int) -> Result<SeccompRule, BackendError> {
    const WITHOUT_FLAGS: u64 = 0xf;
    SeccompRule::new(vec![argument(
        1,
        SeccompCmpOp::MaskedEq(WITHOUT_FLAGS),
        socket_type,
    )?])
}

fn argument(index: u8, test: SeccompCmpOp, value: c_int) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(
        index,
        SeccompCmpArgLen::Dword,
        test,
        value.unsigned_abs().into(),
    )
}
