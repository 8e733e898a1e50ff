//! The folders that placeholders in rules stand for, as in `Bash(sh ${CLAUDE_SKILL_DIR}/go.sh)`.

use std::path::PathBuf;

use include_skill_compiler::matching::placeholder_in;
use include_skill_core::Skill;
use include_skill_format::places::paths::slashed;

use crate::skills::Entry;

const PLUGIN_ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";
const PROJECT_DIR: &str = "${CLAUDE_PROJECT_DIR}";

/// Where things are at the time of one tool call.
#[derive(Default)]
pub(crate) struct Places {
    pub(crate) cwd: Option<PathBuf>,
    /// The skills of the scope that have been written out.
    pub(crate) folders: Vec<(Skill, PathBuf)>,
    /// Whether `skills/NAME` in a command is a skill's folder, and no folder of the user's.
    pub(crate) links_skills: bool,
    /// The variables that name folders in a shell's environment.
    pub(crate) variables: Vec<(&'static str, PathBuf)>,
}

impl Places {
    /// Each way in which `words` of one of `entry`'s rules may be spelled out.
    pub(super) fn spell(&self, words: &[String], entry: &Entry, by_name: bool) -> Vec<Vec<String>> {
        let Some(placeholder) = words.iter().find_map(|word| placeholder_in(word)) else {
            return vec![words.to_vec()];
        };
        let written = self.folders.iter().find(|(skill, _)| *skill == entry.skill);
        let mut folders = Vec::from_iter(written.map(|(_, folder)| slashed(folder)));
        if by_name || self.links_skills {
            folders.extend(["skills", "./skills"].map(|top| format!("{top}/{}", entry.name())));
        }
        let mut meanings = Vec::new();
        if placeholder == PROJECT_DIR {
            meanings.extend(
                self.cwd
                    .iter()
                    .map(|cwd| (placeholder.to_owned(), slashed(cwd))),
            );
            folders.clear();
        }
        for folder in folders {
            if placeholder == PLUGIN_ROOT {
                meanings.push((
                    format!("{PLUGIN_ROOT}/skills/{}", entry.name()),
                    folder.clone(),
                ));
                meanings.push((format!("{PLUGIN_ROOT}/skills"), format!("{folder}/..")));
            }
            meanings.push((placeholder.to_owned(), folder));
        }
        if placeholder == PLUGIN_ROOT {
            let roots = self
                .variables
                .iter()
                .filter(|(name, _)| PLUGIN_ROOT.contains(name));
            meanings.extend(roots.map(|(_, root)| (placeholder.to_owned(), slashed(root))));
        }
        let fill = |(from, to): &(String, String)| {
            words.iter().map(|word| word.replace(from, to)).collect()
        };
        meanings.iter().map(fill).collect()
    }

    /// The line with the values of those variables in their places, where that is certainly what
    /// a shell would do. Any that are left make the line one that cannot be checked.
    pub(super) fn expand(&self, line: &str) -> String {
        let is_plain = |c: char| c.is_alphanumeric() || "/._-".contains(c);
        let mut line = line.to_owned();
        if !line.contains(['\'', '\\']) {
            for (name, folder) in &self.variables {
                let folder = slashed(folder);
                if folder.chars().all(is_plain) {
                    line = line
                        .replace(&format!("${{{name}}}"), &folder)
                        .replace(&format!("${name}/"), &format!("{folder}/"));
                }
            }
        }
        line
    }
}
