//! Values that are not YAML until they are quoted.

use std::ops::Range;

use include_skill_format::check::Findings;
use include_skill_format::diagnostic::Detail;
use include_skill_format::lint::Lint;
use include_skill_format::text::{json, offset_in};

use super::known::{Shape, is_hint, known_field, lookup};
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
            // A loader that goes on reads this span as the value, and a comment must grant no tool.
            let length = match known_field(key) {
                Some("allowed-tools") => without_comment(value).len(),
                _ => value.len(),
            };
            let span = start..start + length;
            let (help, fix) = match doubt(key, value) {
                Some(help) => (help, Detail::None),
                None => (
                    quote_it(key, value),
                    Detail::Replace(span.clone(), quoted(value)),
                ),
            };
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

fn without_comment(value: &str) -> &str {
    let mut marks = value.match_indices('#').map(|(at, _)| &value[..at]);
    let before = marks.find(|before| before.ends_with([' ', '\t']));
    before.map_or(value, str::trim_end)
}

/// What to do instead, if quotes around the whole value might change what the author meant.
fn doubt(key: &str, value: &str) -> Option<String> {
    let (field, shape) = lookup(key).unwrap_or(("", Shape::Text));
    let is_prose = is_hint(key) || matches!(field, "description" | "compatibility");
    let text = without_comment(value);
    // Prose may well speak of `#general`, and a comment mostly starts with a blank.
    let mut words = value.split_whitespace();
    if text != value && (!is_prose || words.any(|word| word.trim_matches('#').is_empty())) {
        return Some(format!(
            "if `#` starts a comment, write {key}: {}, and otherwise quote all of it",
            quoted(text)
        ));
    }
    let mut depth = 0;
    for (index, word) in value.split_whitespace().enumerate() {
        let is_in_rule = matches!(shape, Shape::Tools) && (depth > 0 || word.contains('('));
        depth = (depth + word.matches('(').count()).saturating_sub(word.matches(')').count());
        let Some(name) = word.strip_suffix(':').filter(|_| !is_in_rule) else {
            continue;
        };
        let name = name
            .rsplit(['"', '\'', ']', ',', '.'])
            .next()
            .unwrap_or(name);
        let is_field = known_field(name).is_some() && name.starts_with(char::is_lowercase);
        if is_field
            || matches!(shape, Shape::Tools)
            || (index > 0 && !is_prose && !field.is_empty())
        {
            return Some(format!(
                "if `{name}` is another field, give it a line of its own, and otherwise quote the value"
            ));
        }
    }
    match shape {
        Shape::Required | Shape::Text => None,
        Shape::Tools if value.starts_with(char::is_alphabetic) && depth == 0 => None,
        _ => Some(format!(
            "`{key}` is not free text, so quotes around all of it would change its meaning; correct the value"
        )),
    }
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
