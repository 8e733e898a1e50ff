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
#[cfg(test)]
mod tests;

use std::ops::Range;

/// A stretch of code.
#[derive(Debug)]
pub struct Code<'a> {
    /// With its delimiters.
    pub range: Range<usize>,
    /// Between the delimiters, without the margin of the quotes and lists round it: a shell would
    /// take `>` for a redirection.
    pub lines: Vec<&'a str>,
    /// How it is marked.
    pub form: Form<'a>,
}

/// The ways to mark code.
#[derive(Debug, PartialEq)]
pub enum Form<'a> {
    /// Between backticks, in a paragraph.
    Span,
    /// A fenced block.
    Fence {
        /// What follows the opening marks.
        info: &'a str,
        /// Whether a line of marks ends it.
        closed: bool,
    },
    /// One line of an indented block.
    Indented,
}

/// All code in `text`, in order.
pub fn code(text: &str) -> Vec<Code<'_>> {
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

/// Whether this byte is in one of the stretches that [`code`] gave.
pub fn is_in_code(code: &[Code<'_>], offset: usize) -> bool {
    let next = code.partition_point(|stretch| stretch.range.end <= offset);
    code.get(next)
        .is_some_and(|stretch| stretch.range.start <= offset)
}
