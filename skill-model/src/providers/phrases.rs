//! What providers call their failures, in codes or in plain words, all in lower case.

/// Few providers have a code for a conversation that is too long, so these are their words for it.
pub(super) const OVERFLOW: [&str; 13] = [
    "context_length_exceeded",              // OpenAI
    "exceeds the context window",           // OpenAI's Responses
    "maximum context length",               // vLLM, OpenRouter, Mistral, DeepSeek
    "prompt is too long",                   // Anthropic
    "exceed context limit",                 // Anthropic
    "request_too_large",                    // Anthropic
    "input is too long",                    // Bedrock
    "exceeds the maximum number of tokens", // Gemini
    "exceeds the available context size",   // llama.cpp
    "exceeds the context length",           // Ollama
    "longer than the context length",       // Ollama
    "maximum prompt length",                // xAI
    "reduce the length of the messages",    // Groq
];

/// A rejection that names one of these is about something that a request can do without.
pub(super) const EXTRAS: [&str; 7] = [
    "cache_control",
    "prompt_cache_key",
    "stream_options",
    "`thinking`",
    "thinking block",
    "reasoning",
    "encrypted content",
];

/// The provider threw away what the model wrote. Each is a stop reason or an error's code.
pub(super) const SLIPS: [&str; 8] = [
    "malformed_function_call",   // Gemini
    "malformed_response",        // Gemini
    "unexpected_tool_call",      // Gemini
    "tool_use_failed",           // Groq
    "output_parse_failed",       // Groq
    "schema_enforcement_failed", // Anthropic
    "malformed_tool_use",        // Bedrock
    "malformed_model_output",    // Bedrock
];

/// Parts of the codes of errors that come with no status, and that the same request would get again.
pub(super) const LASTING: [&str; 8] = [
    "invalid",
    "unsupported",
    "not_found",
    "image",
    "policy",
    "content_filter",
    "data_residency",
    "billing",
];

/// Rejections whose status invites another try.
pub(super) const IN_VAIN: [&str; 2] = [
    "insufficient_quota", // OpenAI, with 429
    "image input",        // llama.cpp and Ollama, with 500
];

/// A key that is refused, without a 401.
pub(super) const WRONG_KEY: [&str; 3] = [
    "authentication_error", // Anthropic, in a stream
    "invalid_api_key",      // OpenAI, in a stream
    "incorrect api key",    // xAI
];

pub(super) fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}
