//! Skills written out to disk, each on first need.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use include_skill_core::Skill;
use include_skill_core::inner;
use include_skill_format::places::siblings;

use super::temporary::link;
use crate::skills::script;
use include_skill_sandbox::PrivateFolder;

/// A private temporary folder of skills, removed on drop.
#[derive(Default)]
pub(crate) struct SkillCopies {
    root: Option<PrivateFolder>,
    written: HashMap<String, Vec<(Skill, PathBuf)>>,
    count: usize,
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

    /// Writes out a skill. Beside it go links to those of `others` that it mentions, so that
    /// `../NAME` leads where it did for the skill's author.
    pub(super) fn folder(
        &mut self,
        skill: &Skill,
        others: &BTreeMap<String, Skill>,
    ) -> io::Result<PathBuf> {
        let mut unlinked = Vec::new();
        let first = self.write(skill, &mut unlinked)?;
        while let Some((skill, folder)) = unlinked.pop() {
            let names = siblings::named_by(inner::data(&skill));
            for sibling in names.iter().filter_map(|name| others.get(name)) {
                let place = folder.with_file_name(sibling.name());
                if !place.exists() {
                    link(&self.write(sibling, &mut unlinked)?, &place)?;
                }
            }
        }
        Ok(first)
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

/// The skill's name, unless lenient loading let through one that is not a plain file name.
pub(super) fn plain_name(skill: &Skill) -> Option<&str> {
    let name = skill.name();
    let is_plain = name
        .chars()
        .all(|c| c.is_alphanumeric() || "-_ ".contains(c));
    (is_plain && (1..=255).contains(&name.len())).then_some(name)
}
