//! The activate and read tools, for clients without the skills extension.

use std::num::NonZeroUsize;
use std::sync::Arc;

use include_skill_core::{Skill, SkillSet};
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Answer;
use crate::model::ToolDefinition;
use crate::skills::files::{near, with_files};
use crate::tools::activate::{self, ACTIVATE, Activate};
use crate::tools::read_resource::{self, READ_RESOURCE, ReadResource};
use crate::tools::{Failure, ToolHandler, parse};
use include_skill_sandbox::Secrets;

/// Claude Code cuts a tool's description here.
const DESCRIPTION_BYTES: usize = 2048;
const PURPOSE: &str =
    "When a task matches one of these skills, get its instructions and follow them.";
const LIST: &str = "list_skills";
const PAGE_SKILLS: usize = 50;

#[derive(Debug)]
pub(super) struct Tools {
    skills: SkillSet,
    offered: Vec<Tool>,
}

#[derive(Deserialize, JsonSchema)]
struct ListInput {
    /// The page, from 1.
    page: Option<NonZeroUsize>,
}

impl Tools {
    /// A server has no system prompt, so the catalog goes where every client shows it.
    pub(super) fn new(skills: SkillSet) -> Self {
        let catalog = skills.catalog();
        let mut activate = tool(&Activate.definition());
        let read = tool(&ReadResource.definition());
        let whole = format!("{PURPOSE}\n\n{catalog}");
        let offered = if catalog.is_empty() {
            Vec::new()
        } else if whole.len() <= DESCRIPTION_BYTES {
            activate.description = Some(whole.into());
            vec![activate, read]
        } else {
            let lead = format!("{PURPOSE} This list is shortened; `{LIST}` gives all of it.\n\n");
            let short = skills.catalog_within(DESCRIPTION_BYTES - lead.len());
            activate.description = Some(format!("{lead}{short}").into());
            // A schema reaches the model uncut, so that it can choose without a call.
            if let Some(properties) =
                Arc::make_mut(&mut activate.input_schema).get_mut("properties")
            {
                properties["name"]["description"] = format!("One of these:\n{catalog}").into();
            }
            let schema = schemars::schema_for!(ListInput).to_value();
            let list =
                ToolDefinition::new(LIST, "List the skills, each with when to use it.", schema);
            vec![activate, read, tool(&list)]
        };
        Self { skills, offered }
    }

    pub(super) fn list(&self) -> &[Tool] {
        &self.offered
    }

    /// A mistake that the model can correct is a result that it sees, not a protocol error.
    pub(super) fn call(&self, name: &str, arguments: &Value) -> Answer<CallToolResult> {
        let as_text = |text: String| vec![ContentBlock::text(text)];
        let outcome = match name {
            ACTIVATE => self.activate(arguments).map(as_text),
            READ_RESOURCE => self.read(arguments),
            LIST => self.page(arguments).map(as_text),
            _ => {
                return Err(ErrorData::invalid_params(
                    format!("no tool named {name:?}"),
                    None,
                ));
            }
        };
        Ok(match outcome {
            Ok(blocks) => CallToolResult::success(blocks),
            Err(Failure(problem)) => CallToolResult::error(vec![ContentBlock::text(problem)]),
        })
    }

    fn activate(&self, arguments: &Value) -> Result<String, Failure> {
        let request: activate::Input = parse(arguments)?;
        let skill = self.visible(&request.name)?;
        let instructions = request.call(skill).render()?;
        Ok(with_files(skill, instructions))
    }

    fn read(&self, arguments: &Value) -> Result<Vec<ContentBlock>, Failure> {
        let request: read_resource::Input = parse(arguments)?;
        let page = request.page(self.visible(&request.skill)?)?;
        let secrets = Secrets::default();
        let mut blocks = vec![ContentBlock::text(page.text(&secrets)?)];
        // Of a picture that is too large, the client still gets the size and the type.
        let image = page.image(&secrets).unwrap_or_default();
        blocks.extend(image.map(|image| {
            ContentBlock::image(include_skill_model::base64_of(&image), image.media_type())
        }));
        Ok(blocks)
    }

    fn page(&self, arguments: &Value) -> Result<String, Failure> {
        let page = parse::<ListInput>(arguments)?
            .page
            .map_or(1, NonZeroUsize::get);
        let visible = self
            .skills
            .iter()
            .filter(|skill| skill.is_model_invocable());
        let visible: Vec<&Skill> = visible.collect();
        let pages = visible.len().div_ceil(PAGE_SKILLS);
        let skills = visible.chunks(PAGE_SKILLS).nth(page - 1);
        let skills = skills.ok_or_else(|| format!("the last page is {pages}"))?;
        let catalog = SkillSet::new(skills.iter().copied())?.catalog();
        Ok(format!("{catalog}\nThis is page {page} of {pages}."))
    }

    /// To a model, a skill that it may not invoke does not exist.
    fn visible(&self, name: &str) -> Result<&Skill, String> {
        self.skills
            .get(name)
            .filter(|skill| skill.is_model_invocable())
            .ok_or_else(|| {
                let visible = self
                    .skills
                    .iter()
                    .filter(|skill| skill.is_model_invocable());
                format!(
                    "no skill {name:?} in the catalog{}",
                    near(name, visible.map(Skill::name))
                )
            })
    }
}

fn tool(definition: &ToolDefinition) -> Tool {
    let description = definition.description().to_owned();
    let schema = definition.schema().as_object().cloned().unwrap_or_default();
    Tool::new(definition.name().to_owned(), description, schema)
        .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
}
