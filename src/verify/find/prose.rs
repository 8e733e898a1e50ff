//! The words around a piece of code: its sentence, what leads into its list, and its column's title.
//!
//! Each look is bounded, so that a file of many commands is still read in linear time.

use std::ops::Range;

use super::Code;

/// Stands among the words for a code span.
pub(super) const CODE: &str = "`";
/// How far a sentence or a paragraph is followed, in bytes.
const NEAR: usize = 600;
/// How far back the start of a list or a table is sought, in bytes.
const FAR: usize = 4000;

/// A file with its code blotted out, and every other byte in its place. A span is a backtick and
/// then `\x01`s, and a block is `\x02`s, with its line ends.
pub(crate) struct Prose(String);

impl Prose {
    pub(crate) fn new(source: &str, code: &[Code]) -> Self {
        let mut text = String::with_capacity(source.len());
        for code in code {
            let Some(before) = source.get(text.len()..code.range.start) else {
                continue;
            };
            text += before;
            let bytes = source[code.range.clone()].bytes().enumerate();
            text.extend(bytes.map(|(index, byte)| match code.language {
                None if index == 0 => '`',
                None => '\x01',
                Some(_) if byte == b'\n' => '\n',
                Some(_) => '\x02',
            }));
        }
        text += &source[text.len()..];
        Self(text)
    }

    pub(crate) fn text(&self) -> &str {
        &self.0
    }

    /// The words of a part of the file, in lower case, with each mark as a word of its own.
    pub(crate) fn words(&self, range: Range<usize>) -> Vec<String> {
        words(self.0.get(range).unwrap_or_default())
    }

    /// The paragraph, list item, heading or table row around an offset.
    pub(crate) fn paragraph(&self, at: usize) -> Range<usize> {
        let (before, after) = (self.before(at, NEAR), self.after(at, NEAR));
        let mut start = at - before.rsplit('\n').next().unwrap_or_default().len();
        let mut end = at + after.split('\n').next().unwrap_or_default().len();
        let own = &self.0[start..end];
        if stands_alone(own) {
            return start..end;
        }
        let mut first = own;
        for line in before.rsplit('\n').skip(1) {
            if is_item(first) || stands_alone(line) {
                break;
            }
            (start, first) = (start - line.len() - 1, line);
        }
        for line in after.split('\n').skip(1) {
            if is_item(line) || stands_alone(line) {
                break;
            }
            end += line.len() + 1;
        }
        start..end
    }

    /// The heading, or the paragraph that ends in a colon or is a short label, which introduces the
    /// list, table or block that starts a line at or above `at`.
    pub(super) fn lead_in(&self, at: usize, is_listed: bool) -> Option<Range<usize>> {
        let before = self.before(at, FAR);
        let own = self.0[at..].len() - self.0[at..].trim_start_matches([' ', '\t']).len();
        let mut end = at;
        for (index, line) in before.rsplit('\n').enumerate() {
            let start = end - line.len();
            let text = margin_off(line).trim_end().trim_end_matches(['*', '_']);
            let is_open = text.ends_with(':') || text.starts_with('#');
            let indent = line.len() - line.trim_start().len();
            let is_sibling = is_listed
                && (is_item(line) || text.starts_with('|') || indent > 0)
                && !(is_open && indent < own);
            if index > 0 && !text.is_empty() && !is_sibling {
                let is_label = text.split_whitespace().count() <= 3 && !text.contains('\x02');
                return (is_open || is_label).then(|| self.paragraph(start));
            }
            end = start.saturating_sub(1);
        }
        None
    }

    /// The title of the column that `at` is in, if `row` is a row of a table.
    pub(super) fn column_title(&self, row: usize, at: usize) -> Option<Vec<String>> {
        let is_row = |line: &&str| margin_off(line).starts_with('|');
        let column = Some(&self.0[row..at]).filter(is_row)?.matches('|').count();
        let above = self.before(row, FAR).rsplit('\n').skip(1);
        let titles = above.take_while(is_row).last()?;
        Some(words(titles.split('|').nth(column)?))
    }

    pub(super) fn is_listed(&self, paragraph: &Range<usize>) -> bool {
        let text = &self.0[paragraph.clone()];
        is_item(text) || margin_off(text).starts_with('|')
    }

    fn before(&self, at: usize, most: usize) -> &str {
        let mut starts = at.saturating_sub(most)..at;
        starts
            .find_map(|start| self.0.get(start..at))
            .unwrap_or_default()
    }

    fn after(&self, at: usize, most: usize) -> &str {
        let mut ends = (at..=self.0.len().min(at + most)).rev();
        ends.find_map(|end| self.0.get(at..end)).unwrap_or_default()
    }
}

/// Whether `word` is among the words of `list`.
pub(crate) fn is(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

fn margin_off(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>'])
}

fn is_item(line: &str) -> bool {
    let marker = margin_off(line).split([' ', '\t']).next();
    marker.is_some_and(|marker| {
        let number = marker.strip_suffix(['.', ')']);
        matches!(marker, "-" | "*" | "+") || number.is_some_and(|it| it.parse::<u16>().is_ok())
    })
}

/// Whether no paragraph runs on through this line.
fn stands_alone(line: &str) -> bool {
    let line = margin_off(line).trim_end();
    line.is_empty() || line.starts_with(['#', '|', '\x02']) || line.starts_with("---")
}

/// Every mark that ends a sentence or a cell is `.`, and a dash or an arrow is `:`.
pub(super) fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'");
    let text = text.replace("e.g.", "like").replace("i.e.", "like");
    let (mut words, mut word) = (Vec::new(), String::new());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let goes_on = characters.peek().is_some_and(|next| next.is_alphanumeric());
        let is_inside = !word.is_empty() && goes_on && "'-.".contains(character);
        if character.is_alphanumeric() || is_inside {
            word.push(character);
            continue;
        }
        words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
        let mark = match character {
            '`' => CODE,
            '.' | '!' | '?' | ';' | '|' => ".",
            ',' => ",",
            ':' | '—' | '–' | '→' => ":",
            '-' if !goes_on && !words.is_empty() => ":",
            '(' => "(",
            ')' => ")",
            '❌' | '✗' | '✘' | '🚫' | '⛔' => "wrong",
            '✅' | '✓' | '✔' => "correct",
            _ => continue,
        };
        words.push(mark.to_owned());
    }
    words.extend((!word.is_empty()).then_some(word));
    words
}
