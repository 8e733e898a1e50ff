//! `context: fork`.

use std::path::Path;
use std::time::Duration;

use include_skill_runtime::model::{Message, Response, Usage};
use include_skill_runtime::testing::Turn;
use include_skill_runtime::{Discovery, ErrorKind, Limits, Runtime, RuntimeBuilder};
use serde_json::json;

use crate::harness::{Rig, activate, assert_all_answered, done, skill};

fn builder() -> RuntimeBuilder {
    Runtime::builder().role("critique", "test/critic").skills([
        skill(
            "review",
            "context: fork\nmodel_role: critique",
            "CHILD BODY",
        ),
        skill("other", "context: fork", "OTHER BODY"),
        skill("inline", "", "INLINE BODY"),
    ])
}

#[tokio::test]
async fn child_and_parent_share_only_the_answer_whoever_invokes_the_fork() {
    for invoker in ["code", "slash", "model"] {
        let answer = Response::new("ANSWER").with_usage(Usage::new(3, 4));
        let mut turns = vec![done(), activate("inline"), answer.into(), done(), done()];
        let by_model = usize::from(invoker == "model");
        turns.splice(1..1, vec![activate("review"); by_model]);
        let rig = Rig::new(builder(), turns);
        let mut session = rig.session().await;
        session.prompt("PARENT SECRET").await.unwrap();
        let reply = match invoker {
            "code" => session.skill("review").await,
            "slash" => session.prompt("/review").await,
            _ => session.prompt("look").await,
        };
        assert_eq!(reply.unwrap().usage(), Usage::new(3, 4));
        session.prompt("and?").await.unwrap();

        let child = rig.request(1 + by_model);
        assert_eq!(child.messages(), [Message::User("CHILD BODY".into())]);
        assert_eq!(child.model(), "test/critic");
        assert!(!format!("{:?}", rig.request(2 + by_model)).contains("PARENT SECRET"));
        let parent = format!("{:?}", rig.model.requests().pop().unwrap());
        assert!(
            parent.contains("ANSWER") && parent.contains("test/default"),
            "{parent}"
        );
        assert!(!parent.contains("BODY"), "{parent}");
    }
}

#[tokio::test]
async fn a_fork_in_a_fork_is_refused_and_the_child_goes_on() {
    let rig = Rig::new(builder(), [activate("other"), activate("review"), done()]);
    assert_eq!(
        rig.session().await.skill("review").await.unwrap().text(),
        "done"
    );
    let catalog = rig.request(0).system().to_owned();
    assert!(
        catalog.contains("inline") && !catalog.contains("other"),
        "{catalog}"
    );
    rig.assert_refused(1, "forks do not nest");
    rig.assert_refused(2, "forks do not nest");
    assert_eq!(rig.events("fork:started").len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_failed_or_cancelled_fork_leaves_the_parent_usable() {
    let turns = [
        Turn::fail("down"),
        activate("review"),
        Turn::fail("down"),
        done(),
        activate("review"),
        Turn::stall(),
        done(),
    ];
    let rig = Rig::new(builder(), turns);
    let mut session = rig.session().await;
    let error = session.skill("review").await.unwrap_err();
    assert_eq!(error.transcript(), [Message::User("CHILD BODY".into())]);
    session.prompt("go").await.unwrap();
    rig.assert_refused(3, "down");
    tokio::time::timeout(Duration::from_secs(1), session.prompt("go"))
        .await
        .unwrap_err();
    assert_eq!(session.prompt("go").await.unwrap().text(), "done");
    assert_all_answered(session.transcript());
    let errors: Vec<_> = rig
        .events("fork:finished")
        .iter()
        .map(|it| it["error"].clone())
        .collect();
    assert_eq!(errors, ["down", "down", "cancelled"]);
    assert_eq!(
        (
            rig.events("skill:loaded").len(),
            rig.events("skill:unloaded").len()
        ),
        (3, 3)
    );
}

#[tokio::test]
async fn a_fork_spends_its_callers_turns() {
    let turns = [activate("review"), activate("inline"), done()];
    let rig = Rig::new(builder().limits(Limits::default().turns(2)), turns);
    assert_eq!(
        rig.session().await.prompt("go").await.unwrap_err().kind(),
        ErrorKind::Limit
    );
    assert_eq!(rig.model.requests().len(), 2);
}

#[tokio::test]
async fn the_typed_result_is_given_by_the_skill_that_the_host_called() {
    let submit = || Turn::call("submit_result", json!({ "value": 7 }));
    let rig = Rig::new(builder(), [submit(), activate("review"), done(), submit()]);
    let mut session = rig.session().await;
    assert_eq!(session.skill("review").result::<u8>().await.unwrap(), 7);
    assert_eq!(session.prompt("go").result::<u8>().await.unwrap(), 7);
    assert_eq!(rig.tools(2), ["activate_skill"]);
}

#[tokio::test]
#[ignore = "needs the laid-out corpus in SKILL_CORPUS"]
async fn the_amplifier_skills_of_the_corpus_run_as_forks() {
    let corpus = std::env::var_os("SKILL_CORPUS").expect("SKILL_CORPUS is not set");
    let root = Path::new(&corpus).join("sadlilas+amplifier-bundle-skills");
    let roles = [
        ("code-review", "critique"),
        ("mass-change", "reasoning"),
        ("session-debug", "general"),
        ("skills-assist", "general"),
    ];
    for (name, role) in roles {
        let builder = Runtime::builder()
            .discover(Discovery::root(&root).trusted())
            .allow_bash();
        let rig = Rig::new(
            builder.role(role, "test/routed"),
            [done(), Turn::text("answer")],
        );
        let mut session = rig.session().await;
        session.prompt("earlier").await.unwrap();
        let reply = session.prompt(format!("/{name} the parser")).await.unwrap();
        assert_eq!((reply.text(), rig.runtime.skills().len()), ("answer", 4));
        assert_eq!(
            (rig.request(1).model(), rig.request(1).messages().len()),
            ("test/routed", 1)
        );
        let prompt = rig.said(1);
        assert!(
            prompt.contains("the parser") && !prompt.contains("${SKILL_DIR}"),
            "{prompt}"
        );
        assert_eq!(rig.events("fork:finished")[0]["skill"], name);
    }
}
