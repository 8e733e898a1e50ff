//! The skills that a skill expects to find beside its own folder.
//!
//! A sibling is a skill whose name another skill's text puts after `../` or `/skills/`, in a link, a
//! command or a script. Whatever installs, packs, runs or evaluates a skill takes its siblings along.

use std::collections::BTreeSet;

use crate::Data;

/// The names that may be those of the skill's siblings. Most are no skill's, so the caller keeps those
/// that it knows.
#[inline]
pub fn named_by(skill: Data<'_>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    add_named(skill.source, &mut names);
    for file in skill.resources {
        add_named(file.text().unwrap_or_default(), &mut names);
    }
    // A link names a folder, and the skill in there may be called otherwise.
    for name in skill.dependencies() {
        names.insert(name.to_owned());
    }
    names.remove(skill.name());
    names
}

/// Adds the names that one text has in a sibling's place.
#[inline]
pub fn add_named(text: &str, names: &mut BTreeSet<String>) {
    let (mut before, mut is_url) = ("", false);
    for piece in text.split('/') {
        if matches!(before.as_bytes(), [.., b'.', b'.'] | b"skills") && !is_url {
            names.extend(leading_name(piece).map(str::to_owned));
        }
        is_url = match piece {
            "" => is_url || before.ends_with(':'),
            _ => is_url && !piece.contains([' ', '\n', '(']),
        };
        before = piece;
    }
}

/// The name that `text` starts with, unless that is a file's, as in `tea.html`.
pub(crate) fn leading_name(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(crate::fields::is_name_character);
    let extension = rest.strip_prefix('.').unwrap_or_default();
    let is_name = rest.len() < text.len() && !extension.starts_with(char::is_alphanumeric);
    is_name.then(|| &text[..text.len() - rest.len()])
}
