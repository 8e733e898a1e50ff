//! Finds the code in Markdown.
//!
//! Rendering must tell code from prose in programs that link no other crate, so this follows just
//! the CommonMark rules that decide that: fences, indentation within lists and quotes, and spans.
//!
//! HTML is read as prose. Skills wrap Markdown in tags such as `<example>`, and mean a fence in
//! there as a fence.

mod blocks;
mod line;
mod spans;
#[cfg(all(test, feature = "compile"))]
mod tests;

use std::ops::Range;

/// A stretch of code.
#[derive(Debug)]
pub(crate) struct Code<'a> {
    /// With its delimiters.
    pub(crate) range: Range<usize>,
    /// Between the delimiters, without the margin of the quotes and lists round it: a shell would
    /// take `>` for a redirection.
    pub(crate) lines: Vec<&'a str>,
    pub(crate) form: Form<'a>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Form<'a> {
    Span,
    Fence { info: &'a str, closed: bool },
    Indented,
}

/// All code in `text`, in order.
pub(crate) fn code(text: &str) -> Vec<Code<'_>> {
    let mut scanner = blocks::Scanner::new(text);
    let has_returns = text.as_bytes().contains(&b'\r');
    for line in text.lines() {
        match has_returns {
            true => line.split('\r').for_each(|line| scanner.line(line)),
            false => scanner.line(line),
        }
    }
    scanner.finish()
}

pub(crate) fn is_in_code(code: &[Code<'_>], offset: usize) -> bool {
    let next = code.partition_point(|stretch| stretch.range.end <= offset);
    code.get(next)
        .is_some_and(|stretch| stretch.range.start <= offset)
}
