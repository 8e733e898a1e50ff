//! What rendering fills in or runs. The compiler checks the same places.

use std::ops::Range;

use crate::fields::is_name_character;
use crate::markdown::{self, Form};
use crate::text::{joined, occurrences};

/// The spellings of the placeholder for the skill's folder.
pub const SKILL_DIR: [&str; 2] = ["${SKILL_DIR}", "${CLAUDE_SKILL_DIR}"];

/// The name in a `{{name}}` at the start of `text`.
pub fn braced_name(text: &str) -> Option<&str> {
    let inner = text.strip_prefix("{{")?;
    let end = inner.find(|character| !is_name_character(character))?;
    (end > 0 && inner[end..].starts_with("}}")).then(|| &inner[..end])
}

/// The first single-quoted text after `awk` on a line, where `$2` is a column and not an argument.
pub fn awk_programs(text: &str) -> Vec<Range<usize>> {
    let mut programs = Vec::new();
    let mut rest = text;
    while let Some(at) = occurrences(rest, "awk ", 1).next() {
        let after = &rest[at + "awk ".len()..];
        let stop = after.find(['\'', '\n', '`']).unwrap_or(after.len());
        rest = &after[stop..];
        if let Some((program, tail)) = rest
            .strip_prefix('\'')
            .and_then(|quoted| quoted.split_once('\''))
        {
            let start = text.len() - rest.len() + 1;
            programs.push(start..start + program.len());
            rest = tail;
        }
    }
    programs
}

/// A `` !`command` `` span, or a fence whose info string is `!`.
pub struct ShellSpan {
    /// With its delimiters.
    pub range: Range<usize>,
    /// What stands between them.
    pub command: String,
    /// A backslash stands just before the range.
    pub escaped: bool,
}

/// The commands that rendering these instructions asks a host to run.
pub fn shell_spans(body: &str) -> Vec<ShellSpan> {
    if occurrences(body, "!`", 0).next().is_none() && occurrences(body, "`!", 1).next().is_none() {
        return Vec::new();
    }
    let span = |code: &markdown::Code<'_>| {
        let Range { start, end } = code.range;
        let (start, escaped) = match code.form {
            Form::Fence {
                info: "!",
                closed: true,
            } if body[start..].trim_start_matches('`').starts_with('!') => (start, false),
            Form::Span => {
                let before = body[..start].strip_suffix('!')?;
                let unescaped = before.strip_suffix('\\');
                let last = unescaped.unwrap_or(before).chars().next_back();
                last.is_none_or(char::is_whitespace)
                    .then_some((before.len(), unescaped.is_some()))?
            }
            _ => return None,
        };
        Some((start..end, escaped))
    };
    let found = markdown::code(body).into_iter().filter_map(|code| {
        let (range, escaped) = span(&code)?;
        let command = joined(&code.lines, "\n").trim().to_owned();
        (!command.is_empty()).then_some(ShellSpan {
            range,
            command,
            escaped,
        })
    });
    found.collect()
}
