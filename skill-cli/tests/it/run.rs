//! `run` and `ask`, against a loopback server that speaks Chat Completions.

use std::fs;
use std::io::{BufRead, BufReader};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::command::{Project, Ran};

pub(crate) struct Server {
    http: include_skill_testing::Server,
    pub(crate) requests: Receiver<Value>,
}

impl Server {
    /// Answers one request with each message, and hangs up on any more.
    pub(crate) fn start<const N: usize>(messages: [Value; N]) -> Self {
        let (sender, requests) = channel();
        let mut messages = messages.into_iter();
        let http = include_skill_testing::Server::start(move |exchange| {
            if let Some(message) = messages.next() {
                sender.send(exchange.request.body.clone()).unwrap();
                let choice = json!({ "message": message, "finish_reason": "stop" });
                exchange.json(200, "", &json!({ "model": "m", "choices": [choice] }));
            }
        });
        Self { http, requests }
    }

    pub(crate) fn flags<'a>(&'a self, line: &'a str) -> Vec<&'a str> {
        line.split(' ')
            .chain(["--model", "openai/local", "--base-url", self.http.url()])
            .collect()
    }

    pub(crate) fn run(&self, project: &Project, line: &str) -> Ran {
        project.run(&self.flags(line))
    }

    pub(crate) fn request(&self) -> Value {
        self.requests.try_recv().unwrap()
    }
}

pub(crate) fn says(text: &str) -> Value {
    json!({ "role": "assistant", "content": text })
}

pub(crate) fn calls(tool: &str, arguments: Value) -> Value {
    let function = json!({ "name": tool, "arguments": arguments.to_string() });
    json!({ "role": "assistant", "tool_calls": [{ "id": "1", "type": "function", "function": function }] })
}

fn with_skill(project: Project, folder: &str, fields: &str, body: &str) -> Project {
    let name = folder.rsplit('/').next().unwrap();
    let source = format!("---\nname: {name}\ndescription: About {name}.\n{fields}\n---\n{body}\n");
    project.file(&format!("{folder}/SKILL.md"), &source)
}

#[test]
fn run_prints_the_answer_safely_and_writes_events() {
    let project = with_skill(
        Project::new(),
        "greet",
        "arguments: who mood",
        "Greet {{who}} {{mood}}.",
    );
    let server = Server::start([says("Hi\u{1b}[2J")]);
    let ran = server.run(&project, "run greet warmly --arg who=Rust --events log");
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert!(ran.stdout.starts_with("Hi") && !ran.stdout.contains('\u{1b}'));
    assert!(ran.stderr.contains("turn 1: openai/local"));
    assert!(server.request().to_string().contains("Greet Rust warmly."));
    let log = fs::read_to_string(project.path().join("log")).unwrap();
    let names: Vec<_> = log
        .lines()
        .map(|it| it.parse::<Value>().unwrap()["event"].clone())
        .collect();
    let expected =
        "skills:discovered model:routed skill:loaded model:request model:response skill:unloaded";
    assert_eq!(names, expected.split(' ').collect::<Vec<_>>());
}

#[test]
fn ask_lets_the_model_choose_and_a_schema_gives_json() {
    let project = with_skill(Project::new(), "all/count", "", "Count to three.");
    let project = project.file(
        "schema.json",
        r#"{"type": "array", "items": {"type": "integer"}}"#,
    );
    let server = Server::start([
        calls("activate_skill", json!({ "name": "count" })),
        calls("submit_result", json!({ "value": [1, 2, 3] })),
    ]);
    let ran = server.run(&project, "ask count --skills all --schema schema.json");
    assert_eq!(
        (ran.code, ran.stdout.as_str()),
        (0, "[1,2,3]\n"),
        "{}",
        ran.stderr
    );
    assert!(server.request().to_string().contains("About count."));
    assert!(server.request().to_string().contains("Count to three."));
}

#[test]
fn a_dry_run_shows_the_route_and_the_prompt() {
    let project = with_skill(
        Project::new(),
        "a",
        "model_role: critique",
        "Judge $ARGUMENTS.",
    );
    for (flags, route) in [
        (
            "",
            "none (inherit; model_role asks for critique, which is not mapped)",
        ),
        (" --role critique=x/y", "x/y (model_role: critique)"),
        (
            " --role critique=x/y --model x/z --force-model",
            "x/z (call)",
        ),
    ] {
        let ran = project.run(
            &format!("run a/SKILL.md it --dry-run{flags}")
                .split(' ')
                .collect::<Vec<_>>(),
        );
        assert!(
            ran.stdout.starts_with(&format!("model: {route}\n")),
            "{}",
            ran.stdout
        );
        assert!(ran.code == 0 && ran.stdout.ends_with("--- prompt\nJudge it.\n"));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
fn only_named_paths_are_trusted_until_trust_is_given() {
    let project = with_skill(Project::new(), ".claude/skills/a", "", "!`echo project`");
    let project = with_skill(project, "home/.agents/skills/a", "", "!`echo user`");
    let project = with_skill(project, "a", "", "!`echo folder`");
    for (line, prompt) in [
        ("a", "[shell command not run: the skill is not trusted]"),
        ("a --trust", "project"),
        ("./a", "folder"),
        ("a --skills home/.agents/skills", "user"),
    ] {
        let ran = project.run(
            &format!("run {line} --dry-run --allow-shell")
                .split(' ')
                .collect::<Vec<_>>(),
        );
        assert_eq!(ran.stdout.lines().last(), Some(prompt), "{}", ran.stderr);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
fn a_command_gets_its_secret_and_the_sandbox_can_be_turned_off() {
    let project = Project::new().file("private", "outside");
    let script = format!(
        "echo $TOKEN ${{#TOKEN}}; cat {:?}",
        project.path().join("private")
    );
    for (flag, sees) in [("", false), (" --no-sandbox", true)] {
        let server = Server::start([calls("sh", json!({ "args": ["-c", script] })), says("done")]);
        let line = format!("ask go --command sh --secret TOKEN{flag}");
        let output = project
            .command(&server.flags(&line))
            .env("TOKEN", "hunter2")
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        let sent = json!([server.request(), server.request()]).to_string();
        assert!(sent.contains("*** 7") && !sent.contains("hunter2"));
        assert_eq!(sent.contains("outside"), sees, "{sent}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
fn a_signal_ends_the_run_and_leaves_no_files() {
    let project = Project::new().file("tmp/keep", "");
    let server = Server::start([calls("Bash", json!({ "command": "sleep 600" }))]);
    let mut command = project.command(&server.flags("ask go --bash"));
    command
        .env("TMPDIR", project.path().join("tmp"))
        .stderr(std::process::Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(progress.any(|line| line.starts_with("tool: Bash")));
    std::process::Command::new("sh")
        .args(["-c", &format!("kill {}", child.id())])
        .status()
        .unwrap();
    assert_eq!(progress.last().unwrap(), "error: interrupted");
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(fs::read_dir(project.path().join("tmp")).unwrap().count(), 1);
}

#[test]
fn mistakes_exit_with_one_and_bad_usage_with_two() {
    let project = with_skill(
        Project::new(),
        "all/greet",
        "arguments: who",
        "Greet {{who}}.",
    );
    let project = project.file("broken/SKILL.md", "no frontmatter");
    for (line, code, message) in [
        (
            "run gret --skills all --dry-run",
            1,
            r#"did you mean "greet""#,
        ),
        ("run all/greet --dry-run", 1, "who"),
        ("run broken --dry-run", 1, "missing_frontmatter"),
        ("ask go --skills absent", 1, "does not exist"),
        ("ask go --schema broken/SKILL.md", 1, "is not JSON"),
        ("ask go", 2, "--model"),
        ("ask go --model gpt", 2, "provider/name"),
        ("ask go --role fast", 2, "`=`"),
        ("ask go --force-model", 2, "--model"),
    ] {
        let ran = project.run(&line.split(' ').collect::<Vec<_>>());
        assert!(
            ran.code == code && ran.stderr.contains(message),
            "{line}: {}",
            ran.stderr
        );
        assert_eq!(ran.stdout, "");
    }
}

#[test]
fn a_value_that_the_shell_kept_whole_fills_one_argument() {
    let project = with_skill(
        Project::new(),
        "tea",
        "arguments: leaf minutes",
        "<{{leaf}}|{{minutes}}>",
    );
    let prompt = |text: &[&str]| {
        project
            .run(&[&["run", "./tea", "--dry-run"], text].concat())
            .stdout
    };
    assert!(prompt(&["earl \"grey\"", "3"]).contains("<earl \"grey\"|3>"));
    assert!(prompt(&["it's", "o'clock"]).contains("<it's|o'clock>"));
    assert!(prompt(&["a\\", "\"b\""]).contains("<a\\|\"b\">"));
    assert!(prompt(&["mint 3"]).contains("<mint|3>"));
}
