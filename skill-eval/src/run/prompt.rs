//! What an eval asks, in words and arguments.

use include_skill_core::Skill;
use serde_json::{Map, Value, json};

use super::settings::Settings;
use crate::error::{Error, ErrorKind};
use crate::suite::Eval;
use crate::workspace::Workspace;

pub(super) struct Prompt<'a> {
    eval: &'a Eval,
    pub(super) arguments: Map<String, Value>,
    /// Tells the model where its inputs are.
    inputs: String,
    pub(super) schema: Option<Value>,
}

impl<'a> Prompt<'a> {
    pub(super) fn new(
        settings: &Settings,
        eval: &'a Eval,
        workspace: &Workspace,
    ) -> Result<Self, Error> {
        let mut arguments = settings.arguments.clone();
        if let Some(text) = &eval.case.arguments
            && let Value::Object(own) = parse(text, "`arguments`")?
        {
            arguments.extend(own);
        }
        let schema = match &eval.case.output_schema {
            _ if eval.is_trigger() => None,
            Some(text) => Some(parse(text, "`output_schema`")?),
            None => settings.output_schema.clone(),
        };
        let inputs = match workspace.inputs() {
            [] => String::new(),
            paths => format!("\n\nInput files, in the workspace: {}", json!(paths)),
        };
        Ok(Self {
            eval,
            arguments,
            inputs,
            schema: schema.map(sorted),
        })
    }

    /// The message for a model that is given no skill with it.
    pub(super) fn plain(&self, prompt: &str) -> String {
        match self.arguments.is_empty() {
            true => format!("{prompt}{}", self.inputs),
            false => format!(
                "{prompt}\n\n{}{}",
                sorted(self.arguments.clone().into()),
                self.inputs
            ),
        }
    }

    /// The prompt without its `/tea`, if it starts by calling the skill.
    pub(super) fn after_call(&self) -> Option<&'a str> {
        let rest = self
            .eval
            .prompt()
            .strip_prefix(&format!("/{}", self.eval.skill()));
        rest.filter(|text| text.chars().next().is_none_or(char::is_whitespace))
    }

    /// The skill's argument text.
    ///
    /// The first words of a sentence would make nonsense of a skill's declared arguments, so those that
    /// have no value get one that points to the prompt.
    pub(super) fn bind(&mut self, skill: &Skill) -> String {
        if let Some(text) = self.after_call() {
            return format!("{text}{}", self.inputs);
        }
        let mut unset = skill.arguments();
        unset.retain(|name| !self.arguments.contains_key(*name));
        if self.eval.prompt().split_whitespace().count() != unset.len() {
            for name in unset {
                self.arguments.insert(
                    name.to_owned(),
                    json!(format!("[the {name} in the request]")),
                );
            }
        }
        format!("{}{}", self.eval.prompt(), self.inputs)
    }
}

fn parse(json: &str, what: &str) -> Result<Value, Error> {
    serde_json::from_str(json)
        .map_err(|error| Error::caused(ErrorKind::Invalid, format!("invalid {what}"), error))
}

/// The order of keys depends on serde_json's features, which differ between programs.
pub(super) fn sorted(mut value: Value) -> Value {
    value.sort_all_objects();
    value
}
