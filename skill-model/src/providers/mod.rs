//! Real providers: where a request goes, and what is tried when it fails.

mod attempt;
mod directory;
mod events;
mod failure;
mod phrases;
mod protocols;
mod schema;
mod target;
mod transport;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use self::attempt::Attempt;
use self::target::{Account, Target};
use self::transport::Transport;
use super::{Model, ModelError, ModelFuture, OnText, Request, Response};

/// The [`Model`] that reaches OpenAI, Anthropic, Gemini, Ollama and the others over HTTP.
///
/// A provider's key comes from its usual variable, such as `OPENAI_API_KEY`, unless one is set here.
///
/// ```
/// use include_skill_runtime::model::{Model, Providers};
///
/// // `openai/NAME` now means a local Chat Completions server, which needs no key.
/// let providers = Providers::new().base_url("openai", "http://127.0.0.1:8080/v1");
///
/// assert!(providers.is_configured("openai"));
/// assert!(!providers.is_configured("anthropic"));
/// ```
///
/// # What is sent and read
///
/// - Anthropic is asked to cache the tools with the system prompt, and the conversation so far.
///   OpenAI gets a `prompt_cache_key` that stands for the system prompt.
/// - Reasoning goes back with the turn that it belongs to, and only to the model that wrote it.
///   Anthropic signs its thinking for all that came before, so it is left out once the system
///   prompt, the tools or an earlier message have changed.
/// - If a server rejects a cache hint, `stream_options` or earlier reasoning, the request is sent
///   once more without them.
/// - Claude's reply is fetched as a stream unless `max_tokens` is at most 21,333, so that a long one
///   does not time out.
/// - A Responses model may make remarks (`commentary`) before its answer. They are the turn's text
///   only if it has no answer.
/// - An image from a tool goes inside its result for Messages and Responses. The other protocols get
///   it in a user's message right after the results.
/// - References in a tool's schema are written out for Ollama, which drops `$ref`.
/// - In a schema for native JSON output, `oneOf` becomes `anyOf`, and for Anthropic bounds on numbers
///   and lengths are dropped. If the provider still rejects the request, it is sent once more without
///   the schema.
/// - A tool of yours named `web_search` travels as `web_search_by_host`, since genai and some
///   gateways would take the first name for the provider's own search.
#[derive(Clone)]
pub struct Providers {
    accounts: BTreeMap<String, Account>,
    timeout: Duration,
    retries: u32,
    transport: Arc<OnceLock<Result<Transport, ModelError>>>,
}

impl Providers {
    /// Every provider at its public address, with a time-out of five minutes and three retries.
    pub fn new() -> Self {
        Self {
            accounts: BTreeMap::new(),
            timeout: Duration::from_secs(300),
            retries: 3,
            transport: Arc::default(),
        }
    }

    /// Sends `provider`'s requests to another server, for which a key is optional.
    #[must_use]
    pub fn base_url(mut self, provider: &str, url: impl Into<String>) -> Self {
        self.account(provider).base_url = Some(url.into());
        self
    }

    /// Sets `provider`'s key, in place of its environment variable.
    #[must_use]
    pub fn api_key(mut self, provider: &str, key: impl Into<String>) -> Self {
        self.account(provider).key = Some(key.into());
        self
    }

    /// Sets how many tokens of context `provider` gives a model. Only Ollama can be told; for any
    /// other provider, a request then fails before it is sent.
    ///
    /// ```
    /// use include_skill_runtime::model::Providers;
    ///
    /// let providers = Providers::new().context_size("ollama", 32_768);
    /// ```
    #[must_use]
    pub fn context_size(mut self, provider: &str, tokens: u32) -> Self {
        self.account(provider).context_size = Some(tokens);
        self
    }

    /// Sets how long a provider may be silent, before its response or in the middle of it. A reply
    /// that keeps coming may take any time. A request that times out is not sent again.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how often a request is sent again after a 408, a 429, a 5xx or a broken connection.
    #[must_use]
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    fn account(&mut self, provider: &str) -> &mut Account {
        self.accounts
            .entry(directory::canonical(provider).to_owned())
            .or_default()
    }

    async fn answer(
        &self,
        request: &Request,
        is_streamed: bool,
        on_text: OnText<'_>,
    ) -> Result<Response, ModelError> {
        let mut attempt = Attempt {
            request,
            target: Target::resolve(request.model(), &self.accounts)?,
            output_schema: request.output_schema(),
            is_streamed,
            has_extras: true,
        };
        let transport = self.transport.get_or_init(Transport::new);
        let transport = transport.as_ref().map_err(Clone::clone)?;
        let (model, mut retries, mut bytes_given) = (request.model(), 0, 0);
        loop {
            let mut give = |piece: &str| {
                // A format may stream although no one reads, and can then be tried again at any point.
                if is_streamed && !piece.is_empty() {
                    bytes_given += piece.len();
                    on_text(piece);
                }
            };
            let failure = match transport.exchange(&attempt, self.timeout, &mut give).await {
                Ok(response) => {
                    // All of it is left if the reply came whole.
                    let rest = response.text().get(bytes_given..);
                    rest.into_iter()
                        .filter(|rest| !rest.is_empty())
                        .for_each(on_text);
                    return Ok(response);
                }
                // Another try would repeat what the reader has seen.
                Err(failure) if bytes_given > 0 => {
                    return Err(failure.into_error(&attempt.target, retries));
                }
                Err(failure) => failure,
            };
            if failure.may_be_the_path() && attempt.target.fall_back_to_chat() {
                tracing::debug!(model, "asking again through Chat Completions");
            } else if failure.is_about_extras() && std::mem::take(&mut attempt.has_extras) {
                tracing::debug!(model, "asking again without cache hints and reasoning");
            } else if failure.is_bad_request() && attempt.output_schema.take().is_some() {
                // Each provider takes its own subset of JSON Schema, and the caller validates anyway.
                tracing::debug!(model, "asking again without the output schema");
            } else if let Some(delay) = failure.delay(retries).filter(|_| retries < self.retries) {
                tracing::warn!(model, kind = ?failure.kind(), ?delay, "retrying");
                tokio::time::sleep(delay).await;
                retries += 1;
            } else {
                return Err(failure.into_error(&attempt.target, retries));
            }
        }
    }
}

impl Default for Providers {
    fn default() -> Self {
        Self::new()
    }
}

impl Model for Providers {
    fn complete<'a>(&'a self, request: &'a Request) -> ModelFuture<'a> {
        Box::pin(async { self.answer(request, false, &mut |_| {}).await })
    }

    fn stream<'a>(&'a self, request: &'a Request, on_text: OnText<'a>) -> ModelFuture<'a> {
        Box::pin(self.answer(request, true, on_text))
    }

    /// True if the provider was given a key or a base URL here. A key that merely sits in the
    /// environment is no consent to send it data.
    fn is_configured(&self, provider: &str) -> bool {
        let account = self.accounts.get(directory::canonical(provider));
        account.is_some_and(|account| account.key.is_some() || account.base_url.is_some())
    }

    /// The keys that were given here. The runtime finds those of the environment by itself.
    fn keys(&self) -> Vec<String> {
        let accounts = self.accounts.values();
        accounts.filter_map(|account| account.key.clone()).collect()
    }
}

impl fmt::Debug for Providers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Providers")
            .field("configured", &self.accounts.keys())
            .field("timeout", &self.timeout)
            .field("retries", &self.retries)
            .finish_non_exhaustive()
    }
}
