//! Chooses the model for a skill.

mod route;

use std::collections::{BTreeMap, BTreeSet};

use include_skill_compiler::glob::Glob;
use include_skill_core::Skill;

pub use self::route::{Route, RouteLevel};
use crate::error::{Error, ErrorKind, Hint};

const HINTS: [(&str, &str); 6] = [
    ("haiku", "fast"),
    ("flash", "fast"),
    ("mini", "fast"),
    ("turbo", "fast"),
    ("sonnet", "coding"),
    ("opus", "reasoning"),
];
const AGENTS: [(&str, &str); 4] = [
    ("explore", "fast"),
    ("plan", "reasoning"),
    ("code", "coding"),
    ("review", "critique"),
];
const OTHERWISE: &str = "general";

/// The host's side of model routing: its roles, its models, and the providers that it allows.
///
/// ```
/// use include_skill_runtime::{RouteLevel, Router, Skill};
///
/// let skill = Skill::builder("skim", "Skim a text.").model("haiku").instructions("Skim.").build()?;
/// let route = Router::default().role("fast", "ollama/qwen3").route(&skill, "openai/gpt-5.5")?;
/// assert_eq!((route.model(), route.level()), ("ollama/qwen3", RouteLevel::Model));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Router {
    roles: BTreeMap<String, String>,
    known: Vec<String>,
    providers: BTreeSet<String>,
    hints: BTreeMap<String, String>,
    agents: BTreeMap<String, String>,
}

impl Default for Router {
    fn default() -> Self {
        let owned = |&(key, role): &(&str, &str)| (key.to_owned(), role.to_owned());
        Self {
            roles: BTreeMap::new(),
            known: Vec::new(),
            providers: BTreeSet::new(),
            hints: HINTS.iter().map(owned).collect(),
            agents: AGENTS.iter().map(owned).collect(),
        }
    }
}

impl Router {
    /// Maps a role, such as `critique`, to a `provider/name`. That allows its provider.
    #[must_use]
    pub fn role(mut self, role: impl AsRef<str>, model: impl Into<String>) -> Self {
        self.roles
            .insert(role.as_ref().to_lowercase(), model.into());
        self
    }

    /// Adds a `provider/name` that a glob in `provider_preferences` may pick, and allows its
    /// provider. Earlier ones are preferred.
    #[must_use]
    pub fn known_model(mut self, model: impl Into<String>) -> Self {
        self.known.push(model.into());
        self
    }

    /// Lets a skill choose any model of this provider, and so send data there.
    #[must_use]
    pub fn allow_provider(mut self, provider: impl Into<String>) -> Self {
        self.providers.insert(provider.into());
        self
    }

    /// Has a word in a skill's `model` field, such as `haiku`, stand for a role.
    #[must_use]
    pub fn hint(mut self, word: impl AsRef<str>, role: impl Into<String>) -> Self {
        self.hints.insert(word.as_ref().to_lowercase(), role.into());
        self
    }

    /// Has a skill's `agent` field, such as `Explore`, stand for a role.
    #[must_use]
    pub fn agent(mut self, archetype: impl AsRef<str>, role: impl Into<String>) -> Self {
        self.agents
            .insert(archetype.as_ref().to_lowercase(), role.into());
        self
    }

    /// Chooses the model for `skill` when its caller runs on `parent`. Nothing is read or sent.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Routing`] if the skill names an exact model of a provider that is not allowed.
    pub fn route(&self, skill: &Skill, parent: &str) -> Result<Route, Error> {
        self.route_with(skill, parent, &|_| false)
    }

    /// As [`route`](Self::route), also allowing the providers that are `configured`.
    pub(crate) fn route_with(
        &self,
        skill: &Skill,
        parent: &str,
        configured: &dyn Fn(&str) -> bool,
    ) -> Result<Route, Error> {
        let models = || self.models().chain([parent]);
        let allows = |provider: &str| {
            self.providers.contains(provider)
                || configured(provider)
                || models().any(|model| split(model).is_some_and(|(known, _)| known == provider))
        };
        let preferences = skill.provider_preferences();
        let preferred = preferences
            .iter()
            .filter(|preference| allows(preference.provider()))
            .find_map(|preference| {
                let wanted = format!("{}/{}", preference.provider(), preference.model());
                if !preference.model().contains(['*', '?', '[']) {
                    return Some(wanted);
                }
                // A model's id may hold a `/`, which `*` must cross.
                let flat = |name: &str| name.replace('/', "\0");
                let pattern = Glob::new(&flat(&wanted)).ok()?;
                models()
                    .find(|model| pattern.matches(&flat(model)))
                    .map(str::to_owned)
            });
        if let Some(model) = preferred {
            return Ok(Route::new(model, RouteLevel::ProviderPreferences));
        }
        let mut route = self.below_preferences(skill, parent, &allows)?;
        if !preferences.is_empty() {
            let skipped = "no entry of provider_preferences is available".to_owned();
            let notes: Vec<_> = [skipped].into_iter().chain(route.note).collect();
            route.note = Some(notes.join("; "));
        }
        Ok(route)
    }

    fn below_preferences(
        &self,
        skill: &Skill,
        parent: &str,
        allows: &dyn Fn(&str) -> bool,
    ) -> Result<Route, Error> {
        let roles = skill.model_roles();
        if !roles.is_empty() {
            return Ok(self.by_role(&roles, RouteLevel::ModelRole, parent));
        }
        if let Some(model) = skill
            .model()
            .filter(|model| !model.eq_ignore_ascii_case("inherit"))
        {
            return match split(model) {
                Some((provider, _)) if allows(provider) => Ok(Route::new(model, RouteLevel::Model)),
                Some((provider, _)) => {
                    let message = format!(
                        "skill {:?} asks for {model:?}, and the host has not allowed {provider:?}",
                        skill.name(),
                    );
                    Err(Error::new(ErrorKind::Routing, message).with_hint(Hint::Provider))
                }
                None => {
                    let hint = model.to_lowercase();
                    let mut words = hint.split(|c: char| !c.is_alphanumeric());
                    let role = words.find_map(|word| self.hints.get(word));
                    Ok(self.by_role(
                        &[role.map_or(OTHERWISE, String::as_str)],
                        RouteLevel::Model,
                        parent,
                    ))
                }
            };
        }
        Ok(match skill.agent() {
            Some(agent) => {
                let role = self.agents.get(&agent.to_lowercase());
                self.by_role(
                    &[role.map_or(OTHERWISE, String::as_str)],
                    RouteLevel::Agent,
                    parent,
                )
            }
            None => Route::new(parent, RouteLevel::Inherit),
        })
    }

    fn by_role(&self, roles: &[&str], level: RouteLevel, parent: &str) -> Route {
        let mapped = roles
            .iter()
            .find_map(|role| self.roles.get_key_value(&role.to_lowercase()));
        match mapped {
            Some((role, model)) => Route {
                role: Some(role.clone()),
                ..Route::new(model, level)
            },
            None => Route {
                note: Some(format!(
                    "{level} asks for {}, which is not mapped",
                    roles.join(" or ")
                )),
                ..Route::new(parent, RouteLevel::Inherit)
            },
        }
    }

    pub(crate) fn models(&self) -> impl Iterator<Item = &str> {
        self.known
            .iter()
            .chain(self.roles.values())
            .map(String::as_str)
    }
}

fn split(model: &str) -> Option<(&str, &str)> {
    model
        .split_once('/')
        .filter(|(provider, name)| !provider.is_empty() && !name.is_empty())
}

/// Checks a model's name that came from the host.
pub(crate) fn check(model: &str) -> Result<(), Error> {
    let message = || format!("model {model:?} is not of the form `provider/name`");
    split(model)
        .map(drop)
        .ok_or_else(|| Error::configuration(message()))
}
