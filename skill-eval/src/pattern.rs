//! Runs a pattern that the compiler has accepted.
//!
//! The compiler has regex-lite, whose classes hold only ASCII. Here they hold all of Unicode, and
//! that must never be the reason for refusing a pattern.

use std::borrow::Cow;
use std::collections::BTreeSet;

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};

use crate::error::{Error, ErrorKind};

#[derive(Clone)]
pub(crate) enum Pattern {
    Compiled(Regex),
    /// Too large with whole classes, as `\w{500}` is, so it is compiled for each text.
    Large(Hir),
}

impl Pattern {
    pub(crate) fn new(pattern: &str) -> Result<Self, Error> {
        if let Ok(regex) = Regex::new(pattern) {
            return Ok(Self::Compiled(regex));
        }
        let parsed = ParserBuilder::new().utf8(false).build().parse(pattern);
        parsed.map(Self::Large).map_err(invalid)
    }

    /// The first match in `text`.
    pub(crate) fn find<'t>(&self, text: &'t str) -> Result<Option<Cow<'t, str>>, Error> {
        let found = self.for_text(text)?.find(text.as_bytes());
        Ok(found.map(|found| String::from_utf8_lossy(found.as_bytes())))
    }

    /// `text` with `stand_in` for each match that is not empty. `seen` is told of those.
    pub(crate) fn replace(
        &self,
        text: &str,
        stand_in: &str,
        mut seen: impl FnMut(Cow<'_, str>),
    ) -> Result<String, Error> {
        let (bytes, mut replaced, mut copied) = (text.as_bytes(), Vec::new(), 0);
        let regex = self.for_text(text)?;
        for found in regex.find_iter(bytes).filter(|found| !found.is_empty()) {
            seen(String::from_utf8_lossy(found.as_bytes()));
            replaced.extend(&bytes[copied..found.start()]);
            replaced.extend(stand_in.as_bytes());
            copied = found.end();
        }
        replaced.extend(&bytes[copied..]);
        Ok(String::from_utf8_lossy(&replaced).into_owned())
    }

    fn for_text(&self, text: &str) -> Result<Cow<'_, Regex>, Error> {
        match self {
            Self::Compiled(regex) => Ok(Cow::Borrowed(regex)),
            Self::Large(tree) => {
                let pattern = narrowed(tree, &text.chars().collect()).to_string();
                let built = RegexBuilder::new(&pattern).size_limit(512 << 20).build();
                built.map(Cow::Owned).map_err(invalid)
            }
        }
    }
}

/// A pattern with small classes that matches as `tree` does, in a text of only these letters.
fn narrowed(tree: &Hir, letters: &BTreeSet<char>) -> Hir {
    let inner = |tree: &Hir| narrowed(tree, letters);
    match tree.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let holds = |letter: &char| {
                let next = class
                    .ranges()
                    .partition_point(|range| range.end() < *letter);
                (class.ranges().get(next)).is_some_and(|range| range.start() <= *letter)
            };
            let letters = Vec::from_iter(letters.iter().copied());
            let runs = letters.split(|letter| !holds(letter));
            let ranges =
                runs.filter_map(|run| Some(ClassUnicodeRange::new(*run.first()?, *run.last()?)));
            Hir::class(Class::Unicode(ClassUnicode::new(ranges)))
        }
        HirKind::Repetition(repeated) => Hir::repetition(repeated.with(inner(&repeated.sub))),
        HirKind::Capture(group) => inner(&group.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(inner).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(inner).collect()),
        _ => tree.clone(),
    }
}

fn invalid(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::caused(ErrorKind::Invalid, "invalid pattern", cause)
}
