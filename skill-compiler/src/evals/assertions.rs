//! Reads one assertion: words for a judge, or a check that needs no model.

use super::json::{Object, Reader, Value, first, items, string};
use super::{Assertion, Check, NamedFile, Test};
use crate::libraries::nearest;

const WORDS: &[&str] = &[
    "text",
    "description",
    "assertion",
    "criterion",
    "criteria",
    "statement",
    "check",
    "name",
];

#[derive(Clone, Copy)]
enum Kind {
    Contains,
    Equals,
    Regex,
    Schema,
    File,
    Tool,
    Script,
}

/// Each `type`, and whether it is the opposite of its kind.
const TYPES: [(&str, Kind, bool); 12] = [
    ("contains", Kind::Contains, false),
    ("not_contains", Kind::Contains, true),
    ("equals", Kind::Equals, false),
    ("regex", Kind::Regex, false),
    ("not_regex", Kind::Regex, true),
    ("json_schema", Kind::Schema, false),
    ("file_exists", Kind::File, false),
    ("file_not_exists", Kind::File, true),
    ("tool_called", Kind::Tool, false),
    ("tool_not_called", Kind::Tool, true),
    ("script", Kind::Script, false),
    ("command", Kind::Script, false),
];

impl Kind {
    /// The keys that may hold what it looks for.
    fn operands(self) -> &'static [&'static str] {
        match self {
            Self::Contains | Self::Equals => &["value", "phrase", "expected"],
            Self::Regex => &["value", "pattern"],
            Self::Schema => &["value", "schema"],
            Self::File => &["value", "path"],
            Self::Tool => &["value", "tool", "name"],
            Self::Script => &["command", "path", "value"],
        }
    }
}

pub(super) fn read(reader: &mut Reader<'_>, value: &Value<'_>) -> Option<Assertion> {
    let judged = |text: String| Some(Assertion { text, check: None });
    let object = match value {
        Value::Object(object) => object,
        Value::StringLit(text) if text.value.trim().is_empty() => {
            return reader.refuse(value, "the assertion is empty", "say what must be true");
        }
        Value::StringLit(text) => return judged(text.value.to_string()),
        other => return reader.mismatch(other, "the assertion", "a sentence, or an object"),
    };
    let words = words(object);
    // A label alone tells a judge too little.
    let source = reader.source(value);
    let judged = |words: String| judged(if is_label(&words) { source } else { words });
    let Some(written) = object.get_string("type") else {
        let help = "add a `text` for a judge, or a `type` such as \"contains\"";
        let unreadable = || reader.refuse(value, "the assertion says nothing to check", help);
        return words.map_or_else(unreadable, judged);
    };
    let name = written.value.to_lowercase().replace('-', "_");
    let Some(&(_, kind, is_negated)) = TYPES.iter().find(|(known, ..)| *known == name) else {
        // Other tools have types of their own, and say in words what each assertion means.
        let near = nearest(&name, TYPES.map(|(known, ..)| known));
        let is_slip = near.is_some_and(|near| strsim::osa_distance(near, &name) == 1)
            && first(object, &["value"]).is_some();
        if let Some(words) = words.filter(|_| !is_slip) {
            return judged(words);
        }
        let help = match near {
            Some(near) => format!("did you mean `{near}`?"),
            None => "add a `text` for a judge, or use a type such as `contains`".to_owned(),
        };
        let message = format!("there is no check named `{}`", written.value);
        return reader.refuse(written, &message, &help);
    };
    // With words beside it, a list or a boolean is another tool's operand.
    let is_ours = |operand: &&Value<'_>| {
        words.is_none() || !matches!(operand, Value::Array(_) | Value::BooleanLit(_))
    };
    let Some(operand) = first(object, kind.operands()).filter(is_ours) else {
        let message = format!("the check `{name}` has no `value`");
        let incomplete = || reader.refuse(written, &message, "add what it is to look for");
        return words.map_or_else(incomplete, judged);
    };
    let test = test(reader, kind, object, operand)?;
    let takes_path = !matches!(kind, Kind::File | Kind::Script);
    let file = first(
        object,
        if takes_path {
            &["file", "path"]
        } else {
            &["file"]
        },
    )
    .and_then(|file| reader.text(file, "`file`"));
    let words = words.filter(|words| Some(&**words) != string(operand));
    let place = file.as_ref().map(|file| format!(" in {file}"));
    let operand = match operand {
        Value::Object(_) => String::new(),
        operand => format!(" {}", reader.source(operand)),
    };
    Some(Assertion {
        text: words.unwrap_or_else(|| format!("{name}{operand}{}", place.unwrap_or_default())),
        check: Some(Check {
            test,
            is_negated,
            file,
        }),
    })
}

/// What the assertion says in words, or failing that, its label.
fn words(object: &Object<'_>) -> Option<String> {
    let texts = WORDS.iter().filter_map(|key| object.get_string(key));
    let texts = texts
        .map(|text| &*text.value)
        .filter(|text| !text.trim().is_empty());
    texts.min_by_key(|text| is_label(text)).map(str::to_owned)
}

/// Whether the text is a name such as `has_table`.
fn is_label(text: &str) -> bool {
    text.contains(['-', '_']) && text.bytes().all(|byte| byte.is_ascii_graphic())
}

fn test(
    reader: &mut Reader<'_>,
    kind: Kind,
    object: &Object<'_>,
    operand: &Value<'_>,
) -> Option<Test> {
    let (span, skill) = (reader.span(operand), reader.skill);
    let named = |written: &str| NamedFile::new(written, span.clone(), skill);
    if string(operand) == Some("") && !matches!(kind, Kind::Equals) {
        let message = "the value is empty, so the check tells nothing";
        return reader.refuse(operand, message, "write what it is to look for");
    }
    let mut flag = |key: &str| reader.boolean(first(object, &[key])?, &format!("`{key}`"));
    let ignores_case = flag("ignore_case") == Some(true) || flag("case_sensitive") == Some(false);
    Some(match kind {
        Kind::Contains => Test::Contains {
            text: reader.text(operand, "the value")?,
            ignores_case,
        },
        Kind::Equals => Test::Equals {
            text: reader.text(operand, "the value")?,
            ignores_case,
        },
        Kind::Regex if ignores_case => Test::Matches(format!("(?i){}", reader.pattern(operand)?)),
        Kind::Regex => Test::Matches(reader.pattern(operand)?),
        Kind::Schema => match string(operand) {
            Some(path) => Test::FitsFile(named(path)),
            None => Test::Fits(reader.object(operand, "the schema")?),
        },
        Kind::File => Test::Made(reader.text(operand, "the path")?),
        Kind::Tool => Test::Called {
            tool: reader.text(operand, "the tool's name")?,
            pattern: first(object, &["arguments"]).and_then(|pattern| reader.pattern(pattern)),
        },
        Kind::Script => {
            let program = reader.text(operand, "the script")?;
            let is_path = program.contains(['/', '.']) && !program.contains(char::is_whitespace);
            if first(object, &["command"]).is_some()
                || !(is_path || first(object, &["path"]).is_some())
            {
                return Some(Test::Command(program));
            }
            let args = items(first(object, &["args"])).iter();
            Test::Script {
                file: named(&program),
                args: args
                    .filter_map(|argument| reader.text(argument, "the argument"))
                    .collect(),
            }
        }
    })
}
