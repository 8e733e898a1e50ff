//! Fences that are never closed.
//!
//! One wrong fence puts all after it out of step, so that a closing fence opens a block. The fault
//! shows at the end of the file, and this traces it back to the block where it began.

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;
use include_skill_format::markdown::{self, Code, Form};

use super::documents::Document;

/// How many comments that hold half a block are read past.
const COMMENTS: usize = 8;

/// A fenced block, as Markdown reads it.
struct Block<'a> {
    /// From its opening marks to its end.
    text: &'a str,
    marker: &'a str,
    info: &'a str,
    is_closed: bool,
    /// The lines in it that would open a block if they stood outside.
    inner: Vec<&'a str>,
}

impl<'a> Block<'a> {
    fn of(source: &'a str, code: &Code<'a>) -> Option<Self> {
        let Form::Fence { info, closed } = code.form else {
            return None;
        };
        let text = &source[code.range.clone()];
        let marker = &text[..text.len() - text.trim_start_matches(&text[..1]).len()];
        let mut inner = Vec::new();
        for line in &code.lines {
            let line = line.trim();
            let opens = |code: &Code<'_>| matches!(code.form, Form::Fence { .. });
            if line.starts_with(marker) && markdown::code(line).iter().any(opens) {
                inner.push(line);
            }
        }
        Some(Self {
            text,
            marker,
            info,
            is_closed: closed,
            inner,
        })
    }

    /// Whether its opening fence is laid out as a closing one: bare, under text and over a blank line.
    fn starts_like_an_end(&self, document: &Document<'_>) -> bool {
        let (above, below) = neighbours(document, document.span(self.text).start);
        self.info.is_empty()
            && !above.is_empty()
            && !above.ends_with(':')
            && (below.is_empty() || is_fence(below))
    }

    /// Whether its closing fence is laid out as an opening one.
    fn ends_like_a_start(&self, document: &Document<'_>) -> bool {
        let (above, below) = neighbours(document, document.span(self.text).end - 1);
        self.is_closed
            && !below.is_empty()
            && (above.is_empty() || above.trim_end_matches('*').ends_with(':'))
    }
}

fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

/// The lines above and below the one that holds this byte, trimmed.
fn neighbours<'a>(document: &'a Document<'_>, at: usize) -> (&'a str, &'a str) {
    let (before, after) = document.text.split_at_checked(at).unwrap_or_default();
    let (above, below) = (before.rsplit('\n').nth(1), after.split('\n').nth(1));
    (
        above.unwrap_or_default().trim(),
        below.unwrap_or_default().trim(),
    )
}

pub(super) fn check(document: &Document<'_>, findings: &mut Findings<'_>) {
    if !findings.wants(Lint::UnclosedFence) || is_plainly_paired(&document.text[document.body..]) {
        return;
    }
    let blocks = blocks(document);
    let Some(last) = blocks.last() else {
        return;
    };
    // Authors write as if blocks could nest. `outermost` is where the last such nest began.
    let (mut depth, mut outermost) = (0_usize, 0);
    for (index, block) in blocks.iter().enumerate() {
        if depth == 0 {
            outermost = index;
        }
        let step = |depth, is_bare| {
            if is_bare && depth > 0 {
                depth - 1
            } else {
                depth + 1
            }
        };
        depth = step(depth, block.info.is_empty());
        for line in &block.inner {
            depth = step(
                depth,
                line.trim_start_matches(&block.marker[..1]).is_empty(),
            );
        }
        if block.is_closed {
            depth = step(depth, true);
        } else if blocks
            .get(index + 1)
            .is_some_and(|next| !next.info.is_empty())
        {
            // The end of its quote or list item closed it.
            depth = depth.saturating_sub(1);
        }
    }
    let runs_to_the_end =
        !last.is_closed && document.span(last.text).end >= document.text.trim_end().len();
    if runs_to_the_end || (depth > 0 && last.is_closed && !blocks[outermost].inner.is_empty()) {
        report(document, &blocks[..=outermost], depth == 0, findings);
    }
}

/// Whether a block seems to open inside another, whose fence is no longer.
pub(super) fn is_nested(document: &Document<'_>) -> bool {
    !is_plainly_paired(&document.text[document.body..])
        && blocks(document).iter().any(|block| !block.inner.is_empty())
}

/// The last of `blocks` is where the fault shows. `is_nested` says that every fence has its partner.
fn report(
    document: &Document<'_>,
    blocks: &[Block<'_>],
    is_nested: bool,
    findings: &mut Findings<'_>,
) {
    let mut index = blocks.len() - 1;
    while index > 0 && blocks[index].starts_like_an_end(document) {
        let before = &blocks[index - 1];
        if before.inner.is_empty()
            && !before.ends_like_a_start(document)
            && !before.starts_like_an_end(document)
        {
            break;
        }
        index -= 1;
    }
    let (block, shows_here) = (&blocks[index], index + 1 == blocks.len());
    let line_of = |at: usize| {
        document.text.as_bytes()[..at]
            .split(|byte| *byte == b'\n')
            .count()
    };
    let next = match block.inner.first() {
        Some(line) => Some(line_of(document.span(line).start)),
        None => (!shows_here).then(|| line_of(document.span(block.text).end)),
    };
    let (marker, longer) = (
        block.marker,
        format!("{}{}", block.marker, &block.marker[..1]),
    );
    let (message, help) = match next {
        _ if block.starts_like_an_end(document) => (
            "this fence has no block to close, so it opens one and the text after it is code",
            "delete it, or add the fence that opens its block".to_owned(),
        ),
        Some(line) if is_nested || matches!(block.info, "md" | "markdown") => (
            "a fence inside this block ends it, and so the fences after it are out of step",
            format!("to hold the block at line {line}, open and close this one with {longer}"),
        ),
        Some(line) => (
            "this fence is not closed before the next one opens",
            format!(
                "end the block with {marker} above line {line}; to hold that one, fence it with {longer}"
            ),
        ),
        None => (
            "this fence is never closed, so the rest of the file is code",
            "end the block with a line of the same marks, or delete this one".to_owned(),
        ),
    };
    let first_line = block.text.lines().next().unwrap_or(marker);
    findings.add(
        Lint::UnclosedFence,
        document.span(first_line),
        message,
        &help,
    );
}

/// The blocks after the last comment that one runs out of. Such a block ends with its comment.
fn blocks<'a>(document: &'a Document<'_>) -> Vec<Block<'a>> {
    let mut start = document.body;
    'reading: for _ in 0..COMMENTS {
        let (text, mut blocks) = (&document.text[start..], Vec::new());
        for code in markdown::code(text) {
            let Some(block) = Block::of(text, &code) else {
                continue;
            };
            let span = document.span(block.text);
            match document.comment_at(span.start) {
                Some(comment) if comment.end <= span.end => {
                    start = comment.end;
                    continue 'reading;
                }
                Some(_) => {}
                None => blocks.push(block),
            }
        }
        return blocks;
    }
    Vec::new()
}

/// A cheap test that spares most files the search for their code: every second run of marks is as long
/// as the one before it, and ends its line.
fn is_plainly_paired(text: &str) -> bool {
    for mark in ['`', '~'] {
        let (mut open, mut rest) = (0, text);
        while let Some(at) = rest.find(mark) {
            let after = rest[at..].trim_start_matches(mark);
            let length = rest.len() - at - after.len();
            rest = after;
            match after.as_bytes() {
                _ if length < 3 => {}
                _ if open == 0 => open = length,
                [] | [b'\r' | b'\n', ..] if length == open => open = 0,
                _ => return false,
            }
        }
        if open > 0 {
            return false;
        }
    }
    true
}
