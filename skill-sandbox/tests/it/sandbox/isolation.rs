//! A process with a `Scratch`, as all of a session's are: it has a root of its own.

use std::fs;
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::symlink;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::time::Duration;

use include_skill_sandbox::{Executor, Exit, LocalExecutor, Process, Scratch};
use include_skill_testing::lacks;

use super::{Site, confined, eventually, lacks_namespaces, succeeds};

pub(super) fn isolated(process: Process) -> Process {
    process.with_scratch(Scratch::new().unwrap())
}

pub(super) async fn works(process: &Process) -> String {
    succeeds(LocalExecutor::sandboxed(), process).await
}

async fn fails_only_confined(process: Process) {
    let process = isolated(process);
    let output = confined(&process).await;
    assert!(
        matches!(output.exit(), Exit::Code(1..)),
        "{process:?}: {output:?}"
    );
    succeeds(LocalExecutor::unconfined(), &process).await;
}

fn is_running(marker: &str) -> bool {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    processes
        .filter_map(|process| fs::read_to_string(process.path().join("cmdline")).ok())
        .any(|line| line.contains(marker))
}

#[tokio::test]
async fn tmp_and_shm_last_for_the_session_and_are_its_own() {
    if lacks_namespaces() {
        return;
    }
    let (site, scratch) = (Site::new(), Scratch::new().unwrap());
    let hosts = tempfile::NamedTempFile::new_in("/tmp").unwrap();
    let run = |script: &str| site.sh(script).with_scratch(scratch.clone());

    works(&run("echo a > /tmp/ours; echo b > /dev/shm/ours")).await;
    let kept = works(&run("cat /tmp/ours /dev/shm/ours $TMPDIR/ours")).await;

    assert_eq!(kept, "a\nb\na\n");
    works(&run(&format!("test ! -e {:?}", hosts.path()))).await;
    works(&isolated(
        site.sh("test ! -e /tmp/ours -a ! -e /dev/shm/ours"),
    ))
    .await;
    let folder = scratch.tmp();
    drop(scratch);
    assert!(!folder.exists());
}

#[tokio::test]
async fn grants_hold_as_they_do_in_the_hosts_tree() {
    if lacks_namespaces() {
        return;
    }
    let granted = "cat ../skill/file > copy && echo > $HOME/h && cat copy > /dev/stdout";
    assert_eq!(works(&isolated(Site::new().sh(granted))).await, "skill");
    for script in [
        "cat ../outside/file",
        "stat ../outside/file",
        "ln -s ../outside/file link; cat link",
        "echo x > ../outside/new",
        "echo x > ../new",
        "echo x >> ../skill/file",
        "chmod 777 ../skill/file",
        "rm ../skill/file",
        "ls /var/log",
        "test -n \"$(cat /proc/cmdline)\"",
        &format!("grep -q . /proc/{}/cmdline", std::process::id()),
    ] {
        fails_only_confined(Site::new().sh(script)).await;
    }
}

#[tokio::test]
async fn a_grant_is_found_through_the_link_that_named_it() {
    if lacks_namespaces() {
        return;
    }
    let site = Site::new();
    let alias = tempfile::Builder::new()
        .make_in("/tmp", |path| symlink(site.path("outside"), path))
        .unwrap();
    let process = site.sh(&format!("cat {:?}/file", alias.path()));
    assert_eq!(
        works(&isolated(process.with_readable(alias.path()))).await,
        "outside"
    );
}

#[tokio::test]
async fn a_link_planted_in_tmp_does_not_steer_a_later_mount() {
    if lacks_namespaces() {
        return;
    }
    let (site, scratch) = (Site::new(), Scratch::new().unwrap());
    let later = tempfile::tempdir_in("/tmp").unwrap();
    fs::create_dir(later.path().join("inner")).unwrap();
    let plant = format!("ln -s {:?} {:?}", site.path("outside"), later.path());
    works(&site.sh(&plant).with_scratch(scratch.clone())).await;

    let process = site.sh("true").with_readable(later.path().join("inner"));
    let outcome = LocalExecutor::sandboxed()
        .run(&process.with_scratch(scratch))
        .await;

    assert!(outcome.unwrap_err().to_string().contains("cannot mount"));
    assert_eq!(fs::read_dir(site.path("outside")).unwrap().count(), 1);
}

#[tokio::test]
async fn proc_shows_the_family_and_nothing_of_the_host() {
    if lacks_namespaces() {
        return;
    }
    let script = "readlink /proc/self/exe; grep CapEff /proc/self/status; cat /proc/[0-9]*/comm; \
                  test ! -e /proc/1/environ && ! echo x > /proc/self/comm";
    let shown = works(&isolated(Site::new().sh(script))).await;
    assert!(
        shown.ends_with("/readlink\nCapEff:\t0000000000000000\nsh\n"),
        "{shown}"
    );
}

#[tokio::test]
async fn multiprocessing_works() {
    if lacks_namespaces() || lacks("python3") {
        return;
    }
    let script = "import multiprocessing as m; \
                  print(m.Pool(2).map(abs, [-1, -2]), m.Manager().list([3])[0])";
    assert_eq!(
        works(&isolated(Site::new().python(script))).await,
        "[1, 2] 3\n"
    );
}

#[tokio::test]
async fn the_hosts_unix_sockets_stay_closed_even_in_the_workspace() {
    if lacks_namespaces() || lacks("python3") {
        return;
    }
    let site = Site::new();
    let name = site.path("abstract").display().to_string();
    let _sockets = (
        UnixListener::bind(site.path("outside/stream")).unwrap(),
        UnixListener::bind(site.path("workspace/stream")).unwrap(),
        UnixDatagram::bind(site.path("skill/datagram")).unwrap(),
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap(),
    );
    for script in [
        "socket(AF_UNIX).connect('../outside/stream')",
        "socket(AF_UNIX).connect('stream')",
        "socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', '../skill/datagram')",
        &format!("socket(AF_UNIX).connect('\\0{name}')"),
    ] {
        fails_only_confined(site.python(script).with_network(true)).await;
    }
}

#[tokio::test]
async fn a_loopback_reaches_its_own_servers_and_not_the_hosts() {
    if lacks_namespaces() || lacks("python3") {
        return;
    }
    let site = Site::new();
    let hosts = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("('localhost', {})", hosts.local_addr().unwrap().port());
    let own = site.python(&format!(
        "s = create_server({address}); create_connection({address}); print(if_nameindex()[0][1])"
    ));
    let to_the_hosts = site.python(&format!("create_connection({address})"));

    assert_eq!(works(&own.clone().with_loopback(true)).await, "lo\n");
    assert!(
        confined(&isolated(own))
            .await
            .stderr()
            .contains("not permitted")
    );
    fails_only_confined(to_the_hosts.clone().with_loopback(true)).await;
    works(&isolated(
        to_the_hosts.with_loopback(true).with_network(true),
    ))
    .await;
}

#[tokio::test]
async fn a_daemon_dies_with_the_run_and_the_exit_is_the_programs() {
    if lacks_namespaces() {
        return;
    }
    for (ending, exit) in [
        ("exit 3", Exit::Code(3)),
        ("kill -TERM 0", Exit::Signal(15)),
        ("yes", Exit::OutputLimit),
    ] {
        let site = Site::new();
        let marker = site.path("workspace/daemon").display().to_string();
        fs::write(&marker, "touch started; sleep 600").unwrap();
        let script =
            format!("setsid sh {marker} & until test -e started; do sleep 0.01; done; {ending}");
        let process = isolated(site.sh(&script)).with_timeout(Duration::from_secs(60));
        assert_eq!(confined(&process).await.exit(), exit);
        eventually("the daemon dies", || !is_running(&marker)).await;
    }
}
