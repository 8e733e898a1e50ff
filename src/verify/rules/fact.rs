//! A phrase with a value in it, such as `{} languages`, wherever a skill says it.

use std::ops::Range;
use std::sync::Arc;

use regex_lite::{Captures, Regex, escape};

use crate::verify::check::shown;
use crate::verify::files::{File, Finding};

/// Emphasis and code marks, which may stand around any word.
const MARKS: &str = "[*_`]*";
/// Between two words, where the line may wrap, in a quotation too.
const GAP: &str = "[*_`]*(?:[ \t\u{a0}]+|[ \t]*\r?\n[ \t>]*)[*_`]*";
/// One word of a value, without the punctuation after it.
const WORD: &str = r"[\w@$~/-](?:[^\s`*|,;)]*[\w/%+])?";

/// What the place of `{}` can hold, which goes by the true value. So "many languages" is no
/// statement of `{} languages`, if that is a number.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Number,
    Version,
    Text,
}

impl Sort {
    fn of(value: &str) -> Self {
        let rest = value.strip_prefix('v').unwrap_or(value);
        let is_dotted = rest.starts_with(|first: char| first.is_ascii_digit())
            && rest.contains('.')
            && !rest.contains(' ');
        match value.parse::<u128>() {
            Ok(_) => Self::Number,
            Err(_) if is_dotted => Self::Version,
            Err(_) => Self::Text,
        }
    }
}

pub(crate) fn check(
    files: &[Arc<File>],
    phrase: &str,
    value: &str,
) -> Result<Vec<Finding>, String> {
    let parts: Vec<&str> = phrase.trim().split("{}").collect();
    let [before, after] = parts[..] else {
        return Err("the phrase needs one `{}`, in place of the value".to_owned());
    };
    if before.is_empty() && after.is_empty() {
        return Err("the phrase needs words around its `{}`".to_owned());
    }
    if value.is_empty() || value.contains(['\n', '\r']) {
        return Err("the value must be one line of text; use a `region` for more".to_owned());
    }
    let sort = Sort::of(value);
    let regex = regex(before, after, value, sort).map_err(|error| error.to_string())?;
    let (mut findings, mut is_said) = (Vec::new(), false);
    for file in files {
        let places = regex.captures_iter(&file.source);
        for span in places.filter_map(|found| place(&found, &file.source, sort)) {
            let written = &file.source[span.clone()];
            if file.markers.around(span.start).is_some() {
                continue;
            }
            is_said = true;
            let words: Vec<&str> = written.split_whitespace().collect();
            if words.join(" ") != value
                && written != value
                && (sort != Sort::Number || written.replace(',', "") != value)
            {
                let [said, truth] =
                    [written, value].map(|value| format!("{before}{}{after}", shown(value)));
                let message = format!("the skill says \"{said}\", and the program has \"{truth}\"");
                let help = format!(
                    "write `{}`, or run the test with `INCLUDE_SKILL_UPDATE=1`",
                    shown(value)
                );
                let update = Some((span.clone(), value.to_owned()));
                findings.push(Finding {
                    update,
                    ..Finding::new(file, span, message, help)
                });
            }
        }
    }
    let remedy = "no skill has that phrase outside a region; write it as the skill does";
    is_said.then_some(findings).ok_or_else(|| remedy.to_owned())
}

fn regex(before: &str, after: &str, value: &str, sort: Sort) -> Result<Regex, regex_lite::Error> {
    let literal = |text: &str| {
        text.split(' ')
            .filter(|it| !it.is_empty())
            .map(escape)
            .collect::<Vec<_>>()
            .join(GAP)
    };
    let join = |is_spaced: bool| if is_spaced { GAP } else { MARKS };
    let edge = |letter: Option<char>| match letter {
        Some(letter) if letter.is_ascii_alphanumeric() => r"(?:\b|_)",
        _ => "",
    };
    let more_words = value.split_whitespace().count().saturating_sub(1);
    let slot = match sort {
        Sort::Number => r"(\d+(?:,\d{3})*)".to_owned(),
        Sort::Version => {
            let version = r"\d+(?:\.\d+)+(?:[-+](?:alpha|beta|dev|pre|rc|\d)(?:[.+-]?[0-9a-z])*)?";
            let is_tagged = value.starts_with('v');
            let (outside, inside) = if is_tagged { ("", "v?") } else { ("v?", "") };
            format!(r"{outside}({}\b|{inside}{version})", escape(value))
        }
        // With words on both sides, it is all that stands between them in one sentence.
        Sort::Text if !before.is_empty() && !after.is_empty() => {
            format!(
                r"({}|(?:[^\n.`*|]|\.\w){{1,{}}}?)",
                literal(value),
                2 * value.len().clamp(20, 200)
            )
        }
        Sort::Text => format!(
            r"({}\b|{WORD}(?:,? {WORD}){{{more_words}}})",
            literal(value)
        ),
    };
    let lead = match before {
        "" => String::new(),
        _ => [
            edge(before.chars().next()),
            &literal(before),
            join(before.ends_with(' ')),
        ]
        .concat(),
    };
    let tail = match after {
        "" => String::new(),
        _ => [
            join(after.starts_with(' ')),
            &literal(after),
            edge(after.chars().last()),
        ]
        .concat(),
    };
    Regex::new(&format!("(?i){lead}{slot}{tail}"))
}

/// The value of a match, unless it is only a part of something else: `UTF-8`, `2.5`, `10-20` or `3rd`.
fn place(found: &Captures<'_>, source: &str, sort: Sort) -> Option<Range<usize>> {
    let (whole, mut span) = (found.get(0)?.range(), found.get(1)?.range());
    let is_joined =
        |mut next: &mut dyn Iterator<Item = char>| match (next.next(), (&mut next).next()) {
            (Some('.' | '-' | '–' | ',' | '/' | ':'), Some(beyond)) if sort == Sort::Number => {
                beyond.is_ascii_alphanumeric()
            }
            (next, _) => next.is_some_and(|next| next.is_ascii_alphanumeric()),
        };
    if sort == Sort::Version {
        // The true value may have matched the start of a longer one, as `1.2` does of `1.2.3`.
        let rest = &source[span.end..];
        let is_longer = rest.starts_with(['.', '-'])
            && rest[1..].starts_with(|it: char| it.is_ascii_digit())
            || ["-alpha", "-beta", "-dev", "-pre", "-rc"]
                .iter()
                .any(|it| rest.starts_with(it));
        let more = rest
            .split(|it: char| !it.is_ascii_alphanumeric() && !".-".contains(it))
            .next()?;
        span.end += if is_longer {
            more.trim_end_matches(['.', '-']).len()
        } else {
            0
        };
    }
    let is_part = (whole.start == span.start && is_joined(&mut source[..span.start].chars().rev()))
        || (whole.end == span.end && is_joined(&mut source[span.end..].chars()));
    (!is_part).then_some(span)
}
