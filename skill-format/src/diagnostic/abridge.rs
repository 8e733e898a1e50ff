//! Orders, folds and caps what is printed for people.

use std::fmt;

use super::Diagnostic;
use crate::lint::{Level, Lint};
use crate::places::paths::slashed;
use crate::sort;
use crate::text::printable;

const MOST: usize = 100;
/// How many of its other places a folded diagnostic names.
const PLACES: usize = 5;

/// As many diagnostics as a person will read. `Display` shows them, and counts the rest.
pub struct Abridged {
    /// The errors in their order, and then the warnings.
    pub shown: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Abridged {
    /// Errors are kept before warnings, and the lints take turns, so that none crowds out another.
    pub fn new<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Self {
        Self::from_vec(diagnostics.into_iter().collect())
    }

    #[inline]
    fn from_vec(all: Vec<&Diagnostic>) -> Self {
        let repeats = repeats(&all);
        let is_warning = |index: usize| all[index].0.level != Level::Error;
        let (mut turns, mut ranks) = ([0; Lint::ALL.len()], Vec::new());
        for (index, found) in all.iter().enumerate() {
            let turn = &mut turns[found.0.lint as usize];
            *turn += usize::from(!repeats[index].is_empty());
            ranks.push((is_warning(index), *turn));
        }
        let (mut is_kept, mut room, mut left_out) = (vec![false; all.len()], MOST, [0; 2]);
        for index in sort::order(all.len(), &|a, b| ranks[a].cmp(&ranks[b])) {
            if room > 0 && !repeats[index].is_empty() {
                (is_kept[index], room) = (true, room - 1);
            } else {
                left_out[usize::from(is_warning(index))] += repeats[index].len();
            }
        }
        let (mut shown, mut names_strict) = (Vec::new(), false);
        for index in sort::order(all.len(), &|a, b| is_warning(a).cmp(&is_warning(b))) {
            if !is_kept[index] {
                continue;
            }
            let (mut found, mut notes) = (all[index].clone(), Vec::new());
            if repeats[index].len() > 1 {
                notes.push(other_places(&all, &repeats[index][1..]));
            }
            if let Some(note) = found.0.note().filter(|_| !names_strict) {
                notes.push(note.to_owned());
                names_strict = true;
            }
            found.0.notes = Some(notes);
            shown.push(found);
        }
        let [errors, warnings] = left_out;
        Self {
            shown,
            errors,
            warnings,
        }
    }

    /// How many were left out, as a sentence.
    #[inline]
    pub fn left_out(&self) -> Option<String> {
        let more =
            |count, noun| format!("{count} more {noun}{}", if count == 1 { "" } else { "s" });
        let counts = match (self.errors, self.warnings) {
            (0, 0) => return None,
            (errors, 0) => more(errors, "error"),
            (0, warnings) => more(warnings, "warning"),
            (errors, warnings) => more(errors, "error") + " and " + &more(warnings, "warning"),
        };
        let list = "`include-skill check --format short` lists them all";
        Some(format!("left out {counts}; {list}"))
    }
}

/// For each diagnostic, those that it stands for: itself and its repeats, or none if it is a repeat.
/// What is an error by default is never folded, since each must be mended before anything works.
#[inline]
fn repeats(all: &[&Diagnostic]) -> Vec<Vec<usize>> {
    let said = |index: usize| {
        let found = &all[index].0;
        (
            found.lint as usize,
            found.level,
            &found.message,
            &found.help,
        )
    };
    let (mut repeats, mut first) = (vec![Vec::new(); all.len()], None);
    for index in sort::order(all.len(), &|a, b| said(a).cmp(&said(b))) {
        let found = &all[index].0;
        let folds =
            found.level == Level::Warning || found.lint.group().level() != Some(found.level);
        first = first.filter(|first| folds && said(*first) == said(index));
        repeats[*first.get_or_insert(index)].push(index);
    }
    repeats
}

#[inline]
fn other_places(all: &[&Diagnostic], others: &[usize]) -> String {
    let mut note = String::from("also at");
    for (count, &index) in others.iter().take(PLACES).enumerate() {
        let (found, comma) = (&all[index].0, if count == 0 { "" } else { "," });
        note += &format!("{comma} {}:{}", slashed(&found.file), found.line);
    }
    if others.len() > PLACES {
        note += &format!(
            " and {} more, {} times in all",
            others.len() - PLACES,
            others.len() + 1
        );
    }
    printable(&note)
}

impl fmt::Display for Abridged {
    #[inline]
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
