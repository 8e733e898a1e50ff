//! From `provider/name` to a protocol, an address and a key. genai is never left to guess: it
//! would send a name that it does not know to Ollama.

use std::collections::BTreeMap;
use std::env;

use genai::ModelIden;
use genai::adapter::AdapterKind;
use reqwest::Url;

use super::failure::Failure;
use super::protocols::Protocol;
use crate::{ModelError, ModelErrorKind, Setting};

/// genai speaks Cohere's own protocol without tools. This is Cohere's Chat Completions.
const COHERE: &str = "https://api.cohere.ai/compatibility/v1/";

/// What the host set for one provider.
#[derive(Clone, Default)]
pub(super) struct Account {
    pub(super) base_url: Option<String>,
    pub(super) key: Option<String>,
    pub(super) context_size: Option<u32>,
}

/// genai's name for a provider that commonly goes by another.
pub(super) fn canonical(provider: &str) -> &str {
    match provider {
        "google" => "gemini",
        "openrouter" => "open_router",
        other => other,
    }
}

/// Where one request goes.
pub(super) struct Target<'a> {
    pub(super) model: &'a str,
    pub(super) name: &'a str,
    pub(super) provider: AdapterKind,
    pub(super) protocol: Protocol,
    pub(super) context_size: Option<u32>,
    pub(super) key: Option<String>,
    base_url: Option<Url>,
}

impl<'a> Target<'a> {
    pub(super) fn resolve(
        model: &'a str,
        accounts: &BTreeMap<String, Account>,
    ) -> Result<Self, ModelError> {
        let unusable = |problem: &str, setting| {
            let message = format!("cannot use the model `{}`: {problem}", model.escape_debug());
            ModelError::new(ModelErrorKind::Configuration, message).about(setting)
        };
        let (provider, name) = model
            .split_once('/')
            .filter(|(_, name)| is_model_name(name))
            .ok_or_else(|| {
                unusable(
                    "write it as `provider/name`, such as `openai/gpt-5.5`",
                    None,
                )
            })?;
        let account = accounts
            .get(canonical(provider))
            .cloned()
            .unwrap_or_default();
        let provider = provider_named(canonical(provider)).map_err(|why| unusable(&why, None))?;
        let protocol = protocol_of(provider, name);
        let base_url = account
            .base_url
            .map(|url| parse_base_url(&url, provider))
            .transpose()
            .map_err(|why| unusable(&why, Some(Setting::BaseUrl)))?;
        if account.context_size.is_some() && protocol != Protocol::Ollama {
            let problem = "only Ollama takes a context size";
            return Err(unusable(problem, Some(Setting::ContextSize)));
        }

        let variable = provider.default_key_env_name();
        let key = account.key.or_else(|| env::var(variable?).ok());
        let key = key
            .map(|key| key.trim().to_owned())
            .filter(|key| !key.is_empty());
        match (&key, variable) {
            (None, Some(variable)) if base_url.is_none() => Err(unusable(
                &format!("{variable} is not set"),
                Some(Setting::ApiKey),
            )),
            (Some(key), _) if key.contains(char::is_control) => {
                Err(unusable("its key holds a control character", None))
            }
            _ => Ok(Self {
                model,
                name,
                provider,
                protocol,
                context_size: account.context_size,
                key,
                base_url,
            }),
        }
    }

    /// The host's base URL, or else the provider's public one. Its path ends in a slash.
    pub(super) async fn base_url(&self, genai: &genai::Client) -> Result<Url, Failure> {
        let public = match (&self.base_url, self.provider) {
            (Some(url), _) => return Ok(url.clone()),
            (None, AdapterKind::Cohere) => COHERE.to_owned(),
            (None, provider) => {
                let service = genai.resolve_service_target(ModelIden::new(provider, self.name));
                service.await?.endpoint.base_url().to_owned()
            }
        };
        parse_base_url(&public, self.provider)
            .map_err(|problem| Failure::new(ModelErrorKind::Configuration, problem))
    }

    /// Whether OpenAI answers in the end, as opposed to a server that only speaks its protocol.
    pub(super) fn is_openai_model(&self) -> bool {
        let maker = AdapterKind::from_model(self.name);
        self.base_url.is_none()
            || matches!(maker, Ok(AdapterKind::OpenAI | AdapterKind::OpenAIResp))
    }

    /// Changes to Chat Completions if Responses was only our guess at what a gateway speaks.
    pub(super) fn fall_back_to_chat(&mut self) -> bool {
        let was_a_guess = self.provider == AdapterKind::OpenAI
            && self.protocol == Protocol::Responses
            && self.base_url.is_some();
        if was_a_guess {
            self.protocol = Protocol::Chat;
        }
        was_a_guess
    }
}

fn protocol_of(provider: AdapterKind, name: &str) -> Protocol {
    match provider {
        AdapterKind::OpenAI if prefers_responses(name) => Protocol::Responses,
        AdapterKind::OpenAIResp => Protocol::Responses,
        AdapterKind::Vertex if name.starts_with("claude") => Protocol::Anthropic,
        AdapterKind::OpenCodeGo if name.to_lowercase().starts_with("minimax-") => {
            Protocol::Anthropic
        }
        AdapterKind::Anthropic | AdapterKind::MiniMax => Protocol::Anthropic,
        AdapterKind::Gemini | AdapterKind::Vertex => Protocol::Gemini,
        AdapterKind::Ollama | AdapterKind::OllamaCloud => Protocol::Ollama,
        AdapterKind::GeminiIx => Protocol::ThroughGenai,
        // The second kind of Bedrock exists only if the host turns on a feature of genai.
        _ if provider.as_lower_str().starts_with("bedrock") => Protocol::ThroughGenai,
        _ => Protocol::Chat,
    }
}

/// Whether OpenAI serves this model, a reasoning one, best or only through the Responses API.
pub(super) fn prefers_responses(name: &str) -> bool {
    matches!(AdapterKind::from_model(name), Ok(AdapterKind::OpenAIResp))
}

/// A skill may supply the name, and some protocols put it in the URL. genai reads `::` as routing.
fn is_model_name(name: &str) -> bool {
    let special = |c: char| c.is_control() || matches!(c, '?' | '#' | '%' | '\\');
    !name.is_empty() && !name.contains(special) && !name.contains("..") && !name.contains("::")
}

fn provider_named(provider: &str) -> Result<AdapterKind, String> {
    let known = AdapterKind::all();
    known.iter().copied().find(|kind| kind.as_lower_str() == provider).ok_or_else(|| {
        let names: Vec<_> = known.iter().map(AdapterKind::as_lower_str).collect();
        format!(
            "no such provider; use `openai/NAME` and a base URL for any Chat Completions server, \
             or one of {}",
            names.join(", ")
        )
    })
}

fn parse_base_url(text: &str, provider: AdapterKind) -> Result<Url, String> {
    // The message leaves the URL out, since it may hold a password.
    let mut url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("its base URL must be like `http://127.0.0.1:8080/v1`")?;
    let path = match url.path().trim_end_matches('/') {
        // Anthropic's own clients take the address without the version.
        path if provider == AdapterKind::Anthropic && !path.ends_with("/v1") => {
            format!("{path}/v1/")
        }
        path => format!("{path}/"),
    };
    url.set_path(&path);
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target<'a>(model: &'a str, base_url: Option<&str>, key: &str) -> Result<Target<'a>, String> {
        let account = Account {
            base_url: base_url.map(Into::into),
            key: Some(key.into()),
            context_size: None,
        };
        let provider = canonical(model.split('/').next().unwrap());
        Target::parse(model, &[(provider.to_owned(), account)].into())
    }

    #[test]
    fn the_provider_and_the_name_choose_the_protocol() {
        for (model, base_url, protocol) in [
            ("openai/gpt-5.5", None, Protocol::Responses),
            (
                "openai/gpt-5.5",
                Some("http://127.0.0.1"),
                Protocol::Responses,
            ),
            ("openai/never-heard-of-it", None, Protocol::Chat),
            ("google/gemini-2.5-pro", None, Protocol::Gemini),
            ("vertex/claude-opus-5-5", None, Protocol::Anthropic),
            ("openrouter/anthropic/claude-opus-5-5", None, Protocol::Chat),
        ] {
            assert_eq!(
                target(model, base_url, "key").unwrap().protocol,
                protocol,
                "{model}"
            );
        }
    }

    #[tokio::test]
    async fn every_provider_has_a_public_address() {
        let genai = genai::Client::builder().build().unwrap();
        for provider in AdapterKind::all() {
            let model = format!("{}/name", provider.as_lower_str());
            let url = target(&model, None, "key").unwrap().base_url(&genai).await;
            let url = url.ok().unwrap();
            assert!(url.has_host() && url.path().ends_with('/'), "{url}");
            assert_eq!(url.as_str() == COHERE, *provider == AdapterKind::Cohere);
        }
    }

    #[test]
    fn mistakes_are_named_before_anything_is_sent() {
        for (model, base_url, key, problem) in [
            (
                "anthropic/claude-opus-5-5",
                None,
                " ",
                "ANTHROPIC_API_KEY is not set",
            ),
            ("gpt-5.5", None, "key", "`provider/name`"),
            ("openai/", None, "key", "`provider/name`"),
            ("gemini/../files?", None, "key", "`provider/name`"),
            ("opnai/gpt-5.5", None, "key", "no such provider"),
            ("openai/local", Some("localhost:8080"), "key", "base URL"),
            ("openai/gpt-5.5", None, "a\nb", "control character"),
        ] {
            let message = target(model, base_url, key).err().unwrap();
            assert!(message.contains(problem), "{model}: {message}");
        }
    }
}
