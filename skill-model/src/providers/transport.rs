//! HTTP: one request, and its reply read within the limits on size and silence.

use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderValue};
use serde_json::Value;

use super::attempt::Attempt;
use super::directory::Protocol;
use super::events::{Events, LARGEST_REPLY, are_server_sent};
use super::failure::Failure;
use super::protocols::format::{Format, Post};
use super::protocols::{anthropic, chat, gemini, ollama, responses};
use crate::{ModelError, ModelErrorKind, OnText, Response};

/// A stream wraps each token in a few hundred bytes, so it may be larger.
const LARGEST_STREAM: usize = 64 << 20;

/// How much of a failing response is read for its message.
const LARGEST_FAILURE: usize = 64 << 10;

/// How much of a body shows whether it is a stream.
const TELLING_START: usize = 16;

/// How long to wait for the token counts that may follow a complete stream.
const LAST_WORDS: Duration = Duration::from_secs(5);

pub(super) struct Transport {
    http: reqwest::Client,
}

impl Transport {
    pub(super) fn new() -> Result<Self, ModelError> {
        Self::build().map_err(|error| {
            let message = format!("cannot set up HTTP: {error}");
            ModelError::new(ModelErrorKind::Configuration, message).with_source(error)
        })
    }

    fn build() -> reqwest::Result<Self> {
        let settings = || {
            reqwest::Client::builder()
                .user_agent(concat!("include-skill/", env!("CARGO_PKG_VERSION")))
                .connect_timeout(Duration::from_secs(15))
                // A redirect would carry the conversation, and a key in `x-api-key`, to another host.
                .redirect(reqwest::redirect::Policy::none())
        };
        // A container without certificates can still talk to a local server.
        let http = settings().build().or_else(|error| {
            tracing::warn!(?error, "no trusted certificates: HTTPS will be refused");
            settings().tls_certs_only([]).build()
        })?;
        Ok(Self { http })
    }

    /// Makes the attempt, and gives up once the provider has been silent for `patience`.
    pub(super) async fn exchange(
        &self,
        attempt: &Attempt<'_>,
        patience: Duration,
        on_text: OnText<'_>,
    ) -> Result<Response, Failure> {
        let format: &dyn Format = match attempt.target.protocol {
            Protocol::Chat => &chat::Chat,
            Protocol::Responses => &responses::Responses,
            Protocol::Anthropic => &anthropic::Anthropic,
            Protocol::Gemini => &gemini::Gemini,
            Protocol::Ollama => &ollama::Ollama,
            #[cfg(feature = "providers")]
            Protocol::ThroughGenai(kind) => {
                let work = super::protocols::through_genai::exchange(&self.http, kind, attempt);
                return within(patience, work).await;
            }
        };
        let mut response = within(patience, self.send(format.encode(attempt), attempt)).await?;
        if !response.status().is_success() {
            let body = read(&mut response, Vec::new(), LARGEST_FAILURE, patience)
                .await
                .unwrap_or_default();
            return Err(Failure::of_status(
                response.status(),
                response.headers(),
                &body,
            ));
        }

        let content_type = response.headers().get(CONTENT_TYPE);
        let content_type = content_type.and_then(|value| value.to_str().ok());
        let content_type = content_type
            .unwrap_or("no content type")
            .to_ascii_lowercase();
        // Some servers answer whole although they were asked to stream, and some streams have no label.
        let start = read(&mut response, Vec::new(), TELLING_START, patience).await?;
        let reply = if content_type.starts_with("text/event-stream") || are_server_sent(&start) {
            fold(
                response,
                start,
                Events::server_sent(),
                format,
                patience,
                on_text,
            )
            .await?
        } else if attempt.is_streamed && attempt.target.protocol == Protocol::Ollama {
            fold(
                response,
                start,
                Events::one_a_line(),
                format,
                patience,
                on_text,
            )
            .await?
        } else {
            let body = read(&mut response, start, LARGEST_REPLY, patience).await?;
            if body.len() > LARGEST_REPLY {
                return Err(Failure::too_large(LARGEST_REPLY));
            }
            serde_json::from_slice(&body)
                .map_err(|error| Failure::not_json(&content_type, error))?
        };
        Failure::check(&reply)?;
        format.decode(&reply, attempt)
    }

    async fn send(&self, post: Post, attempt: &Attempt<'_>) -> Result<reqwest::Response, Failure> {
        let mut url = attempt.target.base_url().await.map_err(Failure::unusable)?;
        url.set_path(&format!("{}{}", url.path(), post.path));
        if let Some(query) = post.query {
            let whole = url
                .query()
                .map_or(query.to_owned(), |given| format!("{given}&{query}"));
            url.set_query(Some(&whole));
        }
        let mut request = self.http.post(url).json(&post.body);
        if let Some((name, value)) = post.header {
            request = request.header(name, value);
        }
        request = match (&attempt.target.key, post.key_header) {
            (None, _) => request,
            (Some(key), None) => request.bearer_auth(key),
            (Some(key), Some(name)) => {
                let mut value = HeaderValue::from_str(key)
                    .map_err(|_| Failure::unusable("the key does not fit in a header"))?;
                value.set_sensitive(true);
                request.header(name, value)
            }
        };
        Ok(request.send().await?)
    }
}

async fn within<T, E: Into<Failure>>(
    patience: Duration,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, Failure> {
    match tokio::time::timeout(patience, work).await {
        Ok(outcome) => outcome.map_err(Into::into),
        Err(_) => Err(Failure::new(
            ModelErrorKind::TimedOut,
            format!("no response in {patience:?}"),
        )),
    }
}

/// Adds to `body` until it is whole, or longer than `limit`.
async fn read(
    response: &mut reqwest::Response,
    mut body: Vec<u8>,
    limit: usize,
    patience: Duration,
) -> Result<Vec<u8>, Failure> {
    while body.len() <= limit
        && let Some(chunk) = within(patience, response.chunk()).await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// Reads a stream into one reply. Unless the protocol says that it is complete, there is none.
async fn fold(
    mut response: reqwest::Response,
    start: Vec<u8>,
    mut events: Events,
    format: &dyn Format,
    mut patience: Duration,
    on_text: OnText<'_>,
) -> Result<Value, Failure> {
    let (mut reply, mut size, mut is_complete) = (Value::Null, start.len(), false);
    let mut arrived = events.push(&start);
    loop {
        for event in arrived {
            let event = event?;
            Failure::check(&event)?;
            if format.fold(&mut reply, &event, on_text) {
                is_complete = true;
                patience = patience.min(LAST_WORDS);
            }
        }
        if events.have_ended() {
            break;
        }
        arrived = match within(patience, response.chunk()).await {
            Ok(Some(chunk)) => {
                size += chunk.len();
                events.push(&chunk)
            }
            Ok(None) => events.end(),
            Err(_) if is_complete => break,
            Err(failure) => return Err(failure),
        };
        if size > LARGEST_STREAM {
            return Err(Failure::too_large(LARGEST_STREAM));
        }
    }
    if !is_complete {
        return Err(Failure::new(
            ModelErrorKind::Unavailable,
            "the stream ended before the reply did",
        ));
    }
    Ok(reply)
}
