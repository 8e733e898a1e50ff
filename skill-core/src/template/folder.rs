//! Placeholders for folders that skills written for other loaders use.

use include_skill_format::places::plugin::{self, Lead};

use crate::Skill;

const BASE_DIR: &str = "{baseDir}";
const PLUGIN_ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";

/// The folder that a placeholder stands for.
pub(super) enum Folder {
    Own,
    /// The one that holds the skill and its siblings.
    Above,
}

/// The length and meaning of such a placeholder at the start of `text`.
///
/// A skill travels without its plugin, so the plugin's root is known only by what follows it. Any
/// other mention stays as it is written, as in a skill that explains plugins.
pub(super) fn placeholder(before: &str, text: &str, skill: &Skill) -> Option<(usize, Folder)> {
    if text.starts_with(BASE_DIR) {
        // `${baseDir}` and `{{baseDir}}` belong to JavaScript and to templates.
        return (!before.ends_with(['$', '{'])).then_some((BASE_DIR.len(), Folder::Own));
    }
    let after = text.strip_prefix(PLUGIN_ROOT)?;
    let path = after.trim_start_matches('"').strip_prefix('/')?;
    let is_path_part = |c: char| c.is_alphanumeric() || matches!(c, '/' | '.' | '_' | '-');
    let path = path.split(|c| !is_path_part(c)).next()?;
    let path = path.trim_end_matches(['.', '/']);
    let skills = PLUGIN_ROOT.len() + "/skills".len();
    match plugin::lead(path, skill.data())? {
        Lead::Own => Some((PLUGIN_ROOT.len(), Folder::Own)),
        _ if !after.starts_with('/') => None,
        Lead::OwnByName(_) => Some((skills + 1 + skill.name().len(), Folder::Own)),
        Lead::Sibling => Some((skills, Folder::Above)),
    }
}
