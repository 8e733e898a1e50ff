//! `activate_skill`: a skill's instructions, or the answer of a fork.

use std::collections::BTreeMap;

use include_skill_core::{Call, Skill};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Access, Context, Failure, Offer, ToolHandler, ToolOutput};
use crate::model::ToolDefinition;
use crate::policy::SKILL;
use crate::skills::{Activation, VisibleSkills, with_arguments};

pub(crate) const ACTIVATE: &str = "activate_skill";

pub(crate) struct Activate;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    pub(crate) name: String,
    /// What the skill is to work on. If it declares arguments, give their values in order, quoted
    /// as in a shell.
    #[schemars(with = "Option<String>")]
    arguments: Option<Arguments>,
}

/// The schema asks for text; models often send an object for a skill with named arguments.
#[derive(Deserialize)]
#[serde(untagged, expecting = "`arguments` must be a string")]
enum Arguments {
    Text(String),
    Named(BTreeMap<String, Value>),
}

impl Input {
    pub(crate) fn call(&self, skill: &Skill) -> Call {
        match &self.arguments {
            None => skill.call(),
            Some(Arguments::Text(text)) => skill.call().text(text),
            Some(Arguments::Named(named)) => with_arguments(skill.call(), named),
        }
    }
}

impl ToolHandler for Activate {
    type Input = Input;
    const ALIAS: Option<&'static str> = Some(SKILL);

    fn definition(&self) -> ToolDefinition {
        let description = "Get the instructions of a skill from the catalog, then follow them. \
                           Some skills do the work themselves and return only their answer.";
        Self::define(ACTIVATE, description)
    }

    fn offer(&self, skills: VisibleSkills<'_>) -> Offer {
        if skills.catalog().is_empty() {
            Offer::Never
        } else {
            Offer::InScope
        }
    }

    fn access(&self, input: &Input, skills: VisibleSkills<'_>) -> Result<Access, Failure> {
        skills.to_activate(&input.name)?;
        Ok(Access::default())
    }

    async fn run(&self, input: Input, context: Context<'_>) -> Result<ToolOutput, Failure> {
        let entry = context.skills.to_activate(&input.name)?.clone();
        let call = input.call(&entry.skill);
        let activation = Activation { entry, call };
        Ok(if context.skills.active.contains(&activation) {
            let name = input.name;
            ToolOutput::Text(format!(
                "Skill {name:?} is active already: follow its instructions above."
            ))
        } else {
            ToolOutput::Activate(activation)
        })
    }
}
