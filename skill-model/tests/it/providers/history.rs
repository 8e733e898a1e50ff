//! What a request holds, beyond its text: images, reasoning, cache hints, schemas and names.

use include_skill_model::{
    Image, Message, Model, Providers, Request, Response, ToolCall, ToolDefinition, ToolResult,
};
use include_skill_testing::Received;
use serde_json::{Value, json};

use super::protocol::{PROTOCOLS, Protocol, Turn};
use super::requests::greeting;
use super::server::{KEY, Server, Step};

fn tool(name: &str) -> Vec<ToolDefinition> {
    vec![ToolDefinition::new(
        name,
        "A tool.",
        json!({"type": "object"}),
    )]
}

/// The body that `request` becomes.
async fn sent(protocol: Protocol, request: &Request) -> Value {
    let server = Server::start(protocol, [Turn::text("Hi.").into()]);
    server.providers().complete(request).await.unwrap();
    server.received().remove(0).body
}

/// The history after `request` got `step`, with each call answered, by way of its stored form.
async fn continued(protocol: Protocol, request: &Request, step: Step) -> Vec<Message> {
    let server = Server::start(protocol, [step]);
    let turn = server.providers().complete(request).await.unwrap();
    let results = turn
        .tool_calls()
        .iter()
        .map(|call| Message::Tool(ToolResult::new(call, "Done.")));
    let mut history = request.messages().to_vec();
    history.push(Message::Assistant(turn.clone()));
    history.extend(results);
    serde_json::from_str(&serde_json::to_string(&history).unwrap()).unwrap()
}

/// What a server that takes any path gets for `model`.
async fn requests_for(model: &str, replies: impl IntoIterator<Item = Step>) -> Vec<Received> {
    let server = Server::at_any_path(replies);
    let provider = model.split_once('/').unwrap().0;
    let providers = Providers::new()
        .base_url(provider, &server.url)
        .api_key(provider, KEY);
    let request =
        Request::new(model, vec![Message::User("Hello.".into())]).with_tools(tool("note"));
    assert_eq!(providers.complete(&request).await.unwrap().text(), "Hi.");
    server.received()
}

fn hi(protocol: Protocol) -> Step {
    Step::Json(200, protocol.body(&Turn::text("Hi.")))
}

#[tokio::test]
async fn images_of_the_user_and_of_tools_reach_each_provider() {
    let (gif, jpeg) = (
        Image::new(*b"GIF89a").unwrap(),
        Image::new(*b"\xff\xd8\xff").unwrap(),
    );
    let calls = ["c1", "c2"].map(|id| ToolCall::new(id, "note", json!({})));
    let history = vec![
        Message::Image(gif),
        Message::User("What is this?".into()),
        Message::Assistant(
            calls
                .iter()
                .cloned()
                .fold(Response::default(), Response::with_tool_call),
        ),
        Message::Tool(ToolResult::new(&calls[0], "A photo.").with_images([jpeg])),
        Message::Tool(ToolResult::new(&calls[1], "No photo.")),
    ];
    let urls = [
        "data:image/gif;base64,R0lGODlh",
        "data:image/jpeg;base64,/9j/",
    ];
    for (protocol, places, expected) in [
        (
            Protocol::ChatCompletions,
            [
                "/messages/0/content/0/image_url/url",
                "/messages/4/content/0/image_url/url",
            ],
            urls,
        ),
        (
            Protocol::Responses,
            [
                "/input/0/content/1/image_url",
                "/input/3/output/1/image_url",
            ],
            urls,
        ),
        (
            Protocol::Anthropic,
            [
                "/messages/0/content/0/source/media_type",
                "/messages/2/content/0/content/1/source/data",
            ],
            ["image/gif", "/9j/"],
        ),
        (
            Protocol::Gemini,
            [
                "/contents/0/parts/0/inlineData/mimeType",
                "/contents/3/parts/0/inlineData/data",
            ],
            ["image/gif", "/9j/"],
        ),
        (
            Protocol::Ollama,
            ["/messages/0/images/0", "/messages/4/images/0"],
            ["R0lGODlh", "/9j/"],
        ),
    ] {
        let body = sent(protocol, &Request::new(protocol.model(), history.clone())).await;
        assert_eq!(
            places.map(|place| body.pointer(place).and_then(Value::as_str)),
            expected.map(Some),
            "{body:#}"
        );
    }
}

#[tokio::test]
async fn anthropic_is_asked_to_cache_the_catalog_and_the_conversation() {
    let protocol = Protocol::Anthropic;
    let body = sent(
        protocol,
        &greeting(protocol).with_system("A catalog. ".repeat(100)),
    )
    .await;
    for block in [&body["system"][0], &body["messages"][0]["content"][0]] {
        assert_eq!(
            block["cache_control"],
            json!({"type": "ephemeral"}),
            "{body}"
        );
    }
}

#[tokio::test]
async fn openai_gets_one_cache_key_for_one_catalog_and_other_servers_get_none() {
    let key = async |protocol: Protocol, system: &str, question: &str| {
        let request = Request::new(protocol.model(), vec![Message::User(question.into())]);
        sent(protocol, &request.with_system(system)).await["prompt_cache_key"].take()
    };
    let first = key(Protocol::Responses, "Catalog", "One").await;
    assert!(first.as_str().unwrap().len() <= 64);
    assert_eq!(first, key(Protocol::Responses, "Catalog", "Two").await);
    assert_ne!(first, key(Protocol::Responses, "Another", "One").await);
    assert_eq!(
        key(Protocol::ChatCompletions, "Catalog", "One").await,
        Value::Null
    );
    let chat = requests_for("openai/gpt-4.1", [hi(Protocol::ChatCompletions)]).await;
    assert!(chat[0].body["prompt_cache_key"].is_string());
}

#[tokio::test]
async fn thinking_goes_back_to_anthropic_only_behind_what_it_was_written_behind() {
    let protocol = Protocol::Anthropic;
    let request = |history: &[Message], system, name| {
        Request::new(protocol.model(), history.to_vec())
            .with_system(system)
            .with_tools(tool(name))
    };
    let thinks = |sealed| {
        Step::from(Turn {
            reasoning: Some(sealed),
            ..Turn::calls([[sealed, "note", "{}"]])
        })
    };
    let signatures = async |request: Request| {
        let body = sent(protocol, &request).await.to_string();
        ["first", "second"].map(|sealed| body.contains(&format!(r#""signature":"{sealed}""#)))
    };
    let start = [Message::User("Hello.".into())];
    let one = continued(protocol, &request(&start, "A", "note"), thinks("first")).await;

    let mut same = continued(protocol, &request(&one, "A", "note"), thinks("second")).await;
    assert_eq!(signatures(request(&same, "A", "note")).await, [true, true]);
    assert_eq!(
        signatures(request(&same, "B", "note")).await,
        [false, false]
    );
    assert_eq!(
        signatures(request(&same, "A", "other")).await,
        [false, false]
    );
    same[2] = Message::Tool(ToolResult::new(
        &ToolCall::new("first", "note", json!({})),
        "Dropped.",
    ));
    assert_eq!(signatures(request(&same, "A", "note")).await, [true, false]);

    let changed = continued(protocol, &request(&one, "B", "note"), thinks("second")).await;
    assert_eq!(
        signatures(request(&changed, "B", "note")).await,
        [false, true]
    );
}

#[tokio::test]
async fn a_phase_goes_back_with_its_message() {
    let protocol = Protocol::Responses;
    let mut body = protocol.body(&Turn {
        text: "Looking.",
        ..Turn::calls([["c1", "note", "{}"]])
    });
    body["output"][0]["phase"] = "commentary".into();
    let history = continued(protocol, &greeting(protocol), Step::Json(200, body)).await;
    let message = &sent(protocol, &Request::new(protocol.model(), history)).await["input"][1];
    assert_eq!(
        (&message["phase"], &message["content"][0]["text"]),
        (&json!("commentary"), &json!("Looking."))
    );
}

#[tokio::test]
async fn a_thought_signature_survives_chat_completions() {
    let protocol = Protocol::ChatCompletions;
    let extra = json!({"google": {"thought_signature": "sealed"}});
    let mut body = protocol.body(&Turn::calls([["c1", "note", "{}"], ["c2", "note", "{}"]]));
    body["choices"][0]["message"]["tool_calls"][0]["extra_content"] = extra.clone();
    let history = continued(protocol, &greeting(protocol), Step::Json(200, body)).await;
    let calls = &sent(protocol, &Request::new(protocol.model(), history)).await["messages"][1]["tool_calls"];
    assert_eq!(
        [calls[0].get("extra_content"), calls[1].get("extra_content")],
        [Some(&extra), None]
    );
}

#[tokio::test]
async fn calls_without_an_id_are_told_apart_and_gemini_gets_none_back() {
    let protocol = Protocol::Gemini;
    let calls = Turn::calls([["", "note", "{}"], ["", "note", "{}"]]);
    let history = continued(protocol, &greeting(protocol), calls.into()).await;
    let Message::Assistant(turn) = &history[1] else {
        panic!("{history:?}")
    };
    assert_ne!(turn.tool_calls()[0].id(), turn.tool_calls()[1].id());
    let body = sent(protocol, &Request::new(protocol.model(), history)).await;
    assert!(!body.to_string().contains(r#""id""#), "{body}");
    assert_eq!(
        body["contents"][1]["parts"][0]["thoughtSignature"],
        "skip_thought_signature_validator"
    );
}

#[tokio::test]
async fn ollama_gets_tool_schemas_with_their_references_written_out() {
    let protocol = Protocol::Ollama;
    let schema = json!({
        "type": "object",
        "properties": {"level": {"$ref": "#/$defs/Level", "description": "How bad."}, "tree": {"$ref": "#/$defs/Node"}},
        "$defs": {
            "Level": {"description": "A level.", "oneOf": [{"const": "low"}, {"const": "high"}]},
            "Node": {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}},
        },
    });
    let request = greeting(protocol).with_tools(vec![ToolDefinition::new("note", "", schema)]);
    let expected = json!({"type": "object", "properties": {
        "level": {"description": "How bad.", "anyOf": [{"enum": ["low"]}, {"enum": ["high"]}]},
        "tree": {"type": "object", "properties": {"next": {"type": "object"}}},
    }});
    assert_eq!(
        sent(protocol, &request).await["tools"][0]["function"]["parameters"],
        expected
    );
}

#[tokio::test]
async fn a_gateway_gets_responses_for_a_responses_model_unless_it_has_none() {
    let path = |request: &Received| request.head.split(' ').nth(1).unwrap().to_owned();
    let received = requests_for("openai/gpt-5.5", [hi(Protocol::Responses)]).await;
    assert_eq!(path(&received[0]), "/v1/responses");
    let received = requests_for(
        "openai/gpt-5.5",
        [Step::status(404), hi(Protocol::ChatCompletions)],
    )
    .await;
    assert_eq!(path(&received[1]), "/v1/chat/completions");
}

#[cfg(feature = "providers")]
#[tokio::test]
async fn a_name_goes_out_as_written_and_every_provider_gets_the_tools() {
    let bedrock = json!({"output": {"message": {"role": "assistant", "content": [{"text": "Hi."}]}}, "stopReason": "end_turn"});
    let [chat, responses, anthropic, gemini, ollama] = PROTOCOLS.map(hi);
    for (model, reply, path) in [
        ("aliyun/qwen3-max", &chat, "chat/completions"),
        ("deepseek/next-high", &chat, "chat/completions"),
        ("cohere/command-a", &chat, "chat/completions"),
        ("openai/gpt-5.1-codex-max", &responses, "responses"),
        ("anthropic/claude-max", &anthropic, "messages"),
        ("minimax/m-max", &anthropic, "messages"),
        (
            "gemini/gemini-max",
            &gemini,
            "models/gemini-max:generateContent",
        ),
        (
            "vertex/gemini-max",
            &gemini,
            "publishers/google/models/gemini-max:generateContent",
        ),
        (
            "vertex/claude-max",
            &anthropic,
            "publishers/anthropic/models/claude-max:streamRawPredict",
        ),
        ("ollama_cloud/qwen-max", &ollama, "api/chat"),
        (
            "bedrock_api/nova-pro",
            &Step::Json(200, bedrock),
            "model/nova-pro/converse",
        ),
    ] {
        let Received { head, body, .. } = requests_for(model, [reply.clone()]).await.remove(0);
        let (name, text) = (model.split_once('/').unwrap().1, body.to_string());
        assert!(
            head.starts_with(&format!("POST /v1/{path} ")) && head.contains(KEY),
            "{head}"
        );
        assert!(body["model"] == name || path.contains(name), "{body}");
        assert!(
            text.contains("A tool.") && !text.contains("effort") && !text.contains("think"),
            "{body}"
        );
    }
}
