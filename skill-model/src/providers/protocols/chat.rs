//! OpenAI's Chat Completions, which most other providers and local servers speak too.

use serde_json::{Value, json};

use super::format::{Format, Post};
use super::json::{append, at, count, items, list_of, text, update, without_blanks};
use crate::providers::attempt::{Attempt, Turn, arguments, data_url, result_text, wire_name};
use crate::providers::events::DONE;
use crate::providers::failure::Failure;
use crate::providers::schema;
use crate::{OnText, Response, StopReason, Usage};

/// The fields in which servers give reasoning. Some fill two, and the first of those goes back.
const REASONING: [&str; 3] = ["reasoning_details", "reasoning_content", "reasoning"];

/// How many tool calls of a stream may be in progress at once.
const OPEN_CALLS: usize = 128;

pub(in crate::providers) struct Chat;

impl Format for Chat {
    fn encode(&self, attempt: &Attempt<'_>) -> Post {
        let (request, target) = (attempt.request, &attempt.target);
        let tools = attempt.tools("parameters").map(|mut function| {
            function["strict"] = false.into();
            json!({"type": "function", "function": function})
        });
        let format = attempt.output_schema.map(|schema| {
            let schema =
                json!({"name": "result", "strict": true, "schema": schema::for_openai(schema)});
            json!({"type": "json_schema", "json_schema": schema})
        });

        let (mut name, mut max_tokens) = (target.name.to_owned(), request.max_tokens());
        if target.provider.name == "fireworks" {
            // It stops at 2,000 tokens unless told otherwise.
            max_tokens = max_tokens.or(Some(64_000));
            if !name.contains('/') {
                name.insert_str(0, "accounts/fireworks/models/");
            }
        }
        let reasons = ["gpt-5", "gpt-6", "o1", "o3", "o4"]
            .iter()
            .any(|start| name.starts_with(start));
        let limit = if reasons {
            "max_completion_tokens"
        } else {
            "max_tokens"
        };

        let wants_usage = attempt.is_streamed && attempt.has_extras;
        let body = json!({
            "model": name,
            "stream": attempt.is_streamed,
            "stream_options": wants_usage.then(|| json!({"include_usage": true})),
            "tools": Value::from_iter(tools),
            "tool_choice": attempt.tool_choice("required", "none"),
            "messages": attempt.messages(messages),
            "response_format": format,
            "temperature": request.temperature(),
            limit: max_tokens,
            "prompt_cache_key": attempt.prompt_cache_key(),
        });
        let is_github = target.provider.name == "github_copilot";
        Post {
            header: is_github.then_some(("accept", "application/vnd.github+json")),
            ..Post::new("chat/completions", body)
        }
    }

    fn fold(&self, reply: &mut Value, event: &Value, on_text: OnText<'_>) -> bool {
        if event == DONE {
            // Snowflake gives no stop reason. A reply that was cut short would have no token counts.
            return reply["usage"].is_object();
        }
        update(reply, "usage", &event["x_groq"]);
        update(reply, "usage", event);
        let choices = list_of(at(reply, &["choices"]));
        choices.resize(1, Value::Null);
        let first = items(&event["choices"]).find(|choice| count(&choice["index"]) == 0);
        let (choice, news) = (&mut choices[0], first.unwrap_or(&Value::Null));
        update(choice, "finish_reason", news);
        update(choice, "native_finish_reason", news);
        update(choice, "error", news);

        let (message, delta) = (at(choice, &["message"]), &news["delta"]);
        let said = content_text(&delta["content"]);
        on_text(&said);
        on_text(text(&delta["refusal"]));
        append(message, "content", &said.into());
        append(message, "refusal", &delta["refusal"]);
        append(message, "reasoning_content", &delta["reasoning_content"]);
        append(message, "reasoning", &delta["reasoning"]);
        append(message, "thinking", &thinking(&delta["content"]).into());
        update(message, "extra_content", delta);
        for piece in items(&delta["reasoning_details"]) {
            fold_reasoning(list_of(at(message, &["reasoning_details"])), piece);
        }
        for piece in items(&delta["tool_calls"]) {
            fold_call(list_of(at(message, &["tool_calls"])), piece);
        }
        choice["finish_reason"].is_string()
    }

    fn decode(&self, reply: &Value, attempt: &Attempt<'_>) -> Result<Response, Failure> {
        let (choice, usage) = (&reply["choices"][0], &reply["usage"]);
        let message = &choice["message"];
        let (said, refusal) = (content_text(&message["content"]), text(&message["refusal"]));
        let calls = items(&message["tool_calls"]);
        // OpenRouter's `finish_reason` may hide that a call was cut off, or why it failed.
        let native = &choice["native_finish_reason"];
        let stop_reason = match text(&choice["finish_reason"]) {
            _ if !refusal.is_empty() => StopReason::Refused,
            _ if native == "length" || native == "max_output_tokens" => StopReason::Truncated,
            "" if said.is_empty() && calls.len() == 0 => return Err(Failure::no_reply()),
            "" | "stop" | "tool_calls" | "function_call" => StopReason::Finished,
            // What Together, Hugging Face and gateways to Anthropic say for the same.
            "eos" | "eos_token" | "stop_sequence" | "end_turn" | "tool_use" | "STOP"
            | "COMPLETE" => StopReason::Finished,
            "length" | "model_length" | "max_tokens" | "MAX_TOKENS" => StopReason::Truncated,
            "model_context_window_exceeded" => StopReason::Truncated,
            "content_filter" | "refusal" | "SAFETY" => StopReason::Refused,
            other => {
                let explanation = choice["error"].get("message").unwrap_or(native);
                return Err(Failure::stopped(other, explanation));
            }
        };

        // xAI and Gemini count reasoning in the total only.
        let input = count(&usage["prompt_tokens"]);
        let output = count(&usage["total_tokens"]).saturating_sub(input);
        let cached = [
            &usage["prompt_tokens_details"]["cached_tokens"],
            &usage["num_cached_tokens"],       // Mistral
            &usage["prompt_cache_hit_tokens"], // DeepSeek
        ];
        let usage = Usage::new(input, output.max(count(&usage["completion_tokens"])))
            .with_cached_tokens(cached.into_iter().map(count).max().unwrap_or(0));
        let mut response = Response::new(said + refusal)
            .with_usage(usage)
            .with_stop_reason(stop_reason);
        for call in calls.clone() {
            let function = &call["function"];
            response = attempt.add_call(
                response,
                [&call["id"], &function["name"], &function["arguments"]],
            );
        }

        // `extra_content` holds Gemini's thought signature.
        let mut kept = without_blanks(json!({"extra_content": message["extra_content"]}));
        let given = || {
            REASONING
                .into_iter()
                .filter(|&name| !message[name].is_null())
        };
        let is_filled = |&name: &&str| message[name] != "" && message[name] != json!([]);
        // DeepSeek wants even an empty one back.
        if let Some(name) = given().find(is_filled).or_else(|| given().next()) {
            kept[name] = message[name].clone();
        }
        let thought = thinking(&message["content"]) + text(&message["thinking"]);
        if !thought.is_empty() {
            kept["thinking"] = thought.into();
        }
        if calls.clone().any(|call| !call["extra_content"].is_null()) {
            kept["calls"] = calls.map(|call| call["extra_content"].clone()).collect();
        }
        Ok(if kept == json!({}) {
            response
        } else {
            attempt.keep(response, "chat", kept)
        })
    }
}

fn messages(turn: Turn<'_>, attempt: &Attempt<'_>) -> Vec<Value> {
    match turn {
        Turn::User(text, images) if images.is_empty() => vec![json!({"role": "user", "content": text})],
        Turn::User(text, images) => {
            let images = images.into_iter().map(|image| json!({"type": "image_url", "image_url": {"url": data_url(image)}}));
            let text = (!text.is_empty()).then(|| json!({"type": "text", "text": text}));
            vec![json!({"role": "user", "content": Value::from_iter(images.chain(text))})]
        }
        Turn::Assistant(turn) => vec![assistant(turn, attempt)],
        Turn::Results(results) => results
            .into_iter()
            .map(|result| json!({"role": "tool", "tool_call_id": result.call_id(), "content": result_text(result)}))
            .collect(),
    }
}

fn assistant(turn: &Response, attempt: &Attempt<'_>) -> Value {
    let kept = attempt.kept(turn, "chat").unwrap_or(&Value::Null);
    let calls = turn.tool_calls().iter().enumerate().map(|(index, call)| {
        without_blanks(json!({
            "type": "function",
            "id": call.id(),
            "function": {"name": wire_name(call.name()), "arguments": arguments(call).to_string()},
            "extra_content": kept["calls"][index],
        }))
    });
    let mut message = json!({
        "role": "assistant",
        "content": turn.text(),
        "tool_calls": Value::from_iter(calls),
        "extra_content": kept["extra_content"],
    });
    if attempt.has_extras {
        for name in REASONING {
            message[name] = kept[name].clone();
        }
        if let Some(thought) = kept["thinking"].as_str() {
            let chunk = |text: &str| json!({"type": "text", "text": text});
            let thinking = json!({"type": "thinking", "thinking": [chunk(thought)]});
            let said = (!turn.text().is_empty()).then(|| chunk(turn.text()));
            message["content"] = [thinking].into_iter().chain(said).collect();
        }
    }
    without_blanks(message)
}

/// Mistral's reasoning models send a list of chunks in place of a string.
fn content_text(content: &Value) -> String {
    let chunks = items(content).filter(|chunk| chunk["type"] == "text");
    chunks
        .map(|chunk| text(&chunk["text"]))
        .chain([text(content)])
        .collect()
}

/// The reasoning among such chunks.
fn thinking(content: &Value) -> String {
    let chunks = items(content).filter(|chunk| chunk["type"] == "thinking");
    chunks
        .map(|chunk| content_text(&chunk["thinking"]))
        .collect()
}

/// OpenRouter streams a block of reasoning as many, but its signature is for the whole.
fn fold_reasoning(blocks: &mut Vec<Value>, piece: &Value) {
    let name = text(&piece["type"]).strip_prefix("reasoning.");
    let is_same =
        |block: &&mut Value| block["type"] == piece["type"] && block["index"] == piece["index"];
    match (name, blocks.last_mut().filter(is_same)) {
        (Some(name @ ("text" | "summary")), Some(block)) => {
            append(block, name, &piece[name]);
            update(block, "signature", piece);
        }
        _ => blocks.push(piece.clone()),
    }
}

/// Gemini gives each call the same index, or none, so a new id starts a call too.
fn fold_call(calls: &mut Vec<Value>, piece: &Value) {
    let continues = |call: &&mut Value| {
        let has_same_id = text(&piece["id"]).is_empty() || call["id"] == piece["id"];
        call["index"] == piece["index"] && has_same_id
    };
    let Some(call) = calls.iter_mut().rev().take(OPEN_CALLS).find(continues) else {
        return calls.push(piece.clone());
    };
    update(call, "extra_content", piece);
    let function = at(call, &["function"]);
    update(function, "name", &piece["function"]);
    append(function, "arguments", &piece["function"]["arguments"]);
}
