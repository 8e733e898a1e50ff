//! Turns a hook into a process.

use std::path::Path;

use include_skill_core::inner;
use include_skill_core::{Hook, Skill};
use include_skill_format::hook::paths::{PluginRoot, SKILL_DIR_VARIABLES};
use include_skill_format::hook::{obstacle, paths};
use include_skill_format::places::paths::slashed;
use include_skill_format::places::plugin::PLUGIN_ROOT_VARIABLE;
use serde_json::{Value, json};

use crate::process::{Output, Process};
use crate::skills::Entry;
use crate::workspace::{Workspace, copies};

/// Says why the hook could not do what its author meant, as far as that shows before it runs.
pub(super) fn check(hook: &Hook<'_>, skill: &Skill) -> Result<(), String> {
    if let Some(obstacle) = obstacle(hook) {
        return Err(obstacle);
    }
    let line = as_line(hook);
    paths::plugin_root(&line, inner::data(skill))?;
    match paths::find(&line)
        .iter()
        .find(|path| path.is_missing(inner::data(skill)))
    {
        Some(path) => Err(format!(
            "the skill has no file {:?}",
            format!("./{}", path.word)
        )),
        None => Ok(()),
    }
}

/// The hook as one line, to look for paths in. It is never run.
fn as_line(hook: &Hook<'_>) -> String {
    let Some(args) = hook.args() else {
        return hook.command().to_owned();
    };
    let quoted = |word: &str| {
        let is_plain = !word.contains(|c: char| c.is_whitespace() || "\"'`;&|()<>\\".contains(c));
        if is_plain {
            word.to_owned()
        } else {
            format!("\"{}\"", word.replace(['"', '\\'], "_"))
        }
    };
    let words: Vec<_> = [hook.command()]
        .into_iter()
        .chain(args)
        .map(quoted)
        .collect();
    words.join(" ")
}

pub(super) async fn run(
    hook: &Hook<'_>,
    entry: &Entry,
    mut input: Value,
    workspace: &mut Workspace,
    session: &str,
) -> Result<Output, String> {
    let skill = &entry.skill;
    let cwd = workspace.cwd().map_err(|error| error.to_string())?;
    let folder = workspace
        .skill_folder(entry)
        .map_err(|error| error.to_string())?;
    let plugin_root = match paths::plugin_root(&as_line(hook), inner::data(skill))? {
        Some(PluginRoot::Skill) => Some(folder.as_path()),
        Some(PluginRoot::AboveSkills) => copies::root_above(&folder),
        None => None,
    };
    let mut paths = vec![
        ("CLAUDE_PROJECT_DIR", &*cwd),
        ("AMPLIFIER_PROJECT_DIR", &*cwd),
    ];
    paths.extend(SKILL_DIR_VARIABLES.map(|name| (name, &*folder)));
    paths.push(("AMPLIFIER_HOOKS_DIR", &folder));
    paths.extend(plugin_root.map(|root| (PLUGIN_ROOT_VARIABLE, root)));

    let process = match hook.args() {
        Some(args) => {
            let expand = |word: &str| match word.strip_prefix("./") {
                Some(path) if inner::data(skill).holds(path) => folder.join(path).into_os_string(),
                _ => substitute(word, &paths).into(),
            };
            Process::new(expand(hook.command()), &cwd).with_args(args.into_iter().map(expand))
        }
        None => {
            let command = paths::anchor(hook.command(), inner::data(skill));
            Process::new("bash", &cwd).with_args(["-c", "--", &command])
        }
    };
    input["session_id"] = json!(session);
    input["cwd"] = json!(slashed(&cwd));
    let process = paths
        .iter()
        .fold(process, |process, &(name, path)| {
            process.with_env(name, path)
        })
        .with_env("AMPLIFIER_SESSION_ID", session)
        .with_stdin(format!("{input}\n"));
    workspace
        .run_hook(process, hook.timeout())
        .await
        .map_err(|error| error.to_string())
}

/// Puts each path in place of its `${NAME}`, or of a `$NAME/` that starts the word.
fn substitute(word: &str, paths: &[(&str, &Path)]) -> String {
    paths.iter().fold(word.to_owned(), |word, (name, path)| {
        let path = slashed(path);
        match word.strip_prefix(&format!("${name}/")) {
            Some(rest) => format!("{path}/{rest}"),
            None => word.replace(&format!("${{{name}}}"), &path),
        }
    })
}
