//! JSON with byte spans, and readers of its values that report what is wrong.

use std::ops::Range;

pub(super) use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::Problem;

/// Other tools read these files too, and take plain JSON only.
const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Where a text stops being JSON, and why. One value a line counts as JSON.
pub(crate) fn fault(text: &str) -> Option<(Range<usize>, String)> {
    // Python writes and reads `Infinity` and `NaN`.
    let options = ParseOptions {
        allow_non_finite_numbers: true,
        ..STRICT
    };
    let error = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).err()?;
    let (range, cause) = (error.range(), error.kind().to_string().to_lowercase());
    let is_past_limit = cause.contains("depth");
    let is_next_line = cause.contains("more than one")
        && text[..range.start].ends_with('\n')
        && text[range.start..].starts_with('{');
    (!is_past_limit && !is_next_line).then_some((range.start..range.end, cause))
}

/// One evals file, and the faults found in it so far.
pub(super) struct Reader<'a> {
    /// Without its byte order mark.
    text: &'a str,
    /// The length of that mark.
    offset: usize,
    /// The name of the skill.
    pub(super) skill: &'a str,
    pub(super) problems: Vec<Problem>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(saved: &'a str, skill: &'a str) -> Self {
        let text = saved.strip_prefix('\u{feff}').unwrap_or(saved);
        Self {
            text,
            offset: saved.len() - text.len(),
            skill,
            problems: Vec::new(),
        }
    }

    pub(super) fn root(&mut self) -> Option<Value<'a>> {
        match jsonc_parser::parse_to_ast(self.text, &CollectOptions::default(), &STRICT) {
            Ok(parsed) if parsed.value.is_some() => return parsed.value,
            Ok(_) => self.problems.push(Problem::invalid(
                self.offset..self.offset,
                "the file is empty",
                "write `{\"evals\": [...]}`, or remove the file",
            )),
            Err(error) => {
                let range = error.range();
                let cause = error.kind().to_string().to_lowercase();
                let help = if cause.contains("escape") {
                    "write a backslash inside a string as `\\\\`"
                } else if cause.ends_with("not allowed") {
                    "write plain JSON, which other tools can read too"
                } else {
                    "correct the syntax; a quote inside a string is written `\\\"`"
                };
                self.problems.push(Problem::invalid(
                    self.offset + range.start..self.offset + range.end,
                    format!("the file is not JSON: {cause}"),
                    help,
                ));
            }
        }
        None
    }

    pub(super) fn span(&self, node: &impl Ranged) -> Range<usize> {
        self.offset + node.start()..self.offset + node.end()
    }

    /// The JSON of a value as written, with LF line ends.
    pub(super) fn source(&self, node: &impl Ranged) -> String {
        self.text[node.start()..node.end()].replace('\r', "")
    }

    /// Reports a fault, and gives the `None` that its finder returns.
    pub(super) fn refuse<T>(&mut self, node: &impl Ranged, message: &str, help: &str) -> Option<T> {
        self.problems
            .push(Problem::invalid(self.span(node), message, help));
        None
    }

    pub(super) fn mismatch<T>(&mut self, value: &Value<'_>, what: &str, wanted: &str) -> Option<T> {
        let found = match value {
            Value::StringLit(_) => "a string",
            Value::NumberLit(_) => "a number",
            Value::BooleanLit(_) => "a boolean",
            Value::Object(_) => "an object",
            Value::Array(_) => "a list",
            Value::NullKeyword(_) => "null",
        };
        let (message, help) = (format!("{what} is {found}"), format!("write {wanted}"));
        self.refuse(value, &message, &help)
    }

    /// A string, or a number as written.
    pub(super) fn text(&mut self, value: &Value<'_>, what: &str) -> Option<String> {
        match value {
            Value::StringLit(text) => Some(text.value.to_string()),
            Value::NumberLit(number) => Some(number.value.to_owned()),
            other => self.mismatch(other, what, "a string"),
        }
    }

    /// Any value as words for a model: a string as it is, and the rest as JSON.
    pub(super) fn words(&self, value: &Value<'_>) -> String {
        string(value).map_or_else(|| self.source(value), str::to_owned)
    }

    pub(super) fn boolean(&mut self, value: &Value<'_>, what: &str) -> Option<bool> {
        match value {
            Value::BooleanLit(boolean) => Some(boolean.value),
            other => self.mismatch(other, what, "`true` or `false`, without quotes"),
        }
    }

    /// The JSON of an object.
    pub(super) fn object(&mut self, value: &Value<'_>, what: &str) -> Option<String> {
        match value {
            Value::Object(_) => Some(self.source(value)),
            other => self.mismatch(other, what, "an object"),
        }
    }

    pub(super) fn pattern(&mut self, value: &Value<'_>) -> Option<String> {
        let pattern = self.text(value, "the pattern")?;
        match regex_lite::Regex::new(&pattern) {
            Ok(_) => Some(pattern),
            Err(error) => self.refuse(
                value,
                &format!("the pattern is invalid: {error}"),
                "patterns have the syntax of Rust's regex-lite crate",
            ),
        }
    }
}

/// The value of the first of these keys that has one. `null` is no value.
pub(super) fn first<'a>(object: &'a Object<'a>, keys: &[&str]) -> Option<&'a Value<'a>> {
    keys.iter()
        .filter_map(|key| Some(&object.get(key)?.value))
        .find(|value| !matches!(value, Value::NullKeyword(_)))
}

pub(super) fn string<'a>(value: &'a Value<'_>) -> Option<&'a str> {
    Some(&value.as_string_lit()?.value)
}

/// The items of a list. Any other value stands for a list of one.
pub(super) fn items<'a>(value: Option<&'a Value<'a>>) -> &'a [Value<'a>] {
    match value {
        None => &[],
        Some(Value::Array(list)) => &list.elements,
        Some(value) => std::slice::from_ref(value),
    }
}
