//! JSON as people show it: partial, with `...`, comments and placeholders.

use std::ops::Range;

use jsonc_parser::ast::{self, ObjectPropName};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

/// A sample that nests deeper is passed over.
const DEPTH: usize = 64;

/// A value, with its bytes in the file.
pub(super) struct Sample {
    pub(super) span: Range<usize>,
    pub(super) value: Value,
}

#[cfg_attr(not(feature = "schemars"), expect(dead_code))]
pub(super) enum Value {
    Object(Vec<Field>),
    Array(Vec<Sample>),
    String(String),
    Number {
        is_whole: bool,
    },
    Boolean,
    Null,
    /// `...`, `<count>` or `number`.
    Anything,
}

pub(super) struct Field {
    pub(super) name: String,
    pub(super) span: Range<usize>,
    pub(super) sample: Sample,
}

impl Sample {
    pub(super) fn fields(&self) -> &[Field] {
        match &self.value {
            Value::Object(fields) => fields,
            _ => &[],
        }
    }
}

/// The objects and arrays that `text` starts with, one after another as in JSON Lines. The text
/// is at `start` in its file.
pub(super) fn read(text: &str, start: usize) -> Vec<Sample> {
    let (mut samples, mut at) = (Vec::new(), 0);
    while let Some(json) = mended(&text[at..]) {
        let parsed = parse_to_ast(&json, &CollectOptions::default(), &ParseOptions::default());
        samples.extend(
            parsed
                .ok()
                .and_then(|it| it.value)
                .map(|value| sample(&value, start + at)),
        );
        at += json.len();
    }
    samples
}

/// The first object or array of `text`, where each byte keeps its place, and what no parser takes
/// is blank, or is a string of dots if it stands for a value.
fn mended(text: &str) -> Option<String> {
    let (mut json, mut depth, mut last) = (String::new(), 0_usize, ' ');
    loop {
        let rest = &text[json.len()..];
        let first = rest.chars().next()?;
        let until = |is_end: &dyn Fn(char) -> bool| rest.find(is_end).unwrap_or(rest.len());
        let blank = |length: usize| " ".repeat(length);
        let part = match first {
            '#' => blank(until(&|next| next == '\n')),
            '/' if rest.starts_with("//") => blank(until(&|next| next == '\n')),
            '/' if rest.starts_with("/*") => blank(rest[2..].find("*/")? + 4),
            _ if first.is_whitespace() => blank(first.len_utf8()),
            '{' | '[' => {
                depth += 1;
                first.into()
            }
            _ if depth == 0 => return None,
            '}' | ']' => {
                depth -= 1;
                first.into()
            }
            '"' | '\'' => {
                let mut is_escaped = false;
                let is_end = |next: char| {
                    let is_end = next == first && !is_escaped;
                    is_escaped = next == '\\' && !is_escaped;
                    is_end
                };
                rest[..rest[1..].find(is_end)? + 2].to_owned()
            }
            ',' if matches!(last, '{' | '[' | ',') => blank(1),
            ',' | ':' => first.into(),
            _ => {
                let length = match first {
                    '<' => rest.find('>')? + 1,
                    _ => until(&|next| ",:]}\n\r\"#/".contains(next)).max(first.len_utf8()),
                };
                let word = rest[..length].trim_end();
                let is_key = last != ':' && rest[length..].starts_with(':');
                let is_json =
                    matches!(word, "true" | "false" | "null") || word.parse::<f64>().is_ok();
                match word.len() {
                    _ if is_key || is_json => word.to_owned(),
                    length if last == ':' && length > 1 => {
                        format!("\"{}\"", ".".repeat(length - 2))
                    }
                    _ if last == ':' => return None,
                    length => blank(length),
                }
            }
        };
        json += &part;
        last = part.trim_end().chars().last().unwrap_or(last);
        if depth == 0 && matches!(last, '}' | ']') {
            return Some(json);
        }
        if depth > DEPTH {
            return None;
        }
    }
}

fn sample(value: &ast::Value<'_>, start: usize) -> Sample {
    let span = |node: &dyn Ranged| start + node.start()..start + node.end();
    let field = |property: &ast::ObjectProp<'_>| Field {
        name: property.name.as_str().to_owned(),
        span: match &property.name {
            ObjectPropName::String(name) => span(name),
            ObjectPropName::Word(name) => span(name),
        },
        sample: sample(&property.value, start),
    };
    let is_gap =
        |text: &str| text.chars().all(|it| it == '.' || it == '…') || text.starts_with('<');
    Sample {
        span: span(value),
        value: match value {
            ast::Value::Object(object) => {
                let fields = object.properties.iter().map(field);
                Value::Object(
                    fields
                        .filter(|field| !is_gap(&field.name) && !field.name.starts_with("//"))
                        .collect(),
                )
            }
            ast::Value::Array(array) => {
                Value::Array(array.elements.iter().map(|it| sample(it, start)).collect())
            }
            ast::Value::StringLit(text) if is_gap(&text.value) => Value::Anything,
            ast::Value::StringLit(text) => Value::String(text.value.to_string()),
            ast::Value::NumberLit(number) => Value::Number {
                is_whole: number
                    .value
                    .parse::<f64>()
                    .is_ok_and(|it| it.fract() == 0.0),
            },
            ast::Value::BooleanLit(_) => Value::Boolean,
            ast::Value::NullKeyword(_) => Value::Null,
        },
    }
}
