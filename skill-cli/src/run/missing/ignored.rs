//! What Claude Code would load along with a skill, and this runtime does not.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use include_skill_format::places::paths::slashed;
use include_skill_format::places::plugin;

use crate::terminal;

/// Warns of the hooks and subagents of the plugins or projects that hold these skills' `folders`,
/// and of the subagents of the `project` that is worked on.
pub(in crate::run) fn warn_of_ignored<'a>(
    folders: impl IntoIterator<Item = &'a Path>,
    project: &Path,
) {
    let roots = folders.into_iter().filter_map(|folder| {
        // `.claude` is no plugin, and has the same layout.
        let beside_skills = || {
            folder
                .parent()
                .filter(|up| up.ends_with("skills"))?
                .parent()
        };
        plugin::root_of(folder)
            .or_else(beside_skills)
            .map(Path::to_owned)
    });
    let roots: BTreeSet<PathBuf> = roots
        .chain(project.join(".claude").canonicalize())
        .collect();
    for root in roots {
        let (hooks, agents) = (root.join("hooks/hooks.json"), root.join("agents"));
        if hooks.is_file() {
            terminal::note(&format!(
                "warning: {:?} is ignored: only the hooks in a skill's frontmatter run",
                slashed(&hooks)
            ));
        }
        let files = fs::read_dir(&agents)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let is_agent = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "md");
        let mut names: Vec<_> = files
            .filter(is_agent)
            .filter_map(|file| Some(file.file_name()?.to_owned()))
            .collect();
        names.sort();
        if let Some(first) = names.first() {
            let (count, first) = (terminal::count(names.len(), "subagent"), agents.join(first));
            terminal::note(&format!(
                "warning: {count}, such as {:?}, will be ignored: `Task` and forks get only their prompt",
                slashed(&first)
            ));
        }
    }
}
