//! `Bash`, named and shaped as skills and hooks expect it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Access, Context, Failure, ToolHandler, ToolOutput};
use crate::model::ToolDefinition;
use crate::policy::{BASH, Runs};
use crate::process::Process;
use crate::skills::VisibleSkills;

pub(crate) struct Bash;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    command: String,
    /// Milliseconds, if the command should have less time than the limit.
    #[schemars(with = "Option<u64>")]
    timeout: Option<Value>,
}

impl ToolHandler for Bash {
    type Input = Input;

    fn definition(&self) -> ToolDefinition {
        let description = "Run a bash command in the workspace, and get its exit code and output. \
                           Only files last from one call to the next.";
        Self::define(BASH, description)
    }

    fn access(&self, input: &Input, _: VisibleSkills<'_>) -> Result<Access, Failure> {
        Ok(Access {
            runs: Runs::Line(input.command.clone()),
            ..Access::default()
        })
    }

    async fn run(&self, input: Input, context: Context<'_>) -> Result<ToolOutput, Failure> {
        let cwd = context.workspace.cwd_with_skills(context.skills)?;
        let process = Process::new("bash", cwd)
            .with_args(["-c", "--", &input.command])
            .with_shared_home(true);
        let folder = context.workspace.current_folder(context.skills);
        let process = context.workspace.with_folders(process, folder.as_deref());
        // Models send the number as text too.
        let asked = input
            .timeout
            .and_then(|time| time.as_f64().or_else(|| time.as_str()?.parse().ok()));
        let asked = asked.and_then(|time| Duration::try_from_secs_f64(time / 1000.0).ok());
        let asked = asked.filter(|time| !time.is_zero());
        Ok(ToolOutput::Process(
            context.workspace.run(process, asked).await?,
        ))
    }
}
