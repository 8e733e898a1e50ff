//! A handler's keys: `args`, `if` and `once`, plugin variables, and what is not understood.

use std::fs;

use include_skill_core::Loader;
use include_skill_runtime::testing::Turn;
use include_skill_runtime::{Command, ErrorKind, Resource, Runtime, Skill};
use serde_json::{Value, json};

use crate::harness::{Rig, activate, bash, done, skill};

/// Loaded leniently, as discovery would.
fn with_handler(event: &str, handler: &Value) -> Skill {
    let hooks = json!({ event: [{ "hooks": [handler] }] });
    let source =
        format!("---\nname: guard\ndescription: G.\nauto_load: true\nhooks: {hooks}\n---\nG.");
    let script = "#!/bin/sh\necho \"denied $# $1\" >&2; exit 2";
    let files = [
        Resource::new("SKILL.md", source),
        Resource::new("hooks/no.sh", script).executable(true),
    ];
    Loader::lenient()
        .check_files("guard", files)
        .load()
        .unwrap()
}

fn rig(event: &str, handler: &Value, turns: impl IntoIterator<Item = Turn>) -> Rig {
    let builder = Runtime::builder().allow_bash().allow_read();
    Rig::new(builder.skill(with_handler(event, handler)), turns)
}

#[tokio::test]
async fn a_guard_finds_its_script_however_it_names_it() {
    let odd = "a b; $(touch x) 'c' $HOME";
    for (handler, said) in [
        (
            json!({ "command": "sh", "args": ["${CLAUDE_SKILL_DIR}/hooks/no.sh", odd] }),
            format!("1 {odd}"),
        ),
        (
            json!({ "command": "sh", "args": ["./hooks/no.sh", "", 7] }),
            "2".into(),
        ),
        (
            json!({ "command": "./hooks/no.sh", "args": [] }),
            "0".into(),
        ),
        (
            json!({ "command": "${CLAUDE_PLUGIN_ROOT}/hooks/no.sh", "args": ["a"] }),
            "1 a".into(),
        ),
        (
            json!({ "command": "sh -c '\"${CLAUDE_PLUGIN_ROOT}\"/hooks/no.sh b'" }),
            "1 b".into(),
        ),
        (
            json!({ "command": "sh $CLAUDE_PLUGIN_ROOT/skills/guard/hooks/no.sh" }),
            "0".into(),
        ),
        (
            json!({ "command": "./hooks/no.sh", "async": true, "statusMessage": "Checking" }),
            "0".into(),
        ),
    ] {
        let rig = rig("PreToolUse", &handler, [bash("true"), done()]);
        rig.session().await.prompt("go").await.unwrap();
        assert!(
            rig.said(1).ends_with(&format!("denied {said}")),
            "{handler}: {}",
            rig.said(1)
        );
    }
}

#[tokio::test]
async fn a_guard_that_is_not_understood_keeps_its_skill_from_loading() {
    let guard = "PreToolUse";
    for (event, handler, why) in [
        (
            guard,
            json!({ "command": "node ${CLAUDE_PLUGIN_ROOT}/lib/guard.js" }),
            "lib/guard.js",
        ),
        (
            guard,
            json!({ "command": "cd $CLAUDE_PLUGIN_ROOT && node guard.js" }),
            "CLAUDE_PLUGIN_ROOT",
        ),
        (
            guard,
            json!({ "command": "node", "args": ["${CLAUDE_PLUGIN_DATA}/a.js"] }),
            "CLAUDE_PLUGIN_DATA",
        ),
        (
            guard,
            json!({ "command": "node", "args": ["${SKILL_DIR}/gone.js"] }),
            "gone.js",
        ),
        (
            guard,
            json!({ "command": "node \"$CLAUDE_SKILL_DIR\"/gone.js" }),
            "gone.js",
        ),
        (
            guard,
            json!({ "command": "sh", "args": "./hooks/no.sh" }),
            "`args`",
        ),
        (
            guard,
            json!({ "command": "sh", "arg": ["./hooks/no.sh"] }),
            "\"arg\"",
        ),
        (
            guard,
            json!({ "command": "exit 2", "shell": "powershell" }),
            "`shell`",
        ),
        (
            guard,
            json!({ "type": "prompt", "prompt": "Is it safe?" }),
            "`command`",
        ),
        (
            "PreTooluse",
            json!({ "command": "exit 2" }),
            "no such event",
        ),
    ] {
        let error = rig(event, &handler, [])
            .runtime
            .session()
            .await
            .unwrap_err();
        assert!(
            error.kind() == ErrorKind::NotAllowed && error.to_string().contains(why),
            "{error}"
        );
    }
    let rig = rig("PreCompact", &json!({ "command": "true" }), []);
    rig.session().await;
    rig.assert_warned("PreCompact hook");
}

#[tokio::test]
async fn a_condition_excuses_only_calls_that_cannot_fit_it() {
    let touch = || Turn::call("touch", json!({ "args": ["x"] }));
    let read = || Turn::call("Read", json!({ "file_path": "x" }));
    for (condition, turn, runs) in [
        ("Bash(git *)", bash("git status"), true),
        ("Bash(git *)", bash("true && /usr/bin/git status"), true),
        ("Bash(git *)", bash("A=b g'it' status"), true),
        ("Bash(git *)", bash("echo $(git status)"), true),
        ("Bash(git *)", bash("$G status"), true),
        ("Bash(git *)", bash("echo 'open"), true),
        ("Bash(git push *)", bash("echo $(date)"), true),
        ("Bash(git *)", bash("echo git"), false),
        ("Bash(git *)", bash("echo $(date) > digit"), false),
        ("Bash(git *)", read(), false),
        ("Bash(git *)", touch(), false),
        ("Bash(touch *)", touch(), true),
        ("Read", read(), true),
        ("Read", bash("true"), false),
        ("Read|Bash", bash("true"), true),
        ("Read(a) || Bash(true)", bash("true"), true),
    ] {
        let case = format!("{condition} {turn:?}");
        let rig = rig(
            "PreToolUse",
            &json!({ "command": "exit 2", "if": condition }),
            [turn, done()],
        );
        rig.session()
            .await
            .prompt("go")
            .command(Command::new("touch"))
            .await
            .unwrap();
        assert_eq!(rig.said(1).starts_with("blocked by"), runs, "{case}");
    }
    let rig = rig(
        "Stop",
        &json!({ "command": "exit 2", "if": "Bash" }),
        [done()],
    );
    rig.session().await.prompt("go").await.unwrap();
    assert!(rig.events("hook:").is_empty());
}

#[tokio::test]
async fn once_removes_a_hook_after_its_first_success() {
    let command = "echo ran >> log; [ $(wc -l < log) -ge 2 ] || exit 2";
    let turns = [bash("true"), bash("true"), done(), bash("true"), done()];
    let rig = rig(
        "PreToolUse",
        &json!({ "command": command, "once": true }),
        turns,
    );
    let mut session = rig.session().await;
    session.prompt("go").await.unwrap();
    session.prompt("again").await.unwrap();
    rig.assert_refused(1, "blocked by");
    let log = fs::read_to_string(session.workspace().unwrap().join("log")).unwrap();
    assert_eq!(log, "ran\nran\n");
}

#[tokio::test]
async fn a_guard_sees_the_command_inside_a_wrapper() {
    let handler = json!({ "command": "exit 2", "if": "Bash(rm *)" });
    for (line, is_blocked) in [
        ("timeout 5 rm x", true),
        ("ls | xargs rm", true),
        ("nice $X", true),
        ("timeout 5 echo rm", false),
    ] {
        let rig = rig("PreToolUse", &handler, [bash(line), done()]);
        rig.session().await.prompt("go").await.unwrap();
        assert_eq!(rig.said(1).starts_with("blocked"), is_blocked, "{line}");
    }
}

#[tokio::test]
async fn on_failure_block_makes_a_failure_a_block_except_on_stop() {
    for (command, on_failure, is_blocked) in [
        ("exit 1", "block", true),
        ("echo '{oops'", "block", true),
        ("echo fine", "block", false),
        ("exit 1", "continue", false),
    ] {
        let handler = json!({ "command": command, "onFailure": on_failure });
        let guarded = rig("PreToolUse", &handler, [bash("true"), done()]);
        guarded.session().await.prompt("go").await.unwrap();
        assert_eq!(
            guarded.said(1).starts_with("blocked"),
            is_blocked,
            "{handler}"
        );
        for (event, fails) in [("UserPromptSubmit", is_blocked), ("Stop", false)] {
            let rig = rig(event, &handler, [done()]);
            assert_eq!(
                rig.session().await.prompt("go").await.is_err(),
                fails,
                "{event} {handler}"
            );
        }
    }
    for (event, handler) in [
        (
            "PreToolUse",
            json!({ "command": "true", "onFailure": "Block" }),
        ),
        (
            "UserPromptSubmit",
            json!({ "command": "./absent.sh", "onFailure": "block" }),
        ),
    ] {
        assert!(
            rig(event, &handler, []).runtime.session().await.is_err(),
            "{handler}"
        );
    }
}

#[tokio::test]
async fn matchers_take_the_skill_tool_and_the_reason_for_an_end() {
    let says =
        |text: &str| json!([{ "command": format!("echo '{{\"systemMessage\": \"{text}\"}}'") }]);
    let hooks = json!({
        "PreToolUse": [{ "matcher": "Skill", "hooks": [{ "command": "cat >&2; exit 2" }] }],
        "SessionEnd": [{ "matcher": "clear", "hooks": says("cleared") }, { "matcher": "logout|other", "hooks": says("ended") }],
    });
    let guard = skill("guard", &format!("auto_load: true\nhooks: {hooks}"), "G.");
    let rig = Rig::new(Runtime::builder().skill(guard), [activate("guard"), done()]);
    let mut session = rig.session().await;
    session.prompt("go").await.unwrap();
    session.close().await.unwrap();
    rig.assert_refused(1, r#""skill":"guard""#);
    rig.assert_refused(1, r#""tool_name":"Skill""#);
    rig.assert_warned("says: ended");
    assert_eq!(rig.events("hook:finished").len(), 2);
}

#[tokio::test]
async fn home_lasts_for_the_session_and_no_guard_shares_it() {
    let handler = json!({ "command": "test ! -e ~/note || exit 2" });
    let rig = rig(
        "PreToolUse",
        &handler,
        [bash("echo kept > ~/note"), bash("cat ~/note"), done()],
    );
    rig.session().await.prompt("go").await.unwrap();
    rig.assert_ran(2, "kept");
    assert_eq!(rig.events("files:left")[0]["paths"], json!(["~/note"]));
}
