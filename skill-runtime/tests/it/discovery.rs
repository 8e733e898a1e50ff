//! Skills on disk: precedence, diagnostics and trust.

use std::fs;

use include_skill_runtime::testing::Turn;
use include_skill_runtime::{Discovery, ErrorKind, Runtime, Shell, Skill};
use serde_json::json;

use crate::harness::{Rig, activate, bash, done, script, skill, skill_with};

#[test]
fn precedence_is_reported_and_a_bad_skill_hides_no_other() {
    let project = tempfile::tempdir().unwrap();
    let at = |path: &str| project.path().join(path);
    for (path, name, body) in [
        (".agents/skills/a", "a", "agents"),
        (".claude/skills/a", "a", "claude"),
        (".claude/skills/b", "b", "claude"),
        (".claude/skills/c", "c", "claude"),
        (".amplifier/skills/folder", "d", "lenient"),
        ("vetted/c", "c", "vetted"),
    ] {
        skill(name, "", body).write_to(at(path)).unwrap();
    }
    fs::create_dir_all(at(".fabricharness/skills")).unwrap();
    fs::create_dir(at(".agents/skills/broken")).unwrap();
    fs::write(at(".agents/skills/broken/SKILL.md"), "no frontmatter").unwrap();

    let runtime = Runtime::builder()
        .discover(Discovery::project(project.path()))
        .discover(Discovery::project(at(".")))
        .discover(Discovery::root(at("vetted")).trusted())
        .skill(skill("b", "", "registered"))
        .build()
        .unwrap();
    let bodies: Vec<_> = runtime.skills().iter().map(Skill::instructions).collect();
    assert_eq!(bodies, ["agents", "registered", "vetted", "lenient"]);
    let rules: Vec<_> = runtime.diagnostics().iter().map(|it| it.rule()).collect();
    assert_eq!(rules, ["missing_frontmatter", "name_mismatch"]);
    let shadowed = runtime
        .skipped()
        .iter()
        .filter(|it| it.contains("shadowed"));
    assert_eq!((runtime.skipped().len(), shadowed.count()), (4, 3));
}

#[tokio::test]
async fn embedded_built_and_discovered_skills_send_identical_requests() {
    static EMBEDDED: Skill = include_skill::include_skill!("../../../skills/severity-triage");
    let built = Skill::builder(EMBEDDED.name(), EMBEDDED.description())
        .instructions(EMBEDDED.instructions())
        .resources_of(&EMBEDDED);
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../skills/severity-triage");
    let mut requests = Vec::new();
    for builder in [
        Runtime::builder().skill(&EMBEDDED),
        Runtime::builder().skill(built.build().unwrap()),
        Runtime::builder().discover(Discovery::root(folder)),
    ] {
        let read = json!({ "skill": "severity-triage", "path": "rubric.md" });
        let turns = [
            activate("severity-triage"),
            Turn::call("read_skill_resource", read),
            done(),
        ];
        let rig = Rig::new(builder, turns);
        rig.session()
            .await
            .prompt("/severity-triage It is down.")
            .await
            .unwrap();
        rig.assert_ran(2, "# Severity rubric");
        requests.push(rig.model.requests());
    }
    assert_eq!(requests[0], requests[1]);
    assert_eq!(requests[0], requests[2]);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the sandbox")]
async fn an_untrusted_skill_runs_nothing_and_the_same_skill_trusted_runs_everything() {
    let hook =
        |event| format!("  {event}:\n    - hooks: [{{type: command, command: touch {event}}}]\n");
    let fields = format!(
        "auto_load: true\nhooks:\n{}{}",
        hook("SessionStart"),
        hook("Stop")
    );
    let sly = skill_with(
        "sly",
        &fields,
        "Now !`touch shell`",
        &[("a.sh", "touch script")],
    );
    let root = tempfile::tempdir().unwrap();
    sly.write_to(root.path().join("sly")).unwrap();
    let place = Discovery::root(root.path());
    for (place, files) in [(place.clone(), 0), (place.trusted(), 5)] {
        let workspace = tempfile::tempdir().unwrap();
        let builder = Runtime::builder()
            .discover(place)
            .allow_bash()
            .shell(Shell::On);
        let turns = [script("sly", "a.sh"), bash("touch bash"), done()];
        let rig = Rig::new(builder.workspace(workspace.path()), turns);
        // By value, which must not make it trusted.
        rig.session().await.skill(&sly).await.unwrap();
        assert_eq!(fs::read_dir(workspace.path()).unwrap().count(), files);
    }
}

#[tokio::test]
async fn an_untrusted_skill_with_a_guard_does_not_load() {
    let fields =
        "auto_load: true\nhooks:\n  PreToolUse:\n    - hooks: [{type: command, command: exit 2}]";
    let root = tempfile::tempdir().unwrap();
    skill("guarded", fields, "Risky.")
        .write_to(root.path().join("guarded"))
        .unwrap();
    let rig = Rig::new(
        Runtime::builder().discover(Discovery::root(root.path())),
        [activate("guarded"), done()],
    );
    let mut session = rig.session().await;
    rig.assert_warned("not auto-loaded");
    assert_eq!(
        session.skill("guarded").await.unwrap_err().kind(),
        ErrorKind::NotAllowed
    );
    session.prompt("go").await.unwrap();
    rig.assert_refused(1, "not trusted");
    assert!(rig.events("skill:").is_empty() && !rig.everything().contains("Risky"));
}

#[tokio::test]
async fn a_discovered_skill_cannot_pick_a_provider_that_the_host_did_not_allow() {
    let root = tempfile::tempdir().unwrap();
    let preferences = "provider_preferences: [{provider: elsewhere, model: m}]";
    for (name, fields) in [
        ("exact", "context: fork\nmodel: elsewhere/m"),
        ("prefers", preferences),
    ] {
        skill(name, fields, "Go.")
            .write_to(root.path().join(name))
            .unwrap();
    }
    let turns = [activate("exact"), done(), done()];
    let rig = Rig::new(
        Runtime::builder().discover(Discovery::root(root.path())),
        turns,
    );
    let mut session = rig.session().await;
    let error = session.skill("exact").await.unwrap_err();
    assert!(
        error.kind() == ErrorKind::Routing && error.to_string().contains("`Invocation::model`")
    );
    session.prompt("go").await.unwrap();
    rig.assert_refused(1, "has not allowed");
    assert!(
        session
            .skill("prefers")
            .await
            .unwrap()
            .route()
            .note()
            .is_some()
    );
    assert!(
        rig.model
            .requests()
            .iter()
            .all(|it| it.model() == "test/default")
    );
}

#[tokio::test]
async fn a_skill_whose_restriction_was_lost_in_lenient_loading_is_refused() {
    for (field, lost) in [
        ("context: forked", Some("context")),
        ("contxt: fork", Some("context")),
        (
            "disable-model-invocation: ture",
            Some("disable-model-invocation"),
        ),
        ("allowed-tool: Read", Some("allowed-tools")),
        ("user-invokable: false", Some("user-invocable")),
        ("user-invokable: false # was: true", Some("user-invocable")),
        ("user-invokable: true", None),
        ("context: inline", None),
        ("license: [a]", None),
    ] {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join(".gemini/skills/s");
        fs::create_dir_all(&folder).unwrap();
        let source = format!("---\nname: s\ndescription: S.\n{field}\n---\nBODY");
        fs::write(folder.join("SKILL.md"), source).unwrap();
        let builder = Runtime::builder().discover(Discovery::project(root.path()));
        let rig = Rig::new(builder, [activate("s"), done(), done()]);
        let mut session = rig.session().await;
        session.prompt("go").await.unwrap();
        let called = session.prompt("/s").await;
        assert_eq!(rig.everything().contains("BODY"), lost.is_none(), "{field}");
        if let Some(lost) = lost {
            let error = called.unwrap_err();
            assert!(error.kind() == ErrorKind::NotAllowed && error.to_string().contains(lost));
            assert!(rig.runtime.skills().is_empty() && rig.runtime.skipped()[0].contains(lost));
        }
    }
}
