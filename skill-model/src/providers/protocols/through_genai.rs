//! Bedrock's Converse and Gemini's Interactions, which genai speaks for us. Their replies come
//! whole, and their size has no limit.

use genai::adapter::AdapterKind;
use genai::chat::{
    self, ChatMessage, ChatOptions, ChatRequest, ChatResponse, ContentPart, JsonSpec,
    MessageContent, Tool, ToolResponse,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget, webc};
use serde_json::{Value, json};

use crate::providers::attempt::{Attempt, Turn, arguments, result_text, wire_name};
use crate::providers::failure::Failure;
use crate::providers::schema;
use crate::{Response, StopReason, Usage};

pub(in crate::providers) async fn exchange(
    http: &reqwest::Client,
    kind: AdapterKind,
    attempt: &Attempt<'_>,
) -> Result<Response, Failure> {
    let (request, target) = (attempt.request, &attempt.target);
    let client = genai::Client::builder()
        .with_reqwest(http.clone())
        .build()?;
    let url = target.base_url().await.map_err(Failure::unusable)?;
    let service = ServiceTarget {
        endpoint: Endpoint::from_owned(url.as_str()),
        // genai insists on some key.
        auth: AuthData::from_single(target.key.as_deref().unwrap_or("none")),
        model: ModelIden::new(kind, target.name),
    };
    let tools = request.tools().iter().map(|tool| {
        Tool::new(wire_name(tool.name()))
            .with_description(tool.description())
            .with_schema(schema::for_tool(tool.schema()))
    });
    let messages = attempt
        .turns_with_images_apart()
        .map(|turn| message(turn, attempt));
    let mut chat = ChatRequest::new(messages.collect());
    chat.system = attempt.system().map(str::to_owned);
    chat.tools = (!request.tools().is_empty()).then(|| tools.collect());

    let mut options = ChatOptions::default().with_capture_raw_body(true);
    options.max_tokens = request.max_tokens();
    options.temperature = request.temperature();
    options.tool_choice = attempt.tool_choice(chat::ToolChoice::Required, chat::ToolChoice::None);
    options.response_format = attempt
        .output_schema
        .map(|schema| JsonSpec::new("result", schema::for_output(schema)).into());
    decode(
        client.exec_chat(service, chat, Some(&options)).await?,
        attempt,
    )
}

fn message(turn: Turn<'_>, attempt: &Attempt<'_>) -> ChatMessage {
    let text_part = |text: &str| (!text.trim().is_empty()).then(|| ContentPart::from(text));
    match turn {
        Turn::User(text, images) => {
            let images = images.into_iter().map(|image| {
                ContentPart::from_binary_base64(image.media_type(), crate::base64_of(image), None)
            });
            ChatMessage::user(MessageContent::from_parts(Vec::from_iter(
                images.chain(text_part(&text)),
            )))
        }
        Turn::Assistant(turn) => {
            let calls = turn.tool_calls().iter().map(|call| {
                ContentPart::from(chat::ToolCall {
                    call_id: call.id().to_owned(),
                    fn_name: wire_name(call.name()).to_owned(),
                    fn_arguments: arguments(call),
                    thought_signatures: None,
                })
            });
            let kept = attempt.kept(turn, "parts").filter(|_| attempt.has_extras);
            let parts: Vec<ContentPart> = kept
                .and_then(|parts| serde_json::from_value(parts.clone()).ok())
                .unwrap_or_else(|| text_part(turn.text()).into_iter().chain(calls).collect());
            ChatMessage::assistant(MessageContent::from_parts(parts))
        }
        Turn::Results(results) => {
            let parts = results.into_iter().map(|result| {
                let response = ToolResponse::new(result.call_id(), result_text(result));
                ContentPart::from(response.with_fn_name(wire_name(result.name())))
            });
            ChatMessage::tool(MessageContent::from_parts(Vec::from_iter(parts)))
        }
    }
}

fn decode(chat: ChatResponse, attempt: &Attempt<'_>) -> Result<Response, Failure> {
    Failure::check(chat.captured_raw_body.as_ref().unwrap_or(&Value::Null))?;
    let stop_reason = match &chat.stop_reason {
        None if chat.content.is_empty() => return Err(Failure::no_reply()),
        Some(chat::StopReason::ContentFilter(_)) => StopReason::Refused,
        Some(chat::StopReason::MaxTokens(_)) => StopReason::Truncated,
        Some(chat::StopReason::Other(reason)) => match reason.as_str() {
            "requires_action" => StopReason::Finished,
            "guardrail_intervened" | "content_filtered" => StopReason::Refused,
            other => return Err(Failure::stopped(other, &Value::Null)),
        },
        _ => StopReason::Finished,
    };
    let count = |tokens: Option<i32>| {
        tokens
            .and_then(|tokens| u64::try_from(tokens).ok())
            .unwrap_or(0)
    };
    let cached = chat
        .usage
        .prompt_tokens_details
        .and_then(|details| details.cached_tokens);
    let usage = Usage::new(
        count(chat.usage.prompt_tokens),
        count(chat.usage.completion_tokens),
    );
    let mut response = Response::new(chat.content.texts().concat())
        .with_usage(usage.with_cached_tokens(count(cached)))
        .with_stop_reason(stop_reason);
    for call in chat.content.tool_calls() {
        response = attempt.add_call(
            response,
            [
                &json!(call.call_id),
                &json!(call.fn_name),
                &call.fn_arguments,
            ],
        );
    }

    let parts = chat.content.into_parts();
    let is_plain = |part: &ContentPart| match part {
        ContentPart::Text(_) => true,
        ContentPart::ToolCall(call) => call.thought_signatures.is_none(),
        _ => false,
    };
    Ok(if parts.iter().all(is_plain) {
        response
    } else {
        attempt.keep(response, "parts", json!(parts))
    })
}

impl From<genai::Error> for Failure {
    fn from(error: genai::Error) -> Self {
        match error {
            genai::Error::WebModelCall { webc_error, .. } => match webc_error {
                webc::Error::ResponseFailedStatus {
                    status,
                    body,
                    headers,
                } => Self::of_status(status, &headers, body.as_bytes()),
                webc::Error::Reqwest(error) => error.into(),
                other => Self::invalid(other.to_string()),
            },
            genai::Error::ChatResponseGeneration {
                response_body,
                cause,
                ..
            } => Self::check(&response_body)
                .err()
                .unwrap_or_else(|| Self::invalid(format!("unusable response: {cause}"))),
            other => Self::unusable(other.to_string()),
        }
    }
}
