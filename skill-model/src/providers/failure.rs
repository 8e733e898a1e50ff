//! One failed attempt: whether to try again, and what to tell the user if not.

use std::error::Error;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;

use super::directory::Protocol;
use super::phrases::{EXTRAS, IN_VAIN, LASTING, OVERFLOW, SLIPS, WRONG_KEY, mentions};
use super::target::Target;
use crate::{ModelError, ModelErrorKind, Setting, with_slip};

const FIRST_DELAY: Duration = Duration::from_millis(500);

/// A provider that asks for a longer wait than this gets an error instead.
const LONGEST_DELAY: Duration = Duration::from_secs(60);

/// How many characters of a provider's own words an error quotes.
const LONGEST_DETAIL: usize = 500;

pub(super) struct Failure {
    kind: ModelErrorKind,
    detail: String,
    status: Option<u16>,
    retry_after: Option<Duration>,
    is_slip: bool,
    source: Option<Box<dyn Error + Send + Sync>>,
}

impl Failure {
    pub(super) fn new(kind: ModelErrorKind, detail: impl Into<String>) -> Self {
        Self {
            kind,
            detail: detail.into(),
            status: None,
            retry_after: None,
            is_slip: false,
            source: None,
        }
    }

    pub(super) fn invalid(detail: impl Into<String>) -> Self {
        Self::new(ModelErrorKind::InvalidResponse, detail)
    }

    pub(super) fn unusable(detail: impl Into<String>) -> Self {
        Self::new(ModelErrorKind::Configuration, detail)
    }

    pub(super) fn no_reply() -> Self {
        Self::invalid("the response holds no reply")
    }

    pub(super) fn too_large(limit: usize) -> Self {
        Self::invalid(format!(
            "the response is larger than the limit of {} MiB",
            limit >> 20
        ))
    }

    pub(super) fn not_json(what: &str, error: serde_json::Error) -> Self {
        let failure = Self::invalid(format!("the response ({what}) is not JSON: {error}"));
        Self {
            source: Some(error.into()),
            ..failure
        }
    }

    /// A turn that ended in an error, or for a reason that we do not know to be a good one.
    pub(super) fn stopped(reason: &str, explanation: &Value) -> Self {
        let detail = format!("the model stopped with the reason `{reason}`");
        let detail = explained(detail, explanation);
        Self {
            is_slip: mentions(&detail, &SLIPS),
            ..Self::invalid(detail)
        }
    }

    /// Finds an error in a reply or an event that came with a good status.
    pub(super) fn check(body: &Value) -> Result<(), Self> {
        let feedback = &body["promptFeedback"];
        if let Some(reason) = feedback["blockReason"].as_str() {
            let detail = format!("the prompt was refused: {reason}");
            let detail = explained(detail, &feedback["blockReasonMessage"]);
            return Err(Self::new(ModelErrorKind::Rejected, detail));
        }
        let error = match &body["error"] {
            Value::Null if body["type"] == "error" => body,
            Value::Null => return Ok(()),
            error => error,
        };
        let status = error["code"]
            .as_u64()
            .and_then(|code| u16::try_from(code).ok());
        let status = status.filter(|status| (400..600).contains(status));
        let kind = match status {
            Some(status) => kind_of(status),
            None if mentions(&codes(error), &["rate_limit"]) => ModelErrorKind::RateLimited,
            None if mentions(&codes(error), &LASTING) => ModelErrorKind::Rejected,
            None => ModelErrorKind::Unavailable,
        };
        let detail = message_in(body).map_or_else(|| error.to_string(), str::to_owned);
        Err(Self {
            status,
            ..Self::new(kind, detail)
        }
        .refined(error))
    }

    pub(super) fn of_status(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let (status, text) = (status.as_u16(), String::from_utf8_lossy(body));
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        // Gemini's OpenAI-style endpoint puts its error in a list.
        let json = json.get(0).unwrap_or(&json);
        let detail = format!("HTTP {status}: {}", message_in(json).unwrap_or(text.trim()));
        Self {
            status: Some(status),
            retry_after: retry_after(headers),
            ..Self::new(kind_of(status), detail)
        }
        .refined(&json["error"])
    }

    /// Corrects what the status suggested by what the `error` object says.
    fn refined(self, error: &Value) -> Self {
        // OpenRouter's own message says only that the provider behind it failed.
        let detail = explained(self.detail, &error["metadata"]["raw"]);
        let words = format!("{detail} {}", codes(error));
        let is_slip = mentions(&codes(error), &SLIPS);
        let details = || error["details"].as_array().into_iter().flatten();
        let kind = match self.kind {
            _ if is_slip => ModelErrorKind::InvalidResponse,
            _ if mentions(&words, &IN_VAIN) => ModelErrorKind::Rejected,
            ModelErrorKind::RateLimited => self.kind,
            _ if mentions(&words, &OVERFLOW) => ModelErrorKind::ContextOverflow,
            _ if mentions(&words, &WRONG_KEY) => ModelErrorKind::Authentication,
            _ if details().any(|detail| detail["reason"] == "API_KEY_INVALID") => {
                ModelErrorKind::Authentication
            }
            kind => kind,
        };
        // Google's `RetryInfo`.
        let delay =
            details().find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?));
        Self {
            kind,
            detail,
            is_slip,
            retry_after: self.retry_after.or(delay),
            ..self
        }
    }

    pub(super) fn kind(&self) -> ModelErrorKind {
        self.kind
    }

    /// Whether the server took offence at something in the request's body.
    pub(super) fn is_bad_request(&self) -> bool {
        self.kind == ModelErrorKind::Rejected && matches!(self.status, Some(400 | 422))
    }

    pub(super) fn is_about_extras(&self) -> bool {
        self.is_bad_request() && mentions(&self.detail, &EXTRAS)
    }

    pub(super) fn may_be_the_path(&self) -> bool {
        matches!(self.status, Some(404 | 405 | 501))
    }

    /// How long to wait after `retries` earlier retries; `None` if another would be in vain.
    pub(super) fn delay(&self, retries: u32) -> Option<Duration> {
        if !matches!(
            self.kind,
            ModelErrorKind::RateLimited | ModelErrorKind::Unavailable
        ) {
            return None;
        }
        // Sessions that failed together should not all return together.
        let jitter = 0.75 + (RandomState::new().hash_one(retries) % 256) as f64 / 1024.0;
        let backoff = (FIRST_DELAY * 2_u32.pow(retries.min(6))).mul_f64(jitter);
        Some(self.retry_after.unwrap_or(backoff)).filter(|&delay| delay <= LONGEST_DELAY)
    }

    pub(super) fn into_error(self, target: &Target<'_>, retries: u32) -> ModelError {
        // Some providers quote the key that they reject.
        let detail = match &target.key {
            Some(key) => self.detail.replace(key, "***"),
            None => self.detail,
        };
        let printable = detail.chars().map(|c| if c.is_control() { ' ' } else { c });
        let mut message = format!("{}: ", target.model);
        message.extend(printable.take(LONGEST_DETAIL));
        if retries > 0 {
            message += &format!(" (tried {} times)", u64::from(retries) + 1);
        }
        let mut setting = None;
        match (self.kind, self.retry_after, target.provider.variable) {
            (ModelErrorKind::Authentication, _, Some(variable)) => {
                message += &format!("; check the key ({variable})")
            }
            (ModelErrorKind::Authentication, ..) => {
                message += "; check the key";
                setting = Some(Setting::ApiKey);
            }
            (ModelErrorKind::ContextOverflow, ..) if target.protocol == Protocol::Ollama => {
                message += "; ask for a larger context";
                setting = Some(Setting::ContextSize);
            }
            (ModelErrorKind::RateLimited | ModelErrorKind::Unavailable, Some(wait), _) => {
                message += &format!("; try again in {} s", wait.as_secs());
            }
            _ => {}
        }
        let error = with_slip(ModelError::new(self.kind, message), self.is_slip).about(setting);
        let error = match self.status {
            Some(status) => error.with_status(status),
            None => error.into_outage(),
        };
        self.source.into_iter().fold(error, ModelError::with_source)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let host = error.url().map(|url| url.origin().ascii_serialization());
        let host = host.as_deref().unwrap_or("the provider");
        // The URL may hold a password.
        let error = error.without_url();
        let causes = std::iter::successors(Some::<&dyn Error>(&error), |&error| error.source());
        let detail = format!(
            "the connection to {host} failed: {}",
            causes.last().unwrap_or(&error)
        );
        Self {
            source: Some(error.into()),
            ..Self::new(ModelErrorKind::Unavailable, detail)
        }
    }
}

fn kind_of(status: u16) -> ModelErrorKind {
    match status {
        401 | 403 => ModelErrorKind::Authentication,
        429 => ModelErrorKind::RateLimited,
        408 | 500.. => ModelErrorKind::Unavailable,
        _ => ModelErrorKind::Rejected,
    }
}

fn codes(error: &Value) -> String {
    format!("{} {}", error["code"], error["type"])
}

fn explained(detail: String, explanation: &Value) -> String {
    match explanation.as_str() {
        Some(explanation) => format!("{detail}: {explanation}"),
        None => detail,
    }
}

fn message_in(body: &Value) -> Option<&str> {
    [
        &body["error"]["message"],
        &body["error"],
        &body["message"],
        &body["detail"],
    ]
    .into_iter()
    .find_map(Value::as_str)
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

/// `Retry-After` is a number of seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?;
    seconds(text).or_else(|| {
        httpdate::parse_http_date(text)
            .ok()?
            .duration_since(SystemTime::now())
            .ok()
    })
}
