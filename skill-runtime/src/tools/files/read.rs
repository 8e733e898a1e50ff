//! `Read`, named and shaped as skills and hooks expect it.

use std::io;

use include_skill_core::Resource;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::ToolDefinition;
use crate::policy::FileRule;
use crate::skills::VisibleSkills;
use crate::tools::handler::no_file;
use crate::tools::output::Paging;
use crate::tools::{Access, Context, Failure, ToolHandler, ToolOutput};
use crate::workspace::files;

pub(crate) struct Read;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    file_path: String,
    #[serde(flatten)]
    paging: Paging,
}

impl ToolHandler for Read {
    type Input = Input;
    const FILES: Option<FileRule> = Some(FileRule::Read);

    fn definition(&self) -> ToolDefinition {
        Self::define("Read", "Read a text file or a picture in the workspace.")
    }

    fn access(&self, input: &Input, _: VisibleSkills<'_>) -> Result<Access, Failure> {
        Ok(Access::file(&input.file_path))
    }

    async fn run(&self, input: Input, context: Context<'_>) -> Result<ToolOutput, Failure> {
        let path = context.file(&input.file_path)?;
        let given = &context.workspace.display(path);
        let mut bytes = files::read(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => no_file(given),
            _ => format!("cannot read {given:?}: {error}"),
        })?;
        if !bytes.contains(&0) {
            bytes = String::from_utf8_lossy(&bytes).into_owned().into();
        }
        Ok(ToolOutput::Page(
            input.paging.of(Resource::new(given, bytes)),
        ))
    }
}
