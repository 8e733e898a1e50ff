//! The local executor against real processes. What the sandbox stops must work without it.

mod git;
mod isolation;
mod limits;

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::path::{Path, PathBuf};
use std::time::Duration;

use include_skill_sandbox::{Executor, Exit, LocalExecutor, Output, Process, ProcessErrorKind};
use include_skill_testing::{lacks, lacks_namespaces};
use tempfile::TempDir;

/// A writable `workspace`, a read-only `skill`, and an `outside` that is not granted.
struct Site(TempDir);

impl Site {
    fn new() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        for folder in ["workspace", "skill", "outside"] {
            fs::create_dir(site.path(folder)).unwrap();
            fs::write(site.path(folder).join("file"), folder).unwrap();
        }
        site
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn script(&self, interpreter: &str, script: &str) -> Process {
        Process::new(interpreter, self.path("workspace"))
            .with_args(["-c", script])
            .with_writable(self.path("workspace"))
            .with_readable(self.path("skill"))
    }

    fn sh(&self, script: &str) -> Process {
        self.script("sh", script)
    }

    fn python(&self, script: &str) -> Process {
        self.script("python3", &format!("from socket import *; {script}"))
    }
}

async fn confined(process: &Process) -> Output {
    LocalExecutor::sandboxed().run(process).await.unwrap()
}

async fn succeeds(executor: LocalExecutor, process: &Process) -> String {
    let output = executor.run(process).await.unwrap();
    assert_eq!(output.exit(), Exit::Code(0), "{process:?}: {output:?}");
    output.stdout().to_owned()
}

async fn works_only_unconfined(process: &Process) {
    let output = confined(process).await;
    let refusals = [
        "Permission denied",
        "Operation not permitted",
        "Read-only file system",
    ];
    assert_ne!(output.exit(), Exit::Code(0), "{process:?}: {output:?}");
    assert!(
        refusals
            .iter()
            .any(|refusal| output.stderr().contains(refusal)),
        "{output:?}"
    );
    succeeds(LocalExecutor::unconfined(), process).await;
}

async fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..2000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("gave up waiting until {what}");
}

async fn all_die(ids: &str) {
    assert!(!ids.trim().is_empty());
    for id in ids.split_whitespace() {
        let stat = || fs::read_to_string(format!("/proc/{id}/stat"));
        eventually("the process dies", || {
            !stat().is_ok_and(|stat| !stat.contains(") Z "))
        })
        .await;
    }
}

#[tokio::test]
async fn what_is_granted_works() {
    let site = Site::new();
    let script = "cat ../skill/file - > copy && chmod +x copy && mkdir sub && mv copy sub && \
                  echo > \"$TMPDIR/t\" && echo > \"$HOME/h\" && cat sub/copy > /dev/stdout";
    let process = site.sh(script).with_stdin(" input");
    assert_eq!(
        succeeds(LocalExecutor::sandboxed(), &process).await,
        "skill input"
    );
    assert!(site.path("workspace/sub/copy").exists());
}

#[tokio::test]
async fn the_hosts_tools_work() {
    if lacks("python3") || lacks("git") {
        return;
    }
    let site = Site::new();
    let python = site.python("import asyncio, ssl; asyncio.run(asyncio.sleep(0)); print(6 * 7)");
    assert_eq!(succeeds(LocalExecutor::sandboxed(), &python).await, "42\n");
    let git = site.sh("git init -q && git add file && git status --short");
    assert_eq!(
        succeeds(LocalExecutor::sandboxed(), &git).await,
        "A  file\n"
    );
}

#[tokio::test]
async fn files_outside_the_grants_are_out_of_reach() {
    if lacks("python3") {
        return;
    }
    for script in [
        "cat ../outside/file",
        "ls ../outside",
        "ln -s ../outside/file link; cat link",
        "echo x > ../outside/new",
        "echo x >> ../skill/file",
        "echo x > ../skill/new",
        "rm ../skill/file",
        "python3 -c 'import os; os.truncate(\"../skill/file\", 0)'",
    ] {
        works_only_unconfined(&Site::new().sh(script)).await;
    }
}

#[tokio::test]
async fn modes_and_times_outside_the_workspace_stay() {
    let site = Site::new();
    if lacks_namespaces() {
        return;
    }
    for script in [
        "chmod 777 ../skill/file",
        "chmod 777 ../outside/file",
        "touch -c ../skill/file",
    ] {
        works_only_unconfined(&site.sh(script)).await;
    }
}

#[tokio::test]
async fn the_network_needs_a_grant() {
    if lacks("python3") {
        return;
    }
    let site = Site::new();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let (tcp_port, udp_port) = (
        tcp.local_addr().unwrap().port(),
        udp.local_addr().unwrap().port(),
    );
    for script in [
        format!("create_connection(('localhost', {tcp_port}))"),
        format!("socket(AF_INET, SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp_port}))"),
    ] {
        works_only_unconfined(&site.python(&script)).await;
        succeeds(
            LocalExecutor::sandboxed(),
            &site.python(&script).with_network(true),
        )
        .await;
    }
}

#[tokio::test]
async fn unix_sockets_stay_closed_even_with_the_network() {
    if lacks("python3") {
        return;
    }
    let site = Site::new();
    let _stream = UnixListener::bind(site.path("outside/stream")).unwrap();
    let _datagram = UnixDatagram::bind(site.path("outside/datagram")).unwrap();
    for script in [
        "socket(AF_UNIX).connect('../outside/stream')",
        "socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', '../outside/datagram')",
    ] {
        works_only_unconfined(&site.python(script).with_network(true)).await;
    }
}

#[tokio::test]
async fn the_hosts_environment_is_hidden() {
    let site = Site::new();
    let process = Process::new("env", site.path("workspace")).with_env("ADDED", "1");
    let allowed = [
        "PATH", "HOME", "TMPDIR", "LANG", "TERM", "USER", "SHELL", "LC_ALL", "ADDED",
    ];
    assert!(std::env::vars_os().any(|(name, _)| allowed.iter().all(|allowed| name != *allowed)));
    for executor in [LocalExecutor::sandboxed(), LocalExecutor::unconfined()] {
        let listing = succeeds(executor, &process).await;
        assert!(listing.contains("ADDED=1\n"));
        for line in listing.lines() {
            assert!(allowed.contains(&line.split_once('=').unwrap().0), "{line}");
        }
    }
    let of_this_test = format!("cat /proc/{}/environ > /dev/null", std::process::id());
    works_only_unconfined(&site.sh(&of_this_test)).await;
}

#[tokio::test]
async fn a_process_cannot_leave_its_session() {
    works_only_unconfined(&Site::new().sh("setsid --wait true")).await;
}

/// Starts one descendant in the shell's process group and one in a group of its own.
const DESCENDANTS: &str =
    "sleep 600 & a=$!; set -m; sleep 600 & echo $$ $a $! > ids.new; mv ids.new ids";

#[tokio::test]
async fn no_process_outlives_the_run() {
    for executor in [LocalExecutor::sandboxed(), LocalExecutor::unconfined()] {
        for (ending, seconds, exit) in [
            ("exit 3", 30, Exit::Code(3)),
            ("yes", 30, Exit::OutputLimit),
            ("wait", 3, Exit::TimedOut),
        ] {
            let site = Site::new();
            let process = site.script("bash", &format!("{DESCENDANTS}; {ending}"));
            let process = process.with_timeout(Duration::from_secs(seconds));
            assert_eq!(executor.run(&process).await.unwrap().exit(), exit);
            all_die(&fs::read_to_string(site.path("workspace/ids")).unwrap()).await;
        }
    }
}

#[tokio::test]
async fn dropping_the_future_kills_and_cleans_up() {
    let site = Site::new();
    let process = site.script(
        "bash",
        &format!("printf %s $TMPDIR > tmp; {DESCENDANTS}; wait"),
    );
    let ids = site.path("workspace/ids");
    tokio::select! {
        output = confined(&process) => panic!("ended by itself: {output:?}"),
        () = eventually("the script has started", || ids.exists()) => {}
    }
    all_die(&fs::read_to_string(ids).unwrap()).await;
    assert!(!Path::new(&fs::read_to_string(site.path("workspace/tmp")).unwrap()).exists());
}

#[tokio::test]
async fn output_is_cut_only_past_the_limit() {
    let site = Site::new();
    let endless = confined(&site.sh("yes >&2")).await;
    assert_eq!((endless.stderr().len(), endless.is_cut()), (1 << 20, true));
    for (limit, text, cut) in [(5, "12345", false), (4, "1234", true), (0, "", true)] {
        let output = confined(&site.sh("printf 12345").with_output_limit(limit)).await;
        assert_eq!((output.stdout(), output.is_cut()), (text, cut));
    }
}

#[tokio::test]
async fn large_input_flows_whether_or_not_it_is_read() {
    let (site, input) = (Site::new(), "x".repeat(500_000));
    let echoed = confined(&site.sh("cat").with_stdin(input.clone())).await;
    assert_eq!(echoed.stdout(), input);
    assert_eq!(
        confined(&site.sh("true").with_stdin(input)).await.exit(),
        Exit::Code(0)
    );
}

#[tokio::test]
async fn secrets_are_masked() {
    let site = Site::new();
    for (script, limit, expected) in [
        ("printf 'a s3cr3t-one b s3c'", 99, "a *** b s3c"),
        (
            "printf 'a s3cr'; sleep 0.2; printf '3t-one b'",
            99,
            "a *** b",
        ),
        ("printf 'a s3cr3t-one b'", 9, "a ***"),
        ("printf 'a s3cr3t-one-more b'", 99, "a *** b"),
        ("printf 'a s3cr3t'; kill -9 $$", 99, "a ***"),
        ("printf '\\377s3cr3t-one'", 99, "\u{fffd}***"),
    ] {
        let process = site.sh(script).with_output_limit(limit);
        let process = process
            .with_secret("s3cr3t-one")
            .with_secret("one-more\n")
            .with_secret("");
        assert_eq!(confined(&process).await.stdout(), expected, "{script}");
    }
    let process = site
        .sh("printf $KEY >&2")
        .with_env("KEY", "s3cr3t")
        .with_secret("s3cr3t");
    assert_eq!(confined(&process).await.stderr(), "***");
    assert!(!format!("{process:?}").contains("s3cr3t"));
}

#[tokio::test]
async fn a_program_may_be_named_by_its_path() {
    let site = Site::new();
    let program = site.path("outside/tool");
    std::os::unix::fs::symlink("/bin/sh", &program).unwrap();
    let process = site.script(program.to_str().unwrap(), "kill -TERM $$");
    assert_eq!(confined(&process).await.exit(), Exit::Signal(15));
}

#[tokio::test]
async fn what_cannot_start_is_an_error() {
    let site = Site::new();
    for (process, kind, message) in [
        (
            site.script("no-such-tool", ""),
            ProcessErrorKind::NotFound,
            "`no-such-tool`",
        ),
        (
            Process::new("sh", site.path("gone")),
            ProcessErrorKind::Io,
            "is not a folder",
        ),
        (
            site.sh("").with_readable(site.path("gone")),
            ProcessErrorKind::Io,
            "cannot grant",
        ),
        (site.sh("a\0b"), ProcessErrorKind::Io, "nul byte"),
    ] {
        let error = LocalExecutor::sandboxed().run(&process).await.unwrap_err();
        assert_eq!(error.kind(), kind);
        assert!(error.to_string().contains(message), "{error}");
        let has_source = std::error::Error::source(&error).is_some();
        assert_eq!(has_source, message != "is not a folder");
    }
}
