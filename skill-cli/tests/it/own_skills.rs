//! The project's own skills, run by the command against a loopback server.

use std::fs;
use std::process::Command;

use include_skill_testing::lacks;
use serde_json::{Value, json};

use crate::command::Project;
use crate::run::{Server, calls, says};

/// A project with one of the skills in its `all` folder.
fn with(name: &str) -> Project {
    let project = Project::new();
    add(&project, name);
    project
}

fn add(project: &Project, name: &str) {
    // In `../skills` the command's own is a link, which a checkout on Windows may have as text.
    let own = include_skill::Skill::load(format!("skills/{name}"));
    let skill = own
        .or_else(|_| include_skill::Skill::load(format!("../skills/{name}")))
        .unwrap();
    skill
        .write_to(project.path().join("all").join(name))
        .unwrap();
}

/// What the tools answered, in the last request that the server got.
pub(crate) fn tool_results(server: &Server, requests: usize) -> Vec<String> {
    let all: Vec<Value> = (0..requests).map(|_| server.request()).collect();
    let messages = all[requests - 1]["messages"].as_array().unwrap().iter();
    let results = messages.filter(|it| it["role"] == "tool");
    results
        .map(|it| it["content"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn code_review_is_refused_commands_that_write() {
    let project = with("code-review");
    let bash = |command| calls("Bash", json!({ "command": command }));
    let server = Server::start([
        bash("touch x"),
        bash("git diff --no-index --output=x all all"),
        bash("git grep --no-index -Otouch review"),
        calls(
            "read_skill_resource",
            json!({ "skill": "code-review", "path": "references/checklist.md" }),
        ),
        says("ready"),
    ]);
    let ran = server.run(
        &project,
        "run all/code-review --bash --workspace . --no-sandbox",
    );
    assert_eq!(ran.stdout, "ready\n", "{}", ran.stderr);
    let results = tool_results(&server, 5);
    for refusal in &results[..3] {
        assert!(refusal.contains("outside the tool scope"), "{refusal}");
    }
    assert!(results[3].contains("What to ask of a change"));
    assert!(!project.path().join("x").exists());
}

#[test]
fn session_debug_finds_in_real_events_what_git_guard_blocked() {
    if lacks("python3") {
        return;
    }
    let project = with("git-guard");
    let reset = || {
        calls(
            "Bash",
            json!({ "command": "touch ran; git -C nowhere reset --hard" }),
        )
    };
    let server = Server::start([reset(), reset(), reset(), says("stuck")]);
    let flags = "--skills all --bash --workspace . --no-sandbox";
    let ran = server.run(&project, &format!("ask tidy {flags} --events log"));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    assert!(!project.path().join("ran").exists());

    // As a run that was killed while it wrote the last answer would leave it.
    let log = fs::read_to_string(project.path().join("log")).unwrap();
    let cut = &log[..log.find("stuck").unwrap()];
    let project = project.file("log", cut);
    let blocked = 1 + log
        .lines()
        .position(|it| it.contains("hook:finished"))
        .unwrap();

    add(&project, "session-debug");
    let script = |args: Value| {
        let input =
            json!({ "skill": "session-debug", "path": "scripts/summarize.py", "args": args });
        calls("run_skill_script", input)
    };
    let server = Server::start([
        script(json!(["log"])),
        script(json!(["log", blocked.to_string()])),
        script(json!(["all/git-guard/SKILL.md"])),
        says("the guard"),
    ]);
    let ran = server.run(&project, &format!("run session-debug log {flags}"));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    let results = tool_results(&server, 4);
    for expected in [
        "requests: \"openai/local\" 4",
        "tool calls: \"Bash\" 3",
        &format!("line {blocked}: a hook of \"git-guard\" blocked"),
        "\"Bash\" was called 3 times",
        "the request to \"openai/local\" got no answer",
        "lines that are not events: 1",
    ] {
        assert!(results[0].contains(expected), "{expected}\n{}", results[0]);
    }
    assert!(
        results[1].contains("\"hook\": \"PreToolUse\""),
        "{}",
        results[1]
    );
    assert!(results[2].contains("holds no events"), "{}", results[2]);
}

/// Claude Code runs a skill's hook with `sh -c` in the project, and sets no `SKILL_DIR`.
#[test]
fn git_guard_finds_its_script_where_claude_code_runs_it() {
    if lacks("python3") {
        return;
    }
    let project = with("git-guard");
    assert_eq!(
        project
            .run(&["install", "all/git-guard", "--agent", "claude"])
            .code,
        0
    );
    let at = |path: &str| project.path().join(path);
    let skill = include_skill::Skill::load(at(".claude/skills/git-guard")).unwrap();
    for (variable, folder, command, code, said) in [
        (
            "CLAUDE_PLUGIN_ROOT",
            ".claude/skills/git-guard",
            "git reset --hard",
            2,
            "discards",
        ),
        (
            "CLAUDE_PLUGIN_ROOT",
            ".claude",
            "git reset --hard",
            2,
            "discards",
        ),
        ("CLAUDE_PROJECT_DIR", ".", "git reset --hard", 2, "discards"),
        ("CLAUDE_PROJECT_DIR", ".", "git status", 0, ""),
        ("HOME", ".", "git status", 0, ""),
        ("HOME", "all", "git status", 2, "cannot find"),
    ] {
        let event = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        fs::write(at("event"), event.to_string()).unwrap();
        let output = Command::new("sh")
            .args(["-c", skill.hooks()[0].command()])
            .current_dir(project.path())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env(variable, at(folder))
            .stdin(fs::File::open(at("event")).unwrap())
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && stderr.contains(said),
            "{variable}: {stderr}"
        );
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
fn code_review_sees_a_change_and_leaves_even_the_index_alone() {
    let project = with("code-review")
        .file("a.txt", "old\n")
        .file("same.txt", "same\n");
    let setup = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm a \
                 && echo new > a.txt && touch -t 200001010000 same.txt";
    let mut shell = Command::new("sh");
    assert!(
        shell
            .args(["-c", setup])
            .current_dir(project.path())
            .status()
            .unwrap()
            .success()
    );
    let index = || fs::read(project.path().join(".git/index")).unwrap();
    let before = index();
    let git = |args: Value| {
        let input = json!({ "skill": "code-review", "path": "scripts/git.sh", "args": args });
        calls("run_skill_script", input)
    };
    let server = Server::start([
        git(json!(["status"])),
        git(json!(["diff", "HEAD"])),
        calls("Grep", json!({ "pattern": "^new$" })),
        git(json!(["diff", "--output=x"])),
        calls("Write", json!({ "file_path": "x", "content": "" })),
        says("ready"),
    ]);
    server.run(
        &project,
        "run all/code-review --bash --edit --workspace . --no-sandbox",
    );
    let expected = [
        "M a.txt",
        "-old\n+new",
        "a.txt",
        "usage:",
        "outside the tool scope",
    ];
    for (result, expected) in tool_results(&server, 6).iter().zip(expected) {
        assert!(result.contains(expected), "{result}");
    }
    assert!(index() == before && !project.path().join("x").exists());
}

#[test]
fn the_skills_that_edit_do_so_in_a_fork() {
    for name in ["mass-change", "skills-assist"] {
        let project = with(name).file("a.txt", "old old");
        let edit = json!({ "file_path": "a.txt", "old_string": "old", "new_string": "new", "replace_all": true });
        let server = Server::start([calls("Edit", edit), says("done")]);
        let ran = server.run(&project, &format!("run all/{name} go --edit --workspace ."));
        assert!(
            ran.stderr.contains(&format!("fork: {name}")),
            "{}",
            ran.stderr
        );
        assert_eq!(
            fs::read_to_string(project.path().join("a.txt")).unwrap(),
            "new new"
        );
    }
}
