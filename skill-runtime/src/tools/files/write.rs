//! `Write`, named and shaped as skills and hooks expect it.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::ToolDefinition;
use crate::policy::FileRule;
use crate::skills::VisibleSkills;
use crate::tools::{Access, Context, Failure, ToolHandler, ToolOutput};
use crate::workspace::files;

pub(crate) struct Write;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    file_path: String,
    content: String,
}

impl ToolHandler for Write {
    type Input = Input;
    const FILES: Option<FileRule> = Some(FileRule::Edit);

    fn definition(&self) -> ToolDefinition {
        let description = "Create a file in the workspace, or replace all of one. Missing folders \
                           are created.";
        Self::define("Write", description)
    }

    fn access(&self, input: &Input, _: VisibleSkills<'_>) -> Result<Access, Failure> {
        Ok(Access::file(&input.file_path))
    }

    async fn run(&self, input: Input, context: Context<'_>) -> Result<ToolOutput, Failure> {
        let path = context.file(&input.file_path)?;
        let (shown, size) = (context.workspace.display(path), input.content.len());
        files::write(path, input.content.as_bytes())
            .map_err(|error| format!("cannot write {shown:?}: {error}"))?;
        Ok(ToolOutput::Text(format!("wrote {size} bytes to {shown:?}")))
    }
}
