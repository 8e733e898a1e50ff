//! Skills written out to disk, each on first need.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use include_skill_core::{Skill, inner};
use include_skill_format::places::{junk, siblings};
use include_skill_sandbox::PrivateFolder;

use super::temporary::link;
use crate::skills::script;

/// What the runtime knows of the skills around one.
#[derive(Clone, Copy)]
pub(super) struct Known<'a> {
    pub(super) trusted: &'a BTreeMap<String, Skill>,
    /// The folders of those that were found on disk.
    pub(super) origins: &'a BTreeMap<String, PathBuf>,
    /// The plugin that the host named.
    pub(super) plugin: Option<&'a Path>,
}

/// A private temporary folder of skills, removed on drop.
#[derive(Default)]
pub(crate) struct SkillCopies {
    root: Option<PrivateFolder>,
    written: HashMap<String, Vec<(Skill, PathBuf)>>,
    count: usize,
    /// The installed packages that the copies link to.
    pub(super) installed: Vec<PathBuf>,
}

impl SkillCopies {
    /// The folder that holds them all, once there is one.
    pub(super) fn root(&self) -> Option<&Path> {
        self.root.as_ref().map(PrivateFolder::path)
    }

    pub(super) fn written(&self, skill: &Skill) -> Option<PathBuf> {
        let mut namesakes = self.written.get(skill.name())?.iter();
        let found = namesakes.find(|(known, _)| known == skill);
        found.map(|(_, folder)| folder.clone())
    }

    /// Writes out a skill. Beside it go links to the trusted skills that it mentions, so that
    /// `../NAME` leads where it did for the skill's author.
    pub(super) fn folder(&mut self, skill: &Skill, known: Known<'_>) -> io::Result<PathBuf> {
        let mut unlinked = Vec::new();
        let first = self.write(skill, &mut unlinked)?;
        while let Some((skill, folder)) = unlinked.pop() {
            let is_known = known.trusted.get(skill.name()) == Some(&skill);
            let origin = known.origins.get(skill.name()).filter(|_| is_known);
            if let Some(origin) = origin {
                self.link_installed(&skill, origin, &folder)?;
            }
            for name in siblings::named_by(inner::data(&skill)) {
                let place = folder.with_file_name(&name);
                // A folder that is no skill, such as `_shared`. The link grants nothing by itself.
                let shared = known.plugin.map(|root| root.join("skills").join(&name));
                match (
                    known.trusted.get(&name),
                    shared.filter(|path| path.is_dir()),
                ) {
                    _ if place.exists() || name.contains(['/', '\\']) => {}
                    (Some(sibling), _) => link(&self.write(sibling, &mut unlinked)?, &place)?,
                    (None, Some(shared)) => link(&shared, &place)?,
                    (None, None) => {}
                }
            }
        }
        Ok(first)
    }

    /// Packages may be installed in any of the skill's folders, such as `scripts`.
    fn link_installed(&mut self, skill: &Skill, origin: &Path, copy: &Path) -> io::Result<()> {
        let files = skill.resources().iter().map(|file| Path::new(file.path()));
        let folders: BTreeSet<_> = files
            .flat_map(|file| file.ancestors().skip(1))
            .chain([Path::new("")])
            .collect();
        for path in folders
            .into_iter()
            .flat_map(|folder| junk::PACKAGES.map(|name| folder.join(name)))
        {
            let (packages, place) = (origin.join(&path), copy.join(&path));
            // A link could lead to anything of the user's.
            if packages.canonicalize().is_ok_and(|real| real == packages) && !place.exists() {
                link(&packages, &place)?;
                self.installed.push(packages);
            }
        }
        Ok(())
    }

    /// Adds the skill and its folder to `new`, unless it was written before.
    fn write(&mut self, skill: &Skill, new: &mut Vec<(Skill, PathBuf)>) -> io::Result<PathBuf> {
        if let Some(folder) = self.written(skill) {
            return Ok(folder);
        }
        let root = match &self.root {
            Some(root) => root,
            None => self.root.insert(PrivateFolder::new()?),
        };
        // The number keeps apart skills whose names are equal, or equal but for case. Below it
        // the layout is a plugin's, so that `${CLAUDE_PLUGIN_ROOT}/skills/NAME` can lead here.
        self.count += 1;
        let folder = root
            .path()
            .join(self.count.to_string())
            .join("skills")
            .join(plain_name(skill).unwrap_or("skill"));
        skill.write_to(&folder).map_err(io::Error::other)?;
        for resource in skill.resources() {
            if let Some(text) = script::with_unix_text(resource) {
                fs::write(folder.join(resource.path()), text)?;
            }
        }
        let namesakes = self.written.entry(skill.name().to_owned()).or_default();
        namesakes.push((skill.clone(), folder.clone()));
        new.push((skill.clone(), folder.clone()));
        Ok(folder)
    }
}

/// The folder above `skills/NAME` of a copy.
pub(crate) fn root_above(copy: &Path) -> Option<&Path> {
    copy.ancestors().nth(2)
}

/// The skill's name, unless lenient loading let through one that is not a plain file name.
pub(super) fn plain_name(skill: &Skill) -> Option<&str> {
    let name = skill.name();
    let is_plain = name
        .chars()
        .all(|c| c.is_alphanumeric() || "-_ ".contains(c));
    (is_plain && (1..=255).contains(&name.len())).then_some(name)
}
