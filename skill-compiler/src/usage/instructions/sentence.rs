//! Whether the words around a name tell the model to act. Where they are unclear, they do not.

use std::ops::Range;

use crate::content::context::{is_among, words};
use crate::usage::{line_at, near};

/// How many bytes to read on either side.
const REACH: usize = 200;

const REFUSALS: &str = "no not never don't doesn't isn't cannot can't won't without avoid instead \
    rather unlike wrong bad incorrect removed deprecated old former formerly previously legacy";
const EXAMPLES: &str = "eg like such suppose imagine hypothetical";
const DOUBTS: &str = "available unavailable installed present exists optional optionally";
const PEOPLE: &str = "user users they them human suggest recommend offer tell type manually";

pub(super) struct Sentence {
    /// In lower case, the nearest first.
    before: Vec<String>,
    /// How many of those are about the name, and not part of a condition.
    reach: usize,
    /// In lower case, the farthest first.
    after: Vec<String>,
}

impl Sentence {
    pub(super) fn around(text: &str, span: Range<usize>) -> Self {
        let (lead, after) = near(text, span.clone(), REACH);
        let start = span.start - lead.len();
        let mut before = lead;
        // A paragraph may be wrapped, and a new item or row starts with a mark.
        for (at, _) in lead.match_indices('\n') {
            let line = text[start + at + 1..].trim_start_matches([' ', '\t']);
            let is_heading = before.trim_start().starts_with('#');
            if is_heading || !line.starts_with(|first: char| first.is_alphabetic() || first == '`')
            {
                before = &text[start + at + 1..span.start];
            }
        }
        // A "no" in a condition refuses nothing.
        let opening = before
            .rsplit(". ")
            .next()
            .unwrap_or(before)
            .trim_start_matches(|it: char| !it.is_alphabetic());
        let is_conditional = opening.starts_with("If ") || opening.starts_with("When ");
        let clause = before.rsplit_once(',').filter(|_| is_conditional);
        let mut after = after.replace("\r\n", "\n");
        for stop in [". ", ".\n", "\n\n", "\n-", "\n*", "\n|", "\n#"] {
            after.truncate(after.find(stop).unwrap_or(after.len()));
        }
        Self {
            before: words(before),
            reach: clause.map_or(6, |(_, clause)| words(clause).len().min(6)),
            after: words(after.trim_end_matches(['.', '\n'])),
        }
    }

    /// The last one that ends before this offset, such as the lead-in of a block.
    pub(super) fn above(text: &str, at: usize) -> Self {
        let end = text[..at].trim_end().trim_end_matches('.').len();
        Self::around(&text[..end], end..end)
    }

    /// Whether one of the last words before the name is in the list.
    pub(super) fn follows(&self, within: usize, list: &str) -> bool {
        has(&self.before[..within.min(self.before.len())], list)
    }

    /// Whether one of the first words after the name is in the list.
    pub(super) fn precedes(&self, within: usize, list: &str) -> bool {
        has(&self.after[self.after.len().saturating_sub(within)..], list)
    }

    pub(super) fn has(&self, list: &str) -> bool {
        has(&self.before, list) || has(&self.after, list)
    }

    /// Whether it is no more than these words so far.
    pub(super) fn starts_with_only(&self, list: &str) -> bool {
        let is_lead = |word: &String| is_among(word, list) || word.parse::<u8>().is_ok();
        self.before.iter().all(is_lead)
    }

    /// Whether it warns against the thing, or speaks of its past.
    pub(super) fn refuses(&self) -> bool {
        self.follows(self.reach, REFUSALS)
            || self.precedes(3, "not cannot removed deprecated longer")
    }

    /// Whether it means the thing to be used, and counts on its being there.
    pub(super) fn is_firm(&self) -> bool {
        !self.refuses() && !self.follows(8, EXAMPLES) && !self.has(DOUBTS)
    }

    /// Whether it tells how something was done, as "made via" does.
    pub(super) fn is_passive(&self) -> bool {
        let mut pairs = self.before.windows(2).take(3);
        pairs.any(|pair| is_among(&pair[0], "via through with") && pair[1].ends_with("ed"))
    }

    /// Whether it leaves the act to a person.
    pub(super) fn is_for_people(&self) -> bool {
        self.follows(2, "ask")
            || self.follows(self.reach, PEOPLE)
            || self.follows(usize::MAX, "suggest recommend offer tell")
    }
}

/// A row of a table compares or describes, and seldom orders.
pub(super) fn is_in_table(text: &str, at: usize) -> bool {
    line_at(text, at).0.trim_start().starts_with('|')
}

fn has(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_among(word, list))
}
