//! A program that one call may run.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Access, Context, Failure, Offer, ToolHandler, ToolOutput};
use crate::model::ToolDefinition;
use crate::policy::Runs;
use crate::process::Process;
use crate::skills::VisibleSkills;

/// A program granted to one call. The model gets a tool of the same name, and chooses only the
/// arguments; no shell reads them.
///
/// ```
/// # use include_skill_runtime::Command;
/// let gh = Command::new("gh").env("GH_TOKEN", "ghp_example").network();
/// assert!(!format!("{gh:?}").contains("ghp_example"));
/// ```
#[derive(Clone)]
pub struct Command {
    program: PathBuf,
    name: String,
    env: BTreeMap<String, Variable>,
    readable: Vec<PathBuf>,
    network: bool,
}

#[derive(Clone)]
struct Variable {
    value: String,
    is_secret: bool,
}

impl Command {
    /// Grants `program`: a name on `PATH`, or a path.
    ///
    /// The tool is named after the file, with `_` for all but ASCII letters, digits and `-`.
    pub fn new(program: impl AsRef<Path>) -> Self {
        let program = program.as_ref();
        let file = program.file_name().unwrap_or_default().to_string_lossy();
        let name = file.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        // The process starts in the workspace, where a relative path would name the model's files.
        let path = (program.components().count() > 1).then(|| absolute(program));
        Self {
            program: path.clone().unwrap_or_else(|| program.to_owned()),
            name,
            env: BTreeMap::new(),
            readable: path.into_iter().collect(),
            network: false,
        }
    }

    /// Sets a secret variable. Only this program gets it, and it is masked in all tool output.
    #[must_use]
    pub fn env(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.variable(name.into(), value.into(), true)
    }

    /// Sets a variable that is not masked: with `env("NO_COLOR", "1")` every `1` would be.
    #[must_use]
    pub fn plain_env(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.variable(name.into(), value.into(), false)
    }

    /// Lets the program read a file or folder outside the workspace, such as its configuration.
    #[must_use]
    pub fn readable(mut self, path: impl AsRef<Path>) -> Self {
        self.readable.push(absolute(path.as_ref()));
        self
    }

    /// Lets the program use the network.
    #[must_use]
    pub fn network(self) -> Self {
        Self {
            network: true,
            ..self
        }
    }

    fn variable(mut self, name: String, value: String, is_secret: bool) -> Self {
        self.env.insert(name, Variable { value, is_secret });
        self
    }

    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        let secrets = self.env.values().filter(|variable| variable.is_secret);
        secrets.map(|variable| variable.value.as_str())
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    #[schemars(required)]
    args: Option<Vec<String>>,
}

impl ToolHandler for Command {
    type Input = Input;

    fn definition(&self) -> ToolDefinition {
        let name = &self.name;
        let description = format!(
            "Run `{name}` and get its exit code and output. There is no shell: give each argument \
             as one item, unquoted, and leave out `{name}` itself."
        );
        Self::define(name, &description)
    }

    fn offer(&self, _: VisibleSkills<'_>) -> Offer {
        Offer::Exempt
    }

    fn access(&self, input: &Input, _: VisibleSkills<'_>) -> Result<Access, Failure> {
        let words = [&self.name].into_iter().chain(input.args.iter().flatten());
        Ok(Access {
            is_exempt: true,
            runs: Runs::Program(vec![words.cloned().collect()]),
            ..Access::default()
        })
    }

    async fn run(&self, input: Input, context: Context<'_>) -> Result<ToolOutput, Failure> {
        let cwd = context.workspace.cwd_with_skills(context.skills)?;
        let process = Process::new(&self.program, cwd)
            .with_args(input.args.unwrap_or_default())
            // Settings that another process left must not steer one that can do more than it.
            .with_shared_home(
                !self.network && self.readable.is_empty() && self.secrets().next().is_none(),
            )
            .with_network(self.network);
        let process = self.readable.iter().fold(process, Process::with_readable);
        let process = self.env.iter().fold(process, |process, (name, variable)| {
            process.with_env(name, &variable.value)
        });
        Ok(ToolOutput::Process(
            context.workspace.run(process, None).await?,
        ))
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

impl fmt::Debug for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Command")
            .field("program", &self.program)
            .field("env", &self.env.keys())
            .field("network", &self.network)
            .finish_non_exhaustive()
    }
}
