//! The `git-guard` skill's hook, fed events as a host would feed it.

use std::io::Write;
use std::process::{Command, Stdio};

use include_skill_testing::lacks;
use serde_json::json;

const BLOCKED: &[(&str, &str)] = &[
    ("git reset --hard", "`git reset` discards"),
    ("git reset HEAD~1 --har", "`git reset` discards"),
    ("git -C x -c a=b --no-pager reset --hard", "`git reset`"),
    ("/usr/bin/git re'set' \"--hard\"", "`git reset`"),
    ("git reset \\\n  --hard 2>&1 >/dev/null", "`git reset`"),
    ("git clean -xdf", "`git clean` deletes untracked"),
    ("git clean -f -e -n", "`git clean`"),
    ("git checkout -- src/lib.rs", "`git checkout`"),
    ("git checkout .", "`git checkout`"),
    ("cd src && git checkout lib.rs", "`git checkout`"),
    ("git checkout HEAD~2 gone.rs", "`git checkout`"),
    ("git switch --discard-changes main", "`git switch`"),
    ("git restore src", "`git restore`"),
    ("git restore -SW src", "`git restore`"),
    ("git push -uf origin main", "on the remote"),
    ("git push --force-with-lease=main", "on the remote"),
    ("git push origin +main", "on the remote"),
    ("git push origin :main", "on the remote"),
    ("git branch -D topic", "`git branch`"),
    ("git tag -d v1", "`git tag`"),
    ("git stash clear", "`git stash`"),
    ("git rm -rf src", "`git rm`"),
    ("git reflog expire --all", "removes history"),
    ("git gc --prune=now", "removes history"),
    ("git status && git clean -f", "`git clean`"),
    ("true # it's fine\ngit clean -f", "`git clean`"),
    ("if true; then (git clean -f); fi", "`git clean`"),
    ("echo \"$(git clean -f)\"", "`git clean`"),
    ("echo `git clean -f`", "`git clean`"),
    ("cat <<END\n$(git clean -f)\nEND", "`git clean`"),
    ("bash -lc \"sh -c 'git clean -f'\"", "`git clean`"),
    ("eval 'git clean' -f", "`git clean`"),
    ("A=1 sudo -u git env git clean -f", "`git clean`"),
    ("git branch | xargs git branch -D", "`git branch`"),
    ("git submodule foreach 'git clean -f'", "`git clean`"),
    ("git submodule foreach git clean -f", "`git clean`"),
    ("$GIT reset --hard", "if the program is git"),
    ("git $ACTION", "not known until it runs"),
    ("git -c alias.x='reset --hard' x", "an alias"),
    ("echo 'git clean -f' | sh", "a shell that reads its input"),
    ("git status 'unclosed", "cannot read the command"),
];

const ALLOWED: &[&str] = &[
    "",
    "cargo test 2>&1 | tail -n 5",
    "git status --short && git diff HEAD -- src",
    "git reset --soft HEAD~1",
    "git clean -ndx",
    "git checkout main",
    "git checkout -b fix origin/main",
    "git checkout -bfix",
    "git restore --staged src",
    "git push -u origin \"$BRANCH\"",
    "git push --follow-tags origin HEAD:main",
    "git branch -d topic",
    "git stash push -m drop",
    "git log --grep 'reset --hard'",
    "git commit -m 'Never run git reset --hard; or git clean -f'",
    "git commit -m \"$(cat <<'END'\nDon't run `git clean -f` (ever\nEND\n)\"",
    "echo git reset --hard",
    "ls # git clean -f",
    "sh -c 'git status'",
    "bash --version; git --version",
];

/// The exit code and the reason.
fn guard(event: &str) -> (Option<i32>, String) {
    let mut child = Command::new("python3")
        .arg("skills/git-guard/scripts/guard.py")
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(event.as_bytes()).unwrap();
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    let reason = String::from_utf8(output.stderr).unwrap();
    (output.status.code(), reason)
}

fn event(command: &str) -> String {
    json!({
        "hook_event_name": "PreToolUse",
        "cwd": env!("CARGO_MANIFEST_DIR"),
        "tool_name": "Bash",
        "tool_input": {"command": command},
    })
    .to_string()
}

#[test]
fn destructive_commands_are_blocked_with_a_reason() {
    if !lacks("python3") {
        for (command, expected) in BLOCKED {
            let (code, reason) = guard(&event(command));
            assert_eq!(code, Some(2), "{command}");
            assert!(reason.contains(expected), "{command}: {reason}");
        }
    }
}

#[test]
fn everyday_commands_pass() {
    if !lacks("python3") {
        for command in ALLOWED {
            let passed = (Some(0), String::new());
            assert_eq!(guard(&event(command)), passed, "{command}");
        }
    }
}

#[test]
fn what_cannot_be_read_is_blocked() {
    if !lacks("python3") {
        let (deep, long) = (event(&"$(".repeat(5_000)), event(&"x".repeat(1_000_001)));
        let not_text = r#"{"tool_input": {"command": ["git"]}}"#;
        for event in ["", "[]", "{}", not_text, &deep, &long] {
            let (code, reason) = guard(event);
            assert_eq!(code, Some(2), "{event:.40}");
            assert!(reason.contains("cannot read the command"), "{reason}");
        }
    }
}
