//! Commands of several lines that a shell ends too early.

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;

use crate::content::context::is_among;
use crate::content::documents::Document;
use crate::usage::shipped::Language;

pub(super) fn check(document: &Document<'_>, findings: &mut Findings<'_>) {
    let text = &*document.text;
    let is_script = Language::of(document) == Some(Language::Shell);
    if !is_script && !document.is_markdown {
        return;
    }
    for (at, _) in text.match_indices('\\') {
        let rest = &text[at + 1..];
        let is_apart = text[..at].ends_with([' ', '\t'])
            || (rest.starts_with(" #") && !text[..at].ends_with('\\'));
        if !is_apart || !rest.starts_with([' ', '\t', '\r', '\n']) {
            continue;
        }
        let after = rest.trim_start_matches([' ', '\t']);
        let (what, help) = match after.as_bytes() {
            [b'#', ..] => ("a comment", "move the comment above the command"),
            [b'\r' | b'\n', ..] if after.len() < rest.len() => ("a blank", "delete the blank"),
            [b'\r' | b'\n', ..] if interrupts(after) => {
                ("a line of comment", "move the comment above the command")
            }
            _ => continue,
        };
        // A longer line is no command that someone typed.
        let mut line = text.as_bytes()[..at].iter().rev().take(400);
        let Some(length) = line.position(|byte| *byte == b'\n') else {
            continue;
        };
        let next = after.lines().nth(1).unwrap_or_default().trim_start();
        let is_shell = || match document
            .code_at(at)
            .and_then(|code| code.language.as_deref())
        {
            Some("") => next.starts_with("--"),
            language => language.is_some_and(|name| is_among(name, "bash sh shell zsh console")),
        };
        let goes_on = !next.is_empty() && !next.starts_with("```");
        if goes_on && is_bare(&text[at - length..at]) && (is_script || is_shell()) {
            let message = format!("{what} follows this `\\`, so the command ends here");
            findings.add(Lint::BrokenContinuation, at..at + 1, &message, help);
        }
    }
}

/// Whether the next lines are comments, and more options follow them.
fn interrupts(after: &str) -> bool {
    let mut is_comment = false;
    for line in after.lines().skip(1).take(8) {
        if !line.trim_start().starts_with('#') {
            return is_comment && line.trim_start().starts_with('-');
        }
        is_comment = true;
    }
    false
}

/// Whether the end of this line is outside quotes and comments.
fn is_bare(line: &str) -> bool {
    let (mut quote, mut last) = (None, b' ');
    for byte in line.bytes() {
        match (byte, quote) {
            _ if last == b'\\' => {}
            (b'#', None) if last.is_ascii_whitespace() => return false,
            (b'"' | b'\'', None) => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
        last = byte;
    }
    quote.is_none()
}
