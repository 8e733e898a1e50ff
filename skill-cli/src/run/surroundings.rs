//! What a skill on disk expects to find around its folder: its siblings, and its plugin.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use include_skill::{Loader, Resource, Skill};
use include_skill_format::places::plugin::PLUGIN_ROOT_VARIABLE;
use include_skill_runtime::{Discovery, RuntimeBuilder};

const MANIFESTS: [&str; 2] = [".claude-plugin/plugin.json", "plugin.json"];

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
            plugin: plugin(skill, folder.ancestors().nth(2)),
        }
    }

    /// For a skill that was found by name, if it came from a plugin among the `known` folders.
    pub(super) fn of_name(skill: &Skill, known: &[PathBuf]) -> Option<Self> {
        let roots: Vec<_> = known.iter().flat_map(|root| root.canonicalize()).collect();
        let candidates = roots.iter().flat_map(|root| root.ancestors().take(2));
        let holds_it = |root: &&Path| root.join("skills").join(skill.name()).is_dir();
        Some(Self {
            siblings: BTreeSet::new(),
            plugin: Some(plugin(skill, candidates.filter(holds_it))?),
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
    let beside = folder.parent().and_then(|parent| fs::read_dir(parent).ok());
    let mut others: Vec<_> = (beside.into_iter().flatten().flatten())
        .map(|entry| {
            (
                entry.file_name().to_string_lossy().into_owned(),
                entry.path(),
            )
        })
        .filter(|(_, path)| path != folder)
        .collect();
    let (mut found, mut pending) = (BTreeSet::new(), vec![skill.clone()]);
    while let Some(skill) = pending.pop() {
        let is_named = |(name, path): &mut (String, PathBuf)| {
            let starts = ["../", "${CLAUDE_PLUGIN_ROOT}/skills/"];
            let mut spellings = starts.iter().map(|start| format!("{start}{name}/"));
            let is_named = skill.dependencies().contains(&name.as_str())
                || spellings.any(|spelling| skill.source().contains(&spelling));
            is_named && path.join("SKILL.md").is_file()
        };
        for (_, path) in others.extract_if(.., is_named) {
            pending.extend(Loader::lenient().check(&path).load());
            found.insert(path);
        }
    }
    found
}

/// The first of the `candidates` that is a plugin, if the skill asks for its plugin at all.
fn plugin<'a>(skill: &Skill, candidates: impl IntoIterator<Item = &'a Path>) -> Option<PathBuf> {
    let is_plugin = |root: &&Path| MANIFESTS.iter().any(|file| root.join(file).is_file());
    let root = candidates.into_iter().find(is_plugin)?;
    let mut texts = skill
        .resources()
        .iter()
        .filter_map(Resource::text)
        .chain([skill.source()]);
    texts
        .any(|text| text.contains(PLUGIN_ROOT_VARIABLE))
        .then(|| root.to_owned())
}
