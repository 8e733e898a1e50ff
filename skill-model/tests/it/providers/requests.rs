//! One request at a time, with no session.

use std::time::{Duration, SystemTime};

use include_skill_model::{
    Message, Model, ModelErrorKind, Providers, Request, StopReason, ToolCall, ToolChoice,
    ToolDefinition, ToolResult,
};
use serde_json::json;

use super::protocol::{Ending, PROTOCOLS, Protocol, Turn};
use super::server::{KEY, Server, Step};

pub(super) fn greeting(protocol: Protocol) -> Request {
    Request::new(protocol.model(), vec![Message::User("Hello.".into())])
}

#[tokio::test]
async fn settings_reach_the_wire() {
    for (protocol, key_header, [system, limit, tool], required) in [
        (
            Protocol::ChatCompletions,
            "authorization: Bearer",
            [
                "/messages/0/content",
                "/max_tokens",
                "/tools/0/function/parameters",
            ],
            json!("required"),
        ),
        (
            Protocol::Responses,
            "authorization: Bearer",
            ["/instructions", "/max_output_tokens", "/tools/0/parameters"],
            json!("required"),
        ),
        (
            Protocol::Anthropic,
            "x-api-key:",
            ["/system", "/max_tokens", "/tools/0/input_schema"],
            json!({"type": "any"}),
        ),
    ] {
        let server = Server::start(protocol, [Turn::text("Hi.").into()]);
        let schema = json!({"type": "object", "properties": {"any": true}});
        let request = greeting(protocol)
            .with_system("Be brief.")
            .with_max_tokens(64)
            .with_temperature(0.5)
            .with_tools(vec![ToolDefinition::new("note", "Takes a note.", schema)])
            .with_tool_choice(ToolChoice::Required);

        let response = server.providers().complete(&request).await.unwrap();

        assert_eq!(response.text(), "Hi.");
        assert_eq!(
            (
                response.usage().input_tokens(),
                response.usage().output_tokens()
            ),
            (11, 7)
        );
        let [received] = &server.received()[..] else {
            panic!("not one request")
        };
        assert!(received.head.contains(&format!("{key_header} {KEY}\r\n")));
        let body = &received.body;
        assert_eq!(body.pointer(system).unwrap(), "Be brief.");
        assert_eq!(body.pointer(limit).unwrap(), 64);
        assert_eq!(
            body.pointer(tool).unwrap()["properties"],
            json!({"any": {}})
        );
        assert_eq!(
            (&body["temperature"], &body["tool_choice"]),
            (&json!(0.5), &required)
        );
        assert!(body["reasoning_effort"].is_null());
    }
}

#[tokio::test]
async fn a_local_server_needs_no_key() {
    let protocol = Protocol::ChatCompletions;
    let server = Server::start(protocol, [Turn::text("Hi.").into()]);
    // An empty key, so that one in the environment is not picked up.
    let providers = server.providers().api_key("openai", "");
    providers.complete(&greeting(protocol)).await.unwrap();
    assert!(!server.received()[0].head.contains("authorization"));
}

#[tokio::test]
async fn reasoning_goes_back_to_its_own_model_only() {
    for protocol in PROTOCOLS {
        let turn = Turn {
            reasoning: Some("sealed-thought"),
            ..Turn::calls([["c1", "note", "{}"]])
        };
        let server = Server::start(protocol, [turn.into(), Turn::text("Done.").into()]);
        let first = server
            .providers()
            .complete(&greeting(protocol))
            .await
            .unwrap();
        let result = Message::Tool(ToolResult::new(&first.tool_calls()[0], "noted"));
        let history = vec![
            Message::User("Hello.".into()),
            Message::Assistant(first),
            result,
        ];

        server
            .providers()
            .complete(&Request::new(protocol.model(), history.clone()))
            .await
            .unwrap();
        assert_eq!(
            server.received()[1]
                .body
                .to_string()
                .matches("sealed-thought")
                .count(),
            1
        );
        let asked = server.received()[0].body["include"] == json!(["reasoning.encrypted_content"]);
        assert_eq!(asked, protocol == Protocol::Responses);

        for other in PROTOCOLS.into_iter().filter(|&other| other != protocol) {
            let server = Server::start(other, [Turn::text("Done.").into()]);
            server
                .providers()
                .complete(&Request::new(other.model(), history.clone()))
                .await
                .unwrap();
            assert!(
                !server.received()[0]
                    .body
                    .to_string()
                    .contains("sealed-thought")
            );
        }
    }
}

#[tokio::test]
async fn arguments_that_are_not_json_keep_the_rest_of_the_turn() {
    for protocol in [Protocol::ChatCompletions, Protocol::Responses] {
        let calls = [
            ["c1", "note", r#"{"a": 1}"#],
            ["c2", "note", r#"{"a": "#],
            ["c3", "note", ""],
        ];
        let turn = Turn {
            text: "Noting.",
            ending: Ending::Length,
            ..Turn::calls(calls)
        };
        let server = Server::start(protocol, [turn.into()]);
        let response = server
            .providers()
            .complete(&greeting(protocol))
            .await
            .unwrap();
        let expected = [
            ToolCall::new("c1", "note", json!({"a": 1})),
            ToolCall::malformed("c2", "note", r#"{"a": "#),
            ToolCall::new("c3", "note", json!({})),
        ];
        assert_eq!(response.tool_calls(), expected);
        assert_eq!(
            (response.text(), response.stop_reason()),
            ("Noting.", StopReason::Truncated)
        );
        assert_eq!(response.usage().total_tokens(), 18);
    }
}

#[tokio::test]
async fn a_host_tool_named_web_search_stays_the_hosts() {
    for protocol in PROTOCOLS {
        let server = Server::start(
            protocol,
            [Turn::calls([["c1", "web_search_by_host", "{}"]]).into()],
        );
        let tool = ToolDefinition::new("web_search", "Our own index.", json!({"type": "object"}));
        let request = greeting(protocol).with_tools(vec![tool]);
        let response = server.providers().complete(&request).await.unwrap();
        assert_eq!(response.tool_calls()[0].name(), "web_search");
        let offered = server.received()[0].body["tools"].to_string();
        assert!(offered.contains("web_search_by_host") && offered.contains("Our own index."));
    }
}

#[tokio::test]
async fn an_output_schema_is_loosened_then_dropped_if_rejected() {
    let node = json!({"$ref": "#/$defs/Node", "description": "A type that holds itself."});
    let schema = json!({
        "type": "object",
        "properties": {
            "minimum": {"type": "integer", "format": "uint8", "minimum": 0},
            "choice": {"oneOf": [{"const": "a"}, {"const": "b"}]},
            "tree": node,
        },
        "$defs": {"Node": {"type": "object", "properties": {"next": node}}},
    });
    let places = [
        "/response_format/json_schema/schema",
        "/text/format/schema",
        "/output_config/format/schema",
        "/generationConfig/responseJsonSchema",
        "/format",
    ];
    for (protocol, place) in PROTOCOLS.into_iter().zip(places) {
        let server = Server::start(protocol, [Step::status(400), Turn::text("{}").into()]);
        let request = greeting(protocol).with_output_schema(schema.clone());
        assert_eq!(
            server.providers().complete(&request).await.unwrap().text(),
            "{}"
        );

        let [first, second] = &server.received()[..] else {
            panic!("not two requests")
        };
        let sent = &first.body.pointer(place).unwrap()["properties"];
        assert_eq!(sent["tree"], json!({"$ref": "#/$defs/Node"}));
        assert_eq!(
            sent["choice"],
            json!({"anyOf": [{"const": "a"}, {"const": "b"}]})
        );
        let bounded = match protocol {
            Protocol::Anthropic => json!({"type": "integer"}),
            _ => json!({"type": "integer", "minimum": 0}),
        };
        assert_eq!(sent["minimum"], bounded);
        assert_eq!(second.body.pointer(place), None);
    }
}

#[tokio::test]
async fn failures_that_a_retry_cannot_fix_are_reported_at_once() {
    let tomorrow = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(86_400));
    let fail = |status, header: &str, message| Step::Fail(status, header.into(), message);
    for protocol in PROTOCOLS {
        for (step, kind, message) in [
            (
                fail(401, "", "bad key sk-test-4711"),
                ModelErrorKind::Authentication,
                "bad key ***; check",
            ),
            (
                fail(400, "", "too\x1b long"),
                ModelErrorKind::Rejected,
                "HTTP 400: too  long",
            ),
            (
                fail(307, "location: /v1/moved\r\n", "moved"),
                ModelErrorKind::Rejected,
                "HTTP 307",
            ),
            (
                fail(429, "retry-after: 3600\r\n", "wait"),
                ModelErrorKind::RateLimited,
                "in 3600 s",
            ),
            (
                fail(503, &format!("retry-after: {tomorrow}\r\n"), "wait"),
                ModelErrorKind::Unavailable,
                "in 86",
            ),
            (
                Step::Raw("text/html", "<h1>Log in</h1>"),
                ModelErrorKind::InvalidResponse,
                "text/html",
            ),
            (
                Step::Raw("application/json", "{}"),
                ModelErrorKind::InvalidResponse,
                "response",
            ),
        ] {
            let server = Server::start(protocol, [step]);
            let error = server
                .providers()
                .complete(&greeting(protocol))
                .await
                .unwrap_err();
            assert_eq!(error.kind(), kind, "{error}");
            assert!(error.to_string().starts_with(protocol.model()), "{error}");
            assert!(error.to_string().contains(message), "{error}");
            assert_eq!(server.received().len(), 1);
        }
    }
}

#[tokio::test]
async fn an_error_inside_a_200_is_an_error() {
    for protocol in PROTOCOLS {
        let body = Step::Raw(
            "application/json",
            r#"{"error": {"message": "upstream is down"}}"#,
        );
        let server = Server::start(protocol, [body]);
        let error = server
            .providers()
            .retries(0)
            .complete(&greeting(protocol))
            .await
            .unwrap_err();
        assert!(error.to_string().contains("upstream is down"), "{error}");
    }
}

#[tokio::test]
async fn a_failed_connection_names_the_server_but_no_credential() {
    let protocol = Protocol::ChatCompletions;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    // HTTPS, to show that TLS is set up: the server answers the handshake with plain text.
    let providers = Providers::new().retries(0).api_key("openai", KEY);
    let providers = providers.base_url("openai", format!("https://me:hunter2@{address}/v1"));
    let server = async {
        let (mut stream, _) = listener.accept().await.unwrap();
        const HANDSHAKE_RECORD: u8 = 22;
        assert_eq!(
            tokio::io::AsyncReadExt::read_u8(&mut stream).await.unwrap(),
            HANDSHAKE_RECORD
        );
        tokio::io::AsyncWriteExt::write_all(&mut stream, b"no TLS here")
            .await
            .unwrap();
    };
    let request = greeting(protocol);

    let error = tokio::join!(providers.complete(&request), server)
        .0
        .unwrap_err();

    assert_eq!(error.kind(), ModelErrorKind::Unavailable);
    assert!(
        error
            .to_string()
            .contains(&format!("https://{address} failed")),
        "{error}"
    );
    let shown = format!("{error:?} {providers:?}");
    assert!(
        !shown.contains("hunter2") && !shown.contains(KEY),
        "{shown}"
    );
}
