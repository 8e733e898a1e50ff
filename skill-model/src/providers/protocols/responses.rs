//! OpenAI's Responses API. Nothing is stored there, so each request holds the whole history.

use serde_json::{Value, json};

use super::format::{Format, Post};
use super::json::{at, count, items, list_of, text, without_blanks};
use crate::providers::attempt::{Attempt, Turn, arguments, data_url, result_text, wire_name};
use crate::providers::directory::prefers_responses;
use crate::providers::failure::Failure;
use crate::providers::schema;
use crate::{Image, OnText, Response, StopReason, ToolCall, Usage};

pub(in crate::providers) struct Responses;

impl Format for Responses {
    fn encode(&self, attempt: &Attempt<'_>) -> Post {
        let name = attempt.target.name;
        let tools = attempt.tools("parameters").map(|mut tool| {
            tool["type"] = "function".into();
            tool["strict"] = false.into();
            tool
        });
        let format = attempt.output_schema.map(|schema| {
            let schema = schema::for_openai(schema);
            json!({"format": {"type": "json_schema", "name": "result", "strict": true, "schema": schema}})
        });
        // Reasoning survives a tool call only if it is handed to us.
        let reasons = prefers_responses(name) && !name.contains("-chat");
        let input = attempt
            .turns()
            .into_iter()
            .flat_map(|turn| input(turn, attempt));
        let body = json!({
            "model": name,
            "store": false,
            "stream": attempt.is_streamed,
            "instructions": attempt.system(),
            "include": reasons.then_some(["reasoning.encrypted_content"]),
            "tools": Value::from_iter(tools),
            "tool_choice": attempt.tool_choice("required", "none"),
            "input": Value::from_iter(input),
            "text": format,
            "temperature": attempt.request.temperature(),
            "max_output_tokens": attempt.request.max_tokens(),
            "prompt_cache_key": attempt.prompt_cache_key(),
        });
        Post::new("responses", body)
    }

    fn fold(&self, reply: &mut Value, event: &Value, on_text: OnText<'_>) -> bool {
        match text(&event["type"]) {
            "response.output_item.added" => *at(reply, &["phase"]) = event["item"]["phase"].clone(),
            // Whether a remark is part of the text is known only at the end.
            "response.output_text.delta" | "response.refusal.delta" if !is_remark(reply) => {
                on_text(text(&event["delta"]))
            }
            "response.output_item.done" => {
                list_of(at(reply, &["output"])).push(event["item"].clone())
            }
            "response.completed" | "response.incomplete" | "response.failed" => {
                // Some gateways do not repeat the items at the end.
                let streamed = at(reply, &["output"]).take();
                *reply = event["response"].clone();
                if items(&reply["output"]).len() == 0 {
                    *at(reply, &["output"]) = streamed;
                }
                return true;
            }
            _ => {}
        }
        false
    }

    fn decode(&self, reply: &Value, attempt: &Attempt<'_>) -> Result<Response, Failure> {
        let output = items(&reply["output"]);
        let messages = output.clone().filter(|item| item["type"] == "message");
        let mut parts = messages
            .clone()
            .flat_map(|message| items(&message["content"]));
        let stop_reason = match text(&reply["status"]) {
            _ if parts.any(|part| part["type"] == "refusal") => StopReason::Refused,
            "" if output.len() == 0 => return Err(Failure::no_reply()),
            "" | "completed" => StopReason::Finished,
            "incomplete" if reply["incomplete_details"]["reason"] == "content_filter" => {
                StopReason::Refused
            }
            "incomplete" => StopReason::Truncated,
            other => return Err(Failure::stopped(other, &Value::Null)),
        };
        let usage = &reply["usage"];
        let usage = Usage::new(
            count(&usage["input_tokens"]),
            count(&usage["output_tokens"]),
        )
        .with_cached_tokens(count(&usage["input_tokens_details"]["cached_tokens"]));
        let (remarks, answers): (Vec<_>, Vec<_>) = messages.partition(|item| is_remark(item));
        let mut said = String::from_iter(answers.into_iter().map(message_text));
        if said.is_empty() {
            said = Vec::from_iter(remarks.into_iter().map(message_text)).join("\n\n");
        }
        let mut response = Response::new(said)
            .with_usage(usage)
            .with_stop_reason(stop_reason);

        let mut kept = Vec::new();
        for item in output {
            match text(&item["type"]) {
                "message" => kept.push(message(&message_text(item), &item["phase"])),
                "reasoning" => kept.extend(reasoning(item)),
                "function_call" => {
                    response = attempt.add_call(
                        response,
                        [&item["call_id"], &item["name"], &item["arguments"]],
                    );
                    kept.extend(response.tool_calls().last().map(function_call));
                }
                _ => {}
            }
        }
        let is_plain = |item: &Value| item["type"] != "reasoning" && item["phase"].is_null();
        Ok(if kept.iter().all(is_plain) {
            response
        } else {
            attempt.keep(response, "responses", kept.into())
        })
    }
}

fn input(turn: Turn<'_>, attempt: &Attempt<'_>) -> Vec<Value> {
    match turn {
        Turn::User(text, images) => vec![json!({"role": "user", "content": content(&text, images)})],
        Turn::Assistant(turn) => match attempt.kept(turn, "responses") {
            Some(kept) => {
                let is_sent = |item: &&Value| attempt.has_extras || item["type"] != "reasoning";
                items(kept).filter(is_sent).cloned().collect()
            }
            None => {
                let text = (!turn.text().trim().is_empty()).then(|| message(turn.text(), &Value::Null));
                text.into_iter().chain(turn.tool_calls().iter().map(function_call)).collect()
            }
        },
        Turn::Results(results) => results
            .into_iter()
            .map(|result| {
                let output = content(&result_text(result), result.images().iter().collect());
                json!({"type": "function_call_output", "call_id": result.call_id(), "output": output})
            })
            .collect(),
    }
}

fn content(text: &str, images: Vec<&Image>) -> Value {
    if images.is_empty() {
        return text.into();
    }
    let text = (!text.is_empty()).then(|| json!({"type": "input_text", "text": text}));
    let images = images.into_iter().map(
        |image| json!({"type": "input_image", "detail": "auto", "image_url": data_url(image)}),
    );
    text.into_iter().chain(images).collect()
}

/// Whether a message is something said on the way, as opposed to the answer.
fn is_remark(message: &Value) -> bool {
    message["phase"] == "commentary"
}

/// OpenAI seals reasoning, and would look its id up in vain. Servers of open models give it in plain
/// text, and some require the id.
fn reasoning(item: &Value) -> Option<Value> {
    let is_plain = items(&item["content"]).len() > 0;
    let mut kept = without_blanks(json!({
        "type": "reasoning",
        "id": is_plain.then_some(&item["id"]),
        "content": item["content"],
        "encrypted_content": item["encrypted_content"],
    }));
    kept["summary"] = json!([]);
    (is_plain || item["encrypted_content"].is_string()).then_some(kept)
}

/// Without its `phase`, a model takes its own remark on the way for a final answer.
fn message(text: &str, phase: &Value) -> Value {
    let content = json!([{"type": "output_text", "text": text}]);
    without_blanks(
        json!({"type": "message", "role": "assistant", "phase": phase, "content": content}),
    )
}

fn function_call(call: &ToolCall) -> Value {
    json!({
        "type": "function_call",
        "call_id": call.id(),
        "name": wire_name(call.name()),
        "arguments": arguments(call).to_string(),
    })
}

fn message_text(message: &Value) -> String {
    let parts = items(&message["content"]);
    parts
        .flat_map(|part| [text(&part["text"]), text(&part["refusal"])])
        .collect()
}
