use std::error::Error;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// Why a model gave no response.
///
/// Two errors are equal if their kind, message and status are.
///
/// ```
/// use std::error::Error;
///
/// use include_skill_runtime::model::{ModelError, ModelErrorKind};
///
/// let error = ModelError::new(ModelErrorKind::Unavailable, "the gateway is down")
///     .with_status(502)
///     .with_source(std::io::Error::other("connection reset"));
///
/// assert_eq!((error.kind(), error.status()), (ModelErrorKind::Unavailable, Some(502)));
/// assert_eq!(error.source().unwrap().to_string(), "connection reset");
/// ```
#[derive(Clone, Debug)]
pub struct ModelError {
    kind: ModelErrorKind,
    message: String,
    status: Option<u16>,
    is_outage: bool,
    is_slip: bool,
    setting: Option<Setting>,
    source: Option<Arc<Source>>,
}

/// A source is only ever read, so it does not cost the error its unwind safety.
type Source = AssertUnwindSafe<Box<dyn Error + Send + Sync>>;

/// A setting of `Providers` that an error is about. A command line has its own name for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// `Providers::api_key`.
    ApiKey,
    /// `Providers::base_url`.
    BaseUrl,
    /// `Providers::context_size`.
    ContextSize,
}

/// The class of a [`ModelError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelErrorKind {
    /// The provider is unknown, or its key or address is missing or unusable. Nothing was sent.
    Configuration,
    /// The provider rejected the key.
    Authentication,
    /// The provider rejected the request; sending it again will not help.
    Rejected,
    /// The provider asked for fewer requests.
    RateLimited,
    /// The provider could not be reached, or failed.
    ///
    /// From your own [`Model`](crate::Model), this counts as an HTTP 500 unless you give it another
    /// status. A call for a typed result then tries once more, in `Native` mode.
    Unavailable,
    /// The provider was silent for too long.
    TimedOut,
    /// The response does not follow the provider's protocol, or is too large.
    InvalidResponse,
    /// The conversation is longer than the model can read. A shorter one may work.
    ContextOverflow,
}

impl ModelError {
    /// An error that displays as `message`, which must hold no credential.
    pub fn new(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            status: None,
            is_outage: false,
            is_slip: false,
            setting: None,
            source: None,
        }
    }

    /// Records the HTTP status that the provider answered with.
    #[must_use]
    pub fn with_status(self, status: u16) -> Self {
        Self {
            status: Some(status),
            is_outage: status != 500,
            ..self
        }
    }

    /// Records the error that led to this one. It must hold no credential either.
    #[must_use]
    pub fn with_source(self, source: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self {
            source: Some(Arc::new(AssertUnwindSafe(source.into()))),
            ..self
        }
    }

    /// The class of the error.
    pub fn kind(&self) -> ModelErrorKind {
        self.kind
    }

    /// The failing HTTP status, if the provider answered with one.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    #[cfg(feature = "http")]
    pub(crate) fn about(self, setting: Option<Setting>) -> Self {
        Self { setting, ..self }
    }

    #[cfg(feature = "http")]
    pub(crate) fn into_outage(self) -> Self {
        Self {
            is_outage: true,
            ..self
        }
    }
}

impl PartialEq for ModelError {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.message, self.status) == (other.kind, &other.message, other.status)
    }
}

impl Eq for ModelError {}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        let method = match self.setting {
            None => return Ok(()),
            Some(Setting::ApiKey) => "api_key",
            Some(Setting::BaseUrl) => "base_url",
            Some(Setting::ContextSize) => "context_size",
        };
        write!(f, "; see `Providers::{method}`")
    }
}

impl Error for ModelError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&*self.source.as_ref()?.0)
    }
}

/// Whether the failure is known to have nothing to do with what the model wrote. HTTP 500 may
/// have, since local servers answer a garbled tool call with it.
pub fn is_outage(error: &ModelError) -> bool {
    error.is_outage
}

/// Whether the provider threw the model's turn away as malformed, so that another turn may do better.
pub fn is_slip(error: &ModelError) -> bool {
    error.is_slip
}

/// `error`, of which [`is_slip`] then gives this answer.
pub fn with_slip(error: ModelError, is_slip: bool) -> ModelError {
    ModelError { is_slip, ..error }
}

/// The error's message without the setting that it names, and that setting.
pub fn setting_of(error: &ModelError) -> (&str, Option<Setting>) {
    (&error.message, error.setting)
}
