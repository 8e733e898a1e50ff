//! Finds the links in Markdown without a parser.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::markdown;
use crate::text::offset_in;

/// A link's target, and where in the text it stands.
pub type Link = (Range<usize>, String);

/// Those candidates that are surely links. The builder may link no CommonMark parser, so where this
/// is in doubt it leaves a link out: a good skill is never refused.
#[inline]
pub(crate) fn sure_links(body: &str, mut candidates: Vec<Link>) -> Vec<Link> {
    let (code, html) = (markdown::code(body), html(body));
    let is_prose = |at: usize| {
        let next = html.partition_point(|range| range.end <= at);
        html.get(next).is_none_or(|range| range.start > at) && !markdown::is_in_code(&code, at)
    };
    let labels = labels(body, is_prose);
    let is_definition = |label: &Range<usize>| body[label.end..].starts_with("]:");
    let key = |label: &Range<usize>| body[label.clone()].to_lowercase();
    let uses = labels.iter().filter(|label| {
        label.len() < 1000 && !is_definition(label) && !body[label.end..].starts_with("](")
    });
    let mut used = BTreeSet::new();
    used.extend(uses.map(key));
    candidates.retain(|(span, target)| {
        let Some(label) = body[..span.start].rfind(']').and_then(|end| {
            let index = labels.binary_search_by_key(&end, |label| label.end);
            labels.get(index.ok()?)
        }) else {
            return false;
        };
        let after = body[span.end..].trim_start_matches(['>', ' ', '\t']);
        let is_titled = after.starts_with(['"', '\'']);
        let is_whole = if is_definition(label) {
            let ends = after.is_empty() || after.starts_with(['\r', '\n']);
            (ends || is_titled) && label.len() < 1000 && used.contains(&key(label))
        } else {
            is_titled || after.starts_with(')')
        };
        is_whole && is_prose(span.start) && !has_escape(target)
    });
    candidates
}

#[inline]
fn has_escape(target: &str) -> bool {
    let mut escaped = target.split('\\').skip(1);
    escaped.any(|rest| !rest.starts_with(char::is_alphanumeric))
        || (target.contains('&') && target.contains(';'))
}

/// What stands between each pair of brackets, in the order of their ends.
fn labels(body: &str, is_prose: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let (mut labels, mut open, mut line_start) = (Vec::new(), Vec::new(), 0);
    for (at, mark) in body.match_indices(['[', ']', '\n']) {
        if mark == "\n" {
            // A label goes on over a line's end only in plain prose.
            let [line, next] =
                [line_start, at + 1].map(|start| body[start..].trim_start_matches(' '));
            if line.starts_with(['#', '-', '*', '>']) || !next.starts_with(char::is_alphabetic) {
                open.clear();
            }
            line_start = at + 1;
        } else if !is_escaped(body, at) && is_prose(at) {
            match mark {
                "[" => open.push(at + 1),
                _ => labels.extend(open.pop().map(|start| start..at)),
            }
        }
    }
    labels
}

/// The comments, and the blocks that start with a tag, in order.
#[inline]
fn html(body: &str) -> Vec<Range<usize>> {
    let (mut found, mut done) = (Vec::new(), 0);
    for (at, _) in body.match_indices('<') {
        if at < done {
            continue;
        }
        let rest = &body[at..];
        let before = body[..at].trim_end_matches([' ', '\t', '>', '-', '*']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let is_tag =
            rest[1..].starts_with(|next: char| next.is_alphabetic() || "/?!".contains(next));
        let mut raw = ["pre", "script", "style", "textarea"].into_iter();
        let length = if rest.starts_with("<!--") {
            // One that starts a line makes HTML of the line that it ends on.
            let end = rest.find("-->");
            end.and_then(|end| {
                Some(
                    end + if starts_line {
                        rest[end..].find('\n')?
                    } else {
                        0
                    },
                )
            })
        } else if !starts_line || !is_tag {
            continue;
        } else if let Some(tag) = raw.find(|tag| rest[1..].starts_with(tag)) {
            rest.find(&format!("</{tag}"))
        } else {
            let blank = rest.lines().find(|line| line.trim().is_empty());
            blank.map(|line| offset_in(rest, line))
        };
        done = at + length.unwrap_or(rest.len());
        found.push(at..done);
    }
    found
}

#[inline]
fn is_escaped(body: &str, at: usize) -> bool {
    let before = body[..at].bytes().rev();
    before.take_while(|&byte| byte == b'\\').count() % 2 == 1
}

/// Whatever follows `](` or `[label]:`: every link's target, and some text that only looks like one.
#[inline]
pub fn candidates(body: &str) -> Vec<Link> {
    let mut found = Vec::new();
    let mut previous = None;
    for (at, _) in body.match_indices(']') {
        if is_escaped(body, at) {
            continue;
        }
        // A label holds no `]` and is the first thing on its line, so no line is read twice.
        let is_label = || {
            let since = &body[previous.unwrap_or(0)..at];
            let starts_line = |before: &str| {
                before.is_empty()
                    || before.ends_with(|last: char| last.is_whitespace() || last == '>')
            };
            (previous.is_none() || since.contains(['\n', '\r']))
                && since
                    .match_indices('[')
                    .any(|(at, _)| starts_line(&since[..at]))
        };
        let follows = match body.as_bytes().get(at + 1) {
            Some(b'(') => true,
            Some(b':') => is_label(),
            _ => false,
        };
        if follows {
            let target =
                destination(body[at + 2..].trim_start_matches([' ', '\t', '\r', '\n', '>']));
            let start = offset_in(body, target);
            found.push((start..start + target.len(), target.to_owned()));
        }
        previous = Some(at);
    }
    found
}

#[inline]
fn destination(text: &str) -> &str {
    if let Some(inner) = text.strip_prefix('<') {
        return inner.split(['<', '>', '\n']).next().unwrap_or(inner);
    }
    let mut depth = 0;
    for (at, &byte) in text.as_bytes().iter().enumerate() {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        // CommonMark parsers stop at this depth too, which keeps a run of `](` linear.
        if byte <= b' ' || !matches!(depth, 0..=32) {
            return &text[..at];
        }
    }
    text
}
