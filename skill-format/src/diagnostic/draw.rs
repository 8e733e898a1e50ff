//! Draws a diagnostic as rustc would.

use std::fmt;

use super::{Excerpt, Parts};
use crate::places::paths::slashed;
use crate::text::printable;

/// For a program that links no other crate. It has no colours, and takes every character for one
/// column wide.
#[inline]
pub(crate) fn plain(diagnostic: &Parts, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let (line, column) = (diagnostic.line, diagnostic.column);
    let margin = " ".repeat(line.to_string().len());
    let file = printable(&slashed(&diagnostic.file));
    let (level, rule) = (diagnostic.level, diagnostic.lint.name());
    writeln!(f, "{level}[{rule}]: {}", diagnostic.message)?;
    writeln!(f, "{margin}--> {file}:{line}:{column}\n{margin} |")?;
    if let Some(Excerpt {
        text, span, label, ..
    }) = &diagnostic.excerpt
    {
        let indent = " ".repeat(text[..span.start].chars().count());
        let carets = "^".repeat(text[span.clone()].chars().count().max(1));
        let mark = format!("{indent}{carets} {label}");
        writeln!(f, "{line} | {}", text.replace('\t', " "))?;
        writeln!(f, "{margin} | {}\n{margin} |", mark.trim_end())?;
    }
    write!(f, "{margin} = help: {}", diagnostic.help)?;
    for note in diagnostic.notes() {
        write!(f, "\n{margin} = note: {note}")?;
    }
    Ok(())
}
