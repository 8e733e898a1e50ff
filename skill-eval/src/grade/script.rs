//! Runs the script of a check in the run's workspace, confined as the skill's own scripts are.

use include_skill_compiler::evals::NamedFile;
use include_skill_core::{Resource, Skill};
use include_skill_runtime::__private::Variant;
use include_skill_runtime::Runtime;
use include_skill_runtime::model::ToolCall;
use serde_json::json;

use super::evidence::{Evidence, Finding};
use crate::error::{Error, ErrorKind};
use crate::text::clip;

/// The skill that holds the script. It has the files of the skill under test, `evals/` too, and
/// none of its hooks.
const HOLDER: &str = "eval-checks";
const COMMAND_FILE: &str = "evals/.command.sh";
/// The most bytes of output that are kept as evidence.
const OUTPUT: usize = 2000;

pub(super) async fn file(
    file: &NamedFile,
    args: &[String],
    stdin: &str,
    evidence: &Evidence<'_>,
    runtime: &Runtime,
) -> Result<Finding, Error> {
    let (path, _) = evidence.eval.folder.find(file)?;
    run(&path, None, args, stdin, evidence, runtime).await
}

pub(super) async fn command(
    line: &str,
    stdin: &str,
    evidence: &Evidence<'_>,
    runtime: &Runtime,
) -> Result<Finding, Error> {
    let script = Resource::new(COMMAND_FILE, format!("{line}\n"));
    run(COMMAND_FILE, Some(script), &[], stdin, evidence, runtime).await
}

async fn run(
    path: &str,
    added: Option<Resource>,
    args: &[String],
    stdin: &str,
    evidence: &Evidence<'_>,
    runtime: &Runtime,
) -> Result<Finding, Error> {
    let input = json!({ "skill": HOLDER, "path": path, "args": args, "stdin": stdin });
    let holder = Skill::builder(HOLDER, "Holds the script of a check.")
        .instructions("Run the script.")
        .resources_of(&evidence.eval.folder.with_evals()?)
        .resources(added)
        .build()
        .map_err(|error| Error::caused(ErrorKind::Invalid, "cannot run the check", error))?;
    let defaults = runtime.__defaults();
    let runtime = runtime.__variant(Variant {
        provider: defaults.provider,
        model: "none/called".to_owned(),
        result_mode: defaults.result_mode,
        offered: vec![holder],
        hidden: (evidence.others.iter())
            .filter(|skill| !skill.auto_loads())
            .cloned()
            .collect(),
        workspace: Some(evidence.workspace.root().to_owned()),
        allows_read: false,
    })?;
    let mut session = runtime.session().await?;
    let call = ToolCall::new("check", "run_skill_script", input);
    let result = session.call_tool(&call).await;
    session.close().await?;
    let output = evidence.shown(result.content());
    Ok((!result.is_error(), clip(&output, OUTPUT).into()))
}
