//! Checks a tool call against the scope, and arms the guards that must see it.

use include_skill_format::places::paths::slashed;
use serde_json::Value;

use crate::error::Hint;
use crate::policy::scope::Places;
use crate::policy::{FileRule, FileUse, Runs, ToolUse};
use crate::session::run::Run;
use crate::tools::{AnyTool, Failure};
use crate::workspace::Workspace;

/// A `file_path` in `input` becomes the real path, since guards expect an absolute one and must
/// not be misled by a link.
pub(super) fn admit<'t>(
    run: &mut Run<'_>,
    tool: &'t AnyTool,
    input: &mut Value,
) -> Result<ToolUse<'t>, Failure> {
    // Serde would also take a list, in which a guard would not find the fields that it checks.
    if !input.is_object() {
        return Err("invalid arguments: expected a JSON object".into());
    }
    let skills = run.terms.skills(run.config, run.conversation);
    let access = (tool.access)(input, skills)?;
    let mut usage = ToolUse {
        tool: tool.name(),
        is_exempt: access.is_exempt,
        input: input.clone(),
        runs: access.runs,
        file: None,
        places: Places::default(),
    };
    let names_paths = usage.tool.files.is_some() || matches!(usage.runs, Runs::Line(_));
    if names_paths && run.terms.scope.offers(usage.tool, usage.is_exempt) {
        run.workspace.cwd_with_skills(skills)?;
        if let Some((given, kind)) = access.file.zip(usage.tool.files) {
            usage.file = locate(run.workspace, &given, kind)?;
        }
    }
    usage.places = places(run);
    if let Err(refusal) = run.terms.scope.check(&usage) {
        let lifted = run.terms.scope.clone().allowing_unlisted(true);
        if lifted.check(&usage).is_ok() {
            let problem = format!(
                "the skill's `allowed-tools` refused a call of {}",
                usage.tool.name
            );
            run.workspace.missing.push((problem, Hint::UnlistedTools));
        } else if !matches!(usage.runs, Runs::Nothing)
            && let Some(entry) = lifted.skills().iter().find(|entry| !entry.is_trusted())
        {
            let problem = format!("skill {:?} is not trusted to run commands", entry.name());
            run.workspace.missing.push((problem, Hint::Trust));
        }
        return Err(refusal.into());
    }
    if let Some(file) = &usage.file {
        input["file_path"] = slashed(&file.real).into();
    }
    if let Some(entry) = access.loads {
        run.load(&entry)?;
    }
    Ok(usage)
}

fn places(run: &Run<'_>) -> Places {
    let workspace = &run.workspace;
    let current = workspace.current_folder(run.terms.skills(run.config, run.conversation));
    let skills = run.terms.scope.skills().iter();
    Places {
        cwd: workspace.existing_cwd().map(Into::into),
        folders: skills
            .filter_map(|entry| Some((entry.skill.clone(), workspace.written_folder(entry)?)))
            .collect(),
        links_skills: workspace.is_temporary(),
        variables: workspace.variables(current.as_deref()),
    }
}

/// A file that cannot be read is left for the tool to report, as a missing one is.
fn locate(
    workspace: &mut Workspace,
    given: &str,
    kind: FileRule,
) -> Result<Option<FileUse>, String> {
    let real = match kind {
        FileRule::Read => workspace.to_read(given),
        FileRule::Edit => Some(workspace.locate_change(given)?),
    };
    if real.is_none() {
        workspace.note_unreadable(given);
    }
    let written = workspace.written(given);
    Ok(real
        .zip(written)
        .map(|(real, written)| FileUse { written, real }))
}
