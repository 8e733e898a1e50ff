//! The known frontmatter fields, as typed views of [`Value`].
//!
//! Each reader returns `None` for a value of the wrong shape. The compiler reports exactly those,
//! so what it accepts and what a skill then says cannot drift apart.

use crate::{Value, rule, sort, value};

/// An entry of `provider_preferences`.
///
/// ```
/// # use include_skill::Skill;
/// # let source = "---\nname: tea\ndescription: Brews tea.\nprovider_preferences: [{provider: anthropic, model: \"claude-*\"}]\n---\nBoil.";
/// # let skill = Skill::from_files([("SKILL.md", source)])?;
/// // provider_preferences: [{provider: anthropic, model: "claude-*"}]
/// let first = skill.provider_preferences()[0];
/// assert_eq!((first.provider(), first.model()), ("anthropic", "claude-*"));
/// # Ok::<(), include_skill::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProviderPreference<'a> {
    provider: &'a str,
    model: &'a str,
}

impl<'a> ProviderPreference<'a> {
    /// The provider, such as `anthropic`.
    pub fn provider(&self) -> &'a str {
        self.provider
    }

    /// The model's id, or a glob over ids.
    pub fn model(&self) -> &'a str {
        self.model
    }
}

/// The field under either spelling, unless it was left empty.
pub fn field<'a>(map: Value<'a>, name: &str) -> Option<Value<'a>> {
    let (_, value) = map.as_map()?.find(|(key, _)| same_field(key, name))?;
    (!is_unset(value)).then_some(value)
}

/// Whether a value is null or empty.
pub fn is_unset(value: Value<'_>) -> bool {
    value.is_null() || text(value) == Some("")
}

/// Hyphens and underscores are one letter in a field's name.
pub fn same_field(a: &str, b: &str) -> bool {
    let same = |(a, b)| a == b || matches!((a, b), (b'-', b'_') | (b'_', b'-'));
    a.len() == b.len() && a.bytes().zip(b.bytes()).all(same)
}

/// A scalar, trimmed.
pub fn text(value: Value<'_>) -> Option<&str> {
    value::scalar(value).map(str::trim)
}

/// A boolean, in any of the spellings that authors use.
pub fn flag(value: Value<'_>) -> Option<bool> {
    let text = text(value)?;
    let among = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let on = among(["true", "yes", "on", "1"]);
    (on || among(["false", "no", "off", "0"])).then_some(on)
}

/// One text, or a list of them.
pub fn roles(value: Value<'_>) -> Option<Vec<&str>> {
    let Some(items) = value.as_list() else {
        return Some(vec![text(value)?]);
    };
    items.filter(|item| !is_unset(*item)).map(text).collect()
}

/// A list of tool rules.
#[inline]
pub fn tools(value: Value<'_>) -> Option<Vec<&str>> {
    if value.as_list().is_none() {
        return rule::entries(text(value)?);
    }
    let items = roles(value)?.into_iter().map(rule::entries_of_item);
    Some(items.collect::<Option<Vec<_>>>()?.concat())
}

/// Distinct names of arguments.
pub fn arguments(value: Value<'_>) -> Option<Vec<&str>> {
    let names: Vec<&str> = match value.as_list() {
        Some(_) => roles(value)?,
        None => text(value)?
            .split(is_separator)
            .filter(|name| !name.is_empty())
            .collect(),
    };
    let mut sorted = names.clone();
    sort::by(&mut sorted, Ord::cmp);
    let valid = sorted.windows(2).all(|pair| pair[0] != pair[1])
        && names.iter().all(|name| is_argument_name(name));
    valid.then_some(names)
}

/// A name may not be a number, which `$N` would take for a position.
pub(crate) fn is_argument_name(name: &str) -> bool {
    name.chars().all(is_name_character) && name.chars().any(char::is_alphabetic)
}

/// Whether the name of an argument or a skill's folder may hold this.
pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

/// A list of providers, each with a model.
#[inline]
pub fn preferences(value: Value<'_>) -> Option<Vec<ProviderPreference<'_>>> {
    let read = |entry| {
        Some(ProviderPreference {
            provider: text(field(entry, "provider")?)?,
            model: text(field(entry, "model")?)?,
        })
    };
    value.as_list()?.map(read).collect()
}

fn is_separator(character: char) -> bool {
    character == ',' || character.is_whitespace()
}
