//! The `Skill` value.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::text::offset_in;
#[cfg(feature = "compile")]
use crate::value::Kind;
use crate::{Resource, Value};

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
    Loaded(Arc<Owned>),
}

/// A skill's contents. It has no generic or owning field, each of which would cost rustc time for
/// every embedded skill.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Data<'a> {
    pub source: &'a str,
    /// The frontmatter, in the packed form that [`Value`] reads.
    pub fields: &'a str,
    /// The start and end in `fields`.
    pub name: (usize, usize),
    /// The start and end in `fields`.
    pub description: (usize, usize),
    /// The start and end in `source`, so that the text is stored once.
    pub body: (usize, usize),
    /// The instructions, if their line ends had to change; else empty.
    pub clean_body: &'a str,
    /// Sorted by path.
    pub resources: &'a [Resource],
    /// The names of the siblings that it links to, as a packed list.
    pub dependencies: &'a str,
}

/// What the [`Data`] of a skill that was made at run time borrows from.
pub struct Owned {
    source: String,
    fields: String,
    name: (usize, usize),
    description: (usize, usize),
    body: (usize, usize),
    clean_body: String,
    resources: Vec<Resource>,
    dependencies: String,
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
    /// `fields` is the packed frontmatter, and `body` is where the text after it starts.
    pub(crate) fn new(
        source: String,
        fields: String,
        body: usize,
        resources: Vec<Resource>,
        dependencies: String,
    ) -> Self {
        let bounds =
            |whole, part: &str| (offset_in(whole, part), offset_in(whole, part) + part.len());
        let field = |name| {
            let text = Value::unpack(&fields).get(name).and_then(Value::scalar);
            text.map_or((0, 0), |text| bounds(&fields, text.trim()))
        };
        let instructions = source[body..].trim();
        let mut clean_body = String::new();
        if instructions.as_bytes().contains(&b'\r') {
            clean_body = instructions.replace("\r\n", "\n").replace('\r', "\n");
        }
        let (name, description, body) = (
            field("name"),
            field("description"),
            bounds(&source, instructions),
        );
        let owned = Owned {
            source,
            fields,
            name,
            description,
            body,
            clean_body,
            resources,
            dependencies,
        };
        Self {
            __handle: Handle::Loaded(Arc::new(owned)),
        }
    }

    #[cfg(feature = "compile")]
    pub(crate) fn with_resources(&self, resources: Vec<Resource>) -> Self {
        let Data {
            source,
            fields,
            body,
            dependencies,
            ..
        } = self.__data();
        let (source, fields) = (source.to_owned(), fields.to_owned());
        Self::new(source, fields, body.0, resources, dependencies.to_owned())
    }

    #[cfg(feature = "compile")]
    pub(crate) fn with_dependencies<'a>(&self, names: impl Iterator<Item = &'a str>) -> Self {
        let (mut items, mut list) = (String::new(), String::new());
        names.for_each(|name| Kind::Text.pack(name, &mut items));
        Kind::List.pack(&items, &mut list);
        let data = self.__data();
        let (source, fields) = (data.source.to_owned(), data.fields.to_owned());
        Self::new(source, fields, data.body.0, data.resources.to_vec(), list)
    }

    /// What the skill's own files decide. Its dependencies also depend on what stood beside it.
    fn contents(&self) -> Data<'_> {
        Data {
            dependencies: "",
            ..self.__data()
        }
    }

    #[doc(hidden)]
    pub fn __data(&self) -> Data<'_> {
        match &self.__handle {
            Handle::Static(data) => **data,
            Handle::Loaded(owned) => {
                let Owned {
                    source,
                    fields,
                    name,
                    description,
                    body,
                    clean_body,
                    resources,
                    dependencies,
                } = &**owned;
                Data {
                    source,
                    fields,
                    name: *name,
                    description: *description,
                    body: *body,
                    clean_body,
                    resources,
                    dependencies,
                }
            }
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
        slice(self.__data().fields, self.__data().name)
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
        slice(self.__data().fields, self.__data().description)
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
        match self.__data() {
            Data {
                source,
                body,
                clean_body: "",
                ..
            } => slice(source, body),
            Data { clean_body, .. } => clean_body,
        }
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
        self.__data().source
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
        Value::unpack(self.__data().fields)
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
        self.__data().resources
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
        let resources = self.resources();
        let index = resources
            .binary_search_by(|file| file.path().cmp(path))
            .ok()?;
        resources.get(index)
    }

    /// The names of the sibling skills that this one links to, as in `[water](../water/SKILL.md)`,
    /// sorted. Whoever copies the skill should copy those too.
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
        let names = Value::unpack(self.__data().dependencies).items();
        names.filter_map(Value::scalar).collect()
    }
}

// `include_str!` reads the file a moment after the macro did, so a range can miss after an edit.
fn slice(text: &str, (start, end): (usize, usize)) -> &str {
    text.get(start..end).unwrap_or_default()
}

impl PartialEq for Skill {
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
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skill")
            .field("name", &self.name())
            .field("description", &self.description())
            .field("resources", &self.resources())
            .finish_non_exhaustive()
    }
}
