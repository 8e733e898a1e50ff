//! Finds what a skill shows of a command's output.

use std::ops::Range;

use crate::verify::files::File;
use crate::verify::find::{Code, Kind, after_prompt, is, is_name};
use crate::verify::rules::sample::{self, Sample};
use crate::verify::uses::Use;

const JSON: &str = "console json json5 jsonc jsonl ndjson output text txt";
/// Words by which a sentence says that it is of the output. The first leave no doubt.
const PRINTING: &str = "emits output outputs print printed prints produces returned returns";
const READING: &str = "example extract field fields format gives json parse read reply response \
    result return sample shape";
/// Words by which it says that some JSON is something else. The first count unless it is printed.
const DATA: &str = "body file input save write";
const OTHER: &str = "config configuration patch payload request settings stderr stdin";
const FAILING: &str = "error errors fail fails failure";

#[derive(Default)]
pub(super) struct Shown {
    pub(super) samples: Vec<Sample>,
    /// Whether the samples can only be of this command's output.
    pub(super) is_certain: bool,
    /// Code spans such as `.result.id`, each with its place.
    pub(super) paths: Vec<(usize, String)>,
}

/// `until` is where the program is next used in the file, and `follows_use` says whether it was
/// used before in the same block.
pub(super) fn after(found: &Use, until: usize, follows_use: bool) -> Shown {
    let file = &*found.file;
    let place = found
        .snippet()
        .locate(found.span.start..found.pipeline.end, &file.source);
    let index = file.code_from(place.start);
    let Some(own) = file
        .code
        .get(index)
        .filter(|code| code.range.start <= place.start)
    else {
        return Shown::default();
    };
    let mut shown = Shown::default();
    if own.language.is_some() {
        shown.samples = in_block(own, place.end..until);
        shown.is_certain = true;
    }
    if !shown.samples.is_empty() || found.snippet().kind == Kind::Rule {
        return shown;
    }
    let rest = own
        .text
        .get(place.end.saturating_sub(own.start)..)
        .unwrap_or_default();
    let is_last =
        (rest.lines().skip(1).map(str::trim)).all(|line| line.is_empty() || line.starts_with('#'));
    shown.is_certain = !follows_use && is_last;
    let (mut from, mut speaks_of_output) = (own.range.end, false);
    for code in file.code[index + 1..]
        .iter()
        .take_while(|code| code.range.end <= until)
    {
        let between = from..code.range.start;
        if ends_section(file, between.clone()) {
            break;
        }
        let words = file.prose.words(between);
        let has = |list: &str| words.iter().any(|word| is(list, word));
        if has(FAILING) {
            break;
        }
        speaks_of_output |= has(PRINTING) || has(READING);
        let is_other = has(OTHER) || (has(DATA) && !has(PRINTING));
        shown.is_certain &= !is_other && (speaks_of_output || words.len() < 8);
        from = code.range.end;
        match code.language.as_deref() {
            Some(language) => {
                if language.is_empty() || is(JSON, language) {
                    shown.samples = sample::read(&code.text, code.start);
                }
                break;
            }
            // Another program's command.
            None if code
                .text
                .split_once(' ')
                .is_some_and(|(first, _)| is_name(first)) =>
            {
                shown.is_certain = false
            }
            None if !speaks_of_output || is_other => {}
            None if is_path(&code.text) && shown.is_certain => {
                shown.paths.push((code.start, code.text.clone()))
            }
            None => {
                shown.samples = sample::read(&code.text, code.start);
                shown.samples.retain(|sample| !sample.fields().is_empty());
                if !shown.samples.is_empty() {
                    break;
                }
            }
        }
    }
    shown
}

/// What a session prints after the command, or a comment such as `# → {"words": 2}`.
fn in_block(block: &Code, range: Range<usize>) -> Vec<Sample> {
    let end = block.text.len().min(range.end.saturating_sub(block.start));
    let Some(rest) = block.text.get(range.start.saturating_sub(block.start)..end) else {
        return Vec::new();
    };
    let mut text = String::new();
    let mut has_begun = false;
    for (index, line) in rest.split_inclusive('\n').enumerate() {
        let marks: &[&str] = if index == 0 {
            &["#", "//", "→", "->", "=>"]
        } else {
            &["#"]
        };
        let is_remark = marks.iter().any(|mark| line.trim_start().starts_with(mark));
        let kept = match line.find(['{', '[']) {
            _ if after_prompt(line).is_some() => break,
            _ if line.trim().is_empty() && index > 0 && !has_begun => break,
            Some(at) if is_remark && !has_begun && line[..at].split_whitespace().count() <= 3 => {
                &line[at..]
            }
            _ if is_remark && has_begun => line.trim_start().trim_start_matches('#'),
            _ if is_remark
                || (index == 0
                    && line.trim_start().starts_with("2>")
                    && !line.contains([';', '|'])) =>
            {
                ""
            }
            _ if index == 0 && !line.trim().is_empty() => break,
            _ => line,
        };
        has_begun |= !kept.trim().is_empty();
        text += &" ".repeat(line.len() - kept.len());
        text += kept;
    }
    sample::read(&text, range.start)
}

/// A heading does, unless it is one like "Output".
fn ends_section(file: &File, range: Range<usize>) -> bool {
    let mut at = range.start;
    let text = file.prose.text().get(range).unwrap_or_default();
    text.split_inclusive('\n').enumerate().any(|(index, line)| {
        let words = line
            .starts_with('#')
            .then(|| file.prose.words(at..at + line.len()));
        at += line.len();
        let is_of_output = |words: &Vec<String>| {
            words
                .iter()
                .all(|word| is(PRINTING, word) || is(READING, word) || word.len() < 4)
        };
        index > 0 && (line.starts_with("---") || words.is_some_and(|words| !is_of_output(&words)))
    })
}

/// `.result.id` or `items[].name`, and not `.gitignore` or `Cargo.toml`.
fn is_path(text: &str) -> bool {
    const ENDINGS: &str = "app cfg com conf csv db dev env exe go html ini io js json jsonc jsonl local lock log md net org \
        py rs sh sql toml ts txt xml yaml yml zip";
    let names = text.strip_prefix('.').unwrap_or(text).split('.');
    let is_name = |part: &str| {
        let (name, index) = part.split_once('[').unwrap_or((part, "]"));
        name.chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_')
            && name.starts_with(|it: char| it.is_ascii_lowercase())
            && index
                .strip_suffix(']')
                .is_some_and(|it| it.chars().all(|it| it.is_ascii_digit()))
    };
    let is_file = names.clone().any(|name| is(ENDINGS, name));
    names.clone().count() > 1 && names.clone().all(is_name) && !is_file
}
