//! The five wire formats, from the server's side. Like the real services, each rejects a history
//! in which a tool call has no result.

use include_skill_testing::Received;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Protocol {
    ChatCompletions,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

pub(super) const PROTOCOLS: [Protocol; 5] = [
    Protocol::ChatCompletions,
    Protocol::Responses,
    Protocol::Anthropic,
    Protocol::Gemini,
    Protocol::Ollama,
];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Ending {
    #[default]
    Finished,
    Length,
    Refusal,
    /// A stop reason, as it goes over the wire.
    Other(&'static str),
}

/// A model's turn. Each costs 11 tokens in, 3 of them cached, and 7 out.
#[derive(Clone, Default)]
pub(super) struct Turn {
    pub(super) text: &'static str,
    /// The id, the tool and the arguments' text of each call.
    pub(super) calls: Vec<[&'static str; 3]>,
    pub(super) reasoning: Option<&'static str>,
    pub(super) ending: Ending,
}

impl Turn {
    pub(super) fn text(text: &'static str) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    pub(super) fn calls<const N: usize>(calls: [[&'static str; 3]; N]) -> Self {
        Self {
            calls: calls.into(),
            ..Self::default()
        }
    }
}

/// An entry of a history, as far as pairing calls with results goes.
enum Entry<'a> {
    Call(&'a Value, Option<Value>),
    Result(&'a Value, &'a Value),
    /// A place that every earlier call must have been answered by.
    Boundary,
}

impl Protocol {
    pub(super) fn model(self) -> &'static str {
        match self {
            Self::ChatCompletions => "openai/local-medium",
            Self::Responses => "openai_resp/gpt-5.5",
            Self::Anthropic => "anthropic/claude-opus-5-5",
            Self::Gemini => "gemini/gemini-3-pro",
            Self::Ollama => "ollama/qwen3:8b",
        }
    }

    pub(super) fn provider(self) -> &'static str {
        self.model().split_once('/').unwrap().0
    }

    pub(super) fn body(self, turn: &Turn) -> Value {
        let (mut body, stop_reason) = match self {
            Self::ChatCompletions => (chat_completion(turn), "/choices/0/finish_reason"),
            Self::Responses => (response(turn), "/status"),
            Self::Anthropic => (message(turn), "/stop_reason"),
            Self::Gemini => (candidates(turn), "/candidates/0/finishReason"),
            Self::Ollama => (ollama_chat(turn), "/done_reason"),
        };
        if let Ending::Other(reason) = turn.ending {
            *body.pointer_mut(stop_reason).unwrap() = reason.into();
        }
        body
    }

    pub(super) fn check(self, request: &Received) -> Result<(), String> {
        let (path, header) = match self {
            Self::ChatCompletions => ("chat/completions", "content-type: application/json"),
            Self::Responses => ("responses", "authorization: Bearer "),
            Self::Anthropic => ("messages", "anthropic-version: 2023-06-01"),
            Self::Gemini if is_streamed(request) => (
                "models/gemini-3-pro:streamGenerateContent?alt=sse",
                "x-goog-api-key: ",
            ),
            Self::Gemini => ("models/gemini-3-pro:generateContent", "x-goog-api-key: "),
            Self::Ollama => ("api/chat", "content-type: application/json"),
        };
        if !request.head.starts_with(&format!("POST /v1/{path} ")) || !request.head.contains(header)
        {
            return Err(format!("wrong path or headers: {}", request.head));
        }
        if self != Self::Gemini && request.body["model"] != self.model().split_once('/').unwrap().1
        {
            return Err(format!("no model {}", request.body["model"]));
        }
        if self == Self::Anthropic && !request.body["max_tokens"].is_u64() {
            return Err("max_tokens is required".into());
        }
        self.results(&request.body).map(drop)
    }

    /// The id and content of each tool result in a request, if they pair up with the calls.
    pub(super) fn results(self, body: &Value) -> Result<Vec<(String, String)>, String> {
        let (mut open, mut results) = (Vec::new(), Vec::new());
        for entry in self.history(body).into_iter().chain([Entry::Boundary]) {
            match entry {
                Entry::Call(id, Some(Value::Object(_))) => open.push(id),
                Entry::Call(id, _) => return Err(format!("the arguments of {id} are no object")),
                Entry::Result(id, content) => {
                    let call = open.iter().position(|call| *call == id);
                    open.remove(call.ok_or(format!("{id} answers no call"))?);
                    results.push((
                        id.as_str().unwrap_or_default().into(),
                        content
                            .as_str()
                            .map_or_else(|| content.to_string(), Into::into),
                    ));
                }
                Entry::Boundary if open.is_empty() => {}
                Entry::Boundary => return Err(format!("{open:?} have no result")),
            }
        }
        Ok(results)
    }

    fn history(self, body: &Value) -> Vec<Entry<'_>> {
        let parsed = |arguments: &Value| serde_json::from_str(arguments.as_str()?).ok();
        let mut entries = Vec::new();
        let history = match self {
            Self::Responses => "input",
            Self::Gemini => "contents",
            _ => "messages",
        };
        for item in list(&body[history]) {
            match (
                self,
                item["role"].as_str().or(item["type"].as_str()).unwrap(),
            ) {
                (Self::ChatCompletions | Self::Ollama, "tool") => {
                    entries.push(Entry::Result(&item["tool_call_id"], &item["content"]));
                }
                (Self::ChatCompletions, _) => {
                    entries.push(Entry::Boundary);
                    for call in list(&item["tool_calls"]) {
                        entries.push(Entry::Call(
                            &call["id"],
                            parsed(&call["function"]["arguments"]),
                        ));
                    }
                }
                (Self::Ollama, _) => {
                    entries.push(Entry::Boundary);
                    for call in list(&item["tool_calls"]) {
                        let arguments = call["function"]["arguments"].clone();
                        entries.push(Entry::Call(&call["id"], Some(arguments)));
                    }
                }
                (Self::Gemini, _) => {
                    let parts = |kind| list(&item["parts"]).filter_map(move |part| part.get(kind));
                    for result in parts("functionResponse") {
                        entries.push(Entry::Result(&result["id"], &result["response"]["content"]));
                    }
                    entries.push(Entry::Boundary);
                    for call in parts("functionCall") {
                        entries.push(Entry::Call(&call["id"], Some(call["args"].clone())));
                    }
                }
                (Self::Responses, "function_call") => {
                    entries.push(Entry::Call(&item["call_id"], parsed(&item["arguments"])));
                }
                (Self::Responses, "function_call_output") => {
                    entries.push(Entry::Result(&item["call_id"], &item["output"]));
                }
                (Self::Responses, _) => entries.push(Entry::Boundary),
                (Self::Anthropic, _) => {
                    let blocks = |kind| list(&item["content"]).filter(move |it| it["type"] == kind);
                    let results = blocks("tool_result");
                    entries.extend(
                        results.map(|it| Entry::Result(&it["tool_use_id"], &it["content"])),
                    );
                    entries.push(Entry::Boundary);
                    let calls = blocks("tool_use");
                    entries
                        .extend(calls.map(|it| Entry::Call(&it["id"], Some(it["input"].clone()))));
                }
            }
        }
        entries
    }
}

pub(super) fn is_streamed(request: &Received) -> bool {
    request.body["stream"] == true || request.head.contains("alt=sse")
}

pub(super) fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn chat_completion(turn: &Turn) -> Value {
    let mut message = json!({"role": "assistant", "content": null, "refusal": null});
    if !turn.text.is_empty() {
        message[if turn.ending == Ending::Refusal {
            "refusal"
        } else {
            "content"
        }] = turn.text.into();
    }
    if !turn.calls.is_empty() {
        let call = |[id, name, arguments]: &[&str; 3]| json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}});
        message["tool_calls"] = turn.calls.iter().map(call).collect();
    }
    // Not OpenAI's own, but the common extension of compatible servers.
    if let Some(reasoning) = turn.reasoning {
        message["reasoning_content"] = reasoning.into();
    }
    let finish_reason = match turn.ending {
        Ending::Length => "length",
        _ if turn.calls.is_empty() => "stop",
        _ => "tool_calls",
    };
    json!({
        "id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "local-medium",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18, "prompt_tokens_details": {"cached_tokens": 3}},
    })
}

fn response(turn: &Turn) -> Value {
    let status = if turn.ending == Ending::Length {
        "incomplete"
    } else {
        "completed"
    };
    let reasoning = turn.reasoning.map(|sealed| {
        json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": sealed})
    });
    let part = match turn.ending {
        Ending::Refusal => json!({"type": "refusal", "refusal": turn.text}),
        _ => json!({"type": "output_text", "text": turn.text, "annotations": []}),
    };
    let message = (!turn.text.is_empty()).then(|| {
        json!({"type": "message", "id": "msg_1", "role": "assistant", "status": status, "content": [part]})
    });
    let calls = turn.calls.iter().map(|[id, name, arguments]| {
        json!({"type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": name, "arguments": arguments})
    });
    let details = (turn.ending == Ending::Length).then(|| json!({"reason": "max_output_tokens"}));
    json!({
        "id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-5.5",
        "status": status, "error": null, "incomplete_details": details,
        "output": reasoning.into_iter().chain(message).chain(calls).collect::<Value>(),
        "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
        "usage": {
            "input_tokens": 11, "input_tokens_details": {"cached_tokens": 3, "cache_write_tokens": 0},
            "output_tokens": 7, "output_tokens_details": {"reasoning_tokens": 0}, "total_tokens": 18,
        },
    })
}

fn message(turn: &Turn) -> Value {
    let thinking = turn
        .reasoning
        .map(|it| json!({"type": "thinking", "thinking": "", "signature": it}));
    let text = (!turn.text.is_empty()).then(|| json!({"type": "text", "text": turn.text}));
    let calls = turn.calls.iter().map(|[id, name, arguments]| {
        json!({"type": "tool_use", "id": id, "name": name, "input": as_json(arguments)})
    });
    let stop_reason = match turn.ending {
        Ending::Length => "max_tokens",
        Ending::Refusal => "refusal",
        _ if turn.calls.is_empty() => "end_turn",
        _ => "tool_use",
    };
    json!({
        "id": "msg_1", "type": "message", "role": "assistant", "model": "claude-opus-5-5",
        "content": thinking.into_iter().chain(text).chain(calls).collect::<Value>(),
        "stop_reason": stop_reason, "stop_sequence": null,
        "usage": {"input_tokens": 8, "cache_read_input_tokens": 3, "output_tokens": 7},
    })
}

fn candidates(turn: &Turn) -> Value {
    let text = (!turn.text.is_empty()).then(|| json!({"text": turn.text}));
    let mut signature = turn.reasoning;
    let calls = turn.calls.iter().map(|[id, name, arguments]| {
        let mut part =
            json!({"functionCall": {"id": id, "name": name, "args": as_json(arguments)}});
        if let Some(signature) = signature.take() {
            part["thoughtSignature"] = signature.into();
        }
        part
    });
    let reason = match turn.ending {
        Ending::Length => "MAX_TOKENS",
        Ending::Refusal => "SAFETY",
        _ => "STOP",
    };
    let parts: Value = text.into_iter().chain(calls).collect();
    json!({
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}],
        "usageMetadata": {
            "promptTokenCount": 11, "cachedContentTokenCount": 3,
            "candidatesTokenCount": 5, "thoughtsTokenCount": 2, "totalTokenCount": 18,
        },
    })
}

fn ollama_chat(turn: &Turn) -> Value {
    let calls = turn.calls.iter().map(|[id, name, arguments]| {
        json!({"id": id, "function": {"name": name, "arguments": as_json(arguments)}})
    });
    let calls: Value = calls.collect();
    let reason = if turn.ending == Ending::Length {
        "length"
    } else {
        "stop"
    };
    json!({
        "model": "qwen3:8b", "done": true, "done_reason": reason,
        "message": {"role": "assistant", "content": turn.text, "thinking": turn.reasoning, "tool_calls": calls},
        "prompt_eval_count": 11, "prompt_eval_cached_count": 3, "eval_count": 7,
    })
}

/// Where arguments are JSON by construction, the worst they can be is of the wrong type.
fn as_json(arguments: &str) -> Value {
    serde_json::from_str(arguments).unwrap_or_else(|_| json!(arguments))
}
