//! The diff of known edits. A search for the differences would be quadratic in their number.

use std::ops::Range;

use similar::udiff::UnifiedHunkHeader;
use similar::{DiffOp, group_diff_ops};

const CONTEXT_LINES: usize = 3;

/// Some bytes of the old text, and those of the new one that took their place.
pub(super) type Replaced = (Range<usize>, Range<usize>);

struct Lines<'a> {
    lines: Vec<&'a str>,
    breaks: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            lines: text.split_inclusive('\n').collect(),
            breaks: text.match_indices('\n').map(|(at, _)| at).collect(),
        }
    }

    fn around(&self, bytes: &Range<usize>) -> Range<usize> {
        let line = |byte| self.breaks.partition_point(|at| *at < byte);
        line(bytes.start)..self.lines.len().min(line(bytes.end) + 1)
    }
}

/// The hunks of a unified diff. `edits` are in order, and the texts are equal between them.
pub(super) fn hunks(old: &str, new: &str, edits: &[Replaced]) -> String {
    let (old, new) = (Lines::new(old), Lines::new(new));
    let mut changes: Vec<Replaced> = Vec::new();
    for (from, to) in edits {
        let (from, to) = (old.around(from), new.around(to));
        match changes.last_mut() {
            Some(last) if from.start <= last.0.end => (last.0.end, last.1.end) = (from.end, to.end),
            _ => changes.push((from, to)),
        }
    }
    let equal = |(old_index, new_index), end: usize| DiffOp::Equal {
        old_index,
        new_index,
        len: end - old_index,
    };
    let (mut steps, mut done) = (Vec::new(), (0, 0));
    for (from, to) in changes {
        steps.push(equal(done, from.start));
        steps.push(DiffOp::Replace {
            old_index: from.start,
            old_len: from.len(),
            new_index: to.start,
            new_len: to.len(),
        });
        done = (from.end, to.end);
    }
    steps.push(equal(done, old.lines.len()));

    let mut text = String::new();
    for hunk in group_diff_ops(steps, CONTEXT_LINES) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for step in &hunk {
            for line in step.iter_changes(&old.lines, &new.lines) {
                text += &format!("{}{}", line.tag(), line.value());
                if !text.ends_with('\n') {
                    text += "\n\\ No newline at end of file\n";
                }
            }
        }
    }
    text
}
