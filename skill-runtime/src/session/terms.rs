//! The terms of a call: its model and its tools, and the request that follows from them.

use super::Config;
use super::state::Conversation;
use super::step::with_context;
use super::typed::TypedResult;
use crate::error::Error;
use crate::event::{EventKind, Reporter};
use crate::model::{Request, ToolDefinition};
use crate::policy::scope::{self, Scope};
use crate::policy::{BASH, ToolName};
use crate::routing::{Route, RouteLevel};
use crate::skills::{Entry, VisibleSkills};
use crate::tools::activate::ACTIVATE;
use crate::tools::result::{GIVE_UP, SUBMIT};
use crate::tools::{AnyTool, Offer};

const SKILLS: &str = "These skills hold instructions for particular tasks. When one fits the \
                      task, call activate_skill with its name before you begin.";

/// How deep subagents may nest.
const DEEPEST: u32 = 3;

#[derive(Clone)]
pub(super) struct Terms {
    pub(super) route: Route,
    pub(super) scope: Scope,
    /// The programs that the host granted to this call and its forks.
    commands: Vec<AnyTool>,
    /// The skill that was called.
    called: Option<Entry>,
    in_fork: bool,
    /// How many subagents this runs within.
    depth: u32,
}

impl Terms {
    /// The terms of a call that is in no skill yet. A `model` beats whatever skills ask for.
    pub(super) fn new(config: &Config, model: Option<&str>, commands: Vec<AnyTool>) -> Self {
        let default = config.settings.model.as_deref().unwrap_or_default();
        Self {
            route: match model {
                Some(model) => Route::new(model, RouteLevel::Call),
                None => Route::new(default, RouteLevel::Inherit),
            },
            scope: Scope::default().allowing_unlisted(config.settings.allows_unlisted),
            commands,
            called: None,
            in_fork: false,
            depth: 0,
        }
    }

    /// The terms inside a skill that is called under these.
    pub(super) fn enter(
        &self,
        entry: &Entry,
        config: &Config,
        reporter: &Reporter,
    ) -> Result<Self, Error> {
        let configured = |provider: &str| config.provider.is_configured(provider);
        let route = match self.route.level() {
            RouteLevel::Call => self.route.clone(),
            _ => config
                .router
                .route_with(&entry.skill, self.route.model(), &configured)?,
        };
        reporter.emit(EventKind::ModelRouted {
            skill: entry.name().to_owned(),
            route: route.clone(),
        });
        let for_result = [SUBMIT, GIVE_UP].map(|name| ToolName {
            name,
            alias: None,
            files: None,
        });
        let tools: Vec<_> = self
            .tools(config)
            .map(AnyTool::name)
            .chain(for_result)
            .collect();
        for note in scope::review(entry, &tools) {
            reporter.warn(note);
        }
        Ok(Self {
            route,
            scope: self.scope.within(entry),
            commands: self.commands.clone(),
            called: Some(entry.clone()),
            in_fork: self.in_fork || entry.skill.is_fork(),
            depth: self.depth,
        })
    }

    /// The same terms, one level down.
    pub(super) fn for_subagent(&self) -> Result<Self, String> {
        if self.depth == DEEPEST {
            return Err(format!(
                "subagents nest {DEEPEST} deep at most; do the work yourself"
            ));
        }
        Ok(Self {
            in_fork: true,
            depth: self.depth + 1,
            ..self.clone()
        })
    }

    pub(super) fn skills<'a>(
        &'a self,
        config: &'a Config,
        conversation: &'a Conversation,
    ) -> VisibleSkills<'a> {
        VisibleSkills {
            registry: &config.registry,
            active: &conversation.active,
            called: self.called.as_ref(),
            in_fork: self.in_fork,
        }
    }

    /// The runtime's tools and the call's commands, in scope or not.
    pub(super) fn tools<'a>(&'a self, config: &'a Config) -> impl Iterator<Item = &'a AnyTool> {
        config.tools.iter().chain(&self.commands)
    }

    /// The next request, but for its messages.
    pub(super) fn request(
        &self,
        config: &Config,
        conversation: &Conversation,
        typed: Option<&TypedResult>,
    ) -> Request {
        let (settings, skills) = (&config.settings, self.skills(config, conversation));
        let for_result = typed.into_iter().flat_map(TypedResult::offered_tools);
        let tools: Vec<ToolDefinition> = self
            .tools(config)
            .map(|tool| (tool, (tool.offer)(skills)))
            .chain(for_result.map(|tool| (tool, Offer::Exempt)))
            .filter(|&(tool, offer)| {
                offer != Offer::Never && self.scope.offers(tool.name(), offer == Offer::Exempt)
            })
            .map(|(tool, _)| with_limits(tool, config))
            .collect();

        let mut system: Vec<&str> = settings.system.as_deref().into_iter().collect();
        if tools.iter().any(|tool| tool.name() == ACTIVATE) {
            system.extend([SKILLS, skills.catalog()]);
        }
        let instruction = typed.map(TypedResult::instruction);
        system.extend(instruction.as_deref());
        let request = Request::new(self.route.model(), Vec::new())
            .with_system(with_context(system.join("\n\n"), &conversation.context).trim_start())
            .with_tools(tools)
            .with_temperature(settings.temperature)
            .with_max_tokens(settings.max_tokens);
        match typed {
            Some(typed) => typed.constrain(request),
            None => request,
        }
    }
}

/// The tool's definition, which tells the limits if it runs a command line or a script.
fn with_limits(tool: &AnyTool, config: &Config) -> ToolDefinition {
    let (definition, name) = (&*tool.definition, tool.name());
    if name.alias.unwrap_or(name.name) != BASH {
        return definition.clone();
    }
    let description = format!(
        "{} {}",
        definition.description(),
        config.workspace.describe_limits()
    );
    ToolDefinition::new(name.name, description, definition.schema().clone())
}
