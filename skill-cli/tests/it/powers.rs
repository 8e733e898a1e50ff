//! The flags that widen or limit what processes can do, and what becomes of them and their files.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use include_skill_testing::skip;
use serde_json::{Value, json};

use crate::command::Project;
use crate::own_skills::tool_results;
use crate::run::{Server, calls, says};

pub(crate) fn bash(command: &str) -> Value {
    calls("Bash", json!({ "command": command }))
}

pub(crate) fn manifest(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}.\n---\n{body}\n")
}

fn wait_for(holds: impl Fn() -> bool) {
    let held = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        holds()
    });
    assert!(held, "gave up waiting");
}

#[test]
fn the_flags_reach_every_process() {
    let project = Project::new()
        .file("modules/m", "found")
        .file("work/keep", "");
    let server = Server::start([
        bash("cat $NODE_PATH/m; echo; ulimit -d; ulimit -f"),
        says("done"),
    ]);
    let flags = format!(
        "--env NODE_PATH={} --readable modules --max-memory 64M --max-file-size 8k",
        project.path().join("modules").display()
    );
    server.run(&project, &format!("ask go --bash --workspace work {flags}"));
    assert_eq!(
        tool_results(&server, 2),
        ["exit code 0\nstdout:\nfound\n65536\n8"]
    );

    let server = Server::start([bash("sleep 20"), says("done")]);
    server.run(&project, "ask go --bash --process-timeout 0.1");
    assert!(tool_results(&server, 2)[0].ends_with("timed out"));
}

#[test]
fn a_bad_value_is_bad_usage() {
    for (flag, value, message) in [
        ("--max-memory", "lots", "such as"),
        ("--max-file-size", "99999999999999G", "such as"),
        ("--max-processes", "0", "zero"),
        ("--process-timeout", "nan", "seconds"),
        ("--env", "SURELY_NOT_SET", "not set"),
        ("--readable", "gone", "cannot read"),
    ] {
        let ran = Project::new().run(&["ask", "go", "--dry-run", flag, value]);
        assert!(
            ran.code == 2 && ran.stderr.contains(message),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn an_image_is_attached_and_another_file_is_refused() {
    let project = Project::new()
        .file("a.gif", "GIF89a\0")
        .file("a.png", "text");
    let server = Server::start([says("a dot")]);
    server.run(&project, "ask what --image a.gif");
    assert!(
        server
            .request()
            .to_string()
            .contains("data:image/gif;base64,R0lGODlhAA==")
    );
    let ran = server.run(&project, "ask what --image a.png");
    assert!(
        ran.code != 0 && ran.stderr.contains("not a PNG"),
        "{}",
        ran.stderr
    );
}

#[test]
fn files_that_were_made_without_a_workspace_are_kept() {
    let project = Project::new().file("tmp/keep", "");
    let write = calls(
        "Write",
        json!({ "file_path": "report.md", "content": "made" }),
    );
    let server = Server::start([write, says("done")]);
    let mut command = project.command(&server.flags("ask go --edit"));
    let output = command
        .env("TMPDIR", project.path().join("tmp"))
        .output()
        .unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    let (_, folder) = stderr.trim_end().split_once("are kept in ").unwrap();
    assert_eq!(
        fs::read_to_string(format!("{folder}/report.md")).unwrap(),
        "made"
    );
}

#[test]
fn a_skill_in_a_plugin_finds_the_plugins_files_and_its_siblings() {
    let body = "!`sh ${CLAUDE_PLUGIN_ROOT}/bin/go.sh; cat ${SKILL_DIR}/../b/note; cat $CLAUDE_PLUGIN_ROOT/.env || true`";
    let project = Project::new()
        .file("plugin/.claude-plugin/plugin.json", "{}")
        .file("plugin/bin/go.sh", "echo went")
        .file("plugin/skills/a/SKILL.md", &manifest("a", body))
        .file(
            "plugin/skills/b/SKILL.md",
            &manifest("b", "See [it](note)."),
        )
        .file("plugin/skills/b/note", "noted")
        .file("plugin/.env", "private");
    for skill in ["plugin/skills/a", "a --skills plugin/skills"] {
        let line = format!("run {skill} --dry-run --allow-shell");
        let ran = project.run(&line.split(' ').collect::<Vec<_>>());
        assert!(
            ran.stdout.ends_with("went\nnoted\n"),
            "{}{}",
            ran.stdout,
            ran.stderr
        );
    }
}

#[test]
fn processes_die_with_a_killed_host() {
    for flags in ["", " --no-sandbox"] {
        let project = Project::new().file("work/lock", "").file("tmp/keep", "");
        let script = "exec 9>lock; flock 9; set -m; sleep 600 & touch started; sleep 600";
        let server = Server::start([bash(script)]);
        let line = format!("ask go --bash --workspace work{flags}");
        let mut command = project.command(&server.flags(&line));
        command
            .env("TMPDIR", project.path().join("tmp"))
            .stderr(Stdio::null());
        let mut host = command.spawn().unwrap();
        wait_for(|| project.path().join("work/started").exists());
        let lock = fs::File::open(project.path().join("work/lock")).unwrap();
        assert!(lock.try_lock().is_err());

        host.kill().unwrap();
        host.wait().unwrap();

        wait_for(|| lock.try_lock().is_ok());
    }
}

#[test]
fn without_namespaces_it_says_why_and_confines_no_less() {
    // The limit is that of a namespace made for the test, and not the machine's.
    let withhold = "echo 0 > /proc/sys/user/max_user_namespaces && exec \"$@\"";
    let unshared = || {
        let mut command = Command::new("unshare");
        command.args(["-Ur", "sh", "-c", withhold, "sh"]);
        command
    };
    if !unshared()
        .arg("true")
        .status()
        .is_ok_and(|status| status.success())
    {
        skip("a user namespace to begin with");
        return;
    }
    let project = Project::new()
        .file("private", "")
        .file("plain/keep", "")
        .file("repository/.git/HEAD", "");
    for (flags, expected) in [
        ("plain", "Permission denied"),
        ("plain --loopback", "a private loopback needs namespaces"),
        ("repository", "read-only needs user namespaces"),
        ("repository --allow-git-config", "Permission denied"),
    ] {
        let server = Server::start([bash("cat ../private"), says("done")]);
        let output = unshared()
            .arg(env!("CARGO_BIN_EXE_include-skill"))
            .args(server.flags(&format!("ask go --bash --workspace {flags}")))
            .current_dir(project.path())
            .env("HOME", project.path().join("home"))
            .output()
            .unwrap();
        let (stderr, result) = (
            String::from_utf8(output.stderr).unwrap(),
            tool_results(&server, 2).remove(0),
        );
        assert!(
            stderr.contains("cannot create a user namespace"),
            "{stderr}"
        );
        assert!(result.contains(expected), "{result}");
    }
}

#[test]
fn a_path_from_the_plugins_root_is_one_file_in_the_prompt_and_in_bash() {
    let line = "cat ${CLAUDE_PLUGIN_ROOT}/skills/x.html ${CLAUDE_PLUGIN_ROOT}/skills/_shared/x.sh";
    let project = Project::new()
        .file("proj/plugin.json", "{}")
        .file("proj/skills/x.html", "page ")
        .file("proj/skills/_shared/x.sh", "shared")
        .file("proj/skills/tea/SKILL.md", &manifest("tea", line))
        .file("proj/docs/tea/SKILL.md", &manifest("tea", line));
    let body = format!("!`{line}`");
    let project = project.file("proj/skills/pot/SKILL.md", &manifest("pot", &body));
    let ran = project.run(&["run", "proj/skills/pot", "--dry-run", "--allow-shell"]);
    assert!(ran.stdout.ends_with("page shared\n"), "{}", ran.stdout);

    // Outside `skills`, a manifest further up makes no plugin.
    let direct = format!("cat {}/proj/skills/x.html", project.path().display());
    for (place, is_plugin) in [("skills", true), ("docs", false)] {
        let server = Server::start([bash(line), bash(&direct), says("done")]);
        server.run(&project, &format!("run proj/{place}/tea --bash"));
        let results = tool_results(&server, 3);
        assert_eq!(
            results[0].ends_with("page shared"),
            is_plugin,
            "{results:?}"
        );
        assert_eq!(
            results[1].starts_with("exit code 0"),
            is_plugin,
            "{results:?}"
        );
    }
}
