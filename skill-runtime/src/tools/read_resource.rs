//! `read_skill_resource`: a file of a skill, from memory.

use include_skill_core::inner;
use include_skill_core::{Resource, Skill};
use include_skill_format::places::siblings;
use schemars::JsonSchema;
use serde::Deserialize;

use super::output::{Page, Paging};
use super::{Access, Context, Failure, Offer, ToolHandler, ToolOutput};
use crate::model::ToolDefinition;
use crate::skills::{VisibleSkills, files};

pub(crate) const READ_RESOURCE: &str = "read_skill_resource";

pub(crate) struct ReadResource;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    pub(crate) skill: String,
    /// Relative to the skill's folder.
    path: String,
    #[serde(flatten)]
    paging: Paging,
}

impl Input {
    pub(crate) fn page(&self, skill: &Skill) -> Result<Page, String> {
        Ok(self.paging.of(files::find(skill, &self.path)?.clone()))
    }

    /// The skill and the path in it, if this is a link of the form `../NAME/path` that `skill` has.
    fn in_sibling<'a>(
        &self,
        skill: &Skill,
        skills: VisibleSkills<'a>,
    ) -> Option<(&'a Skill, &str)> {
        let rest = self.path.strip_prefix("../")?.trim_start_matches("../");
        let (name, path) = rest.split_once('/')?;
        let sibling = skills.registry.get(name)?;
        // An untrusted skill cannot bring a hidden one to light.
        let is_trusted = skills
            .to_read(&self.skill)
            .is_ok_and(|entry| entry.is_trusted());
        let is_open = sibling.is_visible(false) || (is_trusted && sibling.is_trusted());
        (is_open && siblings::named_by(inner::data(skill)).contains(name))
            .then_some((&sibling.skill, path))
    }
}

impl ToolHandler for ReadResource {
    type Input = Input;

    fn definition(&self) -> ToolDefinition {
        Self::define(READ_RESOURCE, "Read a file that comes with a skill.")
    }

    fn offer(&self, skills: VisibleSkills<'_>) -> Offer {
        match skills.called {
            Some(entry) if entry.has_files() => Offer::Exempt,
            _ if skills.have_files() => Offer::InScope,
            _ => Offer::Never,
        }
    }

    fn access(&self, input: &Input, skills: VisibleSkills<'_>) -> Result<Access, Failure> {
        Ok(Access {
            is_exempt: skills.called == Some(skills.to_read(&input.skill)?),
            ..Access::default()
        })
    }

    async fn run(&self, input: Input, context: Context<'_>) -> Result<ToolOutput, Failure> {
        let entry = context.skills.to_read(&input.skill)?;
        Ok(ToolOutput::Page(
            match input.in_sibling(&entry.skill, context.skills) {
                Some((sibling, path @ "SKILL.md")) => {
                    input.paging.of(Resource::new(path, sibling.source()))
                }
                Some((sibling, path)) => input.paging.of(files::find(sibling, path)?.clone()),
                None => input.page(&entry.skill)?,
            },
        ))
    }
}
