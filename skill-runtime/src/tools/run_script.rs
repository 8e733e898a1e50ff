//! `run_skill_script`: runs a file of a trusted skill.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Access, Context, Failure, Offer, ToolHandler, ToolOutput};
use crate::model::ToolDefinition;
use crate::policy::{BASH, Runs};
use crate::process::Process;
use crate::skills::{Entry, VisibleSkills, files, script};

pub(crate) struct RunScript;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    skill: String,
    /// Relative to the skill's folder.
    path: String,
    args: Option<Vec<String>>,
    stdin: Option<String>,
}

/// A script that exists and may run.
struct Script<'a> {
    entry: &'a Entry,
    path: &'a str,
    /// Empty for a file that the system can execute.
    interpreter: Vec<String>,
}

impl Input {
    fn script<'a>(&self, skills: VisibleSkills<'a>) -> Result<Script<'a>, String> {
        let entry = skills.to_read(&self.skill)?;
        if !entry.is_trusted() {
            return Err(format!(
                "skill {:?} is not trusted to run scripts",
                self.skill
            ));
        }
        let file = files::find(&entry.skill, &self.path)?;
        let path = file.path();
        let interpreter = script::interpreter(file)
            .ok_or_else(|| format!("{path:?} is not a script: no `#!` line or known extension"))?;
        Ok(Script {
            entry,
            path,
            interpreter,
        })
    }
}

impl Script<'_> {
    /// The command as a person would type it, with the skill's files under `folder`: first with
    /// the interpreter's plain name, then with its other usual name, then without it.
    fn spellings(&self, folder: &str, args: &[String]) -> Vec<Vec<String>> {
        let direct = [&[format!("{folder}{}", self.path)], args].concat();
        let mut names = self
            .interpreter
            .iter()
            .filter_map(|word| word.rsplit('/').next());
        let name = names.find(|name| *name != "env" && !name.starts_with('-'));
        let other = name.and_then(|name| match name {
            "bash" => Some("sh"),
            "sh" => Some("bash"),
            "python3" => Some("python"),
            "python" => Some("python3"),
            _ => None,
        });
        let with_name = |name: &str| [&[name.to_owned()], &direct[..]].concat();
        let named = name.into_iter().chain(other).map(with_name);
        named.chain([direct.clone()]).collect()
    }
}

impl ToolHandler for RunScript {
    type Input = Input;
    const ALIAS: Option<&'static str> = Some(BASH);

    fn definition(&self) -> ToolDefinition {
        let description = "Run a script that comes with a skill, in the workspace, and get its \
                           exit code and output.";
        Self::define("run_skill_script", description)
    }

    fn offer(&self, skills: VisibleSkills<'_>) -> Offer {
        if skills.have_scripts() {
            Offer::InScope
        } else {
            Offer::Never
        }
    }

    fn access(&self, input: &Input, skills: VisibleSkills<'_>) -> Result<Access, Failure> {
        let script = input.script(skills)?;
        let mut folders = vec![format!("skills/{}/", script.entry.name())];
        // A skill's own rules may name its scripts as its instructions do.
        if skills.called == Some(script.entry) {
            folders.extend(["", "./"].map(str::to_owned));
        }
        let args = input.args.as_deref().unwrap_or_default();
        let spellings = folders
            .iter()
            .flat_map(|folder| script.spellings(folder, args));
        Ok(Access {
            is_exempt: false,
            runs: Runs::Program(spellings.collect()),
            // Or else the model could get round a skill's guard by not activating the skill.
            loads: Some(script.entry.clone()),
            file: None,
        })
    }

    async fn run(&self, input: Input, context: Context<'_>) -> Result<ToolOutput, Failure> {
        let Context {
            skills, workspace, ..
        } = context;
        let script = input.script(skills)?;
        let (folder, cwd) = (workspace.skill_folder(script.entry)?, workspace.cwd()?);
        let file = folder.join(script.path);
        let process = match script.interpreter.split_first() {
            Some((program, options)) => Process::new(program, cwd)
                .with_args(options)
                .with_args([file]),
            None => Process::new(file, cwd),
        };
        let process = workspace.with_installed_programs(process, &folder);
        let process = workspace
            .with_folders(process, Some(&folder))
            .with_args(input.args.unwrap_or_default())
            .with_shared_home(true)
            .with_stdin(input.stdin.unwrap_or_default());
        Ok(ToolOutput::Process(workspace.run(process, None).await?))
    }
}
