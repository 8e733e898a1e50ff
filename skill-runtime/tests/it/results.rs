//! Typed results.

use include_skill_runtime::model::{ModelError, ModelErrorKind, ToolChoice};
use include_skill_runtime::testing::Turn;
use include_skill_runtime::{Error, ErrorKind, ResultMode, Runtime};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::harness::{Rig, assert_all_answered};

#[derive(Debug, Deserialize, JsonSchema, PartialEq)]
struct Verdict {
    severity: Severity,
    labels: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema, PartialEq)]
enum Severity {
    /// It can wait.
    Low,
    Medium,
    High,
    Grave,
    Dire,
}

const LOW: Verdict = Verdict {
    severity: Severity::Low,
    labels: Vec::new(),
};
const LOW_JSON: &str = r#"{"severity": "Low", "labels": []}"#;

fn submit(value: Value) -> Turn {
    Turn::call("submit_result", value)
}

fn submit_low() -> Turn {
    submit(LOW_JSON.parse().unwrap())
}

async fn verdict(rig: &Rig) -> Result<Verdict, Error> {
    rig.session().await.prompt("go").result().await
}

#[tokio::test]
async fn each_problem_goes_back_with_its_path_and_the_allowed_values() {
    let turns = [
        submit(json!({ "severity": "meh", "labels": ["a", 1] })),
        submit_low(),
    ];
    let rig = Rig::new(Runtime::builder(), turns);
    let mut session = rig.session().await;
    assert_eq!(session.prompt("go").result::<Verdict>().await.unwrap(), LOW);
    for part in [
        "/labels/1",
        "/severity",
        "Low",
        "Medium",
        "High",
        "Grave",
        "Dire",
    ] {
        rig.assert_refused(1, part);
    }
    assert_eq!(rig.tools(0), ["submit_result", "give_up"]);
    assert_eq!(rig.request(0).tool_choice(), ToolChoice::Auto);
    assert_all_answered(session.transcript());
}

#[tokio::test]
async fn json_in_a_plain_reply_is_accepted() {
    for reply in [
        LOW_JSON.to_owned(),
        format!("Here:\n```json\n{LOW_JSON}\n```"),
    ] {
        let rig = Rig::new(Runtime::builder(), [Turn::text(reply)]);
        assert_eq!(verdict(&rig).await.unwrap(), LOW);
    }
}

#[tokio::test]
async fn only_the_last_try_uses_native_output() {
    let turns = [
        Turn::text("It is low."),
        submit(json!({})),
        submit(json!([])),
        Turn::text("no"),
    ];
    let rig = Rig::new(Runtime::builder(), turns);
    let error = verdict(&rig).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidResult);
    let native: Vec<_> = rig
        .model
        .requests()
        .iter()
        .map(|it| it.output_schema().is_some())
        .collect();
    assert_eq!(native, [false, false, false, true]);
    assert_eq!(rig.request(3).tool_choice(), ToolChoice::None);
    assert_all_answered(error.transcript());
}

#[tokio::test]
async fn the_mode_sets_how_the_result_is_asked_for() {
    let rig = Rig::new(
        Runtime::builder().result_mode(ResultMode::Forced),
        [submit_low()],
    );
    verdict(&rig).await.unwrap();
    assert_eq!(
        (rig.tools(0).len(), rig.request(0).tool_choice()),
        (1, ToolChoice::Required)
    );

    let rig = Rig::new(
        Runtime::builder().result_mode(ResultMode::Native),
        [Turn::text(LOW_JSON)],
    );
    verdict(&rig).await.unwrap();
    assert!(rig.tools(0).is_empty() && rig.request(0).output_schema().is_some());
}

#[tokio::test]
async fn the_model_can_give_up() {
    let rig = Rig::new(
        Runtime::builder(),
        [Turn::call("give_up", json!({ "reason": "no data" }))],
    );
    let error = verdict(&rig).await.unwrap_err();
    assert!(error.kind() == ErrorKind::GaveUp && error.to_string().contains("no data"));
    assert_all_answered(error.transcript());
}

#[tokio::test]
async fn a_root_that_is_no_object_is_wrapped_and_its_references_still_hold() {
    #[derive(Debug, Deserialize, JsonSchema, PartialEq)]
    enum Tree {
        Leaf(Severity),
        Branch(Vec<Tree>),
    }
    let given = json!({ "value": { "Branch": [{ "Leaf": "Low" }] } });
    let rig = Rig::new(Runtime::builder(), [submit(given.clone())]);
    let tree: Tree = rig.session().await.prompt("go").result().await.unwrap();
    assert_eq!(tree, Tree::Branch(vec![Tree::Leaf(Severity::Low)]));
    let offered = jsonschema::validator_for(rig.request(0).tools()[0].schema()).unwrap();
    assert!(offered.is_valid(&given));
    assert!(!offered.is_valid(&json!({ "value": { "Branch": [{ "Leaf": "meh" }] } })));
}

#[tokio::test]
async fn what_the_type_refuses_is_retried_though_the_schema_allows_it() {
    let turns = ["::zz", "::1"].map(|it| submit(json!({ "value": it })));
    let rig = Rig::new(Runtime::builder(), turns);
    let address: std::net::Ipv6Addr = rig.session().await.prompt("go").result().await.unwrap();
    assert!(address.is_loopback());
    rig.assert_refused(1, "invalid IPv6");
}

#[tokio::test]
async fn a_json_schema_serves_as_well_as_a_type() {
    let schema = json!({ "type": "integer", "maximum": 5 });
    let rig = Rig::new(
        Runtime::builder(),
        [submit(json!({ "value": 6 })), Turn::text("5")],
    );
    let mut session = rig.session().await;
    assert_eq!(*session.prompt("go").json(schema).await.unwrap().value(), 5);
    rig.assert_refused(1, "maximum");
    for bad in [
        json!({ "type": "nope" }),
        json!(3),
        json!({ "$ref": "other.json" }),
    ] {
        let error = session.prompt("go").json(bad).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Configuration);
    }
}

#[tokio::test]
async fn a_schema_that_only_refers_to_itself_does_not_recurse_for_ever() {
    let rig = Rig::new(Runtime::builder(), [Turn::text("1")]);
    let reply = rig
        .session()
        .await
        .prompt("go")
        .json(json!({ "$ref": "#" }))
        .await;
    assert_eq!(*reply.unwrap().value(), 1);
}

#[tokio::test]
async fn a_provider_that_fails_is_asked_once_more_for_native_json() {
    let rig = Rig::new(
        Runtime::builder(),
        [Turn::fail("HTTP 500"), Turn::text(LOW_JSON)],
    );
    assert_eq!(verdict(&rig).await.unwrap(), LOW);
    assert!(rig.request(0).output_schema().is_none() && rig.request(1).output_schema().is_some());

    let rig = Rig::new(
        Runtime::builder(),
        [Turn::fail("first"), Turn::fail("second"), submit_low()],
    );
    assert_eq!(verdict(&rig).await.unwrap_err().to_string(), "second");
}

#[tokio::test]
async fn an_outage_is_not_taken_for_a_garbled_tool_call() {
    let down = ModelError::new(ModelErrorKind::Unavailable, "down").with_status(503);
    let rig = Rig::new(Runtime::builder(), [down.into(), Turn::text(LOW_JSON)]);
    assert_eq!(verdict(&rig).await.unwrap_err().to_string(), "down");
    assert_eq!(rig.model.requests().len(), 1);
}
