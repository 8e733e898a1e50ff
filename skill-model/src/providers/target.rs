//! From `provider/name` to a protocol, an address and a key.

use std::collections::BTreeMap;
use std::env;

use reqwest::Url;

use super::directory::{Protocol, Provider, canonical, is_openais};
use crate::{ModelError, ModelErrorKind, Setting};

/// What the host set for one provider.
#[derive(Clone, Default)]
pub(super) struct Account {
    pub(super) base_url: Option<String>,
    pub(super) key: Option<String>,
    pub(super) context_size: Option<u32>,
}

/// Where one request goes.
pub(super) struct Target<'a> {
    pub(super) model: &'a str,
    pub(super) name: &'a str,
    pub(super) provider: Provider,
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
        let provider = Provider::named(canonical(provider)).map_err(|why| unusable(&why, None))?;
        let protocol = provider.protocol(name);
        let base_url = account
            .base_url
            .map(|url| parse_base_url(&url, provider))
            .transpose()
            .map_err(|why| unusable(&why, Some(Setting::BaseUrl)))?;
        if account.context_size.is_some() && protocol != Protocol::Ollama {
            let problem = "only Ollama takes a context size";
            return Err(unusable(problem, Some(Setting::ContextSize)));
        }

        let variable = provider.variable;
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
    pub(super) async fn base_url(&self) -> Result<Url, String> {
        match &self.base_url {
            Some(url) => Ok(url.clone()),
            None => parse_base_url(&self.provider.public_address().await?, self.provider),
        }
    }

    /// Whether OpenAI answers in the end, as opposed to a server that only speaks its protocol.
    pub(super) fn is_openai(&self) -> bool {
        matches!(self.provider.name, "openai" | "openai_resp")
            && (self.base_url.is_none() || is_openais(self.name))
    }

    /// Changes to Chat Completions if Responses was only our guess at what a gateway speaks.
    pub(super) fn fall_back_to_chat(&mut self) -> bool {
        let was_a_guess = self.provider.name == "openai"
            && self.protocol == Protocol::Responses
            && self.base_url.is_some();
        if was_a_guess {
            self.protocol = Protocol::Chat;
        }
        was_a_guess
    }
}

/// A skill may supply the name, and some protocols put it in the URL. genai reads `::` as routing.
fn is_model_name(name: &str) -> bool {
    let special = |c: char| c.is_control() || matches!(c, '?' | '#' | '%' | '\\');
    !name.is_empty() && !name.contains(special) && !name.contains("..") && !name.contains("::")
}

fn parse_base_url(text: &str, provider: Provider) -> Result<Url, String> {
    // The message leaves the URL out, since it may hold a password.
    let mut url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("its base URL must be like `http://127.0.0.1:8080/v1`")?;
    let path = match url.path().trim_end_matches('/') {
        // Anthropic's own clients take the address without the version.
        path if provider.name == "anthropic" && !path.ends_with("/v1") => {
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
        Target::resolve(model, &[(provider.to_owned(), account)].into())
            .map_err(|error| error.to_string())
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
            ("openai/o3-pro", None, Protocol::Responses),
            ("openai/o1-pro-2025-03-19", None, Protocol::Responses),
            ("openai/o4-mini-deep-research", None, Protocol::Responses),
            ("openai/o3", None, Protocol::Chat),
            ("openai/gpt-4o", None, Protocol::Chat),
            ("openai/deepseek-v4-pro", None, Protocol::Chat),
            ("google/gemini-2.5-pro", None, Protocol::Gemini),
            #[cfg(feature = "providers")]
            ("vertex/claude-opus-5-5", None, Protocol::Anthropic),
            #[cfg(feature = "providers")]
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
        for provider in Provider::all() {
            let model = format!("{}/name", provider.name);
            let url = target(&model, None, "key")
                .unwrap()
                .base_url()
                .await
                .unwrap();
            assert!(url.has_host() && url.path().ends_with('/'), "{url}");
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
            #[cfg(not(feature = "providers"))]
            ("groq/any", None, "key", "the feature `providers`"),
            ("opnai/gpt-5.5", None, "key", "no such provider"),
            ("openai/local", Some("localhost:8080"), "key", "base URL"),
            ("openai/gpt-5.5", None, "a\nb", "control character"),
        ] {
            let message = target(model, base_url, key).err().unwrap();
            assert!(message.contains(problem), "{model}: {message}");
        }
    }
}
