//! A skill together with its arguments.

use include_skill_format::Error;

use crate::{Argument, Part, Skill, template};

/// A skill and the arguments to run it with.
///
/// Start one with [`Skill::call`], or convert a struct that `include_skills!` made.
///
/// ```
/// # use include_skill::Skill;
/// # let source = "---\nname: tea\ndescription: Brews tea.\narguments: [leaf, minutes]\n---\nSteep {{leaf}} for {{minutes}} minutes.";
/// # let skill = Skill::from_files([("SKILL.md", source)])?;
/// // arguments: [leaf, minutes]
/// // Steep {{leaf}} for {{minutes}} minutes.
/// let prompt = skill.call().arg("minutes", 3).text("sencha").render()?;
/// assert!(prompt.ends_with("Steep sencha for 3 minutes."));
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    skill: Skill,
    /// Sorted by name.
    named: Vec<(String, Argument)>,
    text: String,
}

impl Skill {
    /// Starts a call of this skill, with no arguments yet.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("Boil.").build()?;
    /// assert_eq!(skill.call().render()?, "Boil.");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn call(&self) -> Call {
        self.clone().into()
    }
}

impl Call {
    /// Sets a named argument, in place of any earlier value.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("Make {{cups}} cups.").build()?;
    /// assert!(skill.call().arg("cups", 2).render()?.ends_with("Make 2 cups."));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[must_use]
    pub fn arg(mut self, name: impl Into<String>, value: impl Into<Argument>) -> Self {
        let (name, value) = (name.into(), value.into());
        match self.named.binary_search_by(|(own, _)| own.cmp(&name)) {
            Ok(index) => self.named[index].1 = value,
            Err(index) => self.named.insert(index, (name, value)),
        }
        self
    }

    /// Sets the argument text: what a user types after `/name`.
    ///
    /// Its words fill, in order, the declared arguments that [`arg`](Self::arg) did not set.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("Brew $ARGUMENTS.").build()?;
    /// assert_eq!(skill.call().text("green tea").render()?, "Brew green tea.");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    #[must_use]
    pub fn text(mut self, text: impl Into<String>) -> Self {
        text.into().trim().clone_into(&mut self.text);
        self
    }

    /// The skill that is called.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").build()?;
    /// assert_eq!(skill.call().skill(), &skill);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn skill(&self) -> &Skill {
        &self.skill
    }

    /// The prompt for this call, for a skill whose folder is `skills/NAME`, as the catalog says.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("List ${SKILL_DIR}.").build()?;
    /// assert_eq!(skill.call().render()?, "List skills/tea.");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`MissingArgument`](crate::ErrorKind::MissingArgument) if a declared argument has no value.
    pub fn render(&self) -> Result<String, Error> {
        self.render_in(&format!("skills/{}", self.skill.name()))
    }

    /// The prompt for this call, with `${SKILL_DIR}` standing for `skill_dir`.
    ///
    /// Shell spans stay as they were written. To run them, use [`parts`](Self::parts).
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("List ${SKILL_DIR}.").build()?;
    /// assert_eq!(skill.call().render_in("/opt/tea")?, "List /opt/tea.");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`render`](Self::render).
    pub fn render_in(&self, skill_dir: &str) -> Result<String, Error> {
        let parts = self.parts()?;
        let texts = parts.iter().map(|part| match part {
            Part::Text(text) => text,
            Part::SkillDir => skill_dir,
            Part::Shell(shell) => shell.source(),
        });
        Ok(texts.collect())
    }

    /// The prompt in pieces, for a host that fills in the folder and runs shell spans itself.
    ///
    /// ```
    /// # use include_skill::{Part, Skill};
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("List ${SKILL_DIR}").build()?;
    /// assert_eq!(skill.call().parts()?, [Part::Text("List ".to_owned()), Part::SkillDir]);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`render`](Self::render).
    pub fn parts(&self) -> Result<Vec<Part>, Error> {
        let Self { skill, named, text } = self;
        template::expand(template::Input { skill, named, text })
    }
}

impl From<Skill> for Call {
    fn from(skill: Skill) -> Self {
        Self {
            skill,
            named: Vec::new(),
            text: String::new(),
        }
    }
}

impl From<&Skill> for Call {
    fn from(skill: &Skill) -> Self {
        skill.call()
    }
}

/// The argument text, and each named argument as JSON.
pub fn arguments(call: &Call) -> (&str, impl Iterator<Item = (&str, String)>) {
    let named = call.named.iter().map(|(name, argument)| {
        let mut json = String::new();
        argument.write_json(&mut json);
        (name.as_str(), json)
    });
    (&call.text, named)
}
