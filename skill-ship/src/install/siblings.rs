//! A skill travels with the siblings that it links to.

use std::collections::BTreeSet;

use include_skill_format::error::error;

use super::{Installer, Status};
use crate::{Error, ErrorKind, Skill, SkillSet};

impl Installer {
    /// Installs the skill of this name, and each of `skills` that it links to, directly or not.
    ///
    /// It gives each skill with the status that its copy had before.
    ///
    /// ```
    /// use include_skill::install::{Installer, Status};
    ///
    /// include_skill::include_skills!(mod skills = "../../../skills");
    ///
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// let installed = Installer::new(folder.path()).install_from(&skills::ALL, "triage-issue")?;
    /// assert_eq!(installed[0], (&skills::TRIAGE_ISSUE, Status::Missing));
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidOption`] if there is no such skill, and otherwise as
    /// [`install`](Self::install). The skills before the one that failed stay installed.
    pub fn install_from<'a>(
        &self,
        skills: &'a SkillSet,
        name: &str,
    ) -> Result<Vec<(&'a Skill, Status)>, Error> {
        let all = with_siblings(skills, vec![find(skills, name)?]).into_iter();
        all.map(|skill| Ok((skill, self.install(skill)?))).collect()
    }
}

/// `chosen`, and after them the others of `skills` that they link to.
pub(super) fn with_siblings<'a>(
    skills: &'a SkillSet,
    mut chosen: Vec<&'a Skill>,
) -> Vec<&'a Skill> {
    let mut seen: BTreeSet<&str> = chosen.iter().map(|skill| skill.name()).collect();
    let mut next = 0;
    while let Some(&skill) = chosen.get(next) {
        let unseen = skill
            .dependencies()
            .into_iter()
            .filter(|name| seen.insert(name));
        chosen.extend(unseen.filter_map(|name| skills.get(name)));
        next += 1;
    }
    chosen
}

pub(super) fn find<'a>(skills: &'a SkillSet, name: &str) -> Result<&'a Skill, Error> {
    skills.get(name).ok_or_else(|| {
        let missing = format!("no skill is named {name:?}");
        choose_from(&missing, skills.iter().map(Skill::name))
    })
}

pub(super) fn choose_from<'a>(missing: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let known = known.collect::<Vec<_>>().join(", ");
    error(
        ErrorKind::InvalidOption,
        format!("{missing}; choose from {known}"),
    )
}
