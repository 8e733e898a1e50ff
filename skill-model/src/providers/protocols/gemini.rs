//! Gemini's `generateContent`.

use serde_json::{Value, json};

use super::format::{Format, Post, with_reasons};
use super::json::{append, at, count, items, list_of, text, update, without_blanks};
use crate::providers::attempt::{Attempt, OWN_ID, Turn, arguments, result_text, wire_name};
use crate::providers::failure::Failure;
use crate::providers::schema;
use crate::{OnText, Response, StopReason, ToolCall, ToolResult, Usage};

/// From Gemini 3 on a call needs a signature. Google gives this one for calls of other models.
const FOREIGN_SIGNATURE: &str = "skip_thought_signature_validator";

pub(in crate::providers) struct Gemini;

impl Format for Gemini {
    fn encode(&self, attempt: &Attempt<'_>) -> Post {
        let tools = Vec::from_iter(attempt.tools("parametersJsonSchema"));
        let settings = without_blanks(json!({
            "temperature": attempt.request.temperature(),
            "maxOutputTokens": attempt.request.max_tokens(),
            "responseMimeType": attempt.output_schema.map(|_| "application/json"),
            "responseJsonSchema": attempt.output_schema.map(schema::for_output),
        }));
        let mode = attempt.tool_choice("ANY", "NONE");
        let contents = attempt
            .turns_with_images_apart()
            .map(|turn| content(turn, attempt));
        let body = json!({
            "systemInstruction": attempt.system().map(|system| json!({"parts": [{"text": system}]})),
            "tools": (!tools.is_empty()).then(|| json!([{"functionDeclarations": tools}])),
            "toolConfig": mode.map(|mode| json!({"functionCallingConfig": {"mode": mode}})),
            "contents": Value::from_iter(contents),
            "generationConfig": settings,
        });
        let is_vertex = attempt.target.provider.name == "vertex";
        let publisher = if is_vertex { "publishers/google/" } else { "" };
        let method = if attempt.is_streamed {
            "streamGenerateContent"
        } else {
            "generateContent"
        };
        Post {
            query: attempt.is_streamed.then_some("alt=sse"),
            key_header: (!is_vertex).then_some("x-goog-api-key"),
            ..Post::new(
                format!("{publisher}models/{}:{method}", attempt.target.name),
                body,
            )
        }
    }

    fn fold(&self, reply: &mut Value, event: &Value, on_text: OnText<'_>) -> bool {
        update(reply, "usageMetadata", event);
        let candidates = list_of(at(reply, &["candidates"]));
        candidates.resize(1, Value::Null);
        let (candidate, news) = (&mut candidates[0], &event["candidates"][0]);
        update(candidate, "finishReason", news);
        update(candidate, "finishMessage", news);

        let parts = list_of(at(candidate, &["content", "parts"]));
        // A part with a signature must go back as it came.
        let is_bare_text = |part: &Value| {
            part["text"].is_string() && part.as_object().is_some_and(|fields| fields.len() == 1)
        };
        for part in items(&news["content"]["parts"]) {
            on_text(said(part));
            match parts.last_mut() {
                Some(last) if is_bare_text(last) && is_bare_text(part) => {
                    append(last, "text", &part["text"])
                }
                _ => parts.push(part.clone()),
            }
        }
        candidate["finishReason"].is_string()
    }

    fn decode(&self, reply: &Value, attempt: &Attempt<'_>) -> Result<Response, Failure> {
        let candidate = &reply["candidates"][0];
        let parts = items(&candidate["content"]["parts"]);
        let stop_reason = match text(&candidate["finishReason"]) {
            "" if parts.len() == 0 => return Err(Failure::no_reply()),
            "" | "STOP" => StopReason::Finished,
            "MAX_TOKENS" | "CONTINUATION" => StopReason::Truncated,
            "SAFETY"
            | "RECITATION"
            | "LANGUAGE"
            | "BLOCKLIST"
            | "PROHIBITED_CONTENT"
            | "SPII"
            | "MODEL_ARMOR"
            | "ESCALATION"
            | "PUP_LIMITED_DISABLED"
            | "IMAGE_SAFETY"
            | "IMAGE_PROHIBITED_CONTENT"
            | "IMAGE_RECITATION" => StopReason::Refused,
            other => return Err(Failure::stopped(other, &candidate["finishMessage"])),
        };
        let tokens = |name: &str| count(&reply["usageMetadata"][name]);
        let output = tokens("candidatesTokenCount").saturating_add(tokens("thoughtsTokenCount"));
        let usage = Usage::new(tokens("promptTokenCount"), output)
            .with_cached_tokens(tokens("cachedContentTokenCount"));
        let mut whole = String::from_iter(parts.clone().map(said));
        if stop_reason == StopReason::Refused {
            whole = with_reasons(whole, &[&candidate["finishMessage"]]);
        }
        let mut response = Response::new(whole)
            .with_usage(usage)
            .with_stop_reason(stop_reason);

        let mut kept = Vec::new();
        for part in parts {
            if let Some(call) = part.get("functionCall") {
                response = attempt.add_call(response, [&call["id"], &call["name"], &call["args"]]);
                let signature = part["thoughtSignature"].as_str();
                kept.extend(
                    response
                        .tool_calls()
                        .last()
                        .map(|call| function_call(call, signature)),
                );
            } else if *part != json!({"text": ""}) {
                kept.push(part.clone());
            }
        }
        let is_signed = kept.iter().any(|part| part["thoughtSignature"].is_string());
        Ok(if is_signed {
            attempt.keep(response, "gemini", kept.into())
        } else {
            response
        })
    }
}

fn said(part: &Value) -> &str {
    if part["thought"] == true {
        ""
    } else {
        text(&part["text"])
    }
}

fn content(turn: Turn<'_>, attempt: &Attempt<'_>) -> Value {
    let text_part = |text: &str| (!text.is_empty()).then(|| json!({"text": text}));
    let (role, parts) = match turn {
        Turn::User(text, images) => {
            let images = images.into_iter().map(|image| json!({"inlineData": {"mimeType": image.media_type(), "data": crate::base64_of(image)}}));
            ("user", images.chain(text_part(&text)).collect())
        }
        Turn::Results(results) => ("user", results.into_iter().map(function_response).collect()),
        Turn::Assistant(turn) => match attempt.kept(turn, "gemini") {
            Some(kept) => ("model", kept.clone()),
            None => {
                let is_checked = !attempt.target.name.starts_with("gemini-2");
                let mut signature = is_checked.then_some(FOREIGN_SIGNATURE);
                let calls = turn
                    .tool_calls()
                    .iter()
                    .map(|call| function_call(call, signature.take()));
                (
                    "model",
                    text_part(turn.text()).into_iter().chain(calls).collect(),
                )
            }
        },
    };
    json!({"role": role, "parts": parts})
}

/// Calls that came without an id are matched with their results by order.
fn given_id(id: &str) -> Option<&str> {
    (!id.starts_with(OWN_ID)).then_some(id)
}

fn function_call(call: &ToolCall, signature: Option<&str>) -> Value {
    let call =
        json!({"id": given_id(call.id()), "name": wire_name(call.name()), "args": arguments(call)});
    without_blanks(json!({"functionCall": without_blanks(call), "thoughtSignature": signature}))
}

fn function_response(result: &ToolResult) -> Value {
    let response = json!({
        "id": given_id(result.call_id()),
        "name": wire_name(result.name()),
        "response": {"content": result_text(result)},
    });
    json!({"functionResponse": without_blanks(response)})
}
