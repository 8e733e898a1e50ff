//! Limits on memory, processes and file size.
//!
//! The kernel refuses at once what one process asks for. Without a control group, which few hosts
//! may create, it adds up neither a family's memory nor root's processes, so the host does.

use std::fs;
use std::sync::LazyLock;
use std::time::Duration;

use super::step::{Resource, Step};
use crate::{Exit, Process};

const BETWEEN_COUNTS: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub(super) struct Limits {
    memory: Option<u64>,
    processes: Option<u32>,
    file_size: Option<u64>,
}

impl Limits {
    /// Only the limits that the host has set.
    pub(super) fn stated(process: &Process) -> Self {
        Self {
            memory: process.memory_limit(),
            processes: process.process_limit(),
            file_size: process.file_size_limit(),
        }
    }

    /// Those, and the sandbox's defaults for the rest.
    pub(super) fn with_defaults(process: &Process) -> Self {
        Self {
            memory: process.memory_limit().or(Some(4 << 30)),
            processes: process.process_limit().or(Some(1024)),
            file_size: process.file_size_limit().or(Some(2 << 30)),
        }
    }

    pub(super) fn for_each_process(self) -> impl Iterator<Item = Step> {
        let memory = self.memory.map(|most| Step::Limit(Resource::Memory, most));
        let size = (self.file_size).map(|most| Step::Limit(Resource::FileSize, most));
        memory.into_iter().chain(size)
    }

    /// Caps the number of processes. To be taken only inside new user and process namespaces.
    pub(super) fn for_a_namespace(self) -> Vec<Step> {
        /// The kernel hands out the numbers below this only once.
        const RESERVED: u64 = 300;
        const HIGHEST: u64 = 1 << 22;
        /// The keeper and the namespace's first process.
        const OURS: u64 = 2;

        let Some(most) = self.processes.map(u64::from) else {
            return Vec::new();
        };
        let mut steps = Vec::new();
        // Before this version, all of the user's processes would count.
        if *KERNEL >= (5, 14) {
            steps.push(Step::Limit(Resource::Processes, most + OURS));
        }
        // Root is exempt from that limit, so it gets only so many process numbers. Before this
        // version there is one `pid_max` for the whole machine, which must not be touched.
        // SAFETY: the call takes nothing and cannot fail.
        if *KERNEL >= (6, 14) && unsafe { libc::geteuid() } == 0 {
            let end = (RESERVED + most.saturating_sub(1)).clamp(RESERVED + 1, HIGHEST);
            let write =
                |file, value: u64| Step::IfPossible(Step::Write(file, value.to_string()).into());
            steps.push(write(c"/proc/sys/kernel/ns_last_pid", RESERVED));
            steps.push(write(c"/proc/sys/kernel/pid_max", end));
        }
        steps
    }

    /// Ends when the descendants of `keeper` have passed a limit together.
    pub(super) async fn exceeded(self, keeper: u32) -> Exit {
        if self.memory.is_none() && self.processes.is_none() {
            return std::future::pending().await;
        }
        loop {
            tokio::time::sleep(BETWEEN_COUNTS).await;
            let family = descendants(keeper);
            let threads: u64 = family.iter().map(|member| member.threads).sum();
            if self.processes.is_some_and(|most| threads > most.into()) {
                return Exit::ProcessLimit;
            }
            // The quick sum counts a page that is shared after a fork once for each process.
            let total = |of: fn(&Member) -> u64| family.iter().map(of).sum::<u64>();
            if (self.memory).is_some_and(|most| {
                total(|member| member.memory) > most && total(Member::share_of_memory) > most
            }) {
                return Exit::MemoryLimit;
            }
        }
    }
}

static KERNEL: LazyLock<(u32, u32)> = LazyLock::new(|| {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let mut numbers =
        (release.split(|c: char| !c.is_ascii_digit())).map(|part| part.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
});

struct Member {
    id: u32,
    threads: u64,
    /// In bytes, without what only mirrors a file on disk.
    memory: u64,
}

impl Member {
    fn share_of_memory(&self) -> u64 {
        let rollup = fs::read_to_string(format!("/proc/{}/smaps_rollup", self.id));
        rollup.map_or(self.memory, |text| {
            (number(&text, "Pss_Anon:") + number(&text, "Pss_Shmem:")) << 10
        })
    }
}

fn descendants(keeper: u32) -> Vec<Member> {
    let mut family = Vec::new();
    let mut pending = children(keeper);
    while let Some(id) = pending.pop() {
        pending.extend(children(id));
        // A program chooses its own name, which need not be UTF-8.
        let status = fs::read(format!("/proc/{id}/status")).unwrap_or_default();
        let status = String::from_utf8_lossy(&status);
        // The namespace's first process is a copy of the host.
        let is_first = |line: &str| line.starts_with("NSpid:") && line.ends_with("\t1");
        if number(&status, "PPid:") == u64::from(keeper) && status.lines().any(is_first) {
            continue;
        }
        family.push(Member {
            id,
            threads: number(&status, "Threads:"),
            memory: (number(&status, "RssAnon:") + number(&status, "RssShmem:")) << 10,
        });
    }
    family
}

fn children(id: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{id}/task"))
        .into_iter()
        .flatten();
    let lists: String = (threads.flatten())
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    lists.split_whitespace().flat_map(str::parse).collect()
}

/// The number after `label` in a file of `/proc`, or zero.
fn number(text: &str, label: &str) -> u64 {
    let rest = text.lines().find_map(|line| line.strip_prefix(label));
    rest.and_then(|rest| rest.split_whitespace().next()?.parse().ok())
        .unwrap_or(0)
}
