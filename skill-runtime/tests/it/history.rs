//! What the history holds after a failure, after a fork, and after the host has shortened it.

use include_skill_runtime::model::{Message, ModelError, ModelErrorKind};
use include_skill_runtime::testing::Turn;
use include_skill_runtime::{ErrorKind, Runtime, RuntimeBuilder, Session, Tool};
use serde_json::{Value, json};

use crate::harness::{Rig, activate, assert_all_answered, done, skill};

fn texts(session: &Session) -> Vec<&str> {
    session.transcript().iter().map(Message::text).collect()
}

fn builder() -> RuntimeBuilder {
    let fetch = Tool::new("fetch", "Fetches.", async |_: Value| {
        Ok::<_, String>("x".repeat(500))
    });
    Runtime::builder()
        .tool(fetch)
        .skill(skill("tea", "", &"Boil water. ".repeat(9)))
}

fn fetch() -> Turn {
    Turn::call("fetch", json!({}))
}

#[tokio::test]
async fn a_question_that_got_no_answer_is_not_kept() {
    let turns = [
        Turn::fail("503"),
        done(),
        Turn::fail("503"),
        activate("tea"),
        done(),
    ];
    let rig = Rig::new(builder(), turns);
    let mut session = rig.session().await;
    session.prompt("Hi.").await.unwrap_err();
    session.prompt("Hi.").await.unwrap();
    assert_eq!(texts(&session), ["Hi.", "done"]);

    // The skill's instructions went with the question, so it is not active.
    session.skill("tea").await.unwrap_err();
    session.prompt("Hi.").await.unwrap();
    rig.assert_ran(4, "Boil water.");
}

#[tokio::test]
async fn a_call_that_was_broken_off_goes_on_when_it_is_repeated_even_after_a_resume() {
    let turns = [
        fetch(),
        Turn::fail("503"),
        Turn::fail("503"),
        fetch(),
        Turn::fail("503"),
        done(),
        done(),
    ];
    let rig = Rig::new(builder(), turns);
    let mut session = rig.session().await;
    for _ in 0..3 {
        session.prompt("Hi.").await.unwrap_err();
        session = rig.runtime.resume(&session.save().unwrap()).await.unwrap();
    }
    session.prompt("Hi.").await.unwrap();
    let questions =
        |session: &Session| texts(session).iter().filter(|text| **text == "Hi.").count();
    assert_eq!((questions(&session), session.transcript().len()), (1, 6));

    session.prompt("Hi.").await.unwrap();
    assert_eq!(questions(&session), 2);
}

#[tokio::test]
async fn a_forks_question_is_kept_however_it_was_put() {
    let review = skill(
        "review",
        "context: fork\narguments: [path]",
        "/review $path $ARGUMENTS",
    );
    let rig = Rig::new(
        Runtime::builder().skill(review.clone()),
        [done(), done(), done()],
    );
    let mut session = rig.session().await;
    session.prompt("/review src/a.rs").await.unwrap();
    session.skill("review").text("src/b.rs").await.unwrap();
    session
        .skill(review.call().arg("path", "src/c.rs"))
        .arg("depth", 2)
        .await
        .unwrap();
    let questions: Vec<_> = texts(&session).into_iter().step_by(2).collect();
    assert_eq!(
        questions,
        [
            "/review src/a.rs",
            "/review src/b.rs",
            "/review\ndepth: 2\npath: src/c.rs"
        ]
    );
}

#[tokio::test]
async fn after_an_overflow_the_host_drops_old_output_and_goes_on() {
    let full = ModelError::new(ModelErrorKind::ContextOverflow, "too long");
    let rig = Rig::new(
        builder(),
        [activate("tea"), fetch(), fetch(), full.into(), done()],
    );
    let mut session = rig.session().await;
    let error = session.prompt("Hi.").await.unwrap_err();
    assert_eq!(
        error.kind(),
        ErrorKind::Model(ModelErrorKind::ContextOverflow)
    );

    assert_eq!(
        [
            session.drop_tool_output(1),
            session.drop_tool_output(1),
            session.drop_turns(1)
        ],
        [1, 0, 0]
    );
    session.prompt("Hi.").await.unwrap();
    let request = rig.request(4);
    let starts: Vec<_> = request
        .messages()
        .iter()
        .step_by(2)
        .map(|message| &message.text()[..3])
        .collect();
    assert_eq!(starts, ["Hi.", "Boi", "[Th", "xxx"]);
}

#[tokio::test]
async fn a_skill_is_active_for_as_long_as_its_turn_is_kept() {
    let turns = [
        done(),
        activate("tea"),
        done(),
        activate("tea"),
        done(),
        activate("tea"),
        done(),
    ];
    let rig = Rig::new(builder(), turns);
    let mut session = rig.session().await;
    session.prompt("One.").await.unwrap();
    session.prompt("Two.").await.unwrap();
    assert_eq!([session.drop_turns(9), session.drop_turns(1)], [0, 2]);
    session.prompt("Three.").await.unwrap();
    rig.assert_ran(4, "active already");

    assert_eq!(session.drop_turns(1), 4);
    assert_eq!(texts(&session)[0], "Three.");
    session.prompt("Four.").await.unwrap();
    rig.assert_ran(6, "Boil water.");
    assert_all_answered(session.transcript());
}
