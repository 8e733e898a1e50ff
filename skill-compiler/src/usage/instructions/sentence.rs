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
/// Orders that are about a person, and what they hold is for that person to do.
const RELAYING: &str = "tell suggest recommend offer advise remind";
/// The verbs that an order opens with.
const VERBS: &str = "use call invoke run execute launch start spawn dispatch delegate hand load \
    activate trigger apply ask confirm present prompt read write save create edit update append fetch \
    search look find check get gather collect list open track make send record scan";
/// What may stand before that verb.
const FILLERS: &str = "first then now next finally also always and just please otherwise \
    immediately you must should";
/// What a clause opens with that says when, or what for.
const CONDITIONS: &str = "if when whenever once after before for to on in";
/// Words of a heading or a lead-in, under which a skill describes or advises, and gives no steps.
const ASIDES: &str = "example examples tips practices patterns troubleshooting related next \
    prerequisites not don't never";

pub(super) struct Sentence {
    /// In lower case, the nearest first.
    before: Vec<String>,
    /// How many of those are about the name, and not part of a condition.
    reach: usize,
    /// In lower case, the farthest first.
    after: Vec<String>,
    /// The verb of the order that the name is in, or nothing if it is in none.
    verb: String,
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
            verb: verb(before)
                .filter(|_| is_in_steps(text, span.start))
                .unwrap_or_default(),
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

    /// Whether it warns against the thing, or speaks of its past.
    pub(super) fn refuses(&self) -> bool {
        self.follows(self.reach, REFUSALS)
            || self.precedes(3, "not cannot removed deprecated longer")
    }

    /// Whether it means the thing to be used, and counts on its being there.
    pub(super) fn is_firm(&self) -> bool {
        !self.refuses() && !self.follows(8, EXAMPLES) && !self.has(DOUBTS)
    }

    /// Whether it is a plain order to the model, in the skill's own voice.
    pub(super) fn is_order(&self) -> bool {
        let is_relayed = || {
            self.follows(usize::MAX, RELAYING)
                || (self.follows(4, "user them") && self.follows(3, "to"))
        };
        !self.verb.is_empty() && self.is_firm() && !is_relayed()
    }

    /// Whether nothing leads up to its verb, such as a condition or a label.
    pub(super) fn is_unconditional(&self) -> bool {
        let mut lead = self
            .before
            .iter()
            .skip_while(|word| **word != self.verb)
            .skip(1);
        lead.all(|word| is_filler(word)) && !self.has("if when unless otherwise")
    }

    /// Whether it is an order that opens with one of these verbs.
    pub(super) fn orders(&self, verbs: &str) -> bool {
        is_among(&self.verb, verbs) && self.is_order()
    }
}

/// The verb that opens the last clause of a passage, if each clause before it is a condition, a
/// short label or another order.
fn verb(passage: &str) -> Option<String> {
    let passage = passage.replace(['*', '\r'], "").replace('\n', " ");
    let mut sentence = passage.rsplit(". ").next()?.to_owned();
    for mark in [": ", "; ", " - ", " — ", " ("] {
        sentence = sentence.replace(mark, ", ");
    }
    let mut verb = None;
    for clause in sentence.split(", ") {
        let mut words = words(clause);
        let mut filler = String::new();
        while let Some(word) = words.pop_if(|word| is_filler(word)) {
            filler = word;
        }
        let first = words.pop().unwrap_or_default();
        let is_lead = words.len() < 3 || is_among(&first, CONDITIONS);
        // "You run it" tells a story, and "you must run it" does not.
        verb = Some(first).filter(|first| is_among(first, VERBS) && filler != "you");
        if verb.is_none() && !is_lead {
            return None;
        }
    }
    verb
}

/// Whether a place is among the skill's own steps: in no table or quotation, and under no heading or
/// lead-in that sets it aside.
fn is_in_steps(text: &str, at: usize) -> bool {
    let line = line_at(text, at).0.trim_start();
    let is_item = |line: &str| line.starts_with(|it: char| "-* ".contains(it) || it.is_numeric());
    let above = || near(text, at..at, 2000).0.lines().rev().skip(1);
    let heading = above().find(|line| line.starts_with("##"));
    let lead_in =
        above().find(|line| !line.is_empty() && (!is_item(line) || line.starts_with("**")));
    let lead_in = lead_in.filter(|it| is_item(line) && it.trim_end_matches('*').ends_with(':'));
    let is_aside = |line: &str| [ASIDES, RELAYING].iter().any(|it| has(&words(line), it));
    !line.starts_with(['|', '>', '#'])
        && line.matches('"').count().is_multiple_of(2)
        && !heading.into_iter().chain(lead_in).any(is_aside)
}

fn is_filler(word: &str) -> bool {
    is_among(word, FILLERS) || word.parse::<u8>().is_ok()
}

fn has(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_among(word, list))
}
