//! Whole calls, through a session. The server rejects any history with an unanswered tool call.

use std::time::Duration;

use include_skill_model::{ModelErrorKind, Providers};
use include_skill_runtime::{Error, ErrorKind, Runtime, Session, Skill};
use schemars::JsonSchema;
use serde::Deserialize;

use super::protocol::{Ending, PROTOCOLS, Protocol, Turn};
use super::server::{Server, Step};

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Verdict {
    severity: Severity,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Low,
    High,
}

const HIGH: Verdict = Verdict {
    severity: Severity::High,
};
const READ_RUBRIC: [&str; 3] = [
    "c1",
    "read_skill_resource",
    r#"{"skill": "triage", "path": "rubric.md"}"#,
];
const READ_LABELS: [&str; 3] = [
    "c2",
    "read_skill_resource",
    r#"{"skill": "triage", "path": "labels.md"}"#,
];

fn submit() -> Step {
    Turn::calls([["done", "submit_result", r#"{"severity": "high"}"#]]).into()
}

async fn session(protocol: Protocol, providers: Providers) -> Session {
    let skill = Skill::from_files([
        (
            "SKILL.md",
            "---\nname: triage\ndescription: Rates an incident.\n---\nRate it.",
        ),
        ("rubric.md", "An outage is high."),
        ("labels.md", "bug, outage"),
    ]);
    let runtime = Runtime::builder()
        .model(protocol.model())
        .provider(providers)
        .skill(skill.unwrap());
    runtime.build().unwrap().session().await.unwrap()
}

/// Calls the skill against `steps`, then shows that the session and its history are still good.
async fn triage(protocol: Protocol, steps: &[Step]) -> (Result<Verdict, Error>, Server) {
    let steps = steps
        .iter()
        .cloned()
        .chain([Turn::text("Still here.").into()]);
    let server = Server::start(protocol, steps);
    let mut session = session(protocol, server.providers()).await;
    let outcome = session.skill("triage").result().await;
    let afterwards = session.prompt("Are you there?").await;
    assert_eq!(
        afterwards.unwrap().text(),
        "Still here.",
        "{protocol:?}: {outcome:?}"
    );
    (outcome, server)
}

#[tokio::test]
async fn a_tool_round_trip_ends_in_a_result() {
    for protocol in PROTOCOLS {
        let server = Server::start(protocol, [Turn::calls([READ_RUBRIC]).into(), submit()]);
        let mut session = session(protocol, server.providers()).await;
        let reply = session.skill("triage").reply::<Verdict>().await.unwrap();
        assert_eq!(
            (reply.value(), reply.usage().total_tokens()),
            (&HIGH, 2 * 18)
        );
        assert_eq!(
            server.results(),
            [("c1".into(), "An outage is high.".into())]
        );
    }
}

#[tokio::test]
async fn several_calls_in_one_turn_are_each_answered() {
    for protocol in PROTOCOLS {
        let turn = Turn {
            text: "Reading.",
            ..Turn::calls([READ_RUBRIC, READ_LABELS, ["c3", "nope", "{}"]])
        };
        let (outcome, server) = triage(protocol, &[turn.into(), submit()]).await;
        assert_eq!(outcome.unwrap(), HIGH);
        let results = server.results();
        assert_eq!(results[0], ("c1".into(), "An outage is high.".into()));
        assert_eq!(results[1], ("c2".into(), "bug, outage".into()));
        assert!(results[2].1.starts_with("Error: "), "{results:?}");
    }
}

#[tokio::test]
async fn an_invalid_result_is_corrected() {
    for protocol in PROTOCOLS {
        let wrong = Turn::calls([["c1", "submit_result", r#"{"severity": "dire"}"#]]);
        let (outcome, server) = triage(protocol, &[wrong.into(), submit()]).await;
        assert_eq!(outcome.unwrap(), HIGH);
        let problem = &server.results()[0].1;
        assert!(
            ["severity", "low", "high"]
                .iter()
                .all(|word| problem.contains(word)),
            "{problem}"
        );
    }
}

#[tokio::test]
async fn malformed_arguments_go_back_to_the_model() {
    for protocol in PROTOCOLS {
        let turn = Turn::calls([
            ["c1", "read_skill_resource", r#"{"skill": "tri"#],
            READ_LABELS,
        ]);
        let (outcome, server) = triage(protocol, &[turn.into(), submit()]).await;
        assert_eq!(outcome.unwrap(), HIGH);
        let results = server.results();
        assert!(
            results[0].1.starts_with("Error: ") && results[0].1.contains("arguments"),
            "{results:?}"
        );
        assert_eq!(results[1].1, "bug, outage");
    }
}

#[tokio::test]
async fn a_429_is_retried_no_sooner_than_it_asks() {
    for protocol in PROTOCOLS {
        let limited = Step::Fail(429, "retry-after: 1\r\n".into(), "slow down");
        let (outcome, server) = triage(protocol, &[limited, submit()]).await;
        assert_eq!(outcome.unwrap(), HIGH);
        let received = server.received();
        assert!(received[1].at - received[0].at >= Duration::from_secs(1));
        assert_eq!(received[0].body, received[1].body);
    }
}

#[tokio::test]
async fn a_500_or_a_broken_connection_is_retried() {
    for protocol in PROTOCOLS {
        let (outcome, _) = triage(protocol, &[Step::HangUp, Step::status(500), submit()]).await;
        assert_eq!(outcome.unwrap(), HIGH);
    }
}

#[tokio::test]
async fn a_lasting_500_ends_in_an_error() {
    for protocol in PROTOCOLS {
        let mut steps = vec![Turn::calls([READ_RUBRIC]).into()];
        // Four tries, and four more for native JSON.
        steps.resize(9, Step::status(500));
        let error = triage(protocol, &steps).await.0.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Model(ModelErrorKind::Unavailable));
        let expected = format!(
            "{}: HTTP 500: scripted failure (tried 4 times)",
            protocol.model()
        );
        assert!(error.to_string().starts_with(&expected), "{error}");
    }
}

#[tokio::test]
async fn a_stalled_reply_times_out() {
    for protocol in PROTOCOLS {
        let server = Server::start(protocol, [Step::Stall, submit()]);
        let mut session =
            session(protocol, server.providers().timeout(Duration::from_secs(2))).await;
        let error = session
            .skill("triage")
            .result::<Verdict>()
            .await
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Model(ModelErrorKind::TimedOut));
        assert_eq!(
            session.skill("triage").result::<Verdict>().await.unwrap(),
            HIGH
        );
    }
}

#[tokio::test]
async fn a_cut_off_or_refused_reply_is_reported_as_such() {
    for protocol in PROTOCOLS {
        for (turn, ending, kind) in [
            (
                Turn::text(r#"{"severity": "hi"#),
                Ending::Length,
                ErrorKind::Truncated,
            ),
            (
                Turn::calls([["c1", "submit_result", r#"{"sev"#]]),
                Ending::Length,
                ErrorKind::Truncated,
            ),
            (Turn::default(), Ending::Length, ErrorKind::Truncated),
            (
                Turn::text("I cannot help with that."),
                Ending::Refusal,
                ErrorKind::Refused,
            ),
        ] {
            if (protocol, kind) == (Protocol::Ollama, ErrorKind::Refused) {
                continue; // It has no way to say so.
            }
            let (outcome, _) = triage(protocol, &[Turn { ending, ..turn }.into()]).await;
            assert_eq!(outcome.unwrap_err().kind(), kind);
        }
    }
}
