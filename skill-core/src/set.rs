//! A set of skills with distinct names.

use std::fmt;
use std::sync::Arc;

use include_skill_format::error::error;
use include_skill_format::{Error, ErrorKind, sort};

use crate::Skill;

/// Skills with distinct names, sorted by name. Cheap to clone.
///
/// ```
/// # use include_skill::{Skill, SkillSet};
/// # let tea = Skill::builder("tea", "Brews tea.").build()?;
/// # let chai = Skill::builder("chai", "Brews chai.").build()?;
/// let skills = SkillSet::new([tea, chai])?;
/// let names: Vec<_> = skills.iter().map(Skill::name).collect();
/// assert_eq!(names, ["chai", "tea"]);
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone)]
pub struct SkillSet {
    // Public for the same reason as the field of `Skill`.
    #[doc(hidden)]
    pub __skills: Skills,
}

#[derive(Clone)]
#[allow(missing_docs)]
pub enum Skills {
    Static(&'static [Skill]),
    Loaded(Arc<[Skill]>),
}

impl SkillSet {
    /// Gathers skills into a set. A skill that comes twice is kept once.
    ///
    /// ```
    /// # use include_skill::{Skill, SkillSet};
    /// # let tea = Skill::builder("tea", "Brews tea.").build()?;
    /// # let chai = Skill::builder("chai", "Brews chai.").build()?;
    /// assert_eq!(SkillSet::new([&tea, &chai, &tea])?.len(), 2);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::DuplicateSkill`] if different skills share a name; it lists every such name.
    pub fn new(skills: impl IntoIterator<Item = impl Into<Skill>>) -> Result<Self, Error> {
        Self::from_vec(skills.into_iter().map(Into::into).collect())
    }

    #[inline]
    fn from_vec(mut skills: Vec<Skill>) -> Result<Self, Error> {
        sort::by(&mut skills, |a, b| a.name().cmp(b.name()));
        skills.dedup();
        let groups = skills.chunk_by(|a, b| a.name() == b.name());
        let clashes = groups.filter(|group| group.len() > 1);
        let names: Vec<String> = clashes
            .map(|group| format!("`{}`", group[0].name().escape_debug()))
            .collect();
        if !names.is_empty() {
            let names = names.join(", ");
            let message = format!("different skills share a name: {names}; leave one of each out");
            return Err(error(ErrorKind::DuplicateSkill, message));
        }
        let __skills = Skills::Loaded(skills.into());
        Ok(Self { __skills })
    }

    /// The skills of both sets.
    ///
    /// ```
    /// # use include_skill::{ErrorKind, Skill, SkillSet};
    /// # let tea = Skill::builder("tea", "Brews tea.").build()?;
    /// # let chai = Skill::builder("chai", "Brews chai.").build()?;
    /// let both = SkillSet::from(tea).merge([chai])?;
    ///
    /// let other = Skill::builder("tea", "Stews tea.").build()?;
    /// assert_eq!(both.merge([other]).unwrap_err().kind(), ErrorKind::DuplicateSkill);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new): neither side wins a clash silently.
    pub fn merge(&self, other: impl IntoIterator<Item = impl Into<Skill>>) -> Result<Self, Error> {
        Self::new(
            self.iter()
                .cloned()
                .chain(other.into_iter().map(Into::into)),
        )
    }

    /// The skill of this name, found by binary search.
    ///
    /// ```
    /// # use include_skill::{Skill, SkillSet};
    /// # let tea = Skill::builder("tea", "Brews tea.").build()?;
    /// # let chai = Skill::builder("chai", "Brews chai.").build()?;
    /// let skills = SkillSet::new([&tea, &chai])?;
    /// assert_eq!((skills.get("tea"), skills.get("coffee")), (Some(&tea), None));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[inline]
    pub fn get(&self, name: &str) -> Option<&Skill> {
        let skills = self.as_slice();
        skills.get(
            skills
                .binary_search_by(|skill| skill.name().cmp(name))
                .ok()?,
        )
    }

    /// The skills, sorted by name.
    ///
    /// ```
    /// # use include_skill::{Skill, SkillSet};
    /// # let tea = Skill::builder("tea", "Brews tea.").build()?;
    /// # let chai = Skill::builder("chai", "Brews chai.").build()?;
    /// assert_eq!(SkillSet::new([&tea, &chai])?.iter().next(), Some(&chai));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[inline]
    pub fn iter(&self) -> std::slice::Iter<'_, Skill> {
        self.as_slice().iter()
    }

    /// How many skills there are.
    ///
    /// ```
    /// # use include_skill::{Skill, SkillSet};
    /// # let tea = Skill::builder("tea", "Brews tea.").build()?;
    /// # let chai = Skill::builder("chai", "Brews chai.").build()?;
    /// assert_eq!(SkillSet::new([tea, chai])?.len(), 2);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[inline]
    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    /// Whether there are none.
    ///
    /// ```
    /// # use include_skill::SkillSet;
    /// assert!(SkillSet::default().is_empty());
    /// ```
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.as_slice().is_empty()
    }

    #[inline]
    fn as_slice(&self) -> &[Skill] {
        match &self.__skills {
            Skills::Static(skills) => skills,
            Skills::Loaded(skills) => skills,
        }
    }
}

impl Default for SkillSet {
    #[inline]
    fn default() -> Self {
        let __skills = Skills::Static(&[]);
        Self { __skills }
    }
}

impl From<Skill> for SkillSet {
    #[inline]
    fn from(skill: Skill) -> Self {
        let __skills = Skills::Loaded(Arc::new([skill]));
        Self { __skills }
    }
}

impl From<&Skill> for SkillSet {
    #[inline]
    fn from(skill: &Skill) -> Self {
        skill.clone().into()
    }
}

impl From<&SkillSet> for SkillSet {
    #[inline]
    fn from(set: &SkillSet) -> Self {
        set.clone()
    }
}

impl<'a> IntoIterator for &'a SkillSet {
    type Item = &'a Skill;
    type IntoIter = std::slice::Iter<'a, Skill>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl IntoIterator for SkillSet {
    type Item = Skill;
    type IntoIter = std::vec::IntoIter<Skill>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        Vec::from(self.as_slice()).into_iter()
    }
}

impl PartialEq for SkillSet {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.as_slice() == other.as_slice()
    }
}

impl Eq for SkillSet {}

impl fmt::Debug for SkillSet {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(Skill::name)).finish()
    }
}
