//! The plugin around a skill, and where the paths from its root lead.

use std::fs;
use std::path::Path;

use super::paths::slashed;
use super::siblings::leading_name;
use crate::Data;

/// The variable that holds the folder of the plugin around a skill.
pub const PLUGIN_ROOT_VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";

const MANIFESTS: [&str; 5] = [
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    ".github/plugin/plugin.json",
    "plugin.json",
];

/// The plugin of the skill in this folder, whose path must be absolute. A plugin is a folder that has
/// a plugin's manifest or is listed by a marketplace, and holds the skill where plugins keep theirs:
/// in `skills/`, or in a group there.
#[inline]
pub fn root_of(folder: &Path) -> Option<&Path> {
    let mut above = folder.ancestors().skip(1).take(3);
    let root = above.find(|up| up.ends_with("skills"))?.parent()?;
    let has_manifest = MANIFESTS.iter().any(|file| root.join(file).is_file());
    (has_manifest || is_listed(root)).then_some(root)
}

/// Whether a marketplace in or just above this folder gives it as a plugin's source.
#[inline]
fn is_listed(root: &Path) -> bool {
    for market in root.ancestors().take(4) {
        let file = market.join(".claude-plugin/marketplace.json");
        if fs::metadata(&file).is_ok_and(|file| file.is_file() && file.len() <= 4 << 20)
            && let (Ok(text), Ok(path)) = (fs::read_to_string(file), root.strip_prefix(market))
        {
            let path = slashed(path);
            return text.contains(&format!("\"./{path}\""))
                || text.contains(&format!("\"./{path}/\""));
        }
    }
    false
}

/// Whether any text of the skill asks for its plugin's folder.
#[inline]
pub fn is_named_by(skill: Data<'_>) -> bool {
    let mut texts = skill.resources.iter().filter_map(|file| file.text());
    skill.source.contains(PLUGIN_ROOT_VARIABLE)
        || texts.any(|text| text.contains(PLUGIN_ROOT_VARIABLE))
}

/// Where a path from a plugin's root leads, for a skill that travels without its plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lead<'a> {
    /// The skill has that very path, so its author takes the skill's folder for the root.
    Own,
    /// `skills/NAME` with the skill's own name, and then this path.
    OwnByName(&'a str),
    /// `skills/NAME` with another name.
    Sibling,
}

/// Reads the path after `${CLAUDE_PLUGIN_ROOT}/`. `None` is for what only the plugin itself has.
pub fn lead<'a>(path: &'a str, skill: Data<'_>) -> Option<Lead<'a>> {
    if skill.holds(path) {
        return Some(Lead::Own);
    }
    let inside = path.strip_prefix("skills/")?;
    let (name, rest) = inside.split_once('/').unwrap_or((inside, ""));
    match name == skill.name() {
        true => Some(Lead::OwnByName(rest)),
        false => leading_name(name).map(|_| Lead::Sibling),
    }
}
