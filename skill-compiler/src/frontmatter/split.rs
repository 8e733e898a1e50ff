//! Turns the bytes of SKILL.md into text, and finds its frontmatter and body.

use std::ops::Range;

use include_skill_format::check::{self, Findings};
use include_skill_format::lint::Lint;

use crate::content::link_target;

pub(crate) struct Sections {
    /// Between the two `---` lines.
    pub(crate) frontmatter: Range<usize>,
    /// Where the line after the closing `---` starts.
    pub(crate) body: usize,
}

/// The text, and whether it is all there. If not, it serves only to show where the fault is.
pub(crate) fn decode(bytes: Option<&[u8]>, findings: &mut Findings<'_>) -> (String, bool) {
    match bytes.map(|bytes| String::from_utf8(bytes.to_vec())) {
        None => (String::new(), false),
        Some(Ok(text)) => {
            let is_text = check::no_nul(&text, findings);
            (text, is_text)
        }
        Some(Err(error)) => {
            let at = error.utf8_error().valid_up_to();
            let message = format!(
                "SKILL.md is not UTF-8: it holds the byte {:#04x}",
                error.as_bytes()[at]
            );
            let help =
                "save the file as UTF-8, not as UTF-16 (\"Unicode\") or a code page (\"ANSI\")";
            findings.add(
                Lint::InvalidEncoding,
                at..at + '\u{fffd}'.len_utf8(),
                &message,
                help,
            );
            (
                String::from_utf8_lossy(error.as_bytes()).into_owned(),
                false,
            )
        }
    }
}

pub(crate) fn split(source: &str, findings: &mut Findings<'_>) -> Option<Sections> {
    let start = source.len() - source.trim_start_matches('\u{feff}').len();
    let mut lines = lines(source, start..source.len());
    let (first, text) = lines.next().unwrap_or((start..start, ""));
    if !is_fence(text) {
        let (message, help) = no_opening(&source[start..]);
        findings.add(Lint::MissingFrontmatter, first, &message, help);
        return None;
    }
    let Some((closer, _)) = lines.find(|(_, text)| is_fence(text)) else {
        let help = "add a line that holds only `---` after the last field";
        findings.add(
            Lint::MissingFrontmatter,
            first,
            "the frontmatter is never closed",
            help,
        );
        return None;
    };
    Some(Sections {
        frontmatter: first.end..closer.start,
        body: closer.end,
    })
}

/// Each line of a range: its span with the line end, and its text without.
pub(crate) fn lines(
    source: &str,
    range: Range<usize>,
) -> impl Iterator<Item = (Range<usize>, &str)> {
    source[range.clone()]
        .split_inclusive('\n')
        .scan(range.start, |next, line| {
            let start = std::mem::replace(next, *next + line.len());
            Some((start..*next, line.trim_end_matches(['\r', '\n'])))
        })
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

fn no_opening(text: &str) -> (String, &'static str) {
    let lines: Vec<&str> = text.lines().take(200).collect();
    let opens = |&index: &usize| {
        let mut next = lines[index + 1..]
            .iter()
            .filter(|line| !line.trim().is_empty());
        is_fence(lines[index]) && next.next().is_some_and(|line| line.contains(':'))
    };
    let first = lines.first().copied().unwrap_or_default();
    let filled = lines
        .iter()
        .map(|line| line.trim())
        .find(|line| !line.is_empty());
    let is_code = |line: &str| line.starts_with("```") || line.starts_with("~~~");
    if filled.is_some_and(is_code) && lines.iter().take(12).any(|line| line.starts_with("name:")) {
        (
            "the frontmatter is wrapped in a Markdown code fence".to_owned(),
            "remove the fence at both ends, so that the file starts with `---`",
        )
    } else if first.starts_with("version https://git-lfs") {
        (
            "SKILL.md is a Git LFS pointer".to_owned(),
            "run `git lfs pull`",
        )
    } else if link_target(text).is_some_and(|target| target.ends_with(".md")) {
        (
            "SKILL.md holds only a path, as a symbolic link does that was checked out as text"
                .to_owned(),
            "set git's `core.symlinks` and check it out again, or copy the target in",
        )
    } else if first
        .split_once('\r')
        .is_some_and(|(line, _)| is_fence(line))
    {
        (
            "the lines end in a bare carriage return".to_owned(),
            "save the file with LF or CRLF line ends",
        )
    } else if first.trim_start().starts_with("---")
        || (first.trim_start().starts_with(['-', '–', '—'])
            && first.trim().chars().all(|mark| "-–— ".contains(mark)))
    {
        (
            "the first line is not exactly `---`".to_owned(),
            "write three plain hyphens, alone on their line",
        )
    } else if let Some(index) = (0..lines.len()).find(opens) {
        let message = format!(
            "the frontmatter starts on line {}, and must start on line 1",
            index + 1
        );
        (message, "move what is above it into the instructions")
    } else {
        let help = "start the file with the lines `---`, `name: ...`, `description: ...` and `---`";
        ("SKILL.md has no frontmatter on line 1".to_owned(), help)
    }
}
