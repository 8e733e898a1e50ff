//! Anthropic's Messages API.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::format::{Format, Post, with_reasons};
use super::json::{append, at, count, items, list_of, text, update, without_blanks};
use crate::providers::attempt::{Attempt, Turn, arguments, digest, result_text, wire_name};
use crate::providers::failure::Failure;
use crate::providers::schema;
use crate::{Image, OnText, Response, StopReason, ToolCall, ToolResult, Usage};

/// With fewer bytes than this, the tools and the system prompt hold no catalog that is worth a mark.
const SHORTEST_CACHED: usize = 256;

/// A request must limit the reply, to no more than the model can write. Others write 64,000 tokens.
const MOST_TOKENS: [(&[&str], u32); 4] = [
    (&["claude-3-opus", "claude-3-haiku"], 4_096),
    (&["claude-3-5"], 8_192),
    (&["opus-4-0", "opus-4-1", "opus-4-2025", "opus-4@"], 32_000),
    (
        &["opus-4-8", "opus-5", "haiku-5", "fable", "mythos"],
        128_000,
    ),
];

/// A reply that may be longer is always streamed: it could take ten minutes, all of them silent.
/// Anthropic's own clients draw the line here too.
const MOST_UNSTREAMED_TOKENS: u32 = 21_333;

pub(in crate::providers) struct Anthropic;

impl Format for Anthropic {
    fn encode(&self, attempt: &Attempt<'_>) -> Post {
        let name = attempt.target.name;
        let mut system = json!(attempt.system());
        let mut tools = Value::from_iter(attempt.tools("input_schema"));
        let mut messages = history(attempt).0;
        if attempt.has_extras {
            mark_for_caching(&mut tools, &mut system, &mut messages);
        }
        let fits = |(names, _): &&(&[&str], u32)| names.iter().any(|part| name.contains(part));
        let most_tokens = MOST_TOKENS
            .iter()
            .find(fits)
            .map_or(64_000, |(_, most)| *most);
        let max_tokens = attempt.request.max_tokens().unwrap_or(most_tokens);
        let is_streamed = attempt.is_streamed || max_tokens > MOST_UNSTREAMED_TOKENS;
        let format = attempt.output_schema.map(|schema| {
            json!({"format": {"type": "json_schema", "schema": schema::for_anthropic(schema)}})
        });
        let is_vertex = attempt.target.provider.name == "vertex";
        let body = json!({
            "model": (!is_vertex).then_some(name),
            "anthropic_version": is_vertex.then_some("vertex-2023-10-16"),
            "stream": is_streamed,
            "system": system,
            "tools": tools,
            "tool_choice": attempt.tool_choice("any", "none").map(|choice| json!({"type": choice})),
            "messages": messages,
            "output_config": format,
            "temperature": attempt.request.temperature(),
            "max_tokens": max_tokens,
        });
        if is_vertex {
            let method = if is_streamed {
                "streamRawPredict"
            } else {
                "rawPredict"
            };
            return Post::new(format!("publishers/anthropic/models/{name}:{method}"), body);
        }
        Post {
            key_header: Some("x-api-key"),
            header: Some(("anthropic-version", "2023-06-01")),
            ..Post::new("messages", body)
        }
    }

    fn fold(&self, reply: &mut Value, event: &Value, on_text: OnText<'_>) -> bool {
        let delta = &event["delta"];
        match text(&event["type"]) {
            "message_start" => update(reply, "usage", &event["message"]),
            "content_block_start" => {
                on_text(text(&event["content_block"]["text"]));
                list_of(at(reply, &["content"])).push(event["content_block"].clone());
            }
            "content_block_delta" => {
                let index = usize::try_from(count(&event["index"])).unwrap_or(usize::MAX);
                if let Some(block) = list_of(at(reply, &["content"])).get_mut(index) {
                    on_text(text(&delta["text"]));
                    for name in ["text", "thinking", "signature", "partial_json"] {
                        append(block, name, &delta[name]);
                    }
                }
            }
            "message_delta" => {
                update(reply, "stop_reason", delta);
                update(reply, "stop_details", delta);
                for (name, _) in event["usage"].as_object().into_iter().flatten() {
                    update(at(reply, &["usage"]), name, &event["usage"]);
                }
            }
            _ => {}
        }
        event["type"] == "message_stop"
    }

    fn decode(&self, reply: &Value, attempt: &Attempt<'_>) -> Result<Response, Failure> {
        let (blocks, details) = (items(&reply["content"]), &reply["stop_details"]);
        let stop_reason = match text(&reply["stop_reason"]) {
            "" if blocks.len() == 0 => return Err(Failure::no_reply()),
            "" | "end_turn" | "tool_use" | "stop_sequence" => StopReason::Finished,
            "max_tokens" | "model_context_window_exceeded" => StopReason::Truncated,
            "refusal" => StopReason::Refused,
            other => return Err(Failure::stopped(other, &details["explanation"])),
        };
        let tokens = |name: &str| count(&reply["usage"][name]);
        let cached = tokens("cache_read_input_tokens");
        let input = tokens("input_tokens").saturating_add(tokens("cache_creation_input_tokens"));
        let usage = Usage::new(input.saturating_add(cached), tokens("output_tokens"));
        let mut said = String::from_iter(blocks.clone().map(|block| text(&block["text"])));
        if stop_reason == StopReason::Refused {
            said = with_reasons(said, &[&details["category"], &details["explanation"]]);
        }
        let mut response = Response::new(said)
            .with_usage(usage.with_cached_tokens(cached))
            .with_stop_reason(stop_reason);

        let (mut kept, mut has_thinking) = (Vec::new(), false);
        for block in blocks {
            match text(&block["type"]) {
                "text" => kept.extend(text_block(text(&block["text"]))),
                "thinking" | "redacted_thinking" => {
                    has_thinking = true;
                    kept.push(block.clone());
                }
                "tool_use" => {
                    let input = block.get("partial_json").unwrap_or(&block["input"]);
                    response = attempt.add_call(response, [&block["id"], &block["name"], input]);
                    kept.extend(response.tool_calls().last().map(tool_use));
                }
                _ => {}
            }
        }
        if has_thinking {
            let kept = json!({"prefix": history(attempt).1, "content": kept});
            response = attempt.keep(response, "anthropic", kept);
        }
        Ok(response)
    }
}

/// The messages, and a digest of them with the system prompt and the tools.
///
/// A thinking block is signed for all that came before it, and gets a 400 behind anything else.
/// So a turn has its thinking only while the digest at its place is the one it was written under.
fn history(attempt: &Attempt<'_>) -> (Vec<Value>, String) {
    let start = json!([
        attempt.system(),
        Value::from_iter(attempt.tools("input_schema"))
    ]);
    let mut prefix = Sha256::new_with_prefix(start.to_string());
    let mut messages = Vec::new();
    for turn in attempt.turns() {
        let (role, content) = match turn {
            Turn::User(text, images) => (
                "user",
                images
                    .into_iter()
                    .map(image)
                    .chain(text_block(&text))
                    .collect(),
            ),
            Turn::Results(results) => ("user", results.into_iter().map(tool_result).collect()),
            Turn::Assistant(turn) => match attempt.kept(turn, "anthropic") {
                Some(kept) if attempt.has_extras && kept["prefix"] == digest(&prefix) => {
                    ("assistant", kept["content"].clone())
                }
                _ => {
                    let calls = turn.tool_calls().iter().map(tool_use);
                    (
                        "assistant",
                        text_block(turn.text()).into_iter().chain(calls).collect(),
                    )
                }
            },
        };
        let message = json!({"role": role, "content": content});
        prefix.update(message.to_string());
        messages.push(message);
    }
    (messages, digest(&prefix))
}

/// One mark behind the tools and the system prompt serves every session. One behind the last
/// message serves this session's next turn.
fn mark_for_caching(tools: &mut Value, system: &mut Value, messages: &mut [Value]) {
    let mark = |blocks: &mut Value| {
        if let Some(last) = list_of(blocks).last_mut() {
            *at(last, &["cache_control"]) = json!({"type": "ephemeral"});
        }
    };
    if text(system).len() + tools.to_string().len() >= SHORTEST_CACHED {
        *system = text_block(text(system)).into_iter().collect();
        mark(if items(system).len() == 0 {
            tools
        } else {
            system
        });
    }
    if let Some(last) = messages.last_mut().filter(|last| last["role"] == "user") {
        mark(&mut last["content"]);
    }
}

/// A block of blank text is an error.
fn text_block(text: &str) -> Option<Value> {
    (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}))
}

fn image(image: &Image) -> Value {
    let source = json!({"type": "base64", "media_type": image.media_type(), "data": crate::base64_of(image)});
    json!({"type": "image", "source": source})
}

fn tool_use(call: &ToolCall) -> Value {
    json!({"type": "tool_use", "id": call.id(), "name": wire_name(call.name()), "input": arguments(call)})
}

fn tool_result(result: &ToolResult) -> Value {
    let text = result_text(result);
    let content: Value = match result.images() {
        [] => text.into(),
        images => text_block(&text)
            .into_iter()
            .chain(images.iter().map(image))
            .collect(),
    };
    without_blanks(json!({
        "type": "tool_result",
        "tool_use_id": result.call_id(),
        "content": content,
        "is_error": result.is_error().then_some(true),
    }))
}
