//! What a skill on disk expects to find around its folder: its siblings, and its plugin.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use include_skill::{Loader, Skill};
use include_skill_core::inner;
use include_skill_format::places::plugin::{self, PLUGIN_ROOT_VARIABLE};
use include_skill_format::places::siblings::named_by;
use include_skill_runtime::{Discovery, RuntimeBuilder};

#[derive(Default)]
pub(super) struct Surroundings {
    siblings: BTreeSet<PathBuf>,
    plugin: Option<PathBuf>,
}

impl Surroundings {
    /// For a skill that was loaded from `path`. The folders in `known` are searched anyway.
    pub(super) fn of_path(skill: &Skill, path: &Path, known: &[PathBuf]) -> Self {
        let real = path.canonicalize().unwrap_or_default();
        let Some(folder) = real.ancestors().find(|folder| folder.is_dir()) else {
            return Self::default();
        };
        let is_known = (known.iter().flat_map(|root| root.canonicalize()))
            .any(|root| folder.starts_with(&root) && folder != root);
        Self {
            siblings: if is_known {
                BTreeSet::new()
            } else {
                siblings(skill, folder)
            },
            plugin: plugin(skill, folder),
        }
    }

    /// For a trusted skill that was found by name in `folder`, if it needs its plugin.
    pub(super) fn of_name(skill: &Skill, folder: &Path) -> Option<Self> {
        Some(Self {
            siblings: BTreeSet::new(),
            plugin: Some(plugin(skill, folder)?),
        })
    }

    pub(super) fn apply(&self, mut builder: RuntimeBuilder) -> RuntimeBuilder {
        for sibling in &self.siblings {
            builder = builder.discover(Discovery::root(sibling).trusted());
        }
        let Some(plugin) = &self.plugin else {
            return builder;
        };
        // A plugin is often a checkout, whose `.git` and `.env` are not part of it.
        let is_part = |entry: &fs::DirEntry| {
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            !is_link && !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let parts = fs::read_dir(plugin)
            .into_iter()
            .flatten()
            .flatten()
            .filter(is_part);
        let builder = builder.env(PLUGIN_ROOT_VARIABLE, plugin);
        parts.fold(builder, |builder, part| builder.readable(part.path()))
    }
}

/// The skills beside `folder` that the skill names, and those that they name in turn.
fn siblings(skill: &Skill, folder: &Path) -> BTreeSet<PathBuf> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![skill.clone()]);
    while let Some(skill) = pending.pop() {
        for name in named_by(inner::data(&skill)) {
            let path = folder.with_file_name(name);
            let is_beside = path != folder && path.parent() == folder.parent();
            if is_beside && path.join("SKILL.md").is_file() && found.insert(path.clone()) {
                pending.extend(Loader::lenient().check(&path).load());
            }
        }
    }
    found
}

/// The plugin of the skill in `folder`, if the skill asks for it, or has no files and the plugin has scripts.
fn plugin(skill: &Skill, folder: &Path) -> Option<PathBuf> {
    let root = plugin::root_of(folder)?;
    let has_its_scripts = skill.resources().is_empty() && root.join("scripts").is_dir();
    (has_its_scripts || plugin::is_named_by(inner::data(skill))).then(|| root.to_owned())
}
