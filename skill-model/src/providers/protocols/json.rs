//! Reads and builds JSON of any shape, without a panic.

use serde_json::{Map, Value, json};

/// Leaves out the fields of an object that are null or an empty list, which many servers reject.
pub(super) fn without_blanks(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    }
    object
}

pub(super) fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or([].iter(), |items| items.iter())
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// The fields of `value`, for writing. Indexing would panic if a server sent something else there.
fn fields_of(value: &mut Value) -> &mut Map<String, Value> {
    match value {
        Value::Object(fields) => fields,
        other => {
            *other = json!({});
            fields_of(other)
        }
    }
}

/// The place at `path` inside `value`, made if it is missing.
pub(super) fn at<'a>(value: &'a mut Value, path: &[&str]) -> &'a mut Value {
    path.iter().fold(value, |value, &name| {
        fields_of(value).entry(name).or_insert(Value::Null)
    })
}

pub(super) fn list_of(value: &mut Value) -> &mut Vec<Value> {
    match value {
        Value::Array(items) => items,
        other => {
            *other = json!([]);
            list_of(other)
        }
    }
}

/// Adds a piece of a streamed string to the field `name`.
pub(super) fn append(object: &mut Value, name: &str, piece: &Value) {
    if let Value::String(piece) = piece {
        match at(object, &[name]) {
            Value::String(whole) => whole.push_str(piece),
            other => *other = piece.as_str().into(),
        }
    }
}

/// Takes over the field `name` from an event, unless the event leaves it empty.
pub(super) fn update(object: &mut Value, name: &str, event: &Value) {
    if !event[name].is_null() && event[name] != "" {
        *at(object, &[name]) = event[name].clone();
    }
}
