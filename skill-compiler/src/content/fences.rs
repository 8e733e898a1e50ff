//! Fences that are never closed.

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;

use super::documents::Document;

/// A line that could open or close a fence.
struct Fence<'a> {
    marker: &'a str,
    info: &'a str,
}

impl<'a> Fence<'a> {
    /// A quick reading, which takes no account of the lists and quotes that the line is in.
    fn of(line: &'a str) -> Option<Self> {
        let mut rest = line.as_bytes();
        while let [
            b' ' | b'\t' | b'>' | b'-' | b'*' | b'.' | b'0'..=b'9',
            next @ ..,
        ] = rest
        {
            rest = next;
        }
        let ([b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..]) = rest else {
            return None;
        };
        let length = rest.iter().take_while(|byte| **byte == rest[0]).count();
        let (marker, info) = line[line.len() - rest.len()..].split_at(length);
        let info = info.trim();
        (!info.contains('`')).then_some(Self { marker, info })
    }

    fn closes(&self, open: &Self) -> bool {
        self.info.is_empty() && self.marker.starts_with(open.marker)
    }
}

pub(super) fn check(document: &Document<'_>, findings: &mut Findings<'_>) {
    if !findings.wants(Lint::UnclosedFence) {
        return;
    }
    let body = &document.text[document.body..];
    // `interrupted` is the first block in which another seems to open. Its own end was forgotten,
    // or the inner block's end is taken for it. `depth` counts as if blocks could nest.
    let (mut open, mut interrupted, mut depth) = (None::<Fence<'_>>, None, 0_usize);
    for fence in body.split('\n').filter_map(Fence::of) {
        let is_inner = open
            .as_ref()
            .is_some_and(|outer| !fence.marker.starts_with(outer.marker));
        if is_inner {
            continue;
        }
        depth = if fence.info.is_empty() && depth > 0 {
            depth - 1
        } else {
            depth + 1
        };
        match &open {
            None => open = Some(fence),
            Some(outer) if fence.closes(outer) => open = None,
            Some(outer) => drop(interrupted.get_or_insert((outer.marker, fence.marker))),
        }
    }
    if open.is_none() && depth == 0 {
        return;
    }
    let end = document.text.trim_end().len();
    let last = document
        .code()
        .last()
        .filter(|last| last.is_unclosed && last.range.end >= end);
    let is_swallowed = |(outer, inner): &(&str, &str)| {
        let block = document.code_at(document.span(inner).start);
        block.is_some_and(|block| block.range.start == document.span(outer).start)
    };
    match (interrupted.filter(is_swallowed), last) {
        (Some((outer, _)), None) if open.is_none() && !shows_markdown(document, outer) => {
            let message = "this fence is not closed before the next one opens";
            let help = format!("end the block with a line of {outer}");
            findings.add(Lint::UnclosedFence, document.span(outer), message, &help);
        }
        (Some((outer, _)), _) if last.is_some() || open.is_none() => {
            let message =
                "a fence inside this block ends it, and so the fences after it are out of step";
            let help = format!("open and close this block with {outer}{}", &outer[..1]);
            findings.add(Lint::UnclosedFence, document.span(outer), message, &help);
        }
        (None, Some(last)) => {
            let line = document.text[last.range.clone()]
                .lines()
                .next()
                .unwrap_or_default();
            let message = "this fence is never closed, so the rest of the file is code";
            let help = "end the block with a line of the same marks, or delete this one";
            findings.add(Lint::UnclosedFence, document.span(line), message, help);
        }
        _ => {}
    }
}

fn shows_markdown(document: &Document<'_>, marker: &str) -> bool {
    let block = document.code_at(document.span(marker).start);
    matches!(
        block.and_then(|block| block.language.as_deref()),
        Some("md" | "markdown")
    )
}
