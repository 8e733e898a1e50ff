//! Which providers there are, where, and what each speaks. genai knows all but the main ones.

#[cfg(feature = "providers")]
use genai::adapter::AdapterKind;

/// How a provider is spoken to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Protocol {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
    #[cfg(feature = "providers")]
    ThroughGenai(AdapterKind),
}

#[derive(Clone, Copy)]
pub(super) struct Provider {
    pub(super) name: &'static str,
    /// The environment variable that holds its key.
    pub(super) variable: Option<&'static str>,
    address: Address,
}

#[derive(Clone, Copy)]
enum Address {
    Fixed(&'static str),
    /// It may depend on the environment, as a region does.
    #[cfg(feature = "providers")]
    FromGenai(AdapterKind),
}

const OPENAI: &str = "https://api.openai.com/v1/";
const ANTHROPIC: &str = "https://api.anthropic.com/v1/";
const GEMINI: &str = "https://generativelanguage.googleapis.com/v1beta/";

/// genai has the address of Cohere's own protocol. This is Cohere's Chat Completions.
const COHERE: &str = "https://api.cohere.ai/compatibility/v1/";

const MAIN: [(&str, Option<&str>, &str); 6] = [
    ("openai", Some("OPENAI_API_KEY"), OPENAI),
    ("openai_resp", Some("OPENAI_API_KEY"), OPENAI),
    ("anthropic", Some("ANTHROPIC_API_KEY"), ANTHROPIC),
    ("gemini", Some("GEMINI_API_KEY"), GEMINI),
    ("ollama", None, "http://localhost:11434/"),
    ("cohere", Some("COHERE_API_KEY"), COHERE),
];

/// The name that a provider has here, if it commonly goes by another.
pub(super) fn canonical(provider: &str) -> &str {
    match provider {
        "google" => "gemini",
        "openrouter" => "open_router",
        other => other,
    }
}

impl Provider {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let all = MAIN.into_iter().map(|(name, variable, address)| Self {
            name,
            variable,
            address: Address::Fixed(address),
        });
        #[cfg(feature = "providers")]
        let all = all.chain(AdapterKind::all().iter().filter_map(|&kind| {
            let name = kind.as_lower_str();
            MAIN.iter().all(|main| main.0 != name).then_some(Self {
                name,
                variable: kind.default_key_env_name(),
                address: Address::FromGenai(kind),
            })
        }));
        all
    }

    /// genai is never left to guess: it would send a name that it does not know to Ollama.
    pub(super) fn named(name: &str) -> Result<Self, String> {
        Self::all().find(|known| known.name == name).ok_or_else(|| {
            let problem = if cfg!(feature = "providers") {
                "no such provider"
            } else {
                "no such provider without genai, which the feature `providers` adds"
            };
            let names = Vec::from_iter(Self::all().map(|known| known.name)).join(", ");
            format!(
                "{problem}; use `openai/NAME` and a base URL for any Chat Completions server, \
                 or one of {names}"
            )
        })
    }

    pub(super) fn protocol(self, model: &str) -> Protocol {
        match (self.name, self.address) {
            ("openai", _) if prefers_responses(model) => Protocol::Responses,
            ("openai_resp", _) => Protocol::Responses,
            ("vertex", _) if model.starts_with("claude") => Protocol::Anthropic,
            ("opencode_go", _) if model.to_lowercase().starts_with("minimax-") => {
                Protocol::Anthropic
            }
            ("anthropic" | "minimax", _) => Protocol::Anthropic,
            ("gemini" | "vertex", _) => Protocol::Gemini,
            ("ollama" | "ollama_cloud", _) => Protocol::Ollama,
            // A second kind of Bedrock exists if the host turns on a feature of genai.
            #[cfg(feature = "providers")]
            (name, Address::FromGenai(kind))
                if name == "gemini_ix" || name.starts_with("bedrock") =>
            {
                Protocol::ThroughGenai(kind)
            }
            _ => Protocol::Chat,
        }
    }

    pub(super) async fn public_address(self) -> Result<String, String> {
        match self.address {
            Address::Fixed(address) => Ok(address.to_owned()),
            #[cfg(feature = "providers")]
            Address::FromGenai(kind) => {
                let (config, model) = (
                    genai::ClientConfig::default(),
                    genai::ModelIden::new(kind, "any"),
                );
                match config.resolve_service_target(model).await {
                    Ok(service) => Ok(service.endpoint.base_url().to_owned()),
                    Err(error) => Err(error.to_string()),
                }
            }
        }
    }
}

/// Whether the name is that of a model which OpenAI serves.
pub(super) fn is_openais(model: &str) -> bool {
    let families = ["gpt", "chatgpt", "o1", "o3", "o4", "codex", "computer-use"];
    families.iter().any(|family| model.starts_with(family)) && !model.starts_with("gpt-oss")
}

/// Whether OpenAI serves this model, a reasoning one, best or only through the Responses API.
pub(super) fn prefers_responses(model: &str) -> bool {
    let version = model.strip_prefix("gpt-").and_then(|rest| {
        let major = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        major.parse::<u32>().ok()
    });
    let kinds = ["-pro", "codex", "-research", "computer-use", "daybreak"];
    // Azure writes 3.5 as `gpt-35`.
    matches!(version, Some(5..35))
        || (is_openais(model) && kinds.iter().any(|kind| model.contains(kind)))
}
