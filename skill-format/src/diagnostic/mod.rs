//! A problem found in a skill, as data.

mod abridge;
mod draw;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use self::abridge::Abridged;
pub(crate) use self::draw::plain;
use crate::lint::{Level, Lint};

/// A problem in a skill: where it is, which rule it breaks, and how to fix it.
///
/// `Display` shows the source line as rustc would, and is safe to send to a terminal. For a skill
/// that was loaded, `{:#}` adds ANSI colours.
///
/// ```
/// # use include_skill::{Level, Loader};
/// let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
/// let report = Loader::new().check_files("tea", [("SKILL.md", source)]);
///
/// let diagnostic = &report.diagnostics()[0];
/// assert_eq!((diagnostic.rule(), diagnostic.level()), ("dead_link", Level::Error));
/// assert_eq!((diagnostic.line(), diagnostic.column()), (5, 10));
/// assert!(diagnostic.to_string().contains("^^^^^^^^ no such file"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(pub(crate) Parts);

/// All that a [`Diagnostic`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parts {
    /// The rule that is broken.
    pub lint: Lint,
    /// Its level under the options in force.
    pub level: Level,
    /// What is wrong, safe to print.
    pub message: String,
    /// How to fix it, safe to print.
    pub help: String,
    /// The file, under the path that the skill was asked for by.
    pub file: PathBuf,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// `None` for a problem with a whole file.
    pub excerpt: Option<Excerpt>,
    /// Its fix, or what could make it void.
    pub detail: Detail,
    /// What an [`Abridged`] list draws under it, in place of its own note.
    pub(crate) notes: Option<Vec<String>>,
    pub(crate) draw: Draw,
}

/// Opens a diagnostic. This is no method, so that users of [`Diagnostic`] cannot.
#[inline]
pub fn parts(diagnostic: &Diagnostic) -> &Parts {
    &diagnostic.0
}

/// As [`parts`], to change it.
#[inline]
pub fn parts_mut(diagnostic: &mut Diagnostic) -> &mut Parts {
    &mut diagnostic.0
}

impl Parts {
    /// Whether it is a warning that denying `warnings` leaves alone.
    #[inline]
    pub fn is_spared(&self) -> bool {
        self.level == Level::Warning && !self.lint.group().is_in_warnings()
    }

    /// How to make it an error, if that takes `strict`.
    #[inline]
    pub fn note(&self) -> Option<&'static str> {
        let is_raised = self.is_spared() && self.lint != Lint::StaleBaseline;
        is_raised.then_some("`deny(strict)` or `-D strict` makes this an error")
    }

    /// The notes to draw under it.
    #[inline]
    pub fn notes(&self) -> Vec<String> {
        match (&self.notes, self.note()) {
            (Some(notes), _) => notes.clone(),
            (None, Some(note)) => vec![note.to_owned()],
            (None, None) => Vec::new(),
        }
    }

    /// The column after the marked text, unless the problem is with a whole file.
    #[inline]
    pub fn end_column(&self) -> Option<usize> {
        Some(self.column + self.excerpt.as_ref()?.width)
    }
}

/// Writes a diagnostic for people. It takes no part in comparing two.
#[derive(Clone, Copy, Debug)]
pub struct Draw(pub fn(&Parts, &mut fmt::Formatter<'_>) -> fmt::Result);

impl PartialEq for Draw {
    #[inline]
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Draw {}

impl fmt::Display for Diagnostic {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0.draw.0)(&self.0, f)
    }
}

/// What a later step needs to know of a problem.
#[derive(Clone, PartialEq, Eq)]
pub enum Detail {
    /// Nothing.
    None,
    /// The one fix is to put this text in place of these bytes of the file.
    Replace(Range<usize>, String),
    /// The one fix is to make this file of the skill executable.
    MakeExecutable(String),
    /// A link leaves the skill by this path from its folder. What lies there may make it sound.
    Outside(String),
    /// The skill lacks this path, which a sibling or a folder above may have.
    Lacking(String),
    /// Likewise, and the text does not say where the path starts, so a folder above may be meant.
    Unanchored(String),
}

// A fix holds the file's own text, with any credential that is in it.
impl fmt::Debug for Detail {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// The part of a line around a problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// Safe to print.
    pub text: String,
    /// What to mark in `text`.
    pub span: Range<usize>,
    /// What to write under the mark.
    pub label: &'static str,
    /// The marked characters, as the file has them.
    pub width: usize,
}

impl Diagnostic {
    /// The lint's name, such as `dead_link`.
    #[inline]
    pub fn rule(&self) -> &str {
        self.0.lint.name()
    }

    /// The lint's level under the options in force.
    #[inline]
    pub fn level(&self) -> Level {
        self.0.level
    }

    /// What is wrong, in one line.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// # let report = Loader::new().check_files("tea", [("SKILL.md", source)]);
    /// # let diagnostic = &report.diagnostics()[0];
    /// // Line 5: See [it](times.md).
    /// assert_eq!(diagnostic.message(), "the link to `times.md` leads to no file of the skill");
    /// ```
    #[inline]
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// How to fix it, in one line.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// # let report = Loader::new().check_files("tea", [("SKILL.md", source)]);
    /// # let diagnostic = &report.diagnostics()[0];
    /// // Line 5: See [it](times.md).
    /// assert_eq!(diagnostic.help(), "add `times.md` to the skill, or correct the path");
    /// ```
    #[inline]
    pub fn help(&self) -> &str {
        &self.0.help
    }

    /// The file, under the path that the skill was asked for by.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\n---\nSee [it](times.md).";
    /// # let report = Loader::new().check_files("tea", [("SKILL.md", source)]);
    /// # let diagnostic = &report.diagnostics()[0];
    /// // Line 5: See [it](times.md).
    /// assert_eq!(diagnostic.file(), std::path::Path::new("tea/SKILL.md"));
    /// ```
    #[inline]
    pub fn file(&self) -> &Path {
        &self.0.file
    }

    /// The line, from 1. A problem with a whole file is at line 1, column 1.
    #[inline]
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column in characters, from 1.
    #[inline]
    pub fn column(&self) -> usize {
        self.0.column
    }
}
