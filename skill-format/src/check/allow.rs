//! The comments that allow a finding in place: `<!-- include-skill: allow(missing_file) -->`.
//!
//! One that shares its line covers that line. One on a line of its own covers the next line that
//! is not blank, with the lines that continue it or the fenced block that it opens.

use std::ops::Range;

use crate::lint::Lint;
use crate::markdown::{self, Code, Form};
use crate::text::occurrences;

const MARKER: &str = "include-skill:";

/// The lines that a comment covers, in order, with the lints allowed on each.
pub(super) struct Allowed(Vec<(Range<usize>, Vec<Lint>)>);

impl Allowed {
    #[inline]
    pub(super) fn new(text: &str) -> Self {
        let mut covered = Vec::new();
        if occurrences(text, MARKER, 9).next().is_none() {
            return Self(covered);
        }
        let code = markdown::code(text);
        // Whether what covers the line that ends here covers the next one too.
        let goes_on = |line: &str, end: usize| {
            let line = margin_off(line).trim_end();
            let next = code.get(code.partition_point(|code| code.range.end <= end));
            let is_open =
                |code: &Code<'_>| matches!(code.form, Form::Fence { .. }) && code.range.start < end;
            line.is_empty() || line.ends_with('\\') || next.is_some_and(is_open)
        };
        let (mut carried, mut start) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            let (named, stands_alone) = comment(line).unwrap_or_default();
            let mut lints: Vec<Lint> = carried.clone();
            lints.extend(named.iter().filter(|lint| !carried.contains(lint)));
            if stands_alone {
                carried.clone_from(&lints);
            } else if !carried.is_empty() && !goes_on(line, start + line.len()) {
                carried.clear();
            }
            if !lints.is_empty() {
                covered.push((start..start + line.len(), lints));
            }
            start += line.len();
        }
        Self(covered)
    }

    #[inline]
    pub(super) fn covers(&self, lint: Lint, offset: usize) -> bool {
        let next = self.0.partition_point(|(line, _)| line.end <= offset);
        let covered = self.0.get(next).filter(|(line, _)| line.start <= offset);
        covered.is_some_and(|(_, lints)| lints.contains(&lint)) && lint.is_allowable_in_place()
    }
}

/// The lints that a comment on this line names, and whether the line holds nothing else.
#[inline]
fn comment(line: &str) -> Option<(Vec<Lint>, bool)> {
    let (before, rest) = line.split_once(MARKER)?;
    let (names, after) = rest.trim_start().strip_prefix("allow(")?.split_once(')')?;
    let mut openers = ["<!--", "#", "//", "/*", "--"].into_iter();
    let before = openers.find_map(|opener| before.trim_end().strip_suffix(opener))?;
    // In a code span, the comment is only being shown.
    if before.ends_with('`') {
        return None;
    }
    let is_named = |lint: &Lint| {
        let mut names = names.split(',');
        names.any(|name| name.trim().replace('-', "_") == lint.name())
    };
    let after = after.split_once("-->").map_or("", |(_, after)| after);
    let stands_alone = margin_off(before).is_empty() && after.trim().is_empty();
    let lints = Lint::ALL.iter().copied().filter(is_named);
    Some((lints.collect(), stands_alone))
}

#[inline]
fn margin_off(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>', '\u{feff}'])
}
