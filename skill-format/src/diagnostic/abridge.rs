//! Caps what is printed for people.

use std::fmt;

use super::Diagnostic;
use crate::lint::{Level, Lint};
use crate::sort;

const MOST: usize = 100;

/// As many diagnostics as a person will read. `Display` shows them, and counts the rest.
pub struct Abridged<'a> {
    /// In their order.
    pub shown: Vec<&'a Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl<'a> Abridged<'a> {
    /// Errors are kept before warnings, and the lints take turns, so that none crowds out another.
    pub fn new(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Self {
        Self::from_vec(diagnostics.into_iter().collect())
    }

    fn from_vec(all: Vec<&'a Diagnostic>) -> Self {
        let mut turns = [0; Lint::ALL.len()];
        let mut ranks = Vec::new();
        for found in &all {
            turns[found.0.lint as usize] += 1;
            ranks.push((found.0.level != Level::Error, turns[found.0.lint as usize]));
        }
        let mut ranked = sort::order(all.len(), &|a, b| ranks[a].cmp(&ranks[b]));
        let (kept, rest) = ranked.split_at_mut(MOST.min(all.len()));
        let errors = rest.partition_point(|&index| all[index].0.level == Level::Error);
        sort::by(kept, usize::cmp);
        Self {
            shown: kept.iter().map(|&index| all[index]).collect(),
            errors,
            warnings: rest.len() - errors,
        }
    }

    /// How many were left out, as a sentence.
    pub fn left_out(&self) -> Option<String> {
        let more =
            |count, noun| format!("{count} more {noun}{}", if count == 1 { "" } else { "s" });
        let counts = match (self.errors, self.warnings) {
            (0, 0) => return None,
            (errors, 0) => more(errors, "error"),
            (0, warnings) => more(warnings, "warning"),
            (errors, warnings) => more(errors, "error") + " and " + &more(warnings, "warning"),
        };
        let list = "`include-skill check --format json` lists them all";
        Some(format!("left out {counts}; {list}"))
    }
}

impl fmt::Display for Abridged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut gap = "";
        for diagnostic in &self.shown {
            write!(f, "{gap}{diagnostic}")?;
            gap = "\n\n";
        }
        match self.left_out() {
            Some(rest) => write!(f, "{gap}{rest}"),
            None => Ok(()),
        }
    }
}
