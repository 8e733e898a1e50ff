//! Ollama's own chat API.

use serde_json::{Value, json};

use super::format::{Format, Post};
use super::json::{append, at, count, items, list_of, text, update, without_blanks};
use crate::providers::attempt::{Attempt, Turn, arguments, result_text, wire_name};
use crate::providers::failure::Failure;
use crate::providers::schema;
use crate::{OnText, Response, StopReason, ToolChoice, Usage};

pub(in crate::providers) struct Ollama;

impl Format for Ollama {
    fn encode(&self, attempt: &Attempt<'_>) -> Post {
        let request = attempt.request;
        let tools = attempt.tools("parameters").map(|mut function| {
            function["parameters"] = schema::for_ollama_tool(&function["parameters"]);
            json!({"type": "function", "function": function})
        });
        // There is no tool choice, so to forbid tools is to offer none.
        let offers_tools = request.tool_choice() != ToolChoice::None;
        let options = without_blanks(json!({
            "temperature": request.temperature(),
            "num_predict": request.max_tokens(),
            "num_ctx": attempt.target.context_size,
        }));
        let body = json!({
            "model": attempt.target.name,
            "stream": attempt.is_streamed,
            // Otherwise old messages, the skill's instructions among them, are dropped without a word.
            "truncate": false,
            "options": options,
            "tools": offers_tools.then(|| Value::from_iter(tools)),
            "messages": attempt.messages(messages),
            "format": attempt.output_schema.map(schema::for_output),
        });
        Post::new("api/chat", body)
    }

    fn fold(&self, reply: &mut Value, event: &Value, on_text: OnText<'_>) -> bool {
        for name in [
            "done",
            "done_reason",
            "prompt_eval_count",
            "prompt_eval_cached_count",
            "eval_count",
        ] {
            update(reply, name, event);
        }
        let (message, news) = (at(reply, &["message"]), &event["message"]);
        on_text(text(&news["content"]));
        append(message, "content", &news["content"]);
        append(message, "thinking", &news["thinking"]);
        list_of(at(message, &["tool_calls"])).extend(items(&news["tool_calls"]).cloned());
        event["done"] == true
    }

    fn decode(&self, reply: &Value, attempt: &Attempt<'_>) -> Result<Response, Failure> {
        let message = &reply["message"];
        let stop_reason = match text(&reply["done_reason"]) {
            _ if !message.is_object() || reply["done"] == false => return Err(Failure::no_reply()),
            "" | "stop" => StopReason::Finished,
            "length" => StopReason::Truncated,
            other => return Err(Failure::stopped(other, &Value::Null)),
        };
        let usage = Usage::new(
            count(&reply["prompt_eval_count"]),
            count(&reply["eval_count"]),
        )
        .with_cached_tokens(count(&reply["prompt_eval_cached_count"]));
        let mut response = Response::new(text(&message["content"]))
            .with_usage(usage)
            .with_stop_reason(stop_reason);
        for call in items(&message["tool_calls"]) {
            let function = &call["function"];
            response = attempt.add_call(
                response,
                [&call["id"], &function["name"], &function["arguments"]],
            );
        }
        Ok(match text(&message["thinking"]) {
            "" => response,
            thinking => attempt.keep(response, "ollama", thinking.into()),
        })
    }
}

fn messages(turn: Turn<'_>, attempt: &Attempt<'_>) -> Vec<Value> {
    match turn {
        Turn::User(text, images) => {
            let images = Value::from_iter(images.into_iter().map(crate::base64_of));
            vec![without_blanks(
                json!({"role": "user", "content": text, "images": images}),
            )]
        }
        Turn::Assistant(turn) => {
            let calls = turn.tool_calls().iter().map(|call| {
                json!({"id": call.id(), "function": {"name": wire_name(call.name()), "arguments": arguments(call)}})
            });
            vec![without_blanks(json!({
                "role": "assistant",
                "content": turn.text(),
                "thinking": attempt.kept(turn, "ollama"),
                "tool_calls": Value::from_iter(calls),
            }))]
        }
        Turn::Results(results) => results
            .into_iter()
            .map(|result| {
                json!({
                    "role": "tool",
                    "tool_name": wire_name(result.name()),
                    "tool_call_id": result.call_id(),
                    "content": result_text(result),
                })
            })
            .collect(),
    }
}
