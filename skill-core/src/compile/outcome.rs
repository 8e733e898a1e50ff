//! What the stages make of a skill's files, and that as text for the cache.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::Range;

use crate::check::label;
use crate::diagnostic::{Detail, Excerpt};
use crate::lint::Lint;
use crate::value::Kind;
use crate::{Diagnostic, Level, Skill, Value};

pub(super) struct Outcome {
    pub(super) name: Option<(String, Range<usize>)>,
    /// The skill without its resources, if the frontmatter could be read.
    pub(super) outline: Option<Skill>,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// What its links name beside the skill, from the folder above it.
    pub(super) beside: BTreeSet<String>,
    /// Each path outside the skill that a check looked for, and whether it was there.
    pub(super) probes: Vec<(String, bool)>,
    /// Whether every file was seen.
    pub(super) complete: bool,
}

impl Outcome {
    /// A packed list, less the source. `None` for a skill with errors, which is always checked afresh.
    pub(super) fn pack(&self) -> Option<String> {
        // No `..` here or below, so that a new field cannot be forgotten.
        let Self {
            name,
            outline,
            diagnostics,
            beside,
            probes,
            complete,
        } = self;
        let ((name, span), data) = (name.as_ref()?, outline.as_ref()?.__data());
        let mut out = Writer::default();
        out.put(name).range(span).put(&data.fields);
        out.put(&data.body.0).put(&u8::from(*complete));
        out.put(&diagnostics.len());
        for diagnostic in diagnostics {
            out.warning(diagnostic)?;
        }
        out.put(&beside.len());
        for path in beside {
            out.put(path);
        }
        out.put(&probes.len());
        for (path, is_there) in probes {
            out.put(path).put(&u8::from(*is_there));
        }
        let mut packed = String::new();
        Kind::List.pack(&out.0, &mut packed);
        Some(packed)
    }

    /// `None` if `packed` is cut short or damaged.
    pub(super) fn unpack(packed: &str, source: &str) -> Option<Self> {
        let items: Vec<Value<'_>> = Value::unpack(packed).items().collect();
        let mut input = Reader(items.iter());
        let (name, span) = (input.text()?, input.range_in(source)?);
        let (fields, body) = (input.text()?, input.number()?);
        source.get(body..)?;
        let outline = Skill::new(source.to_owned(), fields, body, Vec::new(), String::new());
        let mut outcome = Self {
            name: Some((name, span)),
            outline: Some(outline),
            diagnostics: Vec::new(),
            beside: BTreeSet::new(),
            probes: Vec::new(),
            complete: input.number()? == 1,
        };
        for _ in 0..input.number()? {
            outcome.diagnostics.push(input.warning()?);
        }
        for _ in 0..input.number()? {
            outcome.beside.insert(input.text()?);
        }
        for _ in 0..input.number()? {
            outcome.probes.push((input.text()?, input.number()? == 1));
        }
        Some(outcome)
    }
}

#[derive(Default)]
struct Writer(String);

impl Writer {
    fn put(&mut self, value: &dyn Display) -> &mut Self {
        Kind::Text.pack(&value.to_string(), &mut self.0);
        self
    }

    fn range(&mut self, range: &Range<usize>) -> &mut Self {
        self.put(&range.start).put(&range.end)
    }

    fn warning(&mut self, diagnostic: &Diagnostic) -> Option<()> {
        let Diagnostic {
            lint,
            level: Level::Warning,
            message,
            help,
            file,
            line,
            column,
            excerpt,
            detail,
            is_plain: false,
        } = diagnostic
        else {
            return None;
        };
        self.put(&lint.name()).put(message).put(help);
        self.put(&file.to_str()?).put(line).put(column);
        match excerpt {
            None => self.put(&"file"),
            // The label follows from the lint.
            Some(Excerpt {
                text,
                span,
                label: _,
                width,
            }) => self.put(&"excerpt").put(text).range(span).put(width),
        };
        match detail {
            Detail::None => self.put(&"none"),
            Detail::Replace(span, text) => self.put(&"replace").range(span).put(text),
            Detail::MakeExecutable(path) => self.put(&"executable").put(path),
            Detail::Sibling(path) => self.put(&"sibling").put(path),
        };
        Some(())
    }
}

struct Reader<'a>(std::slice::Iter<'a, Value<'a>>);

impl Reader<'_> {
    fn text(&mut self) -> Option<String> {
        Some(self.0.next()?.scalar()?.to_owned())
    }

    fn number(&mut self) -> Option<usize> {
        self.0.next()?.scalar()?.parse().ok()
    }

    fn range_in(&mut self, text: &str) -> Option<Range<usize>> {
        let range = self.number()?..self.number()?;
        text.get(range.clone()).and(Some(range))
    }

    fn warning(&mut self) -> Option<Diagnostic> {
        let lint = Lint::from_name(&self.text()?).ok()?;
        Some(Diagnostic {
            lint,
            level: Level::Warning,
            message: self.text()?,
            help: self.text()?,
            file: self.text()?.into(),
            line: self.number()?,
            column: self.number()?,
            excerpt: match self.text()?.as_str() {
                "file" => None,
                _ => Some(self.excerpt(lint)?),
            },
            detail: match self.text()?.as_str() {
                "none" => Detail::None,
                "replace" => Detail::Replace(self.number()?..self.number()?, self.text()?),
                "executable" => Detail::MakeExecutable(self.text()?),
                "sibling" => Detail::Sibling(self.text()?),
                _ => return None,
            },
            is_plain: false,
        })
    }

    fn excerpt(&mut self, lint: Lint) -> Option<Excerpt> {
        let text = self.text()?;
        Some(Excerpt {
            span: self.range_in(&text)?,
            text,
            label: label(lint),
            width: self.number()?,
        })
    }
}
