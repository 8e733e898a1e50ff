//! The way out of a failure, as data.

use std::fmt;

use include_skill_model::Setting;
use serde::Serialize;

/// What the host could change so that a failure does not come again.
///
/// It displays as advice that names this crate's methods. A program with settings of its own can
/// name those in their place.
///
/// ```
/// use include_skill_runtime::{Hint, Runtime};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), include_skill_runtime::Error> {
/// let mut session = Runtime::builder().build()?.session().await?;
/// let error = session.prompt("Hello.").await.unwrap_err();
///
/// assert_eq!(error.to_string(), "no model is set; name one with `RuntimeBuilder::model`");
/// assert_eq!((error.problem(), error.hint()), ("no model is set", Some(&Hint::Model)));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Hint {
    /// Name a model.
    Model,
    /// Allow the provider that a skill asks for, or override the skill.
    Provider,
    /// Give the provider a key.
    ApiKey,
    /// Correct the provider's address.
    BaseUrl,
    /// Change the size of the model's context.
    ContextSize,
    /// Allow a longer reply.
    MaxTokens,
    /// Allow a call more turns.
    Turns,
    /// Allow a call more time.
    Time,
    /// Allow a call more tokens.
    Tokens,
    /// Shorten the session.
    DropTurns,
    /// Trust the skill.
    Trust,
    /// Grant the tool of this name.
    Tool(String),
    /// Let a skill use the tools that its `allowed-tools` leaves out.
    UnlistedTools,
    /// Run shell lines.
    Shell,
    /// Run processes without the sandbox.
    Unconfined,
    /// Grant the network.
    Network,
    /// Make git's hooks and settings writable.
    GitConfig,
    /// Grant reading of this path.
    Readable(String),
    /// Grant writing to this path.
    Writable(String),
    /// Allow a process more time.
    ProcessTime,
    /// Allow a process more memory.
    Memory,
    /// Allow more processes at once.
    Processes,
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Model => "name one with `RuntimeBuilder::model`",
            Self::Provider => {
                "allow it with `Router::allow_provider`, or give the call a model with \
                 `Invocation::model`"
            }
            Self::ApiKey => "see `Providers::api_key`",
            Self::BaseUrl => "see `Providers::base_url`",
            Self::ContextSize => "see `Providers::context_size`",
            Self::MaxTokens => "raise `RuntimeBuilder::max_tokens` or ask for less",
            Self::Turns => "raise `Limits::turns`",
            Self::Time => "raise `Limits::time`",
            Self::Tokens => "raise `Limits::tokens`",
            Self::DropTurns => "shorten it with `Session::drop_turns`",
            Self::Trust => "trust its place with `Discovery::trusted`",
            Self::Tool(_) => "grant it with one of the `allow_` methods, or `RuntimeBuilder::tool`",
            Self::UnlistedTools => "use `RuntimeBuilder::allow_unlisted_tools`",
            Self::Shell => "turn it on with `RuntimeBuilder::shell`",
            Self::Unconfined => "to run them unconfined, use `LocalExecutor::unconfined()`",
            Self::Network => "use `RuntimeBuilder::allow_network`",
            Self::GitConfig => "to leave them writable, use `RuntimeBuilder::allow_git_config`",
            Self::Readable(_) => "grant it with `RuntimeBuilder::readable`",
            Self::Writable(_) => "grant it with `RuntimeBuilder::writable`",
            Self::ProcessTime => "raise `RuntimeBuilder::process_timeout`",
            Self::Memory => "raise `Limits::memory`",
            Self::Processes => "raise `Limits::processes`",
        })
    }
}

impl Hint {
    pub(crate) fn of_setting(setting: Setting) -> Self {
        match setting {
            Setting::ApiKey => Self::ApiKey,
            Setting::BaseUrl => Self::BaseUrl,
            Setting::ContextSize => Self::ContextSize,
        }
    }
}
