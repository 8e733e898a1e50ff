//! `allowed-tools` and `disallowed-tools`.

use include_skill_runtime::testing::Turn;
use include_skill_runtime::{Command, Runtime, RuntimeBuilder};
use serde_json::json;

use crate::harness::{Rig, activate, bash, done, script, skill, skill_with};

fn builder() -> RuntimeBuilder {
    Runtime::builder().allow_bash().allow_read()
}

/// Makes one call under a skill's `fields`: whether the scope let it by, and whether `x` exists.
async fn outcome(fields: &str, turn: Turn) -> (bool, bool) {
    let rig = Rig::new(builder(), [turn, done()]);
    let mut session = rig.session().await;
    let skill = skill_with("s", fields, "S.", &[("scripts/a.sh", "touch x")]);
    session
        .skill(skill)
        .command(Command::new("touch"))
        .await
        .unwrap();
    let answer = rig.said(1);
    let has_run = answer.starts_with("exit code");
    assert!(
        has_run || answer.starts_with("outside the tool scope"),
        "{answer}"
    );
    (has_run, session.workspace().unwrap().join("x").exists())
}

#[tokio::test]
async fn nothing_rides_along_with_an_allowed_command() {
    let lines = [
        "git diff; touch x",
        "git diff $(touch x)",
        "git diff > x",
        "git diff\ntouch x",
        "git diff `touch x`",
        "git diff \"$(touch x)\"",
        "git diff || touch x",
        "git diff | touch x",
        "git diff & touch x; wait",
        "git diff <(touch x); wait",
        "git diff \\'; touch x #'",
        "git diff #'\ntouch x\n#'",
        "git diff $'\\''; touch x #'",
        "git diff; { touch x; }",
        "A=$(touch x) git diff",
    ];
    for line in lines {
        for fields in [
            "allowed-tools: Bash(git diff:*)",
            "allowed-tools: Bash(git diff *)",
        ] {
            assert_eq!(outcome(fields, bash(line)).await, (false, false), "{line}");
        }
        assert_eq!(
            outcome("", bash(line)).await,
            (true, true),
            "harmless anyway: {line}"
        );
    }
}

#[tokio::test]
async fn specifiers_match_by_word() {
    let fields = "allowed-tools: bash(git diff:*), Bash(echo * done), Bash(pwd)";
    for (line, allowed) in [
        ("git diff", true),
        ("git  'diff' --stat HEAD@{1} 'a;$(b)'", true),
        ("git diff && pwd", true),
        ("echo a b done", true),
        ("git difftool", false),
        ("'git diff'", false),
        ("pwd -P", false),
        ("echo done a", false),
        ("PAGER=x git diff", false),
        ("git diff 'open", false),
    ] {
        assert_eq!(outcome(fields, bash(line)).await.0, allowed, "{line}");
    }
}

#[tokio::test]
async fn a_denial_wins_and_is_not_dodged_by_spelling() {
    let fields = "allowed-tools: Bash\ndisallowed-tools: Bash(touch:*)";
    for line in [
        "touch x",
        "true; \\touch x",
        "/usr/bin/touch x",
        "t'ouch' x",
        "{touch,x}",
        "! touch x",
        "/usr/bin/touc? x",
    ] {
        assert_eq!(outcome(fields, bash(line)).await, (false, false), "{line}");
    }
    assert_eq!(outcome(fields, bash("mkdir x")).await, (true, true));
}

#[tokio::test]
async fn scripts_count_as_bash_and_commands_stay_unless_disallowed() {
    let (run, touch) = (
        script("s", "scripts/a.sh"),
        Turn::call("touch", json!({ "args": ["x"] })),
    );
    for (fields, turn, runs) in [
        ("allowed-tools: Read", bash("touch x"), false),
        ("allowed-tools: Read", run.clone(), false),
        ("disallowed-tools: bash", run.clone(), false),
        ("disallowed-tools: [Read Bash]", bash("touch x"), false),
        (
            "disallowed-tools: [Read Bash(touch *)]",
            bash("touch x"),
            false,
        ),
        ("disallowed-tools: [Read Bash a/b]", bash("touch x"), false),
        ("disallowed-tools: Read|Bash", bash("touch x"), false),
        ("disallowed-tools: [Read Bash(rm *)]", bash("touch x"), true),
        ("allowed-tools: [Read Bash]", bash("touch x"), true),
        ("allowed-tools: Bash(git diff:*)", run.clone(), false),
        ("allowed-tools: Bash", run.clone(), true),
        ("allowed-tools: run_skill_script", run.clone(), true),
        ("allowed-tools: run_skill_script", bash("touch x"), false),
        ("allowed-tools: Bash(bash scripts/a.sh:*)", run, true),
        ("allowed-tools: []", touch.clone(), true),
        ("disallowed-tools: Touch", touch.clone(), false),
        ("disallowed-tools: Bash(touch x)", touch, false),
    ] {
        assert_eq!(outcome(fields, turn).await, (runs, runs), "{fields}");
    }
}

#[tokio::test]
async fn only_what_is_in_scope_is_offered_and_only_for_that_call() {
    let other = skill_with("other", "", "O.", &[("b.md", "b")]);
    let read = |skill, path| {
        Turn::call(
            "read_skill_resource",
            json!({ "skill": skill, "path": path }),
        )
    };
    let turns = [
        read("s", "a.md"),
        read("other", "b.md"),
        Turn::text("1"),
        done(),
    ];
    let rig = Rig::new(builder().skill(other), turns);
    let mut session = rig.session().await;
    let narrow = skill_with(
        "s",
        "allowed-tools: Read(./src/[) Grep",
        "S.",
        &[("a.md", "own")],
    );
    session.skill(narrow).result::<u8>().await.unwrap();
    assert_eq!(
        rig.tools(0),
        ["read_skill_resource", "submit_result", "give_up"]
    );
    rig.assert_ran(1, "own");
    rig.assert_refused(2, "outside the tool scope");
    rig.assert_warned("cannot be enforced, so it grants nothing");
    rig.assert_warned(r#"no tool here matches ["Grep"]"#);
    session.prompt("go").await.unwrap();
    assert_eq!(
        rig.tools(3),
        ["activate_skill", "read_skill_resource", "Bash", "Read"]
    );
}

#[tokio::test]
async fn a_fork_never_widens_its_callers_scope() {
    let child = skill("child", "context: fork\nallowed-tools: Bash Read", "C.");
    let rig = Rig::new(
        builder().skill(child),
        [activate("child"), bash("true"), done(), done()],
    );
    rig.session()
        .await
        .skill(skill("parent", "allowed-tools: Skill Read", "P."))
        .await
        .unwrap();
    assert_eq!(rig.tools(1), ["Read"]);
    rig.assert_refused(2, r#"scope of skill "parent""#);
}
