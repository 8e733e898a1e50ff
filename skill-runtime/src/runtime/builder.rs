//! Sets up a runtime.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use include_skill_core::{Skill, SkillSet};
use include_skill_sandbox::Secrets;

use super::{Runtime, powers};
use crate::error::{Error, ErrorKind};
use crate::event::Event;
use crate::limits::Limits;
use crate::model::{Model, ToolCall};
use crate::policy::BASH;
use crate::routing::{self, Router};
use crate::session::{Config, ResultMode, Settings, Shell};
use crate::skills::discovery::{self, Discovery};
use crate::skills::{Entry, Registry, Source};
use crate::tools::host::Tool;
use crate::tools::{self, AnyTool};
use crate::workspace::WorkspaceConfig;

/// Sets up a [`Runtime`]. By default a model can use skills and their scripts, and nothing else.
///
/// ```
/// use include_skill_runtime::{Limits, Runtime, Skill};
///
/// let tea = Skill::builder("tea", "Brews tea.").instructions("Steep it for 3 minutes.").build()?;
/// let runtime = Runtime::builder()
///     .model("anthropic/claude-opus-5-5")
///     .role("fast", "openai/gpt-5-mini")
///     .skill(tea)
///     .allow_read()
///     .limits(Limits::default().turns(10))
///     .build()?;
/// assert!(runtime.skills().get("tea").is_some());
///
/// // A model is written `provider/name`.
/// assert!(Runtime::builder().model("gpt-5.5").build().is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct RuntimeBuilder {
    settings: Settings,
    skills: Vec<Skill>,
    places: Vec<Discovery>,
    router: Router,
    roles: Vec<(String, String)>,
    provider: Option<Box<dyn Model>>,
    /// The built-in tools that the host granted, by name.
    pub(super) granted: BTreeMap<String, AnyTool>,
    host_tools: Vec<Tool>,
    pub(super) workspace: WorkspaceConfig,
}

impl RuntimeBuilder {
    /// Sets the default model, as `provider/name`.
    pub fn model(mut self, model: impl Into<String>) -> Self {
        self.settings.model = Some(model.into());
        self
    }

    /// Maps a role that skills ask for, such as `fast` or `critique`, to a model.
    pub fn role(mut self, role: impl Into<String>, model: impl Into<String>) -> Self {
        self.roles.push((role.into(), model.into()));
        self
    }

    /// Sets the rest of routing. [`role`](Self::role) adds to it.
    pub fn router(self, router: Router) -> Self {
        Self { router, ..self }
    }

    /// Sets what answers requests, for every model: providers that you configured, a
    /// [`ScriptedModel`](crate::testing::ScriptedModel), or your own [`Model`].
    pub fn provider(self, provider: impl Model) -> Self {
        Self {
            provider: Some(Box::new(provider)),
            ..self
        }
    }

    /// Registers a skill, and so trusts it.
    pub fn skill(self, skill: impl Into<Skill>) -> Self {
        self.skills([skill])
    }

    /// Registers skills, such as a [`SkillSet`], and so trusts them.
    pub fn skills(mut self, skills: impl IntoIterator<Item = impl Into<Skill>>) -> Self {
        self.skills.extend(skills.into_iter().map(Into::into));
        self
    }

    /// Adds a place to look for more skills. Registered ones come first.
    pub fn discover(mut self, place: Discovery) -> Self {
        self.places.push(place);
        self
    }

    /// Sets the start of the system prompt, in forks too. The catalog follows it.
    pub fn system(mut self, system: impl Into<String>) -> Self {
        self.settings.system = Some(system.into());
        self
    }

    /// Sets the sampling temperature, which is otherwise the provider's.
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.settings.temperature = Some(temperature);
        self
    }

    /// Limits the tokens of one reply, which is otherwise left to the provider.
    pub fn max_tokens(mut self, max_tokens: u32) -> Self {
        self.settings.max_tokens = Some(max_tokens);
        self
    }

    /// Sets how a typed result is asked for.
    pub fn result_mode(mut self, mode: ResultMode) -> Self {
        self.settings.result_mode = mode;
        self
    }

    /// Sets the bounds on each call.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.settings.limits = limits;
        self
    }

    /// Adds a tool of the host.
    pub fn tool(mut self, tool: Tool) -> Self {
        self.host_tools.push(tool);
        self
    }

    /// Sets whether `` !`command` `` in a trusted skill's instructions is run.
    pub fn shell(mut self, shell: Shell) -> Self {
        self.settings.shell = shell;
        self
    }

    /// Asks `approver` before each tool call that the scope and the guards let through.
    ///
    /// It sees the arguments as hooks left them. The model gets the reason for a refusal.
    /// If a guard answered `ask`, [`ToolCall::ask_reason`] says why.
    ///
    /// ```
    /// # use include_skill_runtime::Runtime;
    /// let runtime = Runtime::builder()
    ///     .approve(|call| async move {
    ///         match call.ask_reason() {
    ///             Some(reason) => Err(format!("nobody is here to answer {reason}")),
    ///             None => Ok(()),
    ///         }
    ///     })
    ///     .build()?;
    /// # Ok::<(), include_skill_runtime::Error>(())
    /// ```
    pub fn approve<F>(mut self, approver: impl Fn(ToolCall) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), String>> + Send + 'static,
    {
        self.settings.approver = Some(Arc::new(move |call| Box::pin(approver(call))));
        self
    }

    /// Has a guard deny the tool call when it crashes: when it exits with any code but 0.
    ///
    /// Otherwise, as in other agents, only code 2 denies, and code 1 gives a warning.
    pub fn strict_guards(mut self) -> Self {
        self.settings.strict_guards = true;
        self
    }

    /// Reads `allowed-tools` as Claude Code does, where it takes no tool away. A skill then has all
    /// that you granted, but for its `disallowed-tools` and what its guards deny.
    pub fn allow_unlisted_tools(mut self) -> Self {
        self.settings.allows_unlisted = true;
        self
    }

    /// Calls `observer` with each event of every session. It runs inline, so keep it quick.
    pub fn on_event(mut self, observer: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.settings.observer = Some(Arc::new(observer));
        self
    }

    /// Checks the settings and runs discovery. No model is called and nothing is written.
    ///
    /// # Errors
    ///
    /// [`Configuration`](crate::ErrorKind::Configuration) for a model that is not `provider/name`,
    /// two skills or tools of one name, or a workspace, readable path or variable that cannot be used.
    pub fn build(self) -> Result<Runtime, Error> {
        let roles = self.roles.into_iter();
        let router = roles.fold(self.router, |router, (role, model)| {
            router.role(role, model)
        });
        router
            .models()
            .chain(self.settings.model.as_deref())
            .try_for_each(routing::check)?;

        let registered = SkillSet::new(self.skills)
            .map_err(|error| Error::wrap(ErrorKind::Configuration, error))?;
        let entry = |skill: Skill| (skill.name().to_owned(), Entry::new(skill, Source::Trusted));
        let mut entries = registered.into_iter().map(entry).collect();
        let (findings, origins) = discovery::search(self.places, &mut entries);

        let registry = Registry::new(entries, self.settings.limits.catalog)?;
        let mut workspace = WorkspaceConfig {
            limits: self.settings.limits,
            trusted: Arc::new(registry.trusted()),
            origins: Arc::new(origins),
            ..self.workspace
        };
        powers::check(&mut workspace)?;
        let provider = self.provider.unwrap_or_else(default_provider);
        let stored = Secrets::for_storage(provider.keys())
            .map_err(|error| Error::caused(ErrorKind::Configuration, "cannot mask a key", error))?;
        Ok(Runtime(Arc::new(Config {
            tools: all_tools(self.granted.into_values(), self.host_tools)?,
            registry,
            provider: provider.into(),
            stored: Arc::new(stored),
            workspace: Arc::new(workspace),
            settings: self.settings,
            findings,
            router,
        })))
    }
}

fn all_tools(
    granted: impl Iterator<Item = AnyTool>,
    of_host: Vec<Tool>,
) -> Result<Vec<AnyTool>, Error> {
    // `Bash(..)` rules could not be enforced on another tool of that name.
    if of_host
        .iter()
        .any(|tool| tool.definition.name().eq_ignore_ascii_case(BASH))
    {
        return Err(Error::configuration(
            "the tool name `Bash` is taken; use `allow_bash`",
        ));
    }
    let mut all = vec![
        AnyTool::new(tools::activate::Activate),
        AnyTool::new(tools::read_resource::ReadResource),
        AnyTool::new(tools::run_script::RunScript),
    ];
    all.extend(granted.chain(of_host.into_iter().map(AnyTool::new)));
    tools::check_names(&all).map(|()| all)
}

fn default_provider() -> Box<dyn Model> {
    #[cfg(feature = "http")]
    return Box::new(crate::model::Providers::new());
    #[cfg(not(feature = "http"))]
    Box::new(Absent)
}

/// Fails when it is first asked, since a host with its own loop may never ask.
#[cfg(not(feature = "http"))]
struct Absent;

#[cfg(not(feature = "http"))]
impl Model for Absent {
    fn complete<'a>(&'a self, _: &'a crate::model::Request) -> crate::model::ModelFuture<'a> {
        use crate::model::{ModelError, ModelErrorKind};
        let message =
            "no provider: enable the `providers` feature, or call `RuntimeBuilder::provider`";
        Box::pin(async move { Err(ModelError::new(ModelErrorKind::Configuration, message)) })
    }
}

impl fmt::Debug for RuntimeBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RuntimeBuilder")
            .field("model", &self.settings.model)
            .finish_non_exhaustive()
    }
}
