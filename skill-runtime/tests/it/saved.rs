//! Saving a session, and resuming it in a runtime that may have other skills.

use include_skill_runtime::model::{Response, ToolCall};
use include_skill_runtime::testing::Turn;
use include_skill_runtime::{Command, Discovery, ErrorKind, Runtime, RuntimeBuilder, Skill};
use serde_json::{Value, json};

use crate::harness::{Rig, activate, bash, done, skill, skill_with};

const DENY: &str = "echo not today >&2; exit 2";

fn hooked(event: &str, handler: Value, body: &str) -> Skill {
    let hooks = json!({ event: [{ "hooks": [handler] }] });
    skill("careful", &format!("hooks: {hooks}"), body)
}

fn guarded(body: &str) -> Skill {
    hooked("PreToolUse", json!({ "command": DENY }), body)
}

fn with(skill: Skill) -> RuntimeBuilder {
    Runtime::builder().allow_bash().skill(skill)
}

/// A session in which the skill was called, saved.
async fn saved_after(skill: Skill, turns: impl IntoIterator<Item = Turn>) -> String {
    let rig = Rig::new(with(skill.clone()), turns.into_iter().chain([done()]));
    let mut session = rig.session().await;
    session.skill(skill).await.unwrap();
    session.save().unwrap()
}

/// The file has every part of version 1 of the format, and never changes.
#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
async fn version_1_opens_whole_with_its_guard_armed() {
    let json = include_str!("session-v1.json");
    let rig = Rig::new(with(guarded("Take care.")), [bash("true"), done()]);
    let mut session = rig.runtime.resume(json).await.unwrap();
    assert_eq!(
        (session.id(), session.changes()),
        ("9f2c41d07be3a655", &[][..])
    );
    let again: Value = serde_json::from_str(&session.save().unwrap()).unwrap();
    assert_eq!(again, serde_json::from_str::<Value>(json).unwrap());

    session.prompt("Go on.").await.unwrap();
    rig.assert_refused(1, "not today");
    assert_eq!(
        rig.request(0).system().lines().last(),
        Some("The branch is main.")
    );
}

#[tokio::test]
async fn a_skill_stays_active_unless_it_has_changed() {
    let json = saved_after(skill("tea", "", "Boil."), []).await;
    for (body, answer, changes) in [("Boil.", "active already", 0), ("Steep.", "Steep.", 1)] {
        let rig = Rig::new(with(skill("tea", "", body)), [activate("tea"), done()]);
        let mut session = rig.runtime.resume(&json).await.unwrap();
        session.prompt("More.").await.unwrap();
        assert_eq!(rig.request(0).messages()[0].text(), "Boil.");
        rig.assert_ran(1, answer);
        assert_eq!(
            [session.changes().len(), rig.events("warning").len()],
            [changes; 2]
        );
    }
}

#[tokio::test]
async fn a_changed_file_or_a_skill_that_is_gone_is_reported() {
    let tea = |notes| skill_with("tea", "", "Boil.", &[("notes.md", notes)]);
    let json = saved_after(tea("Green."), []).await;
    for (builder, change) in [
        (with(tea("Black.")), "has changed"),
        (Runtime::builder(), "is gone"),
    ] {
        let session = Rig::new(builder, []).runtime.resume(&json).await.unwrap();
        assert_eq!(
            session.changes(),
            [format!(
                "skill \"tea\" {change} since the session was saved"
            )]
        );
    }
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
async fn a_guard_outlives_a_change_of_its_skill_and_the_turns_that_armed_it() {
    let json = saved_after(guarded("Take care."), []).await;
    let rig = Rig::new(with(guarded("Take more care.")), [bash("true"), done()]);
    let mut session = rig.runtime.resume(&json).await.unwrap();
    session.drop_turns(0);
    let mut session = rig.runtime.resume(&session.save().unwrap()).await.unwrap();
    session.prompt("Go.").await.unwrap();
    rig.assert_refused(1, "not today");
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
async fn a_missing_guard_refuses_the_resume() {
    let json = saved_after(guarded("Take care."), []).await;
    let folder = tempfile::tempdir().unwrap();
    guarded("Take care.")
        .write_to(folder.path().join("careful"))
        .unwrap();
    let other = |event, handler| with(hooked(event, handler, "Take care."));
    for (builder, why) in [
        (Runtime::builder(), "is gone"),
        (with(skill("careful", "", "Take care.")), "no longer has"),
        (
            other("PreToolUse", json!({ "command": "true" })),
            "no longer has",
        ),
        (
            other("PreToolUse", json!({ "command": DENY, "if": "Bash(rm *)" })),
            "no longer has",
        ),
        (
            other("PostToolUse", json!({ "command": DENY })),
            "no longer has",
        ),
        (
            Runtime::builder().discover(Discovery::root(folder.path())),
            "not trusted",
        ),
    ] {
        let error = Rig::new(builder, [])
            .runtime
            .resume(&json)
            .await
            .unwrap_err();
        assert!(
            error.kind() == ErrorKind::NotAllowed && error.to_string().contains(why),
            "{error:?}"
        );
    }
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
async fn a_hook_that_has_run_its_once_does_not_run_again() {
    let once = hooked(
        "PreToolUse",
        json!({ "command": "true", "once": true }),
        "Go.",
    );
    for (before, runs_after) in [(vec![], 1), (vec![bash("true")], 0)] {
        let json = saved_after(once.clone(), before).await;
        let rig = Rig::new(with(once.clone()), [bash("true"), done()]);
        rig.runtime
            .resume(&json)
            .await
            .unwrap()
            .prompt("Go.")
            .await
            .unwrap();
        assert_eq!(rig.events("hook:").len(), runs_after);
    }
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
async fn session_start_hears_of_the_resume_and_its_context_does_not_pile_up() {
    let command = r#"grep -o '"source":"[a-z]*"'; echo $$-$(date +%N)"#;
    let hooks = json!({ "SessionStart": [{ "hooks": [{ "command": command }] }] });
    let rig = Rig::new(
        with(skill(
            "notes",
            &format!("auto_load: true\nhooks: {hooks}"),
            "Go.",
        )),
        [],
    );
    let mut session = rig.session().await;
    for _ in 0..2 {
        session = rig.runtime.resume(&session.save().unwrap()).await.unwrap();
    }
    let system = session.system_prompt();
    assert_eq!(
        ["\"startup\"", "\"resume\""].map(|source| system.matches(source).count()),
        [1, 1],
        "{system}"
    );
}

#[tokio::test]
async fn paths_of_a_skills_files_work_after_a_resume() {
    let tea = skill_with(
        "tea",
        "",
        "cat ${CLAUDE_SKILL_DIR}/notes.md",
        &[("notes.md", "Green.")],
    );
    let json = saved_after(tea.clone(), []).await;
    assert!(json.contains("cat ${SKILL_DIR:tea}/notes.md"), "{json}");
    let session = Rig::new(with(tea), []).runtime.resume(&json).await.unwrap();
    let path = session.transcript()[0]
        .text()
        .split_whitespace()
        .nth(1)
        .unwrap();
    assert_eq!(std::fs::read_to_string(path).unwrap(), "Green.");
}

#[tokio::test]
async fn no_secret_is_saved_whoever_wrote_it() {
    let secret = "hun\"ter2";
    let turn = Response::new(secret)
        .with_tool_call(ToolCall::new("c1", "nothing", json!({ secret: [secret] })))
        .with_tool_call(ToolCall::malformed("c2", "nothing", secret))
        .with_state(json!({ "escaped": json!(secret).to_string() }));
    let rig = Rig::new(
        with(skill("tea", "", "Brew $ARGUMENTS")),
        [turn.into(), done()],
    );
    let mut session = rig.session().await;
    let call = session.skill("tea").text(secret).arg("token", secret);
    call.command(Command::new("true").env("TOKEN", secret))
        .await
        .unwrap();

    let json = session.save().unwrap();
    assert!(!json.contains("ter2"), "{json}");
    let resumed = rig.runtime.resume(&json).await.unwrap();
    assert!(resumed.transcript()[0].text().ends_with("Brew ***"));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
async fn a_damaged_or_newer_session_is_refused_with_the_cause() {
    let rig = Rig::new(with(guarded("Take care.")), []);
    let good = include_str!("session-v1.json");
    let edited = |pointer: &str, value: Value| {
        let mut saved: Value = serde_json::from_str(good).unwrap();
        *saved.pointer_mut(pointer).unwrap() = value;
        saved.to_string()
    };
    for (json, cause) in [
        (String::new(), "damaged: EOF"),
        (good[..good.len() / 2].to_owned(), "damaged: EOF"),
        ("[".repeat(9999), "damaged"),
        (
            r#"{"format": "include-skill-session", "version": 2, "turns": 7}"#.to_owned(),
            "newer release",
        ),
        (edited("/format", json!("other")), "`format`"),
        (good.replace("\"skills\"", "\"skils\""), "`skils`"),
        (edited("/skills", json!([])), "not among"),
        (edited("/id", json!("../x")), "`id`"),
        (
            edited("/interrupted", json!({ "start": 9, "end": 2 })),
            "`interrupted`",
        ),
        (edited("/active/0/message", json!(99)), "not there"),
        (
            edited("/messages/3/tool/call_id", json!("other")),
            "pair up",
        ),
        (edited("/messages/0/image", json!("AAAA")), "not a PNG"),
    ] {
        let error = rig.runtime.resume(&json).await.unwrap_err();
        assert!(
            error.kind() == ErrorKind::SavedSession && error.to_string().contains(cause),
            "{cause}: {error:?}"
        );
    }
    let from_windows = format!("\u{feff}{}", good.replace('\n', "\r\n"));
    rig.runtime.resume(&from_windows).await.unwrap();
}
