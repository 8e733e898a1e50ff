//! Streamed replies, whole and broken.

use std::time::Duration;

use include_skill_model::{Model, ModelError, ModelErrorKind, Providers, Response, ToolCall};
use serde_json::json;

use super::protocol::{Ending, PROTOCOLS, Protocol, Turn};
use super::requests::greeting;
use super::server::{Server, Step};

const CALLS: [[&str; 3]; 2] = [["c1", "note", r#"{"a": "b c"}"#], ["c2", "note", "{}"]];

async fn stream(
    providers: Providers,
    protocol: Protocol,
) -> (Result<Response, ModelError>, Vec<String>) {
    let mut pieces = Vec::new();
    let mut on_text = |piece: &str| pieces.push(piece.to_owned());
    let outcome = providers.stream(&greeting(protocol), &mut on_text).await;
    (outcome, pieces)
}

#[tokio::test]
async fn a_stream_adds_up_to_the_reply_that_comes_whole() {
    let text = Turn::text("Två ord 🙂");
    for protocol in PROTOCOLS {
        for turn in [
            text.clone(),
            Turn {
                ending: Ending::Length,
                ..text.clone()
            },
            Turn {
                ending: Ending::Refusal,
                ..text.clone()
            },
            Turn {
                calls: CALLS.into(),
                reasoning: Some("sealed thought"),
                ..text.clone()
            },
            Turn {
                calls: vec![["c1", "note", r#"{"a": "#]],
                ..text.clone()
            },
        ] {
            let server = Server::start(protocol, [turn.clone().into(), turn.into()]);
            let whole = server
                .providers()
                .complete(&greeting(protocol))
                .await
                .unwrap();
            let (streamed, pieces) = stream(server.providers(), protocol).await;
            assert_eq!(streamed.unwrap(), whole, "{protocol:?}");
            assert_eq!(pieces, ["Två ", "ord ", "🙂"], "{protocol:?}");
            let usage = whole.usage();
            assert_eq!(
                (
                    usage.input_tokens(),
                    usage.cached_tokens(),
                    usage.output_tokens()
                ),
                (11, 3, 7)
            );
        }
    }
}

#[tokio::test]
async fn a_server_that_cannot_stream_gives_one_piece() {
    for protocol in PROTOCOLS {
        let whole = Step::Json(200, protocol.body(&Turn::text("All at once.")));
        let server = Server::start(protocol, [whole]);
        assert_eq!(
            stream(server.providers(), protocol).await.1,
            ["All at once."]
        );
    }
}

#[tokio::test]
async fn a_stream_that_is_cut_anywhere_gives_no_tool_call() {
    for protocol in PROTOCOLS {
        let events = protocol.events(&Turn::calls(CALLS));
        let cuts = (0..events.len()).flat_map(|count| {
            let half = events[count][..10].to_owned();
            [
                events[..count].to_vec(),
                [&events[..count], &[half]].concat(),
            ]
        });
        let cuts: Vec<_> = cuts.map(|cut| Step::Events(cut, Duration::ZERO)).collect();
        let server = Server::start(protocol, cuts.clone());
        let providers = server.providers().retries(0);
        for _ in cuts {
            let error = stream(providers.clone(), protocol).await.0.unwrap_err();
            assert_eq!(error.kind(), ModelErrorKind::Unavailable, "{error}");
        }
    }
}

#[tokio::test]
async fn a_broken_stream_is_tried_again_only_if_it_gave_no_text() {
    for protocol in PROTOCOLS {
        let cut = |turn: &Turn| {
            let mut events = protocol.events(turn);
            events.pop();
            Step::Events(events, Duration::ZERO)
        };
        let said = Turn::text("One two");
        let steps = [cut(&Turn::calls(CALLS)), cut(&said), said.into()];
        let server = Server::start(protocol, steps);
        let (outcome, pieces) = stream(server.providers(), protocol).await;
        assert_eq!(outcome.unwrap_err().kind(), ModelErrorKind::Unavailable);
        assert_eq!(
            (pieces.concat().as_str(), server.received().len()),
            ("One two", 2)
        );
    }
}

#[tokio::test]
async fn an_error_in_a_stream_is_quoted() {
    for protocol in PROTOCOLS {
        let mut events = protocol.events(&Turn::text("One two"));
        let error = match protocol {
            Protocol::Responses => {
                json!({"type": "error", "code": "server_error", "message": "it fell over"})
            }
            Protocol::Ollama => json!({"error": "it fell over"}),
            _ => json!({"error": {"type": "overloaded_error", "message": "it fell over"}}),
        };
        events.insert(events.len() - 1, protocol.frame(&error));
        let server = Server::start(protocol, [Step::Events(events, Duration::ZERO)]);
        let error = stream(server.providers(), protocol).await.0.unwrap_err();
        assert!(error.to_string().ends_with(": it fell over"), "{error}");
    }
}

#[tokio::test]
async fn the_time_out_is_for_silence() {
    let protocol = Protocol::ChatCompletions;
    let events = protocol.events(&Turn::text(
        "a b c d e f g h i j k l m n o p q r s t u v w x y z",
    ));
    // Longer in all than the time-out, with pauses far below it.
    let slow = Step::Events(events.clone(), Duration::from_millis(100));
    let server = Server::start(protocol, [slow, Step::Stuck(events[..2].to_vec())]);
    let providers = server.providers().timeout(Duration::from_secs(2));

    assert!(
        stream(providers.clone(), protocol)
            .await
            .0
            .unwrap()
            .text()
            .ends_with('z')
    );
    let (outcome, pieces) = stream(providers, protocol).await;
    assert_eq!(outcome.unwrap_err().kind(), ModelErrorKind::TimedOut);
    assert_eq!(pieces, ["a "]);
}

#[tokio::test]
async fn calls_without_an_index_or_with_mixed_pieces_stay_apart() {
    let protocol = Protocol::ChatCompletions;
    let call =
        |id, arguments| json!({"id": id, "function": {"name": "note", "arguments": arguments}});
    let numbered = |index: u8, mut piece: serde_json::Value| {
        piece["index"] = index.into();
        piece
    };
    let more = |index, arguments| numbered(index, json!({"function": {"arguments": arguments}}));
    for pieces in [
        vec![call("c1", "[1]"), call("c2", "[2]")],
        vec![
            numbered(0, call("c1", "[1]")),
            numbered(0, call("c2", "[2]")),
        ],
        vec![
            numbered(0, call("c1", "[")),
            numbered(1, call("c2", "[")),
            more(0, "1]"),
            more(1, "2]"),
        ],
    ] {
        let chunks = pieces
            .iter()
            .map(|piece| json!({"choices": [{"delta": {"tool_calls": [piece]}}]}));
        let chunks = chunks.chain([json!({"choices": [{"finish_reason": "stop"}]})]);
        let events = chunks.map(|chunk| protocol.frame(&chunk)).collect();
        let server = Server::start(protocol, [Step::Events(events, Duration::ZERO)]);
        let response = stream(server.providers(), protocol).await.0.unwrap();
        let expected = [
            ToolCall::new("c1", "note", json!([1])),
            ToolCall::new("c2", "note", json!([2])),
        ];
        assert_eq!(response.tool_calls(), expected);
    }
}

#[tokio::test]
async fn events_of_the_wrong_shape_cause_no_panic() {
    let odd = [
        json!(7),
        json!({"choices": [{"delta": {"tool_calls": [7, "x", {"function": 3}, {"function": {"arguments": "a"}}]}}]}),
        json!({"type": "content_block_start", "content_block": 7}),
        json!({"type": "content_block_delta", "index": u64::MAX, "delta": {"text": "x"}}),
        json!({"type": "content_block_delta", "index": 0, "delta": {"partial_json": "x"}}),
        json!({"type": "message_start", "message": {"usage": 7}}),
        json!({"type": "message_delta", "usage": {"output_tokens": -1}}),
        json!({"candidates": [{"content": {"parts": [7, {"functionCall": 7}]}}]}),
        json!({"message": {"content": 7, "tool_calls": [7]}}),
        json!({"type": "response.completed", "response": 7}),
    ];
    for protocol in PROTOCOLS {
        let events = odd.iter().map(|event| protocol.frame(event)).collect();
        let server = Server::start(protocol, [Step::Events(events, Duration::ZERO)]);
        assert!(
            stream(server.providers().retries(0), protocol)
                .await
                .0
                .is_err()
        );
    }
}
