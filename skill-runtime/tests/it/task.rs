//! `Task`, which hands work to a subagent.

use include_skill_runtime::testing::{ScriptedModel, Turn};
use include_skill_runtime::{ErrorKind, Limits, Runtime};
use serde_json::json;

use crate::harness::{Rig, done, skill};

fn task(prompt: &str) -> Turn {
    Turn::call("Task", json!({ "description": "Help", "prompt": prompt }))
}

fn write(path: &str) -> Turn {
    Turn::call("Write", json!({ "file_path": path, "content": "" }))
}

#[tokio::test]
async fn a_subagent_starts_empty_and_has_its_callers_scope_and_workspace() {
    let turns = [
        task("Write it."),
        write("docs/a"),
        write("b"),
        Turn::text("written"),
        done(),
    ];
    let rig = Rig::new(Runtime::builder().allow_task().allow_edit(), turns);
    let mut session = rig.session().await;

    let caller = skill("s", "allowed-tools: Agent Write(docs/**)", "S.");
    session.skill(caller).await.unwrap();

    assert_eq!(
        (rig.request(1).messages().len(), rig.said(1).as_str()),
        (1, "Write it.")
    );
    rig.assert_refused(3, "outside the tool scope");
    rig.assert_ran(4, "written");
    assert!(session.workspace().unwrap().join("docs/a").exists());
    assert_eq!(session.transcript().len(), 4);
    assert_eq!(rig.events("fork:finished")[0]["skill"], "Task");
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
async fn guards_bind_a_subagent_and_know_the_tool_by_both_names() {
    for (matcher, turns) in [
        ("Write", vec![task("Go."), write("a"), done(), done()]),
        ("Agent", vec![task("Go."), done()]),
    ] {
        let hook = json!({ "type": "command", "command": "exit 2" });
        let hooks = json!({ "PreToolUse": [{ "matcher": matcher, "hooks": [hook] }] });
        let refused = turns.len() / 2;
        let rig = Rig::new(Runtime::builder().allow_task().allow_edit(), turns);
        let caller = skill("s", &format!("hooks: {hooks}"), "S.");
        rig.session().await.skill(caller).await.unwrap();
        rig.assert_refused(refused, "blocked");
    }
}

#[tokio::test]
async fn subagents_nest_three_deep_and_spend_their_callers_turns() {
    let model = || {
        ScriptedModel::from_fn(|request| match request.messages() {
            [_] => task("Deeper."),
            _ => done(),
        })
    };
    let rig = Rig::on(Runtime::builder().allow_task(), model());
    rig.session().await.prompt("go").await.unwrap();
    assert_eq!(rig.events("fork:started").len(), 3);
    rig.assert_refused(4, "do the work yourself");

    let limits = Limits::default().turns(2);
    let rig = Rig::on(Runtime::builder().allow_task().limits(limits), model());
    let error = rig.session().await.prompt("go").await.unwrap_err();
    assert_eq!(
        (error.kind(), rig.model.requests().len()),
        (ErrorKind::Limit, 2)
    );
}
