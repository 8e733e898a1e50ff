//! The one sink that every stage reports to.

use std::ops::Range;
use std::path::Path;

use super::allow::Allowed;
use super::tools::Tools;
use crate::diagnostic::{Detail, Diagnostic, Excerpt, Parts};
use crate::lint::{Level, Levels, Lint};
use crate::sort;
use crate::text::credentials::without_credentials;
use crate::text::printable;

/// Characters shown before a problem, and from its start. A description can be one very long line.
const CONTEXT: usize = 64;

/// Where a problem is.
pub enum Place {
    /// Bytes of the text that is being checked.
    Source(Range<usize>),
    /// A whole file, by its path in the skill. The empty path is the skill itself.
    File(String),
}

impl From<Range<usize>> for Place {
    #[inline]
    fn from(span: Range<usize>) -> Self {
        Self::Source(span)
    }
}

impl From<&str> for Place {
    #[inline]
    fn from(path: &str) -> Self {
        Self::File(path.to_owned())
    }
}

struct Finding {
    lint: Lint,
    level: Level,
    place: Place,
    message: String,
    help: String,
    detail: Detail,
}

/// The problems of one text, and of whole files. It drops those that a level or a comment allows.
pub struct Findings<'a> {
    levels: &'a Levels,
    pub(super) tools: &'static Tools,
    list: Vec<Finding>,
}

impl<'a> Findings<'a> {
    /// An empty sink.
    #[inline]
    pub fn new(levels: &'a Levels, tools: &'static Tools) -> Self {
        Self {
            tools,
            levels,
            list: Vec::new(),
        }
    }

    /// Whether a pass for this lint could report anything.
    #[inline]
    pub fn wants(&self, lint: Lint) -> bool {
        self.levels.get(lint).is_some()
    }

    /// Looking for a near name costs a pass over all names, so only the first problems get one.
    #[inline]
    pub fn affords_suggestion(&self) -> bool {
        self.list.len() < 100
    }

    /// Reports a problem at a span of the text, or in a whole file.
    pub fn add(&mut self, lint: Lint, place: impl Into<Place>, message: &str, help: &str) {
        self.add_with(lint, place.into(), message, help, Detail::None);
    }

    /// As [`add`](Self::add), with a fix or another detail.
    #[inline]
    pub fn add_with(
        &mut self,
        lint: Lint,
        place: Place,
        message: &str,
        help: &str,
        detail: Detail,
    ) {
        if let Some(level) = self.levels.get(lint) {
            let [message, help] = [message, help].map(|text| printable(&without_credentials(text)));
            self.list.push(Finding {
                lint,
                level,
                place,
                message,
                help,
                detail,
            });
        }
    }

    /// The diagnostics, where the text that was checked is the `SKILL.md` of `folder`.
    #[inline]
    pub fn finish(self, folder: &Path, source: &str) -> Vec<Diagnostic> {
        self.finish_in(folder, &folder.join("SKILL.md"), source)
    }

    /// Sorts by position, and finds all lines and columns in one pass over the text of `file`.
    #[inline]
    pub fn finish_in(mut self, folder: &Path, file: &Path, text: &str) -> Vec<Diagnostic> {
        if self.list.is_empty() {
            return Vec::new();
        }
        let allowed = Allowed::new(text);
        self.list.retain(|finding| match &finding.place {
            Place::Source(span) => !allowed.covers(finding.lint, span.start),
            Place::File(_) => true,
        });
        sort::by(&mut self.list, |a, b| a.place.order().cmp(&b.place.order()));
        let text = without_credentials(text);
        let mut cursor = Cursor::new(&text);
        let place = |finding: Finding| {
            let (file, line, column, excerpt) = match finding.place {
                Place::File(path) if path.is_empty() => (folder.to_owned(), 1, 1, None),
                Place::File(path) => (folder.join(path), 1, 1, None),
                Place::Source(span) => {
                    cursor.advance(span.start);
                    let excerpt = cursor.excerpt(span.end, label(finding.lint));
                    (file.to_owned(), cursor.line, cursor.column, Some(excerpt))
                }
            };
            Diagnostic(Parts {
                lint: finding.lint,
                level: finding.level,
                message: finding.message,
                help: finding.help,
                file,
                line,
                column,
                excerpt,
                detail: finding.detail,
                notes: None,
                draw: self.tools.draw,
            })
        };
        self.list.into_iter().map(place).collect()
    }
}

impl Place {
    #[inline]
    fn order(&self) -> (Option<&str>, usize) {
        match self {
            Self::Source(span) => (None, span.start),
            Self::File(path) => (Some(path), 0),
        }
    }
}

#[inline]
fn label(lint: Lint) -> &'static str {
    match lint {
        Lint::DuplicateField | Lint::DuplicateSkill => "used again here",
        Lint::TruncatedValue => "read as a comment",
        Lint::MisspelledField | Lint::IneffectiveField => "has no effect",
        Lint::DeadLink | Lint::DoubtfulLink | Lint::MissingResource | Lint::MissingMention => {
            "no such file"
        }
        Lint::MissingFile | Lint::BrokenLink => "no such file",
        Lint::DeadAnchor => "no such heading",
        Lint::UnknownArgument => "never filled in",
        Lint::HiddenText | Lint::HiddenCharacter => "invisible in an editor",
        Lint::UnsupportedHook => "never runs",
        _ => "",
    }
}

struct Cursor<'a> {
    source: &'a str,
    offset: usize,
    line_start: usize,
    line: usize,
    column: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    fn new(source: &'a str) -> Self {
        let offset = source.len() - source.trim_start_matches('\u{feff}').len();
        Self {
            source,
            offset,
            line_start: offset,
            line: 1,
            column: 1,
        }
    }

    #[inline]
    fn advance(&mut self, to: usize) {
        let mut to = to.clamp(self.offset, self.source.len());
        while !self.source.is_char_boundary(to) {
            to -= 1;
        }
        let from = self.offset;
        for (at, _) in self.source[from..to].match_indices('\n') {
            (self.line_start, self.line, self.column) = (from + at + 1, self.line + 1, 1);
        }
        self.column += self.source[from.max(self.line_start)..to].chars().count();
        self.offset = to;
    }

    #[inline]
    fn excerpt(&self, end: usize, label: &'static str) -> Excerpt {
        let before = &self.source[self.line_start..self.offset];
        let before = match before.char_indices().nth_back(CONTEXT) {
            Some((start, _)) if start > 0 => format!("...{}", printable(&before[start..])),
            _ => printable(before),
        };
        let rest = self.source[self.offset..].char_indices();
        let mut rest = rest.take_while(|(_, next)| !matches!(next, '\r' | '\n'));
        let (mut marked, mut after) = (String::new(), String::new());
        for (at, character) in rest.by_ref().take(CONTEXT) {
            if self.offset + at < end {
                &mut marked
            } else {
                &mut after
            }
            .push(character);
        }
        after.extend(rest.next().map(|_| "..."));
        let (width, marked) = (marked.chars().count(), printable(&marked));
        let span = before.len()..before.len() + marked.len();
        Excerpt {
            text: before + &marked + &printable(&after),
            span,
            label,
            width,
        }
    }
}
