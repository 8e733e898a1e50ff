//! Loosens a JSON Schema until providers take it. Results are validated against the original.

use serde_json::{Map, Value, json};

/// Keywords whose value is a schema, or a list of them.
const HOLD_SCHEMAS: &str = "items prefixItems additionalItems unevaluatedItems contains not if then \
                            else allOf anyOf oneOf propertyNames contentSchema";

/// Keywords whose value is a schema, but where a plain `true` or `false` is the usual form.
const HOLD_SWITCHES: &str = "additionalProperties unevaluatedProperties";

/// Keywords whose value maps names to schemas.
const HOLD_NAMED_SCHEMAS: &str = "properties patternProperties dependentSchemas $defs definitions";

const REFUSED_BY_ANTHROPIC: &str = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf \
                                    minLength maxLength minItems maxItems uniqueItems";

/// References can multiply a schema's size at each level, so only this many are written out.
const MOST_REFERENCES: usize = 256;

/// The schema of a tool's arguments, which providers treat as advice.
pub(super) fn for_tool(schema: &Value) -> Value {
    let mut schema = schema.clone();
    rewrite(&mut schema, &mut |_| {});
    schema
}

/// The schema of a reply, which providers compile to a grammar.
pub(super) fn for_output(schema: &Value) -> Value {
    let mut schema = schema.clone();
    rewrite(&mut schema, &mut |keywords| {
        // OpenAI takes nothing beside a reference.
        if keywords.contains_key("$ref") {
            remove(keywords, "title description default nullable");
        }
        loosen_choices(keywords);
        // Formats such as `uint32` are schemars' own.
        if keywords.get("type").is_none_or(|kind| kind != "string") {
            remove(keywords, "format");
        }
    });
    schema
}

/// OpenAI's strict mode has no optional property.
pub(super) fn for_openai(schema: &Value) -> Value {
    let mut schema = for_output(schema);
    rewrite(&mut schema, &mut |keywords| {
        close_object(keywords);
        if let Some(Value::Object(properties)) = keywords.get("properties") {
            let names = properties.keys().cloned().collect();
            keywords.insert("required".into(), names);
        }
    });
    schema
}

pub(super) fn for_anthropic(schema: &Value) -> Value {
    let mut schema = for_output(schema);
    rewrite(&mut schema, &mut |keywords| {
        remove(keywords, REFUSED_BY_ANTHROPIC);
        close_object(keywords);
    });
    schema
}

/// Ollama reads a tool's schema into a type of its own, which drops `$ref`, `oneOf` and `const`.
pub(super) fn for_ollama_tool(root: &Value) -> Value {
    let (mut schema, mut budget) = (root.clone(), MOST_REFERENCES);
    if let Value::Object(keywords) = &mut schema {
        remove(keywords, "$defs definitions");
    }
    write_out_references(&mut schema, root, &mut Vec::new(), &mut budget);
    rewrite(&mut schema, &mut |keywords| {
        loosen_choices(keywords);
        if let Some(only) = keywords.remove("const") {
            keywords.insert("enum".into(), json!([only]));
        }
    });
    schema
}

/// A type that holds itself is written out once, and inside that by its `type` alone. `open` has
/// the references that are being written.
fn write_out_references(
    schema: &mut Value,
    root: &Value,
    open: &mut Vec<String>,
    budget: &mut usize,
) {
    rewrite(schema, &mut |keywords| {
        let Some(Value::String(reference)) = keywords.remove("$ref") else {
            return;
        };
        let found = reference
            .strip_prefix('#')
            .and_then(|path| root.pointer(path));
        let Some(Value::Object(found)) = found else {
            return;
        };
        let is_cut = *budget == 0 || open.contains(&reference);
        let wanted = found.iter().filter(|(name, _)| {
            if is_cut {
                *name == "type"
            } else {
                !is_among(name, "$defs definitions")
            }
        });
        let mut written = Value::from_iter(wanted.map(|(name, value)| (name, value.clone())));
        *budget = budget.saturating_sub(1);
        open.push(reference);
        write_out_references(&mut written, root, open, budget);
        open.pop();
        for (name, value) in written
            .as_object_mut()
            .map(std::mem::take)
            .unwrap_or_default()
        {
            keywords.entry(name).or_insert(value);
        }
    });
}

/// A grammar needs an object to say that it has no other properties.
fn close_object(keywords: &mut Map<String, Value>) {
    if keywords.contains_key("properties") || keywords.get("type").is_some_and(|it| it == "object")
    {
        keywords
            .entry("additionalProperties")
            .or_insert(false.into());
    }
}

fn loosen_choices(keywords: &mut Map<String, Value>) {
    if !keywords.contains_key("anyOf")
        && let Some(choices) = keywords.remove("oneOf")
    {
        keywords.insert("anyOf".into(), choices);
    }
}

fn remove(keywords: &mut Map<String, Value>, names: &str) {
    keywords.retain(|keyword, _| !is_among(keyword, names));
}

fn is_among(keyword: &str, names: &str) -> bool {
    names.split_whitespace().any(|name| name == keyword)
}

/// Applies `edit` to the schema and to each one inside it, and spells `true` as `{}` for llama.cpp.
fn rewrite(schema: &mut Value, edit: &mut impl FnMut(&mut Map<String, Value>)) {
    match schema {
        Value::Bool(true) => *schema = json!({}),
        Value::Array(schemas) => schemas.iter_mut().for_each(|schema| rewrite(schema, edit)),
        Value::Object(keywords) => {
            edit(keywords);
            for (keyword, value) in keywords {
                let is_switch = is_among(keyword, HOLD_SWITCHES);
                if is_among(keyword, HOLD_SCHEMAS) || (is_switch && value.is_object()) {
                    rewrite(value, edit);
                } else if is_among(keyword, HOLD_NAMED_SCHEMAS)
                    && let Value::Object(named) = value
                {
                    named.values_mut().for_each(|schema| rewrite(schema, edit));
                }
            }
        }
        _ => {}
    }
}
