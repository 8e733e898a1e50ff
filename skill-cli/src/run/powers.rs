//! The flags that say what a model and its processes may do.

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use include_skill_format::places::paths::{resolved, slashed};
use include_skill_runtime::process::LocalExecutor;
use include_skill_runtime::{Limits, RuntimeBuilder, Shell};

use super::author;
use super::flags::with_path;

pub(super) const POWERS: &str = "Powers";
const PROCESSES: &str = "Processes";

/// The variables that name a file of trusted certificates. Where a network has an authority of its
/// own, nothing can be fetched without them.
const AUTHORITIES: &str =
    "SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO";

#[derive(Clone, clap::Args)]
#[group(skip)]
pub(super) struct Powers {
    /// Grant the Bash and Read tools
    #[arg(long, help_heading = POWERS)]
    pub(super) bash: bool,
    /// Grant the Read, Write, Edit, Glob and Grep tools
    #[arg(long, help_heading = POWERS)]
    pub(super) edit: bool,
    /// Grant the Task tool, which hands work to a subagent
    #[arg(long, help_heading = POWERS)]
    pub(super) task: bool,
    /// Run the !`command` lines of trusted skills
    #[arg(long, help_heading = POWERS)]
    pub(super) allow_shell: bool,
    /// Let a skill use tools that its allowed-tools leaves out, as Claude Code does
    #[arg(long, help_heading = POWERS)]
    pub(super) allow_unlisted_tools: bool,
    /// Deny a tool call when its guard crashes
    #[arg(long, help_heading = POWERS)]
    strict_guards: bool,

    /// Work in this folder and change it [default: a temporary one, kept if it holds files]
    #[arg(long, value_name = "DIR", help_heading = PROCESSES)]
    pub(super) workspace: Option<PathBuf>,
    /// Let processes and tools read this folder or file too
    #[arg(long, value_name = "PATH", help_heading = PROCESSES)]
    readable: Vec<PathBuf>,
    /// Let them change this folder or file too. A missing folder is created
    #[arg(long, value_name = "PATH", help_heading = PROCESSES)]
    writable: Vec<PathBuf>,
    /// Keep the files that processes leave in their own /tmp and HOME
    #[arg(long, help_heading = PROCESSES)]
    pub(super) keep_tmp: bool,
    /// Set an environment variable of every process, or pass one of yours on. It is not masked
    #[arg(long, value_name = "NAME[=VALUE]", value_parser = variable, help_heading = PROCESSES)]
    pub(super) env: Vec<(String, OsString)>,
    /// Give each process a private loopback, for servers that it starts itself
    #[arg(long, help_heading = PROCESSES)]
    pub(super) loopback: bool,
    /// Let processes use the network
    #[arg(long, help_heading = PROCESSES)]
    pub(super) network: bool,
    /// Make .git/hooks and .git/config writable
    #[arg(long, help_heading = PROCESSES)]
    pub(super) allow_git_config: bool,
    /// The time limit for every process, hooks included [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = PROCESSES)]
    pub(super) process_timeout: Option<Duration>,
    /// The most memory for a process and all that it starts, such as 512M [default: 4G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = PROCESSES)]
    max_memory: Option<u64>,
    /// The most processes and threads that one process may have at once [default: 1024]
    #[arg(long, value_name = "N", help_heading = PROCESSES)]
    max_processes: Option<NonZeroU32>,
    /// The largest file that a process may write [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = PROCESSES)]
    max_file_size: Option<u64>,
    /// Run processes unconfined, with all of your rights
    #[arg(long, help_heading = PROCESSES)]
    pub(super) no_sandbox: bool,
}

type Grant = fn(RuntimeBuilder) -> RuntimeBuilder;

impl Powers {
    #[rustfmt::skip]
    fn switches(&self) -> impl Iterator<Item = (bool, &'static str, Grant)> {
        let switches: [(_, _, Grant); _] = [
            (self.bash, "--bash", |builder| builder.allow_bash().allow_read()),
            (self.edit, "--edit", |builder| builder.allow_edit().allow_search()),
            (self.task, "--task", RuntimeBuilder::allow_task),
            (self.allow_shell, "--allow-shell", |builder| builder.shell(Shell::On)),
            (self.allow_unlisted_tools, "--allow-unlisted-tools", RuntimeBuilder::allow_unlisted_tools),
            (self.strict_guards, "--strict-guards", RuntimeBuilder::strict_guards),
            (self.keep_tmp, "--keep-tmp", RuntimeBuilder::keep_scratch),
            (self.loopback, "--loopback", RuntimeBuilder::allow_loopback),
            (self.network, "--network", RuntimeBuilder::allow_network),
            (self.allow_git_config, "--allow-git-config", RuntimeBuilder::allow_git_config),
            // Its processes have the network anyway, and the model should not be told otherwise.
            (self.no_sandbox, "--no-sandbox", RuntimeBuilder::allow_network),
        ];
        switches.into_iter()
    }

    pub(super) fn apply(&self, mut builder: RuntimeBuilder) -> RuntimeBuilder {
        for (_, _, grant) in self.switches().filter(|(is_on, ..)| *is_on) {
            builder = grant(builder);
        }
        for name in AUTHORITIES.split(' ').filter(|_| self.has_network()) {
            let file = std::env::var_os(name).map(PathBuf::from);
            if let Some(file) = file.filter(|file| file.is_absolute() && file.is_file()) {
                builder = builder.env(name, &file).readable(file);
            }
        }
        for (name, value) in &self.env {
            builder = builder.env(name, value);
        }
        builder = self.readable.iter().fold(builder, RuntimeBuilder::readable);
        // A dry run has not created the missing ones.
        let writable = self.writable.iter().filter(|path| path.exists());
        builder = writable.fold(builder, RuntimeBuilder::writable);
        builder = self
            .workspace
            .iter()
            .fold(builder, RuntimeBuilder::workspace);
        builder = self
            .process_timeout
            .into_iter()
            .fold(builder, RuntimeBuilder::process_timeout);
        builder.executor(self.executor()).keep_workspaces()
    }

    /// Creates the folders of `--writable` that are missing, since only what exists can be granted.
    pub(super) fn create_writable(&self) -> anyhow::Result<()> {
        let mut missing = self.writable.iter().filter(|path| !path.exists());
        missing.try_for_each(|path| {
            std::fs::create_dir_all(path)
                .with_context(|| format!("cannot create {:?}", slashed(path)))
        })
    }

    /// The folder of the user's that the run is about.
    pub(super) fn project(&self) -> &Path {
        self.workspace.as_deref().unwrap_or(Path::new("."))
    }

    /// Whether the flags let a process read `path`.
    pub(super) fn shows(&self, path: &Path) -> bool {
        let mut granted = self.readable.iter();
        self.opens(path) || granted.any(|grant| resolved(path).starts_with(resolved(grant)))
    }

    /// Whether the flags let a process change `path`.
    pub(super) fn opens(&self, path: &Path) -> bool {
        let mut granted = self.writable.iter().chain(&self.workspace);
        self.no_sandbox || granted.any(|grant| resolved(path).starts_with(resolved(grant)))
    }

    pub(super) fn has_network(&self) -> bool {
        self.network || self.no_sandbox
    }

    /// Lets git commit as the user.
    pub(super) fn with_author(&self, builder: RuntimeBuilder) -> RuntimeBuilder {
        let writable: Vec<_> = self.writable.iter().chain(&self.workspace).collect();
        match author::of_user(self.project(), &writable) {
            Some((name, address)) => builder.git_author(name, address),
            None => builder,
        }
    }

    /// The flags that grant something, as they would be typed in any folder. A variable's value may
    /// be a secret, so it is left out.
    pub(super) fn flags(&self) -> Vec<String> {
        let switches = self.switches().filter(|(is_on, ..)| *is_on);
        let mut flags: Vec<_> = switches.map(|(_, flag, _)| flag.to_owned()).collect();
        let paths = [
            ("--workspace", self.workspace.as_slice()),
            ("--readable", &self.readable),
            ("--writable", &self.writable),
        ];
        for (flag, paths) in paths {
            flags.extend(
                paths
                    .iter()
                    .flat_map(|path| path.canonicalize())
                    .map(|path| with_path(flag, path)),
            );
        }
        flags.extend(self.env.iter().map(|(name, _)| format!("--env {name}")));
        flags
    }

    pub(super) fn executor(&self) -> LocalExecutor {
        if self.no_sandbox {
            LocalExecutor::unconfined()
        } else {
            LocalExecutor::sandboxed()
        }
    }

    pub(super) fn limits(&self) -> Limits {
        let processes = self.max_processes.map(NonZeroU32::get);
        let limits = processes
            .into_iter()
            .fold(Limits::default(), Limits::processes);
        let limits = self.max_memory.into_iter().fold(limits, Limits::memory);
        self.max_file_size
            .into_iter()
            .fold(limits, Limits::file_size)
    }
}

fn variable(text: &str) -> Result<(String, OsString), &'static str> {
    match text.split_once('=') {
        Some(("", _)) => Err("expected a name before `=`"),
        Some((name, value)) => Ok((name.to_owned(), value.into())),
        None => match std::env::var_os(text) {
            Some(value) => Ok((text.to_owned(), value)),
            None => Err("it is not set; give its value after `=`"),
        },
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.strip_suffix('s').unwrap_or(text).parse().ok();
    let time = number.and_then(|number| Duration::try_from_secs_f64(number).ok());
    time.filter(|time| !time.is_zero())
        .ok_or("expected a number of seconds above zero")
}

/// A number of bytes, or of KiB, MiB or GiB.
fn size(text: &str) -> Result<u64, &'static str> {
    let (digits, unit) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(text.len()),
    );
    let shift = match unit.trim_start().to_ascii_lowercase().as_str() {
        "" | "b" => Some(0),
        "k" | "kb" | "kib" => Some(10),
        "m" | "mb" | "mib" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        _ => None,
    };
    let bytes = shift.and_then(|shift| digits.parse::<u64>().ok()?.checked_mul(1 << shift));
    bytes
        .filter(|&bytes| bytes > 0)
        .ok_or("expected a size above zero, such as 800K, 512M or 4G")
}

pub(super) fn starts_process(tool: &str) -> bool {
    ["Bash", "run_skill_script"].contains(&tool)
}
