use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Scratch;

/// A program to run, with all that it may touch.
///
/// The executor adds the host's `PATH LANG TERM USER SHELL LC_ALL`, a `HOME`, a private `TMPDIR`, and
/// read access to the system's programs. All else is granted here, even the working directory.
/// `Debug` shows neither the environment's values nor the input.
///
/// ```
/// use std::time::Duration;
/// use include_skill_runtime::process::{GitAccess, Process};
///
/// let process = Process::new("npm", "site")
///     .with_args(["test"])
///     .with_writable("site")
///     .with_git(GitAccess::Commit)
///     .with_loopback(true)
///     .with_memory_limit(1 << 30)
///     .with_timeout(Duration::from_secs(120));
/// assert!(process.loopback() && !process.network());
/// assert_eq!(process.memory_limit(), Some(1 << 30));
/// ```
#[derive(Clone)]
pub struct Process {
    program: OsString,
    args: Vec<OsString>,
    cwd: PathBuf,
    stdin: Vec<u8>,
    env: BTreeMap<String, OsString>,
    secrets: Vec<String>,
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
    network: bool,
    timeout: Duration,
    output_limit: usize,
    loopback: bool,
    scratch: Option<Scratch>,
    shares_home: bool,
    git: GitAccess,
    git_author: Option<(String, String)>,
    memory_limit: Option<u64>,
    process_limit: Option<u32>,
    file_size_limit: Option<u64>,
}

/// What a [`Process`] may do to the git repository that its working directory belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GitAccess {
    /// The repository is granted and protected no differently from other files.
    #[default]
    None,
    /// It may read the tracked files and commit, even from a subfolder or a linked worktree.
    /// The hooks and the settings are read-only.
    Commit,
    /// It may change the hooks and the settings too.
    Configure,
}

impl Process {
    /// Runs `program`, a path or a name on `PATH`, in `cwd`, for 30 s and 1 MiB of output at most.
    pub fn new(program: impl Into<OsString>, cwd: impl Into<PathBuf>) -> Self {
        Self {
            program: program.into(),
            args: Vec::new(),
            cwd: cwd.into(),
            stdin: Vec::new(),
            env: BTreeMap::new(),
            secrets: Vec::new(),
            readable: Vec::new(),
            writable: Vec::new(),
            network: false,
            timeout: Duration::from_secs(30),
            output_limit: 1 << 20,
            loopback: false,
            scratch: None,
            shares_home: false,
            git: GitAccess::None,
            git_author: None,
            memory_limit: None,
            process_limit: None,
            file_size_limit: None,
        }
    }

    /// Appends arguments. No shell reads them.
    #[must_use]
    pub fn with_args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Sets what the process reads on standard input.
    #[must_use]
    pub fn with_stdin(self, stdin: impl Into<Vec<u8>>) -> Self {
        Self {
            stdin: stdin.into(),
            ..self
        }
    }

    /// Sets an environment variable.
    #[must_use]
    pub fn with_env(mut self, name: impl Into<String>, value: impl Into<OsString>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Has `secret` replaced by `***` wherever the process prints it.
    #[must_use]
    pub fn with_secret(mut self, secret: impl Into<String>) -> Self {
        self.secrets.push(secret.into());
        self
    }

    /// Lets the process read and execute a file, or all that is under a folder.
    #[must_use]
    pub fn with_readable(mut self, path: impl Into<PathBuf>) -> Self {
        self.readable.push(path.into());
        self
    }

    /// Lets the process read, execute and change a file, or all that is under a folder.
    #[must_use]
    pub fn with_writable(mut self, path: impl Into<PathBuf>) -> Self {
        self.writable.push(path.into());
        self
    }

    /// Sets whether the process may use the network.
    #[must_use]
    pub fn with_network(self, network: bool) -> Self {
        Self { network, ..self }
    }

    /// Sets how long the process may run.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how many bytes are kept of standard output, and how many of standard error.
    #[must_use]
    pub fn with_output_limit(self, output_limit: usize) -> Self {
        Self {
            output_limit,
            ..self
        }
    }

    /// Sets whether the process has a loopback interface of its own, on which it reaches only the
    /// servers that it starts. With the network granted, it has the host's instead.
    #[must_use]
    pub fn with_loopback(mut self, loopback: bool) -> Self {
        self.loopback = loopback;
        self
    }

    /// Gives the process a `/tmp` and a `/dev/shm` that outlast it. In the sandbox it also gets
    /// a `/proc` and Unix sockets of its own, and files that are not granted do not exist for it.
    #[must_use]
    pub fn with_scratch(mut self, scratch: Scratch) -> Self {
        self.scratch = Some(scratch);
        self
    }

    /// Sets whether its `HOME` in the sandbox is that of its [`Scratch`]. Otherwise it gets an empty
    /// one, in which no other process can have left settings for it.
    #[must_use]
    pub fn with_shared_home(mut self, shares_home: bool) -> Self {
        self.shares_home = shares_home;
        self
    }

    /// Sets who git commits as in the sandbox, unless the repository's own settings say.
    #[must_use]
    pub fn with_git_author(mut self, name: impl Into<String>, address: impl Into<String>) -> Self {
        self.git_author = Some((name.into(), address.into()));
        self
    }

    /// Sets what the process may do to the repository of its working directory.
    #[must_use]
    pub fn with_git(mut self, git: GitAccess) -> Self {
        self.git = git;
        self
    }

    /// Limits the memory of the process and all that it starts. The sandbox's default is 4 GiB.
    #[must_use]
    pub fn with_memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// Limits how many processes and threads it has at once. The sandbox's default is 1,024.
    #[must_use]
    pub fn with_process_limit(mut self, count: u32) -> Self {
        self.process_limit = Some(count);
        self
    }

    /// Limits the size of each file that it writes. The sandbox's default is 2 GiB.
    #[must_use]
    pub fn with_file_size_limit(mut self, bytes: u64) -> Self {
        self.file_size_limit = Some(bytes);
        self
    }

    /// The program's path or name.
    pub fn program(&self) -> &OsStr {
        &self.program
    }

    /// Its arguments.
    pub fn args(&self) -> &[OsString] {
        &self.args
    }

    /// Its working directory.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// What it reads on standard input.
    pub fn stdin(&self) -> &[u8] {
        &self.stdin
    }

    /// The variables added to its environment, sorted by name.
    pub fn env(&self) -> impl Iterator<Item = (&str, &OsStr)> {
        self.env
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_os_str()))
    }

    /// The texts to mask in its output.
    pub fn secrets(&self) -> &[String] {
        &self.secrets
    }

    /// The paths that it may read.
    pub fn readable(&self) -> &[PathBuf] {
        &self.readable
    }

    /// The paths that it may read and change.
    pub fn writable(&self) -> &[PathBuf] {
        &self.writable
    }

    /// Whether it may use the network.
    pub fn network(&self) -> bool {
        self.network
    }

    /// How long it may run.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// How many bytes are kept of each of its output streams.
    pub fn output_limit(&self) -> usize {
        self.output_limit
    }

    /// Whether it has a loopback interface of its own.
    pub fn loopback(&self) -> bool {
        self.loopback
    }

    /// The temporary folders that it shares with other processes.
    pub fn scratch(&self) -> Option<&Scratch> {
        self.scratch.as_ref()
    }

    /// Whether it shares its `HOME` too.
    pub fn shares_home(&self) -> bool {
        self.shares_home
    }

    /// The name and the address that git commits with, if they were set.
    pub fn git_author(&self) -> Option<(&str, &str)> {
        let (name, address) = self.git_author.as_ref()?;
        Some((name, address))
    }

    /// What it may do to the repository of its working directory.
    pub fn git(&self) -> GitAccess {
        self.git
    }

    /// Its limit on memory in bytes, if one was set.
    pub fn memory_limit(&self) -> Option<u64> {
        self.memory_limit
    }

    /// Its limit on processes and threads, if one was set.
    pub fn process_limit(&self) -> Option<u32> {
        self.process_limit
    }

    /// Its limit on a file's size in bytes, if one was set.
    pub fn file_size_limit(&self) -> Option<u64> {
        self.file_size_limit
    }
}

impl fmt::Debug for Process {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Process")
            .field("program", &self.program)
            .field("args", &self.args)
            .field("cwd", &self.cwd)
            .field("env", &self.env.keys())
            .field("readable", &self.readable)
            .field("writable", &self.writable)
            .field("network", &self.network)
            .field("loopback", &self.loopback)
            .field("git", &self.git)
            .field("timeout", &self.timeout)
            .field("output_limit", &self.output_limit)
            .finish_non_exhaustive()
    }
}
