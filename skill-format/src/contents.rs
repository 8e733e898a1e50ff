//! A checked skill as plain data. The compiler makes it, and `Skill` wraps it.

use crate::text::offset_in;
use crate::value::{self, Kind};
use crate::{Resource, Value, fields};

/// A skill's contents, borrowed. The macros write it as a literal, so it has no generic or owning
/// field, each of which would cost rustc time for every embedded skill.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Data<'a> {
    /// The text of `SKILL.md`.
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
    /// The names of the siblings that it needs, as a packed list.
    pub dependencies: &'a str,
}

/// What the [`Data`] of a skill that was made at run time borrows from.
#[derive(Clone, Debug)]
pub struct Contents {
    source: String,
    fields: String,
    name: (usize, usize),
    description: (usize, usize),
    body: (usize, usize),
    clean_body: String,
    /// Sorted by path.
    pub resources: Vec<Resource>,
    dependencies: String,
}

impl Contents {
    /// `fields` is the packed frontmatter, and `body` is where the text after it starts.
    #[inline]
    pub fn new(source: String, fields: String, body: usize, resources: Vec<Resource>) -> Self {
        let bounds =
            |whole, part: &str| (offset_in(whole, part), offset_in(whole, part) + part.len());
        let field = |name| {
            let text = value::unpack(&fields).get(name).and_then(fields::text);
            text.map_or((0, 0), |text| bounds(&fields, text))
        };
        let instructions = source[body..].trim();
        let mut clean_body = String::new();
        if instructions.as_bytes().contains(&b'\r') {
            clean_body = instructions.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self {
            name: field("name"),
            description: field("description"),
            body: bounds(&source, instructions),
            source,
            fields,
            clean_body,
            resources,
            dependencies: String::new(),
        }
    }

    /// Sets the names of the siblings that it needs, which must come sorted.
    #[inline]
    pub fn set_dependencies(&mut self, names: &[&str]) {
        let mut items = String::new();
        for name in names {
            Kind::Text.pack(name, &mut items);
        }
        self.dependencies.clear();
        if !names.is_empty() {
            Kind::List.pack(&items, &mut self.dependencies);
        }
    }

    /// Borrows it.
    pub fn data(&self) -> Data<'_> {
        let Self {
            source,
            fields,
            name,
            description,
            body,
            clean_body,
            resources,
            dependencies,
        } = self;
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

impl<'a> Data<'a> {
    /// A copy that has these resources in place of its own.
    #[inline]
    pub fn with_resources(self, resources: Vec<Resource>) -> Contents {
        let (source, fields) = (self.source.to_owned(), self.fields.to_owned());
        Contents {
            dependencies: self.dependencies.to_owned(),
            ..Contents::new(source, fields, self.body.0, resources)
        }
    }

    /// The `name` field.
    pub fn name(self) -> &'a str {
        slice(self.fields, self.name)
    }

    /// The `description` field.
    pub fn description(self) -> &'a str {
        slice(self.fields, self.description)
    }

    /// The Markdown after the frontmatter, trimmed and with LF line ends.
    pub fn instructions(self) -> &'a str {
        match self.clean_body {
            "" => slice(self.source, self.body),
            clean => clean,
        }
    }

    /// Every field.
    pub fn frontmatter(self) -> Value<'a> {
        value::unpack(self.fields)
    }

    /// The field under either spelling, unless it was left empty.
    pub fn field(self, name: &str) -> Option<Value<'a>> {
        fields::field(self.frontmatter(), name)
    }

    /// The field as one of the readers in [`fields`] takes it. It is empty if unset or invalid.
    pub fn list<T>(self, name: &str, read: fn(Value<'a>) -> Option<Vec<T>>) -> Vec<T> {
        self.field(name).and_then(read).unwrap_or_default()
    }

    /// The file at exactly this path.
    pub fn resource(self, path: &str) -> Option<&'a Resource> {
        let index = self
            .resources
            .binary_search_by(|file| file.path().cmp(path));
        self.resources.get(index.ok()?)
    }

    /// Whether there is a resource at this path, or a folder of them.
    #[inline]
    pub fn holds(self, path: &str) -> bool {
        let path = path.trim_start_matches("./");
        let folder = format!("{}/", path.trim_end_matches('/'));
        let next = self
            .resources
            .partition_point(|file| *file.path() < *folder);
        let is_inside = |file: &Resource| file.path().starts_with(&folder);
        self.resource(path).is_some() || self.resources.get(next).is_some_and(is_inside)
    }

    /// The names of the siblings that it needs.
    #[inline]
    pub fn dependencies(self) -> Vec<&'a str> {
        let names = value::items(value::unpack(self.dependencies));
        names.filter_map(value::scalar).collect()
    }

    /// A field that restricts the skill, and has no effect because its value is invalid.
    #[inline]
    pub fn void_restriction(self) -> Option<&'static str> {
        let is_void = |name: &&str| {
            self.field(name).is_some_and(|value| match *name {
                // `inline` asks for what happens anyway.
                "context" => !matches!(fields::text(value), Some("fork" | "inline")),
                _ => fields::flag(value).is_none(),
            })
        };
        let names = [
            "context",
            "disable-model-invocation",
            "user-invocable",
            "auto_load",
        ];
        names.into_iter().find(is_void)
    }
}

// `include_str!` reads the file a moment after the macro did, so a range can miss after an edit.
fn slice(text: &str, (start, end): (usize, usize)) -> &str {
    text.get(start..end).unwrap_or_default()
}
