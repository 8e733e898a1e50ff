//! Replies that are not what was asked for.

use std::error::Error;
use std::time::Duration;

use include_skill_model::{Model, ModelError, ModelErrorKind, Providers};
use serde_json::json;

use super::protocol::{Ending, PROTOCOLS, Protocol, Turn};
use super::requests::greeting;
use super::server::{Server, Step};

/// The error that `step` causes, with no second request, whether streamed or not.
async fn final_error(protocol: Protocol, step: Step) -> ModelError {
    let server = Server::start(protocol, [step.clone(), step]);
    let (providers, request) = (server.providers(), greeting(protocol));
    let whole = providers.complete(&request).await.unwrap_err();
    let streamed = providers.stream(&request, &mut |_| {}).await.unwrap_err();
    assert_eq!(
        (streamed.kind(), server.received().len()),
        (whole.kind(), 2),
        "{whole}; {streamed}"
    );
    whole
}

#[tokio::test]
async fn a_stop_reason_that_is_unknown_or_an_error_is_a_failure() {
    for protocol in PROTOCOLS {
        for reason in ["error", "MALFORMED_FUNCTION_CALL", "brand_new"] {
            let turn = Turn {
                ending: Ending::Other(reason),
                ..Turn::text("Half an ans")
            };
            let error = final_error(protocol, turn.into()).await;
            assert_eq!(error.kind(), ModelErrorKind::InvalidResponse);
            assert!(
                error.to_string().contains(&format!("`{reason}`")),
                "{error}"
            );
        }
    }
}

#[tokio::test]
async fn a_reply_past_the_limit_is_refused_once() {
    let blanks = " ".repeat(1 << 16);
    for (protocol, content_type) in [
        (Protocol::Anthropic, "application/json"),
        (Protocol::ChatCompletions, "text/event-stream"),
        (Protocol::Ollama, "application/x-ndjson"),
    ] {
        let error = final_error(protocol, Step::Endless(200, content_type, blanks.clone())).await;
        assert_eq!(error.kind(), ModelErrorKind::InvalidResponse);
        assert!(error.to_string().contains("limit of 16 MiB"), "{error}");
    }

    let protocol = Protocol::Gemini;
    let error = final_error(protocol, Step::Endless(400, "text/plain", blanks.clone())).await;
    assert_eq!(error.status(), Some(400));

    let comments = Step::Endless(200, "text/event-stream", format!(":{blanks}\n\n"));
    let server = Server::start(protocol, [comments]);
    let error = server
        .providers()
        .stream(&greeting(protocol), &mut |_| {})
        .await
        .unwrap_err();
    assert!(error.to_string().contains("limit of 64 MiB"), "{error}");
}

#[tokio::test]
async fn a_200_that_is_not_json_is_not_tried_again() {
    for protocol in PROTOCOLS {
        let error = final_error(protocol, Step::Raw("application/json", "Log in first")).await;
        assert_eq!(error.kind(), ModelErrorKind::InvalidResponse);
        assert!(error.source().unwrap().is::<serde_json::Error>());
    }
}

#[tokio::test]
async fn a_conversation_that_is_too_long_has_its_own_kind() {
    let said = |message| json!({"error": {"message": message}});
    for (protocol, status, body) in [
        (
            Protocol::Responses,
            400,
            json!({"error": {"code": "context_length_exceeded", "message": "No."}}),
        ),
        (
            Protocol::Responses,
            200,
            json!({"status": "failed", "error": {"code": "context_length_exceeded"}}),
        ),
        (
            Protocol::ChatCompletions,
            400,
            said("This model's maximum context length is 8192 tokens."),
        ),
        (
            Protocol::ChatCompletions,
            500,
            said("request (5000 tokens) exceeds the available context size"),
        ),
        (
            Protocol::Anthropic,
            400,
            said("prompt is too long: 210000 tokens > 200000 maximum"),
        ),
        (
            Protocol::Gemini,
            400,
            said("The input token count (9) exceeds the maximum number of tokens allowed (8)."),
        ),
        (
            Protocol::Ollama,
            400,
            json!({"error": "the input length exceeds the context length"}),
        ),
    ] {
        let error = final_error(protocol, Step::Json(status, body)).await;
        assert_eq!(error.kind(), ModelErrorKind::ContextOverflow, "{error}");
    }
}

#[tokio::test]
async fn a_spent_quota_is_not_waited_for() {
    let body = json!({"error": {"code": "insufficient_quota", "message": "Check your plan."}});
    for protocol in [Protocol::ChatCompletions, Protocol::Responses] {
        let error = final_error(protocol, Step::Json(429, body.clone())).await;
        assert_eq!(
            (error.kind(), error.status()),
            (ModelErrorKind::Rejected, Some(429))
        );
    }
}

#[tokio::test]
async fn googles_retry_info_is_obeyed() {
    let wait = |delay| {
        let info =
            json!({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay});
        json!({"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "Slow down.", "details": [{}, info]}})
    };
    let protocol = Protocol::Gemini;
    let server = Server::start(
        protocol,
        [Step::Json(429, wait("1.2s")), Turn::text("Hi.").into()],
    );
    server
        .providers()
        .complete(&greeting(protocol))
        .await
        .unwrap();
    assert!(server.received()[1].at - server.received()[0].at >= Duration::from_millis(1200));

    let in_a_list = Step::Json(429, json!([wait("3600s")]));
    let error = final_error(Protocol::ChatCompletions, in_a_list).await;
    assert!(
        error
            .to_string()
            .ends_with("Slow down.; try again in 3600 s"),
        "{error}"
    );
}

#[tokio::test]
async fn a_server_that_rejects_a_cache_hint_is_asked_without() {
    let protocol = Protocol::Anthropic;
    let rejection = Step::Fail(
        400,
        String::new(),
        "cache_control: Extra inputs are not permitted",
    );
    let server = Server::start(protocol, [rejection, Turn::text("Hi.").into()]);
    server
        .providers()
        .complete(&greeting(protocol))
        .await
        .unwrap();
    let has_hint = |index: usize| {
        server.received()[index]
            .body
            .to_string()
            .contains("cache_control")
    };
    assert_eq!([has_hint(0), has_hint(1)], [true, false]);
}

#[tokio::test]
async fn a_context_size_is_sent_to_ollama_and_refused_elsewhere() {
    for protocol in [Protocol::Ollama, Protocol::Gemini] {
        let server = Server::start(protocol, [Turn::text("Hi.").into()]);
        let providers = server.providers().context_size(protocol.provider(), 16_384);
        match providers.complete(&greeting(protocol)).await {
            Ok(_) => {
                let body = &server.received()[0].body;
                assert_eq!(
                    (&body["options"]["num_ctx"], &body["truncate"]),
                    (&json!(16_384), &json!(false))
                );
            }
            Err(error) => assert_eq!(
                (protocol, error.kind()),
                (Protocol::Gemini, ModelErrorKind::Configuration)
            ),
        }
    }
    assert!(
        !Providers::new()
            .context_size("ollama", 1)
            .is_configured("ollama")
    );
}
