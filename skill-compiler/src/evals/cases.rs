//! Reads the evals of a file, in each of the spellings that authors use.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::json::{Object, Reader, Value, first, items, string};
use super::{Assertion, Case, Input, NamedFile, Problem, assertions, paths};

const CASES: usize = 10_000;
const VOLATILE_PATTERNS: usize = 100;
/// In characters. At four bytes each, a recording's name still fits every file system.
const ID_LENGTH: usize = 48;

const LISTS: &[&str] = &[
    "evals",
    "cases",
    "tests",
    "test_cases",
    "queries",
    "scenarios",
    "trigger_evals",
];
const IDS: &[&str] = &["id", "eval_id", "name", "eval_name"];
const PROMPTS: &[&str] = &[
    "prompt",
    "query",
    "question",
    "input",
    "task",
    "user_request",
    "user_prompt",
    "text",
];
const EXPECTED: &[&str] = &[
    "expected_output",
    "ground_truth",
    "expected",
    "expected_outputs",
];
const ASSERTIONS: &[&str] = &["assertions", "expectations"];
/// These are lists of assertions where they hold words, and mean other things to other authors.
const BEHAVIOURS: &[&str] = &["expected_behavior", "expected_behaviors"];
const TRIGGERS: &[&str] = &["should_trigger", "shouldTrigger"];
const FILES: &[&str] = &["files", "input_files"];
const OWN: &[&str] = &["arguments", "output_schema", "volatile"];

pub(super) fn parse(
    path: &str,
    text: &str,
    skill: &str,
    ids: &mut BTreeMap<String, usize>,
) -> Result<Vec<Case>, Vec<Problem>> {
    let mut reader = Reader::new(text, skill);
    let root = reader.root();
    let mut cases = root.map_or_else(Vec::new, |root| read_file(&mut reader, &root));
    if !reader.problems.is_empty() {
        return Err(reader.problems);
    }
    for case in &mut cases {
        let is_prefixed = path == paths::MAIN_FILE || case.id.starts_with("trigger");
        let prefix = if is_prefixed { "" } else { "trigger-" };
        case.id = unique(&format!("{prefix}{}", case.id), ids);
    }
    Ok(cases)
}

fn read_file(reader: &mut Reader<'_>, root: &Value<'_>) -> Vec<Case> {
    let entries = entries(reader, root).unwrap_or_default();
    if let Some((entry, _)) = entries.get(CASES) {
        let message = "the file has more than 10,000 evals, which is the limit";
        reader.refuse::<()>(*entry, message, "keep fewer");
        return Vec::new();
    }
    let shared = root.as_object().map(|file| volatile(reader, file));
    let shared = shared.unwrap_or_default();
    let read = |(entry, should_trigger): (&Value<'_>, Option<bool>)| {
        let mut case = match entry {
            Value::Object(object) => read_case(reader, object)?,
            Value::StringLit(query) if should_trigger.is_some() => Case {
                id: id_of_prompt(&query.value),
                prompt: query.value.to_string(),
                prompt_span: reader.span(entry),
                ..Case::default()
            },
            other => return reader.mismatch(other, "the eval", "an object with a `prompt`"),
        };
        case.should_trigger = case.should_trigger.or(should_trigger);
        case.volatile[0] = Arc::clone(&shared);
        Some(case)
    };
    entries.into_iter().filter_map(read).collect()
}

/// Each eval of the file, with whether the list that it is in should trigger the skill.
fn entries<'a>(
    reader: &mut Reader<'_>,
    root: &'a Value<'a>,
) -> Option<Vec<(&'a Value<'a>, Option<bool>)>> {
    let labelled = |list: &'a [Value<'a>], label| list.iter().map(move |entry| (entry, label));
    let file = match root {
        Value::Array(list) => return Some(labelled(&list.elements, None).collect()),
        Value::Object(file) => file,
        other => return reader.mismatch(other, "the file", "`{\"evals\": [...]}`"),
    };
    if let Some(evals) = first(file, &["evals"]).filter(|evals| evals.as_array().is_none()) {
        return reader.mismatch(evals, "`evals`", "a list of objects");
    }
    let keys = LISTS.iter().map(|key| (*key, None)).chain([
        ("should_trigger", Some(true)),
        ("should_not_trigger", Some(false)),
    ]);
    let lists: Vec<_> = keys
        .filter_map(|(key, label)| Some(labelled(&file.get_array(key)?.elements, label)))
        .collect();
    if !lists.is_empty() {
        return Some(lists.into_iter().flatten().collect());
    }
    if first(file, PROMPTS).is_some() {
        return Some(vec![(root, None)]);
    }
    let help = "put the evals in a list named `evals`";
    reader.refuse(root, "the file has no list of evals", help)
}

fn read_case(reader: &mut Reader<'_>, object: &Object<'_>) -> Option<Case> {
    let mut prompts = PROMPTS.iter().filter_map(|key| object.get_string(key));
    let Some(prompt) = prompts.next() else {
        return match first(object, PROMPTS) {
            Some(other) => reader.mismatch(other, "the prompt", "a string"),
            None => {
                let help = "add `\"prompt\": \"what a user would ask\"`";
                reader.refuse(object, "this eval has no prompt", help)
            }
        };
    };
    let id = first(object, IDS).and_then(|id| reader.text(id, "the id"));
    let id = id.map(|id| slug(&id)).filter(|id| !id.is_empty());
    let expected_output = first(object, EXPECTED).map(|value| reader.words(value));
    let expected_output = expected_output.filter(|text| !text.trim().is_empty());
    let mut assertions = read_assertions(reader, object);
    let should_trigger = should_trigger(reader, object);
    if assertions.is_empty() {
        let judged = |text| Assertion { text, check: None };
        assertions.extend(expected_output.clone().map(judged));
    }
    let mut object_at = |key: &str| reader.object(first(object, &[key])?, &format!("`{key}`"));
    let output_schema = object_at("output_schema");
    // Other tools use this key for a command line.
    let arguments = object.get_object("arguments");
    let inputs = items(first(object, FILES)).iter();
    Some(Case {
        id: id.unwrap_or_else(|| id_of_prompt(&prompt.value)),
        prompt: prompt.value.to_string(),
        prompt_span: reader.span(prompt),
        // A file that only names the skill to be used is a list of triggers.
        should_trigger: should_trigger.or_else(|| {
            (assertions.is_empty() && first(object, &["expected_skill"]).is_some()).then_some(true)
        }),
        expected_output,
        assertions,
        inputs: inputs
            .filter_map(|input| read_input(reader, input))
            .collect(),
        arguments: arguments.map(|arguments| reader.source(arguments)),
        output_schema,
        volatile: [Arc::default(), volatile(reader, object)],
        extra: extra(reader, object),
    })
}

fn read_assertions(reader: &mut Reader<'_>, object: &Object<'_>) -> Vec<Assertion> {
    let listed = |keys: &'static [&str]| keys.iter().flat_map(|key| items(first(object, &[key])));
    let behaviours = listed(BEHAVIOURS)
        .filter(|value| string(value).is_some_and(|words| !words.trim().is_empty()));
    listed(ASSERTIONS)
        .chain(behaviours)
        .filter_map(|value| assertions::read(reader, value))
        .collect()
}

fn should_trigger(reader: &mut Reader<'_>, object: &Object<'_>) -> Option<bool> {
    if let Some(value) = first(object, TRIGGERS) {
        return reader.boolean(value, "`should_trigger`");
    }
    if let Some(activation) = object.get_boolean("expected_activation") {
        return Some(activation.value);
    }
    // A collection often puts a prefix before the name that a skill's evals know it by.
    let skill = reader.skill;
    let is_this = |name: &str| skill.ends_with(name) || name.ends_with(skill);
    let expected = &object.get("expected_skill")?.value;
    (!string(expected).is_some_and(is_this)).then_some(false)
}

fn read_input(reader: &mut Reader<'_>, value: &Value<'_>) -> Option<Input> {
    let field = |keys| first(value.as_object()?, keys);
    let path = field(&["path", "source", "name", "filename"]).unwrap_or(value);
    let Some(written) = string(path) else {
        let wanted = "a path, or an object with a `path` and its `content`";
        return reader.mismatch(path, "the input file", wanted);
    };
    let file = NamedFile::new(written, reader.span(path), reader.skill);
    let content = field(&["content"]).map(|content| reader.words(content));
    if content.is_some() && file.relative().is_none() {
        let message = format!("`{written}` is not inside the workspace");
        return reader.refuse(path, &message, "write a relative path, without `..`");
    }
    Some(Input { file, content })
}

fn volatile(reader: &mut Reader<'_>, object: &Object<'_>) -> Arc<[String]> {
    let patterns = items(first(object, &["volatile"]));
    if let Some(surplus) = patterns.get(VOLATILE_PATTERNS) {
        let message = "`volatile` has more than 100 patterns, which is the limit";
        reader.refuse::<()>(surplus, message, "join some with `|`");
        return Arc::default();
    }
    patterns
        .iter()
        .filter_map(|pattern| reader.pattern(pattern))
        .collect()
}

fn extra(reader: &Reader<'_>, object: &Object<'_>) -> Vec<(String, String)> {
    // Of several spellings only the first is read, so the others are kept.
    let read = [IDS, PROMPTS, EXPECTED, TRIGGERS, FILES]
        .map(|keys| keys.iter().find(|key| object.get(key).is_some()).copied());
    let is_read = |key: &str| {
        read.contains(&Some(key))
            || [ASSERTIONS, BEHAVIOURS, OWN]
                .iter()
                .any(|keys| keys.contains(&key))
    };
    let unknown = object.properties.iter();
    unknown
        .filter(|property| !is_read(property.name.as_str()))
        .map(|property| {
            (
                property.name.as_str().into(),
                reader.source(&property.value),
            )
        })
        .collect()
}

/// An eval's place in its list would make a poor name: adding one would rename those after it.
fn id_of_prompt(prompt: &str) -> String {
    let id = slug(&prompt.to_lowercase().replace('.', " "));
    if id.is_empty() { "eval".to_owned() } else { id }
}

fn slug(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter));
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>();
    let short: String = joined.join("-").chars().take(ID_LENGTH).collect();
    // In a recording's name, a dot sets the id apart from the run.
    short.replace('.', "_").trim_end_matches('-').to_owned()
}

fn unique(wanted: &str, ids: &mut BTreeMap<String, usize>) -> String {
    let mut id = wanted.to_owned();
    loop {
        let count = ids.entry(id.to_lowercase()).or_default();
        *count += 1;
        if *count == 1 {
            return id;
        }
        id = format!("{id}-{count}");
    }
}
