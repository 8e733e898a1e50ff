//! The five wire formats as streams, from the server's side.

use serde_json::{Value, json};

use super::protocol::{Protocol, Turn, list};

impl Protocol {
    pub(super) fn stream_type(self) -> &'static str {
        match self {
            Self::Ollama => "application/x-ndjson",
            _ => "text/event-stream; charset=utf-8",
        }
    }

    /// The turn in pieces. The last one is what completes it.
    pub(super) fn events(self, turn: &Turn) -> Vec<String> {
        let body = self.body(turn);
        let events = match self {
            Self::ChatCompletions => chunks(&body),
            Self::Responses => response_events(&body),
            Self::Anthropic => message_events(&body),
            Self::Gemini => partial_candidates(&body),
            Self::Ollama => ollama_lines(&body),
        };
        let mut events: Vec<_> = events.iter().map(|event| self.frame(event)).collect();
        if self == Self::ChatCompletions {
            let usage = self.frame(&json!({"choices": [], "usage": body["usage"]}));
            *events.last_mut().unwrap() += &format!("{usage}data: [DONE]\n\n");
        }
        events
    }

    pub(super) fn frame(self, event: &Value) -> String {
        match (self, event["type"].as_str()) {
            (Self::Ollama, _) => format!("{event}\n"),
            (Self::Gemini, _) => format!("data: {event}\r\n\r\n"),
            (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
            (_, None) => format!(": keep-alive\n\ndata: {event}\n\n"),
        }
    }
}

fn words(text: &Value) -> impl Iterator<Item = &str> {
    text.as_str().unwrap_or_default().split_inclusive(' ')
}

fn chunks(body: &Value) -> Vec<Value> {
    let choice = &body["choices"][0];
    let mut deltas = vec![json!({"role": "assistant", "content": ""})];
    for name in ["reasoning_content", "content", "refusal"] {
        deltas.extend(words(&choice["message"][name]).map(|word| json!({name: word})));
    }
    for (index, call) in list(&choice["message"]["tool_calls"]).enumerate() {
        let function = json!({"name": call["function"]["name"], "arguments": ""});
        deltas.push(
            json!({"tool_calls": [{"index": index, "id": call["id"], "function": function}]}),
        );
        let pieces = words(&call["function"]["arguments"]);
        deltas.extend(pieces.map(
            |piece| json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]}),
        ));
    }
    let chunk = |delta, reason: &Value| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]});
    let chunks = deltas.into_iter().map(|delta| chunk(delta, &Value::Null));
    chunks
        .chain([chunk(json!({}), &choice["finish_reason"])])
        .collect()
}

fn response_events(body: &Value) -> Vec<Value> {
    let mut events = vec![json!({"type": "response.created", "response": {"error": null}})];
    for item in list(&body["output"]) {
        for (name, whole) in [
            ("response.output_text.delta", &item["content"][0]["text"]),
            ("response.refusal.delta", &item["content"][0]["refusal"]),
            ("response.function_call_arguments.delta", &item["arguments"]),
        ] {
            events.extend(words(whole).map(|word| json!({"type": name, "delta": word})));
        }
        events.push(json!({"type": "response.output_item.done", "item": item}));
    }
    let end = match body["status"].as_str().unwrap() {
        "incomplete" => "response.incomplete",
        _ => "response.completed",
    };
    events.push(json!({"type": end, "response": body}));
    events
}

fn message_events(body: &Value) -> Vec<Value> {
    let mut usage = body["usage"].clone();
    usage["output_tokens"] = 1.into();
    let mut events = vec![
        json!({"type": "message_start", "message": {"content": [], "usage": usage}}),
        json!({"type": "ping"}),
    ];
    for (index, block) in list(&body["content"]).enumerate() {
        let mut start = block.clone();
        let (kind, name, whole) = match block["type"].as_str().unwrap() {
            "text" => (
                "text_delta",
                "text",
                std::mem::replace(&mut start["text"], json!("")),
            ),
            "thinking" => (
                "signature_delta",
                "signature",
                std::mem::replace(&mut start["signature"], json!("")),
            ),
            _ => (
                "input_json_delta",
                "partial_json",
                match std::mem::replace(&mut start["input"], json!({})) {
                    Value::String(malformed) => malformed.into(),
                    input => format!("{input:#}").into(),
                },
            ),
        };
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events.extend(words(&whole).map(|word| json!({"type": "content_block_delta", "index": index, "delta": {"type": kind, name: word}})));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let usage = json!({"input_tokens": null, "output_tokens": body["usage"]["output_tokens"]});
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    events
}

fn partial_candidates(body: &Value) -> Vec<Value> {
    let parts =
        list(&body["candidates"][0]["content"]["parts"]).flat_map(|part| match part.get("text") {
            Some(text) => words(text).map(|word| json!({"text": word})).collect(),
            None => vec![part.clone()],
        });
    let mut last = body.clone();
    last["candidates"][0]["content"]["parts"] = json!([{"text": ""}]);
    let events =
        parts.map(|part| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]}));
    events.chain([last]).collect()
}

fn ollama_lines(body: &Value) -> Vec<Value> {
    let mut pieces = Vec::new();
    for name in ["thinking", "content"] {
        pieces.extend(words(&body["message"][name]).map(|word| json!({name: word})));
    }
    pieces.extend(list(&body["message"]["tool_calls"]).map(|call| json!({"tool_calls": [call]})));
    let mut last = body.clone();
    last["message"] = json!({"role": "assistant", "content": ""});
    let lines = pieces
        .into_iter()
        .map(|piece| json!({"message": piece, "done": false}));
    lines.chain([last]).collect()
}
