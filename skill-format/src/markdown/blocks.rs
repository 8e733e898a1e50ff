//! Follows the quotes, list items, fences and paragraphs from line to line.

use super::line::Line;
use super::{Code, Form, spans};
use crate::text::{occurrences, offset_in};

pub(super) struct Scanner<'a> {
    text: &'a str,
    found: Vec<Code<'a>>,
    /// For the document and then each open quote, how far the content of each list item that is
    /// open in it is indented. Never empty.
    levels: Vec<Vec<usize>>,
    /// The line before opened an item and put nothing in it, so a blank line ends that item.
    is_item_empty: bool,
    paragraph: Vec<&'a str>,
    fence: Option<Fence<'a>>,
}

struct Fence<'a> {
    marker: &'a str,
    info: &'a str,
    indent: usize,
    lines: Vec<&'a str>,
    last_line: &'a str,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            found: Vec::new(),
            levels: vec![Vec::new()],
            is_item_empty: false,
            paragraph: Vec::new(),
            fence: None,
        }
    }

    pub(super) fn finish(mut self) -> Vec<Code<'a>> {
        self.end_fence(false);
        self.end_paragraph();
        self.found
    }

    pub(super) fn line(&mut self, text: &'a str) {
        let mut line = Line::new(text);
        let (depth, items) = self.continued(&mut line);
        let stays = depth + 1 == self.levels.len() && items == self.levels[depth].len();
        if stays && self.continues_fence(&line) {
            return;
        }
        self.end_fence(false);

        let in_paragraph = stays && !self.paragraph.is_empty();
        let first = opening(&mut line, in_paragraph);
        let starts_block = first.is_some()
            || line.rest.is_empty()
            || line.fence().is_some()
            || line.stands_alone(in_paragraph)
            || (!line.is_indented() && line.rest.starts_with("<!--"));
        // A paragraph goes on lazily, even where its quote or item is not marked again.
        if !starts_block && !self.paragraph.is_empty() {
            return self.prose(line.rest);
        }
        self.end_paragraph();
        self.levels.truncate(depth + 1);
        self.levels[depth].truncate(items);
        self.open(first, &mut line);
        self.start_block(&line, in_paragraph && first.is_none());
    }

    /// Passes what continues the open containers: so many quotes, and items in the last of those.
    fn continued(&mut self, line: &mut Line<'_>) -> (usize, usize) {
        let is_item_empty = std::mem::take(&mut self.is_item_empty);
        let mut depth = 0;
        loop {
            let (open, is_last) = (&self.levels[depth], depth + 1 == self.levels.len());
            let items = if line.rest.is_empty() {
                open.len() - usize::from(is_last && is_item_empty)
            } else {
                open.partition_point(|&width| width <= line.indent())
            };
            line.enter(open[..items].last().copied().unwrap_or(0));
            if is_last || items < open.len() || !line.take_quote() {
                return (depth, items);
            }
            depth += 1;
        }
    }

    fn open(&mut self, mut next: Option<Container>, line: &mut Line<'_>) {
        while let Some(container) = next {
            match (container, self.levels.last_mut()) {
                (Container::Item(width), Some(items)) => {
                    items.push(items.last().unwrap_or(&0) + width);
                    self.is_item_empty = line.rest.is_empty();
                }
                _ => self.levels.push(Vec::new()),
            }
            next = opening(line, false);
        }
    }

    fn start_block(&mut self, line: &Line<'a>, after_paragraph: bool) {
        if line.rest.is_empty() {
            return;
        }
        if line.is_indented() {
            let start = offset_in(self.text, line.rest);
            self.found.push(Code {
                range: start..start + line.rest.len(),
                lines: vec![line.rest],
                form: Form::Indented,
            });
        } else if let Some((marker, info)) = line.fence() {
            self.fence = Some(Fence {
                marker,
                info,
                indent: line.indent(),
                lines: Vec::new(),
                last_line: line.rest,
            });
        } else {
            self.prose(line.rest);
            if line.stands_alone(after_paragraph) {
                self.end_paragraph();
            }
        }
    }

    fn prose(&mut self, text: &'a str) {
        self.paragraph.push(text);
        // No text goes on from a comment, so an indented line after one is code.
        if self.paragraph[0].starts_with("<!--") && occurrences(text, "-->", 2).next().is_some() {
            self.end_paragraph();
        }
    }

    fn continues_fence(&mut self, line: &Line<'a>) -> bool {
        let Some(open) = &mut self.fence else {
            return false;
        };
        open.last_line = line.rest;
        match line.fence() {
            Some((marker, "")) if marker.starts_with(open.marker) => self.end_fence(true),
            _ => open.lines.push(line.content(open.indent)),
        }
        true
    }

    fn end_fence(&mut self, closed: bool) {
        if let Some(fence) = self.fence.take() {
            let end = offset_in(self.text, fence.last_line) + fence.last_line.len();
            self.found.push(Code {
                range: offset_in(self.text, fence.marker)..end,
                lines: fence.lines,
                form: Form::Fence {
                    info: fence.info,
                    closed,
                },
            });
        }
    }

    fn end_paragraph(&mut self) {
        spans::spans(self.text, &self.paragraph, &mut self.found);
        self.paragraph.clear();
    }
}

#[derive(Clone, Copy)]
enum Container {
    Quote,
    /// With how far its content is indented.
    Item(usize),
}

fn opening(line: &mut Line<'_>, in_paragraph: bool) -> Option<Container> {
    if line.take_quote() {
        return Some(Container::Quote);
    }
    line.take_item(in_paragraph).map(Container::Item)
}
