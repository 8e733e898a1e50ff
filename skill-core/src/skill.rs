//! The `Skill` value.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use include_skill_format::{Contents, Data, Resource, Value};

/// An Agent Skill: a checked `SKILL.md` and the files beside it.
///
/// A skill is cheap to clone and holds no absolute path or timestamp, so two skills made from the
/// same files are equal whether they were embedded, loaded or built.
///
/// ```
/// # use include_skill::Skill;
/// let source = "---\nname: tea\ndescription: Brews tea.\n---\nBoil water.\n";
/// let skill = Skill::from_files([("SKILL.md", source), ("times.md", "3 minutes")])?;
///
/// assert_eq!((skill.name(), skill.description()), ("tea", "Brews tea."));
/// assert_eq!(skill.instructions(), "Boil water.");
/// assert_eq!(skill.resources()[0].path(), "times.md");
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone)]
pub struct Skill {
    // The macros write this as a literal. A `const fn` would hide from the compiler that the value
    // needs no drop, and `skills::NAME.name()` would then borrow from a temporary.
    #[doc(hidden)]
    pub __handle: Handle,
}

#[derive(Clone)]
#[allow(missing_docs)]
pub enum Handle {
    Static(&'static Data<'static>),
    Loaded(Arc<Contents>),
}

/// Gives a failed macro call its type, so that no further error follows from it.
pub const PLACEHOLDER: Skill = Skill {
    __handle: Handle::Static(&Data {
        source: "",
        fields: "",
        name: (0, 0),
        description: (0, 0),
        body: (0, 0),
        clean_body: "",
        resources: &[],
        dependencies: "",
    }),
};

impl Skill {
    pub(crate) fn new(contents: Contents) -> Self {
        Self {
            __handle: Handle::Loaded(Arc::new(contents)),
        }
    }

    /// What the skill's own files decide. Its dependencies also depend on what stood beside it.
    fn contents(&self) -> Data<'_> {
        Data {
            dependencies: "",
            ..self.data()
        }
    }

    pub(crate) fn data(&self) -> Data<'_> {
        match &self.__handle {
            Handle::Static(data) => **data,
            Handle::Loaded(contents) => contents.data(),
        }
    }

    /// The skill's name.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").build()?;
    /// assert_eq!(skill.name(), "tea");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn name(&self) -> &str {
        self.data().name()
    }

    /// What the skill does, and when to use it.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").build()?;
    /// assert_eq!(skill.description(), "Brews tea.");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn description(&self) -> &str {
        self.data().description()
    }

    /// The Markdown after the frontmatter, trimmed and with LF line ends.
    ///
    /// Placeholders stand as written; [`Call::render`](crate::Call::render) fills them.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").instructions("Boil.\r\nPour.\r\n").build()?;
    /// assert_eq!(skill.instructions(), "Boil.\nPour.");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn instructions(&self) -> &str {
        self.data().instructions()
    }

    /// The text of `SKILL.md`, byte for byte.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.").build()?;
    /// assert!(skill.source().starts_with("---\nname: \"tea\"\n"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn source(&self) -> &str {
        self.data().source
    }

    /// Every field of the frontmatter as written, unknown ones too.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\ncups: 2\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // cups: 2
    /// assert_eq!(skill.frontmatter().get("cups").unwrap().as_i64(), Some(2));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn frontmatter(&self) -> Value<'_> {
        self.data().frontmatter()
    }

    /// Every file but `SKILL.md`, sorted by path.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.")
    ///     .resource("b.md", "").resource("a.md", "")
    ///     .build()?;
    /// let paths: Vec<_> = skill.resources().iter().map(|file| file.path()).collect();
    /// assert_eq!(paths, ["a.md", "b.md"]);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn resources(&self) -> &[Resource] {
        self.data().resources
    }

    /// The file at exactly this path, which is relative to the skill and uses `/`.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// let skill = Skill::builder("tea", "Brews tea.")
    ///     .resource("references/times.md", "3 minutes")
    ///     .build()?;
    /// assert_eq!(skill.resource("references/times.md").unwrap().text(), Some("3 minutes"));
    /// assert!(skill.resource("times.md").is_none());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn resource(&self, path: &str) -> Option<&Resource> {
        self.data().resource(path)
    }

    /// The names of the sibling skills that this one needs, sorted: those that any of its files names
    /// by a path, as in `[water](../water/SKILL.md)` or `. ../../common/lib.sh`. Whoever copies the
    /// skill should copy those too.
    ///
    /// A sibling counts if it stood beside the skill when that was checked. Comparing two skills
    /// takes no account of this.
    ///
    /// ```
    /// # use include_skill::SkillSet;
    /// let skills = SkillSet::load("../tests/fixtures/linked")?;
    /// assert_eq!(skills.get("tea").unwrap().dependencies(), ["water"]);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn dependencies(&self) -> Vec<&str> {
        self.data().dependencies()
    }
}

impl PartialEq for Skill {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        // Clones are compared often, and may hold many megabytes.
        let is_clone = match (&self.__handle, &other.__handle) {
            (Handle::Static(a), Handle::Static(b)) => std::ptr::eq(*a, *b),
            (Handle::Loaded(a), Handle::Loaded(b)) => Arc::ptr_eq(a, b),
            _ => false,
        };
        is_clone || self.contents() == other.contents()
    }
}

impl Eq for Skill {}

impl Hash for Skill {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.contents().hash(state);
    }
}

impl From<&Skill> for Skill {
    fn from(skill: &Skill) -> Self {
        skill.clone()
    }
}

impl fmt::Debug for Skill {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skill")
            .field("name", &self.name())
            .field("description", &self.description())
            .field("resources", &self.resources())
            .finish_non_exhaustive()
    }
}
