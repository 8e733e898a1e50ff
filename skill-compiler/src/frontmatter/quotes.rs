//! Values that are not YAML until they are quoted.

use std::ops::Range;

use include_skill_format::check::Findings;
use include_skill_format::diagnostic::Detail;
use include_skill_format::lint::Lint;
use include_skill_format::text::{json, offset_in};

use super::known::is_hint;
use super::split::lines;
use super::yaml::{self, Fault};

/// A line of the form `key: value`.
struct Entry<'a> {
    line: &'a str,
    key: &'a str,
    value: &'a str,
    /// Deeper lines follow, so the value may go on.
    continues: bool,
}

impl Entry<'_> {
    fn is_invalid(&self) -> bool {
        yaml::parse(self.line, 0).is_err_and(|fault| fault.lint == Lint::InvalidYaml)
    }
}

fn entries(source: &str, range: Range<usize>) -> impl Iterator<Item = Entry<'_>> {
    let has_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let lines: Vec<&str> = lines(source, range)
        .map(|(_, line)| line)
        .filter(has_content)
        .collect();
    (0..lines.len()).filter_map(move |index| {
        let line = lines[index];
        let (key, rest) = line.trim_start_matches([' ', '-']).split_once(':')?;
        let depth = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let is_key = key
            .trim_start_matches(['"', '\''])
            .starts_with(|first: char| first.is_alphanumeric() || first == '_');
        (is_key && rest.starts_with([' ', '\t'])).then(|| Entry {
            line,
            key: key.trim_end(),
            value: rest.trim_matches([' ', '\t']),
            continues: lines
                .get(index + 1)
                .is_some_and(|next| depth(next) > offset_in(line, key)),
        })
    })
}

/// Reports the top-level values that have one meaning once quoted, and returns their spans.
pub(crate) fn unquoted_values(
    source: &str,
    range: Range<usize>,
    findings: &mut Findings<'_>,
) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for entry in
        entries(source, range).filter(|entry| entry.line.starts_with(entry.key) && !entry.continues)
    {
        let Entry { key, value, .. } = entry;
        if let Some(cause) = why_quotes(key, value).filter(|_| entry.is_invalid()) {
            let start = offset_in(source, value);
            let message = format!("`{key}` is not valid YAML, because its value {cause}");
            let (span, help) = (start..start + value.len(), quote_it(key, value));
            let fix = Detail::Replace(span.clone(), quoted(value));
            findings.add_with(
                Lint::UnquotedValue,
                span.clone().into(),
                &message,
                &help,
                fix,
            );
            spans.push(span);
        }
    }
    spans
}

/// A fix to copy, if the syntax error lies in a value that was plainly meant as text.
pub(crate) fn fix(source: &str, range: Range<usize>, fault: &Fault) -> Option<String> {
    let entry = entries(source, range).find(|entry| {
        let start = offset_in(source, entry.value);
        (start..=start + entry.value.len()).contains(&fault.span.start)
    })?;
    let Entry { key, value, .. } = entry;
    let is_text = match value.chars().next()? {
        '[' => goes_on_after(value, ']'),
        '{' => goes_on_after(value, '}'),
        quote @ ('"' | '\'') => !value.ends_with(quote) && goes_on_after(value, quote),
        _ => true,
    };
    let quote = || {
        if entry.continues {
            format!("write `{key}: >`, and the whole value on indented lines below it")
        } else {
            quote_it(key, value)
        }
    };
    // Quoting would keep a stray control character, as an escape.
    let is_typed = !value.contains(|character: char| character.is_control() && character != '\t');
    (fault.lint == Lint::InvalidYaml && is_text && is_typed && entry.is_invalid()).then(quote)
}

fn goes_on_after(value: &str, closer: char) -> bool {
    value[1..]
        .split_once(closer)
        .is_some_and(|(_, rest)| !rest.is_empty())
}

/// An opening quote or bracket that is never closed is another fault, with no one meaning.
fn why_quotes(key: &str, value: &str) -> Option<&'static str> {
    let has_colon = value.contains(": ") || value.contains(":\t") || value.ends_with(':');
    match value.chars().next()? {
        '`' => Some("starts with a backtick"),
        '@' => Some("starts with `@`"),
        '[' if goes_on_after(value, ']') => Some("goes on after a closing bracket"),
        '[' => (is_hint(key) && value.ends_with(']')).then_some("starts with a bracket"),
        '{' | '&' => None,
        quote @ ('"' | '\'') if value.ends_with(quote) || !goes_on_after(value, quote) => None,
        _ => has_colon.then_some("holds a colon"),
    }
}

pub(crate) fn quote_it(key: &str, value: &str) -> String {
    format!("quote it: {key}: {}", quoted(value))
}

pub(crate) fn quoted(value: &str) -> String {
    let mut quoted = String::new();
    json::write_string(value, &mut quoted);
    quoted
}

/// A character that looks like a space, beside a key, where YAML takes it for a letter.
pub(crate) struct OddBlank {
    pub(crate) span: Range<usize>,
    character: char,
    replacement: &'static str,
}

/// The first such character. Text that is pasted from a web page or a chat often has them.
pub(crate) fn odd_blank(source: &str, range: Range<usize>) -> Option<OddBlank> {
    let is_odd = |character: char| {
        !character.is_ascii() && (character.is_whitespace() || character == '\u{200b}')
    };
    lines(source, range).find_map(|(_, line)| {
        let (at, character) = line
            .char_indices()
            .find(|(_, character)| is_odd(*character))?;
        let before = line[..at].trim_start_matches([' ', '-']);
        let key = before.strip_suffix(':').unwrap_or(before);
        let is_before_colon = line[at + character.len_utf8()..].starts_with(':');
        let is_key = key
            .chars()
            .all(include_skill_format::fields::is_name_character);
        let start = offset_in(source, line) + at;
        (is_key && (before.is_empty() || key != before || is_before_colon)).then_some(OddBlank {
            span: start..start + character.len_utf8(),
            character,
            replacement: if is_before_colon { "" } else { " " },
        })
    })
}

impl OddBlank {
    pub(crate) fn report(self, lint: Lint, findings: &mut Findings<'_>) {
        let kind = match self.character {
            '\u{a0}' | '\u{202f}' => "a non-breaking space",
            _ => "a special space",
        };
        let code = u32::from(self.character);
        let message =
            format!("this is {kind} (U+{code:04X}), which YAML does not take for a space");
        let fix = Detail::Replace(self.span.clone(), self.replacement.to_owned());
        findings.add_with(
            lint,
            self.span.into(),
            &message,
            "type a plain space after the colon",
            fix,
        );
    }
}

/// The frontmatter with a plain word of the same length in each span, so that no offset moves.
pub(crate) fn masked(source: &str, range: Range<usize>, spans: &[Range<usize>]) -> String {
    let mut text = String::new();
    let mut done = range.start;
    for span in spans {
        text.push_str(&source[done..span.start]);
        text.push_str(&"x".repeat(span.len()));
        done = span.end;
    }
    text + &source[done..range.end]
}
