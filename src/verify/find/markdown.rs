//! The code of a Markdown file, with every byte in its place.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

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

/// The code of the Markdown that runs from `start` to the end of `source`.
pub(crate) fn code(source: &str, start: usize) -> Vec<Code> {
    let mut all = Vec::new();
    let mut block: Option<Code> = None;
    let mut in_table = false;
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    for (event, span) in Parser::new_ext(&source[start..], options).into_offset_iter() {
        let span = start + span.start..start + span.end;
        match event {
            Event::Start(Tag::Table(_)) => in_table = true,
            Event::End(TagEnd::Table) => in_table = false,
            Event::Start(Tag::CodeBlock(kind)) => {
                let info = match &kind {
                    CodeBlockKind::Fenced(info) => info.trim_start_matches(['{', '.']),
                    CodeBlockKind::Indented => "",
                };
                let language = info.split([' ', '\t', ',', ':', '{', '}']).next();
                block = Some(Code {
                    language: Some(language.unwrap_or_default().to_lowercase()),
                    start: span.start,
                    range: span,
                    text: String::new(),
                });
            }
            Event::End(TagEnd::CodeBlock) => all.extend(block.take()),
            Event::Text(_) => {
                if let Some(block) = &mut block
                    && let Some(gap) = span.start.checked_sub(block.start + block.text.len())
                {
                    block.text += &" ".repeat(gap);
                    block.text += &source[span];
                }
            }
            Event::Code(_) => all.push(code_span(source, span, in_table)),
            _ => {}
        }
    }
    all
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
