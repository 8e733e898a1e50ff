//! The code spans of one paragraph.

use std::ops::Range;

use super::{Code, Form};
use crate::sort;
use crate::text::offset_in;

/// A run of backticks opens a span that the next run of the same length closes.
pub(super) fn spans<'a>(text: &'a str, paragraph: &[&'a str], found: &mut Vec<Code<'a>>) {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for line in paragraph {
        for (_, tick) in line.match_indices('`') {
            let at = offset_in(text, tick);
            match runs.last_mut() {
                Some(run) if run.end == at => run.end += 1,
                _ => runs.push(at..at + 1),
            }
        }
    }
    if runs.len() < 2 {
        return;
    }
    let key = |index: usize| (runs[index].end - runs[index].start, runs[index].start);
    let by_length = sort::order(runs.len(), &|a, b| key(a).cmp(&key(b)));
    let mut prose = 0;
    for &Range { start, end } in &runs {
        if start < prose {
            continue;
        }
        let before = text[prose..start].bytes().rev();
        let start = start + before.take_while(|&byte| byte == b'\\').count() % 2;
        let next = by_length.partition_point(|&other| key(other) < (end - start, end));
        if let Some((length, close)) = by_length.get(next).map(|&other| key(other))
            && length == end - start
        {
            prose = close + length;
            found.push(Code {
                range: start..prose,
                lines: within(text, paragraph, end..close),
                form: Form::Span,
            });
        }
    }
}

/// The part of each line that lies in the range.
fn within<'a>(text: &'a str, lines: &[&'a str], range: Range<usize>) -> Vec<&'a str> {
    let first = lines.partition_point(|line| offset_in(text, line) + line.len() < range.start);
    let part = |line: &&str| {
        let start = offset_in(text, line);
        text.get(start.max(range.start)..range.end.min(start + line.len()))
    };
    lines[first..].iter().map_while(part).collect()
}
