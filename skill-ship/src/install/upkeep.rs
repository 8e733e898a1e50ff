//! Keeps a folder in step with a source's whole set: what has gone out of date, and what was dropped.

use std::path::{Path, PathBuf};

use include_skill_format::error::error;
use include_skill_format::places::paths::resolved;

use super::contents::Contents;
use super::record::Record;
use super::standing::{Found, check_name};
use super::transaction::{Change, Transaction};
use super::{Agent, Installer, Status, project_root};
use crate::{Error, ErrorKind, Skill, SkillSet};

/// The outdated copies of a program's skills, wherever its user may have installed them.
///
/// It looks in every agent's folder: in the current folder, at the [project's root](project_root),
/// and in the home folder. It is meant for a program's start, so it costs as little as
/// [`Installer::outdated`], and passes over what it cannot read.
///
/// ```
/// include_skill::include_skills!(mod skills = "../../../skills");
///
/// # fn main() {
/// for copy in include_skill::install::outdated("mytool", &skills::ALL) {
///     eprintln!("{} is outdated; run `mytool skills install`", copy.display());
/// }
/// # }
/// ```
pub fn outdated(source: &str, skills: &SkillSet) -> Vec<PathBuf> {
    let mut copies = Vec::new();
    for folder in agents_folders() {
        let installer = Installer::new(&folder).source(source);
        let is_outdated = |skill: &&Skill| installer.is_outdated(skill).unwrap_or(false);
        let outdated = skills.iter().filter(is_outdated);
        copies.extend(outdated.map(|skill| folder.join(skill.name())));
    }
    copies
}

/// Each folder that an agent started here would read skills from.
pub(super) fn agents_folders() -> Vec<PathBuf> {
    let roots = [Some(PathBuf::from(".")), project_root(".").ok()];
    let folders = Agent::ALL.iter().flat_map(|agent| {
        let folders = agent.folders();
        let in_project = roots.iter().flatten().map(|root| folders.in_project(root));
        in_project.chain(folders.of_user())
    });
    let folders = folders.filter(|folder| folder.is_dir());
    let mut folders: Vec<_> = folders.map(|folder| resolved(&folder)).collect();
    folders.sort();
    folders.dedup();
    folders
}

/// Tells, from a copy's name and record, whether its source has dropped it.
pub(super) type IsDropped<'a> = &'a dyn Fn(&str, &Record) -> bool;

/// The copy of a skill that its source no longer has.
pub(super) struct Leftover {
    pub(super) name: String,
    #[cfg_attr(not(feature = "subcommand"), expect(dead_code))]
    pub(super) is_edited: bool,
    pub(super) was_removed: bool,
}

impl Installer {
    /// Those of `skills` whose copies are [outdated](Status::Outdated).
    ///
    /// This is cheap enough for a program's start. It takes no lock and writes nothing, and it reads
    /// a copy only if the copy's record differs from the skill.
    ///
    /// ```
    /// # use include_skill::{Skill, SkillSet, install::Installer};
    /// # let folder = tempfile::tempdir()?;
    /// let tea = |text| Skill::builder("tea", "Brews tea.").instructions(text).build();
    /// let installer = Installer::new(folder.path()).source("kettle");
    /// installer.install(&tea("Boil.")?)?;
    ///
    /// let next_release = SkillSet::from(tea("Boil, then steep.")?);
    /// assert_eq!(installer.outdated(&next_release)?[0].name(), "tea");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`status`](Self::status).
    pub fn outdated<'a>(&self, skills: &'a SkillSet) -> Result<Vec<&'a Skill>, Error> {
        let mut outdated = Vec::new();
        for skill in skills {
            if self.is_outdated(skill)? {
                outdated.push(skill);
            }
        }
        Ok(outdated)
    }

    /// The names of this source's copies that are not among `skills`, which must be all that it has.
    ///
    /// ```
    /// # use include_skill::{Skill, SkillSet, install::Installer};
    /// # let folder = tempfile::tempdir()?;
    /// let skill = |name| Skill::builder(name, "Brews tea.").instructions("Boil.").build();
    /// let installer = Installer::new(folder.path()).source("kettle");
    /// installer.install(&skill("tea")?)?;
    ///
    /// let renamed = SkillSet::from(skill("green-tea")?);
    /// assert_eq!(installer.dropped(&renamed)?, ["tea"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If no [`source`](Self::source) is named, or the folder cannot be read.
    pub fn dropped(&self, skills: &SkillSet) -> Result<Vec<String>, Error> {
        let leftovers = self.leftovers_of(skills, false)?.into_iter();
        Ok(leftovers.map(|leftover| leftover.name).collect())
    }

    /// Removes the [dropped](Self::dropped) copies, and returns their names.
    ///
    /// An edited copy stays, even if the installer is forced.
    ///
    /// ```
    /// # use include_skill::{Skill, SkillSet, install::Installer};
    /// # let folder = tempfile::tempdir()?;
    /// # let tea = Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
    /// let installer = Installer::new(folder.path()).source("kettle");
    /// installer.install(&tea)?;
    /// assert_eq!(installer.prune(&SkillSet::default())?, ["tea"]);
    /// assert!(!folder.path().join("tea").exists());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`dropped`](Self::dropped), and if the folder cannot be written.
    pub fn prune(&self, skills: &SkillSet) -> Result<Vec<String>, Error> {
        let leftovers = self.leftovers_of(skills, true)?.into_iter();
        let removed = leftovers.filter(|leftover| leftover.was_removed);
        Ok(removed.map(|leftover| leftover.name).collect())
    }

    fn is_outdated(&self, skill: &Skill) -> Result<bool, Error> {
        check_name(skill.name())?;
        let record = Record::read(&Record::path(self.folder(), skill.name()))?;
        let may_be = record.is_some_and(|record| {
            record.source == self.source
                && (record.previous.is_some() || !record.files.equals(&record.wanted(skill)))
        });
        Ok(may_be && self.status(skill)? == Status::Outdated)
    }

    fn leftovers_of(&self, skills: &SkillSet, remove: bool) -> Result<Vec<Leftover>, Error> {
        if self.source.is_none() {
            let message =
                "cannot tell whose copies are meant; name a source with `Installer::source`";
            return Err(error(ErrorKind::InvalidOption, message.to_owned()));
        }
        self.leftovers(&|name, _| skills.get(name).is_none(), remove)
    }

    /// This source's dropped copies. With `remove`, the unedited ones go.
    pub(super) fn leftovers(
        &self,
        is_dropped: IsDropped,
        remove: bool,
    ) -> Result<Vec<Leftover>, Error> {
        let mut leftovers = Vec::new();
        for name in Record::names(self.folder())? {
            if !self.has_dropped(&name, is_dropped) {
                continue;
            }
            let begin = || Transaction::begin(self.folder(), &self.listener);
            let transaction = remove.then(begin).transpose()?;
            // Another run may have installed under this name while this one waited for the lock.
            if !self.has_dropped(&name, is_dropped) {
                continue;
            }
            let found = Found::read(self, &name, &Contents::default())?;
            let mut is_edited = found.contents.is_some() && !found.is_unedited();
            if let Some(transaction) = transaction.filter(|_| !is_edited) {
                is_edited = transaction.remove(&name, false)? == Change::Undone;
            }
            if found.contents.is_some() {
                leftovers.push(Leftover {
                    name,
                    is_edited,
                    was_removed: remove && !is_edited,
                });
            }
        }
        Ok(leftovers)
    }

    /// A record that cannot be read may be anyone's, so its copy stays.
    fn has_dropped(&self, name: &str, is_dropped: IsDropped) -> bool {
        let read = |folder: &Path| Record::read(&Record::path(folder, name)).ok().flatten();
        let is_ours = |record: Record| record.source == self.source && is_dropped(name, &record);
        self.check(name, "remove").is_ok() && read(self.folder()).is_some_and(is_ours)
    }
}
