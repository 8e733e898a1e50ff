//! How a skill finds its own folder and its siblings, and what the host adds to a workspace.
#![cfg(target_os = "linux")]

use std::fs;
use std::time::Duration;

use include_skill_runtime::testing::{ScriptedModel, Turn};
use include_skill_runtime::{Limits, Runtime, Shell};
use include_skill_testing::lacks_namespaces;
use serde_json::json;

use crate::harness::{Rig, bash, done, script, skill, skill_with};

/// A model that runs the first line of its instructions.
fn obedient() -> ScriptedModel {
    ScriptedModel::from_fn(|request| match request.messages() {
        [only] => bash(only.text().lines().next().unwrap()),
        _ => done(),
    })
}

#[tokio::test]
async fn each_spelling_of_a_skills_folder_runs_and_is_granted_by_a_rule() {
    let workspace = tempfile::tempdir().unwrap();
    let sibling = skill_with(
        "other",
        "disable-model-invocation: true",
        "O.",
        &[("go.sh", "echo went")],
    );
    for folder in [
        "${CLAUDE_SKILL_DIR}",
        "{baseDir}",
        "${CLAUDE_PLUGIN_ROOT}",
        "${CLAUDE_PLUGIN_ROOT}/skills/s",
        "${CLAUDE_PLUGIN_ROOT}/skills/other",
        "${SKILL_DIR}/../other",
    ] {
        let fields = format!("allowed-tools: Bash(sh {folder}/go.sh:*)");
        let caller = skill_with(
            "s",
            &fields,
            &format!("sh {folder}/go.sh now"),
            &[("go.sh", "echo went")],
        );
        let builder = Runtime::builder().workspace(workspace.path()).allow_bash();
        let rig = Rig::on(builder.skill(sibling.clone()), obedient());
        rig.session().await.skill(caller).await.unwrap();
        rig.assert_ran(1, "went");
    }
}

#[tokio::test]
async fn a_rule_about_a_skills_script_grants_no_namesake_in_the_workspace() {
    let workspace = tempfile::tempdir().unwrap();
    let turns = [
        script("s", "go.sh"),
        bash("sh \"${CLAUDE_SKILL_DIR}/go.sh\""),
        bash("sh skills/s/go.sh"),
        bash("sh '${CLAUDE_SKILL_DIR}/go.sh'"),
        done(),
    ];
    let rig = Rig::new(
        Runtime::builder().workspace(workspace.path()).allow_bash(),
        turns,
    );
    let fields = "allowed-tools: Bash(sh ${CLAUDE_SKILL_DIR}/go.sh:*)";
    let caller = skill_with("s", fields, "S.", &[("go.sh", "echo went")]);
    rig.session().await.skill(caller).await.unwrap();
    rig.assert_ran(1, "went");
    rig.assert_ran(2, "went");
    rig.assert_refused(3, "outside the tool scope");
    rig.assert_refused(4, "outside the tool scope");
}

#[tokio::test]
async fn a_link_to_a_sibling_can_be_read() {
    let read = |path| Turn::call("read_skill_resource", json!({ "skill": "s", "path": path }));
    let turns = [
        read("../other/notes.md"),
        read("../other/SKILL.md"),
        read("../third/notes.md"),
        done(),
    ];
    let siblings =
        ["other", "third"].map(|name| skill_with(name, "", "Theirs.", &[("notes.md", "noted")]));
    let rig = Rig::new(Runtime::builder().skills(siblings), turns);
    let caller = skill("s", "", "See [the notes](../other/notes.md).");
    rig.session().await.skill(caller).await.unwrap();
    rig.assert_ran(1, "noted");
    rig.assert_ran(2, "Theirs.");
    rig.assert_refused(3, "is refused");
}

#[tokio::test]
async fn in_a_hosts_workspace_the_model_is_told_the_skills_folder() {
    let workspace = tempfile::tempdir().unwrap();
    let rig = Rig::new(Runtime::builder().allow_bash(), [done()]);
    let mut session = rig.runtime.session_in(workspace.path()).await.unwrap();
    session
        .skill(skill_with(
            "s",
            "",
            "Run scripts/x.py.",
            &[("scripts/x.py", "")],
        ))
        .await
        .unwrap();
    let prompt = rig.said(0);
    let folder = prompt
        .split_whitespace()
        .find(|word| word.starts_with('/'))
        .unwrap();
    assert!(
        std::path::Path::new(folder).join("scripts/x.py").exists(),
        "{prompt}"
    );
    assert_eq!(session.workspace().unwrap(), workspace.path());
}

#[tokio::test]
async fn a_shell_line_may_print_a_mebibyte() {
    let rig = Rig::new(Runtime::builder().shell(Shell::Strict), [done()]);
    let caller = skill("s", "", "!`head -c 1048576 /dev/zero | tr '\\0' x`");
    rig.session().await.skill(caller).await.unwrap();
    assert_eq!(rig.said(0).len(), 1 << 20);
}

#[tokio::test]
async fn the_host_adds_variables_folders_and_limits_to_every_process() {
    let library = tempfile::tempdir().unwrap();
    let file = library.path().join("module");
    fs::write(&file, "found").unwrap();
    let builder = Runtime::builder()
        .allow_bash()
        .allow_read()
        .env("NODE_PATH", library.path())
        .readable(library.path())
        .limits(Limits::default().file_size(10));
    let turns = [
        bash("cat $NODE_PATH/module && ! touch $NODE_PATH/new"),
        Turn::call("Read", json!({ "file_path": file })),
        bash("seq 100 > numbers"),
        done(),
    ];
    let rig = Rig::new(builder, turns);
    rig.session().await.prompt("go").await.unwrap();
    rig.assert_ran(1, "found");
    rig.assert_ran(2, "found");
    assert!(rig.answer(3).is_error());
}

#[tokio::test]
async fn the_time_limit_for_all_processes_binds_hooks_too() {
    let hook = json!({ "type": "command", "command": "sleep 600", "timeout": 600 });
    let hooks = json!({ "PostToolUse": [{ "hooks": [hook] }] });
    let builder = Runtime::builder()
        .allow_bash()
        .process_timeout(Duration::from_millis(200));
    let rig = Rig::new(builder, [bash("sleep 600"), done()]);
    rig.session()
        .await
        .skill(skill("s", &format!("hooks: {hooks}"), "S."))
        .await
        .unwrap();
    rig.assert_refused(1, "timed out");
    rig.assert_warned("timed out");
}

#[tokio::test]
async fn a_session_keeps_its_tmp_and_read_finds_it() {
    if lacks_namespaces() {
        return;
    }
    let read = || Turn::call("Read", json!({ "file_path": "/tmp/note-of-a-session" }));
    let turns = [
        bash("echo kept > /tmp/note-of-a-session"),
        bash("cat /tmp/note*"),
        read(),
        done(),
        read(),
        done(),
    ];
    let rig = Rig::new(Runtime::builder().allow_bash().allow_read(), turns);
    let (mut first, mut second) = (rig.session().await, rig.session().await);
    first.prompt("go").await.unwrap();
    second.prompt("go").await.unwrap();
    rig.assert_ran(2, "kept");
    rig.assert_ran(3, "kept");
    rig.assert_refused(5, "no file");
}

#[tokio::test]
async fn a_temporary_workspace_is_kept_on_request_if_it_holds_a_file() {
    for (command, is_kept) in [("mkdir out; touch out/made", true), ("mkdir out", false)] {
        let builder = Runtime::builder().allow_bash().keep_workspaces();
        let rig = Rig::new(builder, [bash(command), done()]);
        let mut session = rig.session().await;
        session.prompt("go").await.unwrap();
        let workspace = session.workspace().unwrap();
        drop(session);

        let events = rig.events("workspace:kept");
        assert_eq!(
            (workspace.exists(), events.len()),
            (is_kept, usize::from(is_kept))
        );
        if is_kept {
            assert_eq!(events[0]["path"], json!(workspace));
            assert_eq!(fs::read_dir(&workspace).unwrap().count(), 1);
            fs::remove_dir_all(workspace.parent().unwrap()).unwrap();
        }
    }
}
