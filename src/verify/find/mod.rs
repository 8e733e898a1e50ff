//! Finds the text of a skill that may hold commands, and the commands in it. Only `program` knows
//! of clap, and only for the program's names.

mod blocks;
mod frontmatter;
mod markdown;
mod program;
mod prose;
mod shell;
mod stance;

use std::ops::Range;
use std::path::Path;

#[cfg(feature = "schemars")]
pub(super) use self::blocks::after_prompt;
pub(super) use self::frontmatter::snippets as frontmatter;
pub(super) use self::markdown::{Code, code};
pub(super) use self::program::{Call, Program, is_name};
pub(super) use self::prose::{Prose, is};
use self::shell::Dialect;
pub(super) use self::shell::{DEPTH, Simple, UNKNOWN, Word};
pub(super) use self::stance::Stance;

/// Text that may hold commands.
pub(super) struct Snippet {
    pub(super) text: String,
    pub(super) kind: Kind,
    /// What its place alone says of it. For the others, the prose around them does.
    pub(super) stance: Option<Stance>,
    origin: Origin,
}

/// Where a snippet stands, which says how literally to take it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A script or a hook, which a shell runs as it is.
    Script,
    /// A shell fence, or a line after a prompt. It may abbreviate.
    Example,
    /// A block with no language, which may hold output or prose as well.
    Unlabelled,
    /// A code span, which may show only part of a command.
    Span,
    /// The start of a command, in a tool rule.
    Rule,
}

enum Origin {
    /// Each byte of the text is this far into its file.
    At(usize),
    /// The text is a YAML value in this part of its file, where it may be quoted or folded.
    Within(Range<usize>),
}

impl Snippet {
    pub(super) fn at(start: usize, text: String, kind: Kind) -> Self {
        Self {
            text,
            kind,
            stance: (kind == Kind::Script).then_some(Stance::Run),
            origin: Origin::At(start),
        }
    }

    pub(super) fn slice(&self, span: Range<usize>) -> &str {
        self.text.get(span).unwrap_or_default()
    }

    /// Where a span of the text is in `source`, the snippet's file.
    pub(super) fn locate(&self, span: Range<usize>, source: &str) -> Range<usize> {
        let range = match &self.origin {
            Origin::At(start) => return start + span.start..start + span.end,
            Origin::Within(range) => range.clone(),
        };
        // As much of what leads up to the span as the file has unchanged.
        let before = self.slice(0..span.start);
        let line = before.rfind('\n').map_or(0, |at| at + 1);
        let word = before.trim_end().rfind(' ').map_or(0, |at| at + 1);
        let found = [0, line, word, span.start].into_iter().find_map(|from| {
            let at = source
                .get(range.clone())?
                .find(self.text.get(from..span.end)?)?;
            Some(range.start + at + span.start - from)
        });
        found.map_or(range, |start| start..start + span.len())
    }
}

/// How a file is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Markdown,
    Script,
    /// It holds no commands.
    Other,
}

impl Format {
    pub(super) fn of(path: &str, bytes: &[u8]) -> Self {
        let extension = Path::new(path).extension().unwrap_or_default();
        let is = |names: &[&str]| {
            names
                .iter()
                .any(|name| extension.eq_ignore_ascii_case(name))
        };
        let shells = ["sh", "bash", "zsh", "dash", "ksh"];
        if is(&["md", "markdown", "mdx"]) {
            return Self::Markdown;
        }
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        let runs_in_shell = bytes.strip_prefix(b"#!").is_some_and(|rest| {
            let line = rest.split(|&byte| byte == b'\n').next().unwrap_or_default();
            line.split(|&byte| byte == b'/' || byte.is_ascii_whitespace())
                .any(|word| shells.iter().any(|shell| shell.as_bytes() == word))
        });
        if is(&shells) || runs_in_shell {
            Self::Script
        } else {
            Self::Other
        }
    }
}

/// The snippets among the code of `source`, which is Markdown.
pub(super) fn snippets(source: &str, code: &[Code]) -> Vec<Snippet> {
    let mut snippets = Vec::new();
    let mut prose_start = 0;
    for code in code {
        match &code.language {
            None => snippets.push(Snippet::at(code.start, code.text.clone(), Kind::Span)),
            Some(language) => {
                let before = source.get(prose_start..code.range.start);
                snippets.extend(blocks::snippets(code, language, before.unwrap_or_default()));
            }
        }
        prose_start = code.range.end;
    }
    snippets
}
