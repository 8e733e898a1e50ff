//! Against a real Ollama. Its model is tiny, so token counts show what reached the prompt.

use include_skill_model::{
    Message, Model, ModelErrorKind, Providers, Request, Response, ToolCall, ToolDefinition,
    ToolResult,
};
use serde_json::{Value, json};

#[tokio::test]
#[ignore = "needs Ollama at OLLAMA_URL; .ci/ollama starts one"]
async fn ollama_gets_all_of_a_request() {
    let url = std::env::var("OLLAMA_URL").expect("OLLAMA_URL");
    let ollama = Providers::new()
        .base_url("ollama", url)
        .context_size("ollama", 512);
    let request = |history| {
        Request::new("ollama/local", history)
            .with_temperature(0.0)
            .with_max_tokens(12)
    };
    let question = Message::User("Name a city.".into());
    let ask = || request(vec![question.clone()]);
    let tokens = async |request: Request| {
        let response = ollama.complete(&request.with_max_tokens(1)).await;
        response.unwrap().usage().input_tokens()
    };

    let mut pieces = Vec::new();
    let streamed = ollama
        .stream(&ask(), &mut |piece| pieces.push(piece.to_owned()))
        .await
        .unwrap();
    assert!(
        pieces.len() > 1 && pieces.concat() == streamed.text(),
        "{pieces:?}"
    );

    let cities = json!({"enum": ["Lima", "Oslo"]});
    let schema = json!({"type": "object", "properties": {"city": cities}, "required": ["city"]});
    let answer = ollama
        .complete(&ask().with_output_schema(schema).with_max_tokens(40))
        .await
        .unwrap();
    let answer: Value = serde_json::from_str(answer.text()).unwrap();
    assert!(
        answer["city"] == "Lima" || answer["city"] == "Oslo",
        "{answer}"
    );

    let long = "Snow. ".repeat(60);
    let calls = ["c1", "c2"].map(|id| ToolCall::new(id, "weather", json!({})));
    let turn = calls
        .iter()
        .cloned()
        .fold(Response::default(), Response::with_tool_call);
    let with_first_result = |first: &str| {
        let results = [
            ToolResult::new(&calls[0], first),
            ToolResult::new(&calls[1], "Rain."),
        ];
        let start = [question.clone(), Message::Assistant(turn.clone())];
        request(
            start
                .into_iter()
                .chain(results.map(Message::Tool))
                .collect(),
        )
    };
    assert!(tokens(with_first_result(&long)).await > tokens(with_first_result("Sun.")).await + 100);

    let with_definition = |description: &str| {
        let city = json!({"type": "string", "description": description});
        let schema = json!({"type": "object", "properties": {"city": {"$ref": "#/$defs/City"}}, "$defs": {"City": city}});
        ask().with_tools(vec![ToolDefinition::new(
            "weather",
            "Gets the weather.",
            schema,
        )])
    };
    assert!(tokens(with_definition(&long)).await > tokens(with_definition("A city.")).await + 100);

    // It would fit the default context.
    let error = ollama
        .complete(&with_first_result(&long.repeat(6)))
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ModelErrorKind::ContextOverflow, "{error}");
}
