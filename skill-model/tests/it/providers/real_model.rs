//! Against a llama.cpp server, which speaks both OpenAI's protocol and Anthropic's.

use include_skill_model::{
    Message, Model, Providers, Request, ToolChoice, ToolDefinition, ToolResult,
};
use serde_json::json;

#[tokio::test]
#[ignore = "needs a llama.cpp server at LOCAL_MODEL_URL; .ci/local-model starts one"]
async fn a_forced_tool_call_goes_through_both_protocols() {
    let url = std::env::var("LOCAL_MODEL_URL").expect("LOCAL_MODEL_URL");
    let cities = json!(["Lima", "Oslo"]);
    let schema =
        json!({"type": "object", "properties": {"city": {"enum": cities}}, "required": ["city"]});
    let tool = ToolDefinition::new("get_weather", "Gets the weather in a city.", schema);
    for provider in ["openai", "anthropic"] {
        let providers = Providers::new()
            .base_url(provider, &url)
            .api_key(provider, "");
        let request = |history| {
            Request::new(format!("{provider}/local"), history)
                .with_tools(vec![tool.clone()])
                .with_tool_choice(ToolChoice::Required)
                .with_temperature(0.0)
                .with_max_tokens(100)
        };
        let question = Message::User("What is the weather in Oslo?".into());

        let first = providers
            .complete(&request(vec![question.clone()]))
            .await
            .unwrap();
        let call = &first.tool_calls()[0];
        assert_eq!(call.name(), "get_weather");
        assert!(
            cities
                .as_array()
                .unwrap()
                .contains(&call.arguments().unwrap()["city"]),
            "{call:?}"
        );

        // The token count shows that a long result reached the model's prompt.
        let answer = Message::Tool(ToolResult::new(call, "Snow. ".repeat(150)));
        let history = vec![question, Message::Assistant(first.clone()), answer];
        let second = providers.complete(&request(history)).await.unwrap();
        assert!(first.usage().input_tokens() < 300, "{first:?}");
        assert!(second.usage().input_tokens() > 300, "{second:?}");
    }
}
