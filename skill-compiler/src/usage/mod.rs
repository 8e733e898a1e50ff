//! The faults that show only when a skill is used: steps that cannot work, and files that fail there.

mod instructions;
mod shipped;

use std::ops::Range;
use std::path::Path;

use include_skill_format::Diagnostic;
use include_skill_format::check::{Findings, Inventory};

use self::instructions::Scripts;
pub(crate) use self::instructions::referrals;
pub use self::shipped::{Language, scripts};
use crate::content::{Document, link_target};
use crate::frontmatter::yaml::Node;
use crate::libraries::sink;
use crate::{Options, Target};

/// A skill whose files are all known.
pub(crate) struct Subject<'a> {
    /// As the caller wrote it.
    pub(crate) folder: &'a Path,
    pub(crate) name: &'a str,
    pub(crate) inventory: &'a Inventory<'a>,
    pub(crate) tree: Option<&'a Node>,
    pub(crate) options: &'a Options,
}

impl Subject<'_> {
    fn is_for_claude_code(&self) -> bool {
        let targets = &self.options.targets;
        targets.contains(&Target::ClaudeCode) || targets.contains(&Target::Plugin)
    }
}

/// `documents` starts with `SKILL.md`. Reports on that to `findings`, and on the others to `elsewhere`.
pub(crate) fn check(
    skill: &Subject<'_>,
    documents: &[Document<'_>],
    findings: &mut Findings<'_>,
    elsewhere: &mut Vec<Diagnostic>,
) {
    let scripts = Scripts::new(documents);
    let check = |document: &Document<'_>, findings: &mut Findings<'_>| {
        instructions::check(skill, &scripts, document, findings);
        shipped::check(skill, documents, document, findings);
    };
    check(&documents[0], findings);
    for document in documents[1..].iter().filter(|it| is_as_written(it)) {
        let mut findings = sink(&skill.options.levels);
        check(document, &mut findings);
        let file = skill.folder.join(document.path);
        elsewhere.extend(findings.finish_in(skill.folder, &file, &document.text));
    }
}

/// Whether it is meant to be sound, and no checkout has put something else in its place.
fn is_as_written(document: &Document<'_>) -> bool {
    !document.is_fixture()
        && document.bad_byte.is_none()
        && !document.text.starts_with("version https://git-lfs")
        && link_target(&document.text).is_none()
}

/// The line of an offset, before it and from it on. A long one is cut, which keeps growth linear.
fn line_at(text: &str, at: usize) -> (&str, &str) {
    let (before, after) = near(text, at..at, 400);
    let start = before.rfind('\n').map_or(0, |end| end + 1);
    (&before[start..], after.lines().next().unwrap_or_default())
}

/// Up to so many bytes on either side of a span.
fn near(text: &str, span: Range<usize>, reach: usize) -> (&str, &str) {
    let (mut start, mut end) = (
        span.start.saturating_sub(reach),
        text.len().min(span.end + reach),
    );
    while !text.is_char_boundary(start) {
        start += 1;
    }
    while !text.is_char_boundary(end) {
        end -= 1;
    }
    (&text[start..span.start], &text[span.end..end])
}
