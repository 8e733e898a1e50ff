//! The names of the arguments in an example of a tool's use.

use std::ops::Range;

use crate::verify::files::File;
use crate::verify::find::{Code, is};
use crate::verify::rules::sample::{self, Field, Sample, Value};

/// How much of an example is read, in bytes.
const LENGTH: usize = 4000;

type Names = Vec<(String, Range<usize>)>;

/// `tool` is the place of the tool's name.
pub(super) fn of(file: &File, tool: Range<usize>) -> Names {
    let index = file.code_from(tool.start);
    let Some(code) = file.code.get(index).filter(|code| code.start <= tool.start) else {
        return Vec::new();
    };
    let rest = near(code, tool.end..tool.end + LENGTH);
    let is_span = code.language.is_none();
    if let Some(inside) = rest.strip_prefix('(') {
        return match inside.trim_start().starts_with('{') {
            true => of_object(sample::read(inside, tool.end + 1).first()),
            false => in_list(inside, tool.end + 1, Some(is_span)),
        };
    }
    if rest.starts_with('"') {
        return in_request(code, &tool);
    }
    if rest.trim_start().starts_with('{') {
        return of_object(sample::read(rest, tool.end).first());
    }
    if is_span && rest.trim().is_empty() {
        return in_next_code(file, index);
    }
    let line = rest.split('\n').next().unwrap_or_default();
    let starts_line = near(code, tool.start.saturating_sub(80)..tool.start)
        .rsplit('\n')
        .next();
    // `brew install a=b` may be a command, where `tea_brew a=b` is not.
    let is_marked = |it: &str| {
        it.ends_with("__") || (it.trim().is_empty() && file.source[tool.clone()].contains('_'))
    };
    match starts_line.is_some_and(is_marked) {
        true => in_list(line, tool.end, None),
        false => Vec::new(),
    }
}

/// The code's text at these bytes of the file, or as much of it as there is.
fn near(code: &Code, range: Range<usize>) -> &str {
    let [start, end] = [range.start, range.end].map(|at| {
        let at = at.saturating_sub(code.start).min(code.text.len());
        (0..=at)
            .rfind(|&at| code.text.is_char_boundary(at))
            .unwrap_or_default()
    });
    &code.text[start..end]
}

fn of_object(object: Option<&Sample>) -> Names {
    let name = |field: &Field| (field.name.clone(), field.span.clone());
    object
        .into_iter()
        .flat_map(Sample::fields)
        .map(name)
        .collect()
}

/// `a=1, b: "x")` if `takes_bare` is given, or else `a=1 b="x"`. In a span, `(path, mode)` names
/// the arguments, where in a block those could be variables.
fn in_list(text: &str, start: usize, takes_bare: Option<bool>) -> Names {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut names = Vec::new();
    let (mut depth, mut quote, mut is_escaped, mut is_due) = (0_usize, None, false, true);
    for (at, letter) in text.char_indices() {
        match (quote, letter) {
            (Some(_), _) if is_escaped || letter == '\\' => is_escaped = !is_escaped,
            (Some(open), _) => quote = (letter != open).then_some(open),
            (_, '"' | '\'') => (quote, is_due) = (Some(letter), false),
            (_, '(' | '[' | '{' | '<') => (depth, is_due) = (depth + 1, false),
            (_, '#') => quote = Some('\n'),
            (_, ')') if depth == 0 => break,
            (_, ')' | ']' | '}' | '>') => depth = depth.saturating_sub(1),
            (_, ',') => is_due = depth == 0,
            _ if letter.is_whitespace() => is_due |= takes_bare.is_none() && depth == 0,
            _ if std::mem::take(&mut is_due) && letter.is_ascii_lowercase() => {
                let name = text[at..]
                    .split(|it| !is_letter(it))
                    .next()
                    .unwrap_or_default();
                let after = text[at + name.len()..].trim_start_matches('?');
                let is_named = match takes_bare {
                    None => after.starts_with('='),
                    Some(takes_bare) => {
                        let after = after.trim_start();
                        let is_value = matches!(name, "false" | "null" | "true");
                        (after.starts_with(['=', ':']) && !after.starts_with("://"))
                            || (takes_bare && !is_value && after.starts_with([',', ')']))
                    }
                };
                names.extend(
                    is_named.then(|| (name.to_owned(), start + at..start + at + name.len())),
                );
            }
            _ => {}
        }
    }
    names
}

/// `{"name": "tool", "arguments": {..}}`, which may be a part of a larger object.
fn in_request(code: &Code, tool: &Range<usize>) -> Names {
    let before = near(code, tool.start.saturating_sub(LENGTH)..tool.start);
    let opens = before.rmatch_indices('{').take(4);
    let mut objects = opens.filter_map(|(at, _)| {
        let start = tool.start - before.len() + at;
        sample::read(near(code, start..tool.end + LENGTH), start)
            .into_iter()
            .next()
    });
    let object = objects.find(|object| object.span.end > tool.end);
    let fields = object.as_ref().map(Sample::fields).unwrap_or_default();
    let is_called = fields.iter().any(|field| {
        matches!(field.sample.value, Value::String(_)) && field.sample.span.contains(&tool.start)
    });
    let keys = ["args", "arguments", "input", "parameters", "params"];
    let arguments = fields
        .iter()
        .find(|field| is_called && keys.contains(&field.name.as_str()));
    of_object(arguments.map(|field| &field.sample))
}

/// "Call `tool` with:", and then an object, in a block or a span.
fn in_next_code(file: &File, index: usize) -> Names {
    let (own, Some(next)) = (&file.code[index], file.code.get(index + 1)) else {
        return Vec::new();
    };
    let words = file
        .prose
        .words(own.range.end..next.range.start.min(own.range.end + 80));
    let links = ", : argument arguments as following follows input like parameters passing so the these this tool with";
    let is_linked =
        next.range.start < own.range.end + 80 && words.iter().all(|word| is(links, word));
    let paragraph = file.prose.paragraph(own.range.start);
    let before = file.prose.words(paragraph.start..own.range.start);
    let is_call = words
        .iter()
        .any(|word| !matches!(word.as_str(), "," | ":" | "tool"))
        || before
            .iter()
            .rev()
            .take(2)
            .any(|word| matches!(word.as_str(), "call" | "invoke" | "use"));
    if !is_linked || !is_call {
        return Vec::new();
    }
    let samples = sample::read(&next.text, next.start);
    // A whole request is read where it names the tool.
    let is_request = |object: &&Sample| {
        object
            .fields()
            .iter()
            .any(|it| matches!(it.name.as_str(), "arguments" | "jsonrpc" | "tool"))
    };
    match next.language {
        None if samples.is_empty() && !next.text.starts_with('-') => {
            in_list(&next.text, next.start, None)
        }
        _ => of_object(samples.first().filter(|object| !is_request(object))),
    }
}
