//! Turns a call into the text that the model reads, running its shell lines if they are on.

use include_skill_core::{Part, ShellCommand};
use include_skill_format::places::paths::slashed;

use super::run::{Run, Task};
use crate::error::{Error, ErrorKind, Hint};
use crate::process::{Exit, Process};
use crate::skills::{Activation, Entry, files};
use crate::workspace::Workspace;

/// What becomes of `` !`command` `` in a skill's instructions.
///
/// ```
/// use include_skill_runtime::{Runtime, Shell, Skill};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let tea = Skill::builder("tea", "Brews tea.").instructions("Brew !`echo green` tea.").build()?;
/// let builder = || Runtime::builder().model("test/any").skill(tea.clone());
///
/// let mut session = builder().build()?.session().await?;
/// let preview = session.skill("tea").preview().await?;
/// assert!(preview.prompt().starts_with("Brew [shell command not run"));
///
/// # if cfg!(target_os = "linux") {
/// let mut session = builder().shell(Shell::On).build()?.session().await?;
/// let preview = session.skill("tea").preview().await?;
/// assert_eq!(preview.prompt(), "Brew green tea.");
/// # }
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shell {
    /// Nothing runs, and a marker stands in its place.
    #[default]
    Off,
    /// It runs, and its output stands in its place. A failure leaves a marker.
    On,
    /// It runs, and a failure ends the call.
    Strict,
}

/// The first message of a task.
pub(super) async fn opening(run: &mut Run<'_>, task: &Task) -> Result<String, Error> {
    match &task.skill {
        Some(activation) => instructions(run, activation).await,
        None => Ok((task.prompt.clone().or(task.assignment.clone())).unwrap_or_default()),
    }
}

pub(super) async fn instructions(
    run: &mut Run<'_>,
    activation: &Activation,
) -> Result<String, Error> {
    let Activation { entry, call } = activation;
    let mut text = String::new();
    for part in call
        .parts()
        .map_err(|error| Error::wrap(ErrorKind::Arguments, error))?
    {
        match part {
            Part::Text(piece) => text.push_str(&piece),
            Part::SkillDir if entry.is_trusted() => {
                text.push_str(&slashed(&run.workspace.skill_folder(entry)?));
            }
            // An untrusted skill is never on disk; `read_skill_resource` takes this form.
            Part::SkillDir => text.push_str(&format!("skills/{}", entry.name())),
            Part::Shell(command) => text.push_str(&shell_text(run, entry, &command).await?),
            _ => return Err(Error::configuration("this skill needs a newer runtime")),
        }
    }
    // Providers refuse an empty message.
    if text.is_empty() {
        entry.skill.description().clone_into(&mut text);
    }
    let mut text = files::with_files(&entry.skill, text);
    // A temporary workspace has the folder at `skills/NAME`, where the catalog says it is.
    if entry.is_trusted() && entry.has_files() && !run.workspace.is_temporary() {
        let folder = run.workspace.skill_folder(entry)?;
        let note = "Commands start in the workspace, so put that before a path of the skill's.";
        text += &format!("\nThe skill's folder is {}\n{note}", slashed(&folder));
    }
    Ok(text)
}

async fn shell_text(
    run: &mut Run<'_>,
    entry: &Entry,
    command: &ShellCommand,
) -> Result<String, Error> {
    let mode = run.config.settings.shell;
    let marker = match mode {
        Shell::Off => "not run: shell preprocessing is off".to_owned(),
        _ if !entry.is_trusted() => "not run: the skill is not trusted".to_owned(),
        _ => match run_shell(run.workspace, entry, command).await? {
            Ok(output) => return Ok(output),
            Err(failure) => format!("failed: {failure}"),
        },
    };
    let hint = match mode {
        Shell::Off => Some(Hint::Shell),
        _ => (!entry.is_trusted()).then_some(Hint::Trust),
    };
    let unrun = |hint| {
        (
            format!("the shell lines of {:?} are not run", entry.name()),
            hint,
        )
    };
    run.workspace.missing.extend(hint.map(unrun));
    run.report_missing();
    let message = format!(
        "{:?} in skill {:?} {marker}",
        command.source(),
        entry.name()
    );
    if mode == Shell::Strict {
        return Err(Error::new(ErrorKind::Shell, message));
    }
    run.reporter.warn(message);
    Ok(format!("[shell command {marker}]"))
}

async fn run_shell(
    workspace: &mut Workspace,
    entry: &Entry,
    command: &ShellCommand,
) -> Result<Result<String, String>, Error> {
    let folder = workspace.skill_folder(entry)?;
    // Where `sh` is not bash, this also avoids bash's habit of running what a variable holds
    // when it is used as a number.
    let process = Process::new("sh", workspace.cwd()?).with_args(["-c", "--", command.command()]);
    let process = workspace.with_folders(process, Some(&folder));
    let process = command.env().fold(process, |process, (name, value)| {
        process.with_env(name, value)
    });
    let output = match workspace.run(process.with_shared_home(true), None).await {
        Ok(output) => output,
        Err(error) => return Ok(Err(error.to_string())),
    };
    let fit = |text: &str| workspace.for_model(text.trim_end());
    Ok(match (output.exit(), fit(output.stderr())) {
        (Exit::Code(0), _) => Ok(workspace
            .secrets
            .mask(output.stdout().trim_end())
            .into_owned()),
        (exit, stderr) if stderr.is_empty() => Err(exit.to_string()),
        (exit, stderr) => Err(format!("{exit}: {stderr}")),
    })
}
