//! What particular providers and gateways do within their protocol.

use std::time::Duration;

use include_skill_model::{Message, Model, ModelErrorKind, Request, Response, StopReason};
use serde_json::{Value, json};

use super::protocol::{Ending, PROTOCOLS, Protocol, Turn, is_streamed};
use super::requests::greeting;
use super::server::{Server, Step};

fn streamed(protocol: Protocol, events: &[Value]) -> Step {
    let events = events.iter().map(|event| protocol.frame(event));
    Step::Events(events.collect(), Duration::ZERO)
}

fn delta(delta: Value, finish_reason: Option<&str>) -> Value {
    json!({"choices": [{"delta": delta, "finish_reason": finish_reason}]})
}

/// The response to `step`, whose pieces must add up to its text.
async fn read(protocol: Protocol, step: Step) -> Response {
    let (server, mut pieces) = (Server::start(protocol, [step]), String::new());
    let (providers, request) = (server.providers(), greeting(protocol));
    let mut on_text = |piece: &str| pieces += piece;
    let response = providers.stream(&request, &mut on_text).await.unwrap();
    assert_eq!(pieces, response.text());
    response
}

/// The bodies of the requests that follow `response`, to a server that first plays `steps`.
async fn sent_after(protocol: Protocol, response: Response, steps: &[Step]) -> Vec<Value> {
    let steps = steps.iter().cloned().chain([Turn::text("Yes.").into()]);
    let server = Server::start(protocol, steps);
    let said = |text: &str| Message::User(text.into());
    let history = vec![said("Hello."), Message::Assistant(response), said("Sure?")];
    let request = Request::new(protocol.model(), history);
    server.providers().complete(&request).await.unwrap();
    server.received().into_iter().map(|it| it.body).collect()
}

#[tokio::test]
async fn commentary_is_the_text_only_of_a_turn_without_an_answer() {
    let protocol = Protocol::Responses;
    let (first, second) = (("commentary", "Counting."), ("commentary", "Nearly."));
    for (messages, text) in [
        ([first, ("final_answer", "[1]")], "[1]"),
        ([first, second], "Counting.\n\nNearly."),
    ] {
        let items = messages.map(|(phase, text)| {
            json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]})
        });
        let whole = json!({"status": "completed", "output": items});
        let mut events = Vec::new();
        for (phase, text) in messages {
            events.push(json!({"type": "response.output_item.added", "item": {"phase": phase}}));
            events.push(json!({"type": "response.output_text.delta", "delta": text}));
        }
        events.push(json!({"type": "response.completed", "response": whole}));
        for step in [streamed(protocol, &events), Step::Json(200, whole)] {
            let response = read(protocol, step).await;
            assert_eq!(response.text(), text);
            let remark = &sent_after(protocol, response, &[]).await[0]["input"][1];
            assert_eq!(remark["phase"], "commentary");
            assert_eq!(remark["content"][0]["text"], "Counting.");
        }
    }
}

#[tokio::test]
async fn a_stream_is_known_without_its_label() {
    for protocol in PROTOCOLS {
        for label in ["", "text/plain", "application/json"] {
            let body = protocol.events(&Turn::text("One two")).concat().leak();
            let response = read(protocol, Step::Raw(label, body)).await;
            assert_eq!(response.text(), "One two");
        }
    }
}

#[tokio::test]
async fn token_counts_and_done_stand_in_for_a_stop_reason() {
    let protocol = Protocol::ChatCompletions;
    let text = protocol.frame(&delta(json!({"content": "Hi."}), None));
    let usage = protocol.frame(&json!({"choices": [], "usage": {"completion_tokens": 2}}));
    let (text, usage, done) = (&*text, &*usage, "data: [DONE]\n\n");
    for (events, is_whole) in [
        ([text, usage, done], true),
        ([text, "", done], false),
        ([text, usage, ""], false),
    ] {
        let step = Step::Events(vec![events.concat()], Duration::ZERO);
        let server = Server::start(protocol, [step]);
        let (providers, request) = (server.providers(), greeting(protocol));
        let outcome = providers.stream(&request, &mut |_| {}).await;
        assert_eq!(outcome.is_ok(), is_whole, "{events:?}");
    }
}

#[tokio::test]
async fn a_failed_response_is_sent_again_only_if_that_may_help() {
    let protocol = Protocol::Responses;
    for (code, kind, requests) in [
        ("invalid_image", ModelErrorKind::Rejected, 1),
        ("image_too_large", ModelErrorKind::Rejected, 1),
        ("bio_policy", ModelErrorKind::Rejected, 1),
        ("data_residency_mismatch", ModelErrorKind::Rejected, 1),
        ("server_error", ModelErrorKind::Unavailable, 2),
    ] {
        let response = json!({"status": "failed", "error": {"code": code, "message": "No."}});
        let event = json!({"type": "response.failed", "response": response});
        let steps = [streamed(protocol, &[event]), Step::Json(200, response)];
        let server = Server::start(protocol, steps);
        let providers = server.providers().retries(1);
        let error = providers.complete(&greeting(protocol)).await.unwrap_err();
        assert_eq!((error.kind(), server.received().len()), (kind, requests));
    }
}

#[tokio::test]
async fn a_long_reply_of_anthropic_is_streamed_underneath() {
    let protocol = Protocol::Anthropic;
    for (limit, is_long) in [(None, true), (Some(64_000), true), (Some(4_096), false)] {
        let server = Server::start(protocol, [Turn::text("Hi.").into()]);
        let request = greeting(protocol).with_max_tokens(limit);
        let response = server.providers().complete(&request).await.unwrap();
        assert_eq!(response.text(), "Hi.");
        assert_eq!(is_streamed(&server.received()[0]), is_long);
    }

    // No one has read the start, so a break is no reason to give up.
    let mut cut = protocol.events(&Turn::text("A false start"));
    cut.pop();
    let steps = [Step::Events(cut, Duration::ZERO), Turn::text("Hi.").into()];
    let server = Server::start(protocol, steps);
    let response = server.providers().complete(&greeting(protocol)).await;
    assert_eq!(response.unwrap().text(), "Hi.");
}

#[tokio::test]
async fn plain_reasoning_goes_back_unless_the_server_rejects_it() {
    let chunk = |text| json!({"type": "text", "text": text});
    let chunks = json!([{"type": "thinking", "thinking": [chunk("Hmm.")]}, chunk("Hi.")]);
    let content = json!([{"type": "reasoning_text", "text": "Hmm."}]);
    let item = json!({"type": "reasoning", "id": "r1", "summary": [], "content": content});
    let said = json!({"type": "message", "content": [{"type": "output_text", "text": "Hi."}]});
    let output = Step::Json(200, json!({"output": [item, said]}));
    let mut cases = vec![(Protocol::Responses, output, "/input/1", item)];
    for (message, place, kept) in [
        (
            json!({"reasoning": "Hmm.", "content": "Hi."}),
            "/messages/1/reasoning",
            json!("Hmm."),
        ),
        (json!({"content": chunks}), "/messages/1/content", chunks),
    ] {
        let protocol = Protocol::ChatCompletions;
        let whole = Step::Json(200, json!({"choices": [{"message": message}]}));
        let steps = [whole, streamed(protocol, &[delta(message, Some("stop"))])];
        cases.extend(steps.map(|step| (protocol, step, place, kept.clone())));
    }
    for (protocol, step, place, kept) in cases {
        let rejection = Step::Fail(400, String::new(), "`reasoning` is unsupported");
        let sent = sent_after(protocol, read(protocol, step).await, &[rejection]).await;
        assert_eq!(sent[0].pointer(place), Some(&kept));
        let again = sent[1].to_string();
        assert!(again.contains("Hi.") && !again.contains("Hmm."), "{again}");
    }
}

#[tokio::test]
async fn a_refusal_comes_with_its_reason() {
    let details = json!({"type": "refusal", "category": "cyber", "explanation": "Too risky."});
    let ending = json!({"stop_reason": "refusal", "stop_details": details});
    let events = [
        json!({"type": "content_block_start", "content_block": {"type": "text", "text": "Well"}}),
        json!({"type": "message_delta", "delta": ending}),
        json!({"type": "message_stop"}),
    ];
    let stream = streamed(Protocol::Anthropic, &events);
    let armor = json!({"candidates": [{"finishReason": "MODEL_ARMOR", "finishMessage": "No."}]});
    for (protocol, step, text) in [
        (Protocol::Anthropic, stream, "Well\n\ncyber: Too risky."),
        (
            Protocol::Anthropic,
            Step::Json(200, ending),
            "cyber: Too risky.",
        ),
        (Protocol::Gemini, Step::Json(200, armor), "No."),
    ] {
        let response = read(protocol, step).await;
        assert_eq!(response.stop_reason(), StopReason::Refused);
        assert_eq!(response.text(), text);
    }
}

#[tokio::test]
async fn a_cut_is_known_by_its_other_names() {
    let unfinished = Turn {
        ending: Ending::Other("CONTINUATION"),
        ..Turn::text("And so")
    };
    let mut hidden = delta(json!({"content": "And so"}), Some("tool_calls"));
    hidden["choices"][0]["native_finish_reason"] = "max_output_tokens".into();
    let hidden = streamed(Protocol::ChatCompletions, &[hidden]);
    for (protocol, step) in [
        (Protocol::Gemini, unfinished.into()),
        (Protocol::ChatCompletions, hidden),
    ] {
        let response = read(protocol, step).await;
        assert_eq!(response.stop_reason(), StopReason::Truncated);
    }
}

#[tokio::test]
async fn token_counts_are_found_where_each_provider_puts_them() {
    let protocol = Protocol::ChatCompletions;
    for counts in [
        json!({"usage": {"prompt_tokens": 9, "num_cached_tokens": 4}}),
        json!({"usage": {"prompt_tokens": 9, "prompt_cache_hit_tokens": 4}}),
        json!({"x_groq": {"usage": {"prompt_tokens": 9, "prompt_tokens_details": {"cached_tokens": 4}}}}),
    ] {
        let events = [delta(json!({"content": "Hi."}), Some("stop")), counts];
        let usage = read(protocol, streamed(protocol, &events)).await.usage();
        assert_eq!((usage.input_tokens(), usage.cached_tokens()), (9, 4));
    }
}

#[tokio::test]
async fn only_the_first_of_several_choices_is_read() {
    let protocol = Protocol::ChatCompletions;
    let events = [(1, "Other."), (0, "Hi.")].map(|(index, text)| {
        json!({"choices": [{"index": index, "delta": {"content": text}, "finish_reason": "stop"}]})
    });
    let response = read(protocol, streamed(protocol, &events)).await;
    assert_eq!(response.text(), "Hi.");
}

#[tokio::test]
async fn an_error_is_read_wherever_its_words_are() {
    let protocol = Protocol::ChatCompletions;
    let relayed =
        json!({"error": {"message": "Failed", "metadata": {"raw": "prompt is too long"}}});
    let wrong_key = json!({"error": "Incorrect API key."});
    let blind = json!({"error": {"message": "No image input."}});
    for (status, body, kind, words) in [
        (
            400,
            relayed,
            ModelErrorKind::ContextOverflow,
            "Failed: prompt",
        ),
        (
            400,
            wrong_key,
            ModelErrorKind::Authentication,
            "check the key",
        ),
        (500, blind, ModelErrorKind::Rejected, "No image input."),
        (
            404,
            json!({"detail": "Gone."}),
            ModelErrorKind::Rejected,
            "404: Gone.",
        ),
    ] {
        let server = Server::start(protocol, [Step::Json(status, body)]);
        let error = server
            .providers()
            .complete(&greeting(protocol))
            .await
            .unwrap_err();
        assert_eq!((error.kind(), server.received().len()), (kind, 1));
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[tokio::test]
async fn an_output_schema_is_closed_and_for_openai_has_nothing_optional() {
    let inner = json!({"type": "object", "properties": {"b": {"type": "string"}}});
    let schema = json!({"type": "object", "properties": {"a": inner}});
    for (protocol, place, required) in [
        (Protocol::Responses, "/text/format/schema", json!(["b"])),
        (
            Protocol::Anthropic,
            "/output_config/format/schema",
            Value::Null,
        ),
    ] {
        let server = Server::start(protocol, [Turn::text("{}").into()]);
        let request = greeting(protocol).with_output_schema(schema.clone());
        server.providers().complete(&request).await.unwrap();
        let body = &server.received()[0].body;
        let inner = &body.pointer(place).unwrap()["properties"]["a"];
        assert_eq!(inner["additionalProperties"], false);
        assert_eq!(inner["required"], required);
    }
}
