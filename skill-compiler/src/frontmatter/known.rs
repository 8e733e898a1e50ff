//! The fields that the compiler knows.

use include_skill_format::fields::same_field;

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Required,
    Text,
    Flag,
    Map,
    Tools,
    Fork,
    Preferences,
    Roles,
    Arguments,
    /// Checked by the `hooks` module.
    Hooks,
}

/// The fields of the open format come first.
pub(crate) const FIELDS: [(&str, Shape); 20] = [
    ("name", Shape::Required),
    ("description", Shape::Required),
    ("license", Shape::Text),
    ("compatibility", Shape::Text),
    ("metadata", Shape::Map),
    ("allowed-tools", Shape::Tools),
    ("version", Shape::Text),
    ("disallowed-tools", Shape::Tools),
    ("context", Shape::Fork),
    ("provider_preferences", Shape::Preferences),
    ("model_role", Shape::Roles),
    ("model", Shape::Text),
    ("agent", Shape::Text),
    ("disable-model-invocation", Shape::Flag),
    ("user-invocable", Shape::Flag),
    ("auto_load", Shape::Flag),
    ("hooks", Shape::Hooks),
    ("arguments", Shape::Arguments),
    ("argument-hint", Shape::Text),
    ("when_to_use", Shape::Text),
];
pub(crate) const OPEN_FIELDS: usize = 6;

/// The usual spelling of a known field.
pub(crate) fn known_field(key: &str) -> Option<&'static str> {
    lookup(key).map(|(name, _)| name)
}

/// Whether `[file]` in this field is text, and not a list.
pub(crate) fn is_hint(key: &str) -> bool {
    matches!(known_field(key), Some("argument-hint" | "when_to_use"))
}

pub(crate) fn lookup(key: &str) -> Option<(&'static str, Shape)> {
    FIELDS.into_iter().find(|(name, _)| same_field(name, key))
}
