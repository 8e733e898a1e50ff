//! The hooks that run here and would not in Claude Code. It runs a skill's hook in the project, and
//! sets only `CLAUDE_PLUGIN_ROOT`: to the skill's folder or, in a plugin, to the plugin's.

use super::Hook;
use super::paths::{self, PluginRoot};
use crate::Data;

/// Why Claude Code would not find the skill's file that a hook runs, if it would not.
#[inline]
pub fn lost_path(hook: &Hook<'_>, skill: Data<'_>, is_in_plugin: bool) -> Option<String> {
    let args = hook.args().unwrap_or_default();
    let line = [&[hook.command()], &args[..]].concat().join(" ");
    match (paths::plugin_root(&line, skill), is_in_plugin) {
        (Ok(None), _) => {}
        // A hook that also looks under `skills/NAME` has a plugin in mind.
        (Ok(Some(PluginRoot::Skill)), true)
            if !line.contains(&format!("skills/{}/", skill.name())) =>
        {
            return Some(
                "`${CLAUDE_PLUGIN_ROOT}` is the plugin's folder, and not the skill's".into(),
            );
        }
        (Ok(Some(PluginRoot::AboveSkills)), false) => {
            return Some(
                "`${CLAUDE_PLUGIN_ROOT}` is the skill's folder, and not a plugin's".into(),
            );
        }
        _ => return None,
    }
    paths::find(&line)
        .iter()
        .find_map(|path| match path.is_relative {
            true => (path.is_in(skill))
                .then(|| format!("`./{}` is looked up in the project", path.word)),
            false => Some("the variable for the skill's folder is not set for hooks".to_owned()),
        })
}
