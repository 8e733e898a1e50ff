//! The code of a Markdown file, with every byte in its place.

use std::ops::Range;

use include_skill_format::markdown::{self, Form};
use include_skill_format::text::offset_in;

/// A code span or a code block.
pub(crate) struct Code {
    /// With its delimiters.
    pub(crate) range: Range<usize>,
    /// A block's, in lower case, which may be empty. A span has none.
    pub(crate) language: Option<String>,
    /// Where `text` starts in the file.
    pub(crate) start: usize,
    /// Blanks stand for what Markdown drops, such as the marks of lists and quotes.
    pub(crate) text: String,
}

/// The code of the Markdown that runs from `start` to the end of `source`, but for that in comments.
pub(crate) fn code(source: &str, start: usize) -> Vec<Code> {
    let mut all: Vec<Code> = Vec::new();
    let (mut read, mut comment_end, mut line_end) = (start, 0, 0);
    let (mut in_table, mut follows_indented) = (false, false);
    let last_close = source.rfind("-->").unwrap_or_default();
    for found in markdown::code(&source[start..]) {
        let range = start + found.range.start..start + found.range.end;
        let before = source
            .get(read.max(comment_end)..range.start)
            .unwrap_or_default();
        if let Some(at) = before
            .rfind("<!--")
            .map(|at| range.start - before.len() + at)
            .filter(|&at| at < last_close)
        {
            comment_end = at + source[at..].find("-->").unwrap_or_default();
        }
        read = range.end;
        if range.start < comment_end {
            continue;
        }
        let is_continued =
            follows_indented && before.chars().all(|it| it.is_whitespace() || it == '>');
        follows_indented = found.form == Form::Indented;
        match (found.form, all.last_mut()) {
            (Form::Span, _) => {
                if range.start >= line_end {
                    line_end = source[range.end..]
                        .find('\n')
                        .map_or(source.len(), |at| range.end + at);
                    let line_start = source[..range.start].rfind('\n').map_or(0, |at| at + 1);
                    let around = [
                        &source[line_start..range.start],
                        &source[range.end..line_end],
                    ];
                    in_table = around
                        .iter()
                        .any(|text| text.contains("| ") || text.contains(" |") || *text == "|");
                }
                all.push(code_span(source, range, in_table));
            }
            (Form::Indented, Some(block)) if is_continued => {
                block.range.end = range.end;
                block.push(source, &found.lines);
            }
            (form, _) => {
                let info = match form {
                    Form::Fence { info, .. } => info.trim().trim_start_matches(['{', '.']),
                    _ => "",
                };
                let language = info.split([' ', '\t', ',', ':', '{', '}']).next();
                let mut block = Code {
                    language: Some(language.unwrap_or_default().to_lowercase()),
                    start: range.start,
                    range,
                    text: String::new(),
                };
                block.push(source, &found.lines);
                all.push(block);
            }
        }
    }
    all
}

impl Code {
    /// Adds lines of `source` to a block, each with its line end.
    fn push(&mut self, source: &str, lines: &[&str]) {
        for line in lines {
            let (from, start) = (self.start + self.text.len(), offset_in(source, line));
            let gap = source.get(from..start).unwrap_or_default().bytes();
            let is_first = self.text.is_empty();
            self.text.extend(gap.map(|byte| {
                if byte == b'\n' && !is_first {
                    '\n'
                } else {
                    ' '
                }
            }));
            self.text += line;
            let end = &source[start + line.len()..];
            self.text
                .extend(["\r\n", "\n"].into_iter().find(|it| end.starts_with(it)));
        }
    }
}

fn code_span(source: &str, span: Range<usize>, in_table: bool) -> Code {
    let written = &source[span.clone()];
    let ticks = written.len() - written.trim_start_matches('`').len();
    let mut text = String::new();
    for (index, line) in written.trim_matches('`').split('\n').enumerate() {
        let mut code = line;
        if index > 0 {
            code = line.trim_start_matches([' ', '\t', '>']);
            // A tab, since a gap of several spaces may set off a remark.
            text += &"\t".repeat(1 + line.len() - code.len());
        }
        text += code;
    }
    if in_table {
        text = text.replace(" \\|\\| ", " ||   ").replace(" \\| ", " |  ");
    }
    Code {
        start: span.start + ticks,
        range: span,
        language: None,
        text,
    }
}
