//! Holds what a skill shows of a command's JSON to the schema of the type that the command prints.

mod fault;
mod jq;
mod shape;
mod shown;

use serde_json::Value as Json;

use self::fault::{Fault, Part};
use self::shape::Shape;
use super::programs::Pattern;
use super::sample::{Sample, Value};
use crate::verify::files::Finding;
use crate::verify::find::Kind;
use crate::verify::uses::Use;

pub(crate) struct Output<'a> {
    pub(crate) command: &'a str,
    pub(crate) pattern: Pattern,
    pub(crate) schema: &'a Json,
}

/// `uses` are in order within each program and file.
pub(crate) fn check(outputs: &[Output<'_>], uses: &[Use]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, found) in uses.iter().enumerate() {
        let fitting = outputs.iter().filter(|Output { pattern, .. }| {
            pattern.matches(found) && pattern.meaning.command == found.meaning.command
        });
        // A rule with more flags is the exception to one with fewer, and equal ones are alternatives.
        let size = |output: &Output<'_>| output.pattern.meaning.terms.len();
        let Some(most) = fitting.clone().max_by_key(|output| size(output)) else {
            continue;
        };
        let schemas = fitting.filter(|output| size(output) == size(most));
        let shape = Shape::of(schemas.map(|output| output.schema));
        let whole = Part {
            shape,
            path: String::new(),
        };
        let faults = match &found.reader {
            _ if found.is_warning() => continue,
            Some(reader) if !jq::only_formats(reader) => of_filter(found, &whole),
            _ => of_samples(&uses[..index], found, &uses[index + 1..], &whole),
        };
        for fault in faults {
            let message = format!("the output of `{}` {}", most.command, fault.message);
            findings.push(Finding::new(&found.file, fault.span, message, fault.help));
        }
    }
    findings
}

fn of_filter(found: &Use, whole: &Part<'_>) -> Vec<Fault> {
    let Some((filter, slurps)) = found.reader.as_deref().and_then(jq::filter) else {
        return Vec::new();
    };
    let input = if slurps {
        whole.clone().in_array()
    } else {
        whole.clone()
    };
    let snippet = found.snippet();
    // In a table, the backslash of `\|` may still be there.
    let text = match snippet.kind {
        Kind::Span => filter.text.replace("\\|", " |"),
        _ => filter.text.clone(),
    };
    let written = snippet.slice(filter.span.clone());
    let mut faults = jq::check(&text, &input);
    for Fault { span, .. } in &mut faults {
        // Quotes and escapes move the name, which is then the same occurrence in what is written.
        let name = &text[span.clone()];
        let at = written
            .match_indices(name)
            .nth(text[..span.start].matches(name).count());
        let start = at.map(|(at, _)| filter.span.start + at);
        let within = start.map_or(filter.span.clone(), |start| start..start + name.len());
        *span = snippet.locate(within, &found.file.source);
    }
    faults
}

fn of_samples(earlier: &[Use], found: &Use, later: &[Use], whole: &Part<'_>) -> Vec<Fault> {
    let is_beside =
        |other: &&Use| other.file.path == found.file.path && other.program == found.program;
    let until = later
        .first()
        .filter(is_beside)
        .map_or(usize::MAX, |next| next.place().start);
    let block = |found: &Use| found.file.code_from(found.place().start);
    let follows_use = earlier.last().filter(is_beside).is_some_and(|last| {
        block(last) == block(found) && last.meaning.command != found.meaning.command
    });
    let shown = shown::after(found, until, follows_use);
    let mut faults = Vec::new();
    for sample in &shown.samples {
        if shown.is_certain || is_like(sample, &whole.shape) {
            of_sample(sample, whole, &mut faults);
        }
    }
    for (start, path) in &shown.paths {
        let dot = if path.starts_with('.') { "" } else { "." };
        let first = path
            .split(['.', '['])
            .find(|name| !name.is_empty())
            .unwrap_or_default();
        // It may start at a part of the output that the sentence has named, or be no path at all.
        let before = found.file.source[..*start].trim_end_matches(['`', '*', ' ']);
        let is_surely_path = dot.is_empty() || before.ends_with("\n-");
        if whole.shape.field(first).is_some()
            || (is_surely_path && !whole.shape.has_anywhere(first))
        {
            let found = jq::check(&format!("{dot}{path}"), whole).into_iter();
            let moved = |at: usize| start + at - dot.len();
            faults.extend(found.map(|it| Fault {
                span: moved(it.span.start)..moved(it.span.end),
                ..it
            }));
        }
    }
    faults
}

/// Whether at least half of its fields are the output's.
fn is_like(sample: &Sample, shape: &Shape<'_>) -> bool {
    match &sample.value {
        Value::Array(items) => {
            shape.can_be("array") && items.iter().any(|item| is_like(item, &shape.items()))
        }
        Value::Object(fields) => {
            let known = fields
                .iter()
                .filter(|field| shape.field(&field.name).is_some());
            2 * known.count() >= fields.len().max(1)
        }
        _ => false,
    }
}

fn of_sample(sample: &Sample, part: &Part<'_>, faults: &mut Vec<Fault>) {
    const TYPE_NAMES: &[&str] = &[
        "array", "bool", "boolean", "float", "int", "integer", "number", "object",
    ];
    let kinds: &[&str] = match &sample.value {
        Value::Anything => return,
        Value::String(text)
            if TYPE_NAMES.contains(&text.as_str())
                || text.contains(['|', '…'])
                || text.contains("...") =>
        {
            return;
        }
        Value::Object(_) => &["object"],
        Value::Array(_) => &["array"],
        Value::String(_) => &["string"],
        Value::Number { is_whole: true } => &["number", "integer"],
        Value::Number { is_whole: false } => &["number"],
        Value::Boolean => &["boolean"],
        Value::Null => &["null"],
    };
    if let Err(fault) = part.expect(kinds, sample.span.clone()) {
        return faults.push(fault);
    }
    match &sample.value {
        Value::Object(fields) => {
            for field in fields {
                match part.field(&field.name, field.span.clone()) {
                    Ok(inner) => of_sample(&field.sample, &inner, faults),
                    Err(fault) => faults.push(fault),
                }
            }
        }
        Value::Array(items) => {
            let inner = part.items();
            items
                .iter()
                .for_each(|item| of_sample(item, &inner, faults));
        }
        Value::String(text) => faults.extend(part.expect_string(text, sample.span.clone()).err()),
        _ => {}
    }
}
