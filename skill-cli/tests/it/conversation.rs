//! `--stream` and `--session`.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::channel;

use include_skill_testing::Exchange;
use serde_json::{Value, json};

use crate::command::Project;
use crate::run::{Server, calls, says};

/// Starts `ask` against a server that the test plays by hand, and waits for its request.
/// Later requests get no answer while the last of the three values is kept.
fn ask_by_hand(project: &Project, flags: &[&str]) -> (Child, Exchange, impl Sized + use<>) {
    let (sender, exchanges) = channel();
    let server = include_skill_testing::Server::start(move |exchange| drop(sender.send(exchange)));
    let child = project
        .command(&[
            "ask",
            "Hi.",
            "--model",
            "openai/local",
            "--base-url",
            server.url(),
        ])
        .args(flags)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stream = exchanges.recv().unwrap();
    stream
        .begin(200, "content-type: text/event-stream\r\n")
        .unwrap();
    (child, stream, (server, exchanges))
}

fn send(stream: &mut Exchange, text: &str, finish_reason: Option<&str>) {
    let chunk =
        json!({ "choices": [{ "delta": { "content": text }, "finish_reason": finish_reason }] });
    write!(stream, "data: {chunk}\n\n").unwrap();
}

fn said(request: &Value) -> Vec<&str> {
    let messages = request["messages"].as_array().unwrap().iter();
    messages
        .map(|message| message["content"].as_str().unwrap())
        .collect()
}

#[test]
fn streamed_text_is_printed_before_the_reply_ends() {
    for (finish_reason, code) in [(Some("stop"), 0), (Some("error"), 1), (None, 1)] {
        let project = Project::new();
        let (mut child, mut stream, _server) = ask_by_hand(&project, &["--stream"]);
        send(&mut stream, "One", None);
        let mut first = [0; 3];
        child
            .stdout
            .as_mut()
            .unwrap()
            .read_exact(&mut first)
            .unwrap();
        assert_eq!(&first, b"One");

        send(&mut stream, " \x1b[2J", finish_reason);
        drop(stream);
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.stdout, output.status.code()),
            (b" \\u{1b}[2J\n".into(), Some(code))
        );
    }
}

#[test]
fn a_pipe_gets_no_stream_unless_it_asks_and_a_result_is_only_json() {
    let project = Project::new().file("schema.json", r#"{"type": "object"}"#);
    let server = Server::start([says("Hi."), says("Hi."), says(r#"{ "a": 1 }"#)]);
    for (flags, is_streamed, stdout) in [
        ("", false, "Hi.\n"),
        (" --stream --no-stream", false, "Hi.\n"),
        (" --stream --schema schema.json", true, "{\"a\":1}\n"),
    ] {
        assert_eq!(
            server.run(&project, &format!("ask Hi.{flags}")).stdout,
            stdout
        );
        assert_eq!(server.request()["stream"], is_streamed);
    }
}

#[test]
fn a_session_goes_on_in_the_next_process() {
    let (project, server) = (Project::new(), Server::start(["1", "2", "3"].map(says)));
    for (line, history) in [
        ("ask One --session s.json", &["One"][..]),
        ("ask Two --session s.json", &["One", "1", "Two"]),
        (
            "ask Three --session s.json --keep-turns 1",
            &["Two", "2", "Three"],
        ),
    ] {
        let ran = server.run(&project, line);
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        assert_eq!(said(&server.request()), history);
    }
    let before = fs::read(project.path().join("s.json")).unwrap();
    assert_eq!(
        server
            .run(
                &project,
                "ask Four --session s.json --keep-turns 0 --dry-run"
            )
            .code,
        0
    );
    assert_eq!(fs::read(project.path().join("s.json")).unwrap(), before);
    assert_eq!(fs::read_dir(project.path()).unwrap().count(), 1);
}

#[test]
fn a_file_that_is_refused_is_left_as_it_is_and_no_model_is_asked() {
    let server = Server::start([says("Hi.")]);
    let newer = r#"{"format": "include-skill-session", "version": 2}"#;
    for (text, cause) in [
        ("", "damaged"),
        ("{\"format\": ", "damaged"),
        (newer, "newer release"),
    ] {
        let project = Project::new().file("s.json", text);
        let ran = server.run(&project, "ask Hi. --session s.json");
        assert!(
            ran.code == 1 && ran.stderr.contains("s.json") && ran.stderr.contains(cause),
            "{}",
            ran.stderr
        );
        assert_eq!(
            fs::read_to_string(project.path().join("s.json")).unwrap(),
            text
        );
    }
    for (path, cause) in [(".", "not a file"), ("absent/s.json", "cannot write")] {
        let ran = server.run(&Project::new(), &format!("ask Hi. --session {path}"));
        assert!(
            ran.code == 1 && ran.stderr.contains(cause),
            "{}",
            ran.stderr
        );
    }
    assert!(server.requests.try_recv().is_err());
}

#[test]
fn a_session_that_another_run_wrote_meanwhile_is_not_overwritten() {
    let project = Project::new();
    let (child, mut stream, _server) = ask_by_hand(&project, &["--session", "s.json"]);
    fs::write(project.path().join("s.json"), "theirs").unwrap();
    send(&mut stream, "Ours.", Some("stop"));
    drop(stream);

    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(1));
    let files = fs::read_dir(project.path()).unwrap();
    let texts: Vec<_> = files
        .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    assert!(
        texts.contains(&"theirs".to_owned()) && texts.concat().contains("Ours."),
        "{texts:?}"
    );
}

#[cfg_attr(not(unix), ignore = "needs signals")]
#[test]
fn an_interrupted_run_saves_what_it_has_done() {
    let project = Project::new();
    let (mut child, mut stream, _server) = ask_by_hand(&project, &["--session", "s.json"]);
    let call = &calls("absent", json!({}))["tool_calls"];
    let chunk =
        json!({ "choices": [{ "delta": { "tool_calls": call }, "finish_reason": "tool_calls" }] });
    write!(stream, "data: {chunk}\n\ndata: [DONE]\n\n").unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    progress.find(|line| line.as_ref().unwrap().starts_with("turn 2"));

    let kill = std::process::Command::new("kill")
        .arg(child.id().to_string())
        .status();
    assert!(kill.unwrap().success() && !child.wait().unwrap().success());
    assert!(progress.any(|line| line.unwrap().contains("interrupted")));
    assert!(
        fs::read_to_string(project.path().join("s.json"))
            .unwrap()
            .contains("no tool named")
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
fn a_guard_is_still_armed_in_the_next_process_or_the_session_is_refused() {
    let hooks =
        json!({ "PreToolUse": [{ "hooks": [{ "command": "echo not today >&2; exit 2" }] }] });
    let source = format!("---\nname: careful\ndescription: Takes care.\nhooks: {hooks}\n---\nGo.");
    let project = Project::new().file("mine/careful/SKILL.md", &source);
    let server = Server::start([
        says("Yes."),
        calls("Bash", json!({ "command": "true" })),
        says("No."),
    ]);
    assert_eq!(
        server
            .run(&project, "run careful --skills mine --session s.json")
            .code,
        0
    );

    let ran = server.run(&project, "ask Go. --bash --session s.json");
    assert!(
        ran.code == 1 && ran.stderr.contains("a guard of skill \"careful\""),
        "{}",
        ran.stderr
    );
    let ran = server.run(&project, "ask Go. --bash --skills mine --session s.json");
    assert!(
        ran.code == 0 && ran.stderr.contains("not today"),
        "{}",
        ran.stderr
    );
}
