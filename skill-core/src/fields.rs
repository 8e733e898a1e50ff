//! The known frontmatter fields, as typed views of [`Value`].
//!
//! Each reader returns `None` for a value of the wrong shape. The compiler reports exactly those,
//! so what it accepts and what a skill then says cannot drift apart.

use crate::{Skill, Value, rule};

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

/// Typed views of the frontmatter. A field that is empty, or invalid but allowed, is unset.
impl Skill {
    /// The `license` field.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nlicense: MIT\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // license: MIT
    /// assert_eq!(skill.license(), Some("MIT"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn license(&self) -> Option<&str> {
        self.field("license").and_then(text)
    }

    /// The `compatibility` field: what the skill needs of its environment.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\ncompatibility: Needs a kettle.\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // compatibility: Needs a kettle.
    /// assert_eq!(skill.compatibility(), Some("Needs a kettle."));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn compatibility(&self) -> Option<&str> {
        self.field("compatibility").and_then(text)
    }

    /// The `version` field.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nversion: 1.10\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // version: 1.10
    /// assert_eq!(skill.version(), Some("1.10"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn version(&self) -> Option<&str> {
        self.field("version").and_then(text)
    }

    /// The `metadata` map.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nmetadata: {team: kitchen}\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // metadata: {team: kitchen}
    /// let team = skill.metadata().and_then(|metadata| metadata.get("team"));
    /// assert_eq!(team.unwrap().as_str(), Some("kitchen"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn metadata(&self) -> Option<Value<'_>> {
        self.field("metadata")
            .filter(|value| value.as_map().is_some())
    }

    /// The `allowed-tools` field, each entry `Tool` or `Tool(specifier)`.
    ///
    /// `None` restricts nothing, and an empty list allows nothing. If either tool list is invalid
    /// this is empty, so that a typo never widens what a skill may do.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nallowed-tools: Read Bash(git diff:*)\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // allowed-tools: Read Bash(git diff:*)
    /// assert_eq!(skill.allowed_tools(), Some(vec!["Read", "Bash(git diff:*)"]));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn allowed_tools(&self) -> Option<Vec<&str>> {
        if let Some(None) = self.field("disallowed-tools").map(tools) {
            return Some(Vec::new());
        }
        Some(tools(self.field("allowed-tools")?).unwrap_or_default())
    }

    /// The `disallowed-tools` field, each entry `Tool` or `Tool(specifier)`.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\ndisallowed-tools: [Write, Edit]\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // disallowed-tools: [Write, Edit]
    /// assert_eq!(skill.disallowed_tools(), ["Write", "Edit"]);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn disallowed_tools(&self) -> Vec<&str> {
        self.list("disallowed-tools", tools)
    }

    /// Whether the skill has `context: fork`, and so runs in an isolated child session.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\ncontext: fork\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // context: fork
    /// assert!(skill.is_fork());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn is_fork(&self) -> bool {
        self.field("context").and_then(text) == Some("fork")
    }

    /// The `provider_preferences` field, best first.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nprovider_preferences: [{provider: anthropic, model: \"claude-*\"}]\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // provider_preferences: [{provider: anthropic, model: "claude-*"}]
    /// assert_eq!(skill.provider_preferences()[0].provider(), "anthropic");
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn provider_preferences(&self) -> Vec<ProviderPreference<'_>> {
        self.list("provider_preferences", preferences)
    }

    /// The `model_role` field, best first.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nmodel_role: [critique, general]\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // model_role: [critique, general]
    /// assert_eq!(skill.model_roles(), ["critique", "general"]);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn model_roles(&self) -> Vec<&str> {
        self.list("model_role", roles)
    }

    /// The `model` field as written: `provider/id`, a hint such as `haiku`, or `inherit`.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nmodel: haiku\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // model: haiku
    /// assert_eq!(skill.model(), Some("haiku"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn model(&self) -> Option<&str> {
        self.field("model").and_then(text)
    }

    /// The `agent` field: an archetype such as `Explore`.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nagent: Explore\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // agent: Explore
    /// assert_eq!(skill.agent(), Some("Explore"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn agent(&self) -> Option<&str> {
        self.field("agent").and_then(text)
    }

    /// Whether a model may see and activate the skill: `disable-model-invocation` is not set.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\ndisable-model-invocation: true\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // disable-model-invocation: true
    /// assert!(!skill.is_model_invocable());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn is_model_invocable(&self) -> bool {
        self.field("disable-model-invocation").and_then(flag) != Some(true)
    }

    /// Whether a user may call the skill as `/name`: `user-invocable` is not turned off.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nuser-invocable: false\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // user-invocable: false
    /// assert!(!skill.is_user_invocable());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn is_user_invocable(&self) -> bool {
        self.field("user-invocable").and_then(flag) != Some(false)
    }

    /// Whether `auto_load` is set, which arms the skill's hooks when a session starts.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nauto_load: true\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // auto_load: true
    /// assert!(skill.auto_loads());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn auto_loads(&self) -> bool {
        self.field("auto_load").and_then(flag) == Some(true)
    }

    /// The names in `arguments`, in positional order.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\narguments: leaf minutes\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // arguments: leaf minutes
    /// assert_eq!(skill.arguments(), ["leaf", "minutes"]);
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn arguments(&self) -> Vec<&str> {
        self.list("arguments", arguments)
    }

    /// The `argument-hint` field, for showing to people.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nargument-hint: [leaf]\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // argument-hint: [leaf]
    /// assert_eq!(skill.argument_hint(), Some("[leaf]"));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn argument_hint(&self) -> Option<&str> {
        self.field("argument-hint").and_then(text)
    }

    /// The `when_to_use` field, which the catalog appends to the description.
    ///
    /// ```
    /// # use include_skill::Skill;
    /// # let source = "---\nname: tea\ndescription: Brews tea.\nwhen_to_use: When guests come.\n---\nBoil.";
    /// # let skill = Skill::from_files([("SKILL.md", source)])?;
    /// // when_to_use: When guests come.
    /// assert_eq!(skill.when_to_use(), Some("When guests come."));
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    pub fn when_to_use(&self) -> Option<&str> {
        self.field("when_to_use").and_then(text)
    }

    pub(crate) fn field(&self, name: &str) -> Option<Value<'_>> {
        field(self.frontmatter(), name)
    }

    fn list<'a, T>(&'a self, name: &str, read: fn(Value<'a>) -> Option<Vec<T>>) -> Vec<T> {
        self.field(name).and_then(read).unwrap_or_default()
    }
}

/// The field under either spelling, unless it was left empty.
pub(crate) fn field<'a>(map: Value<'a>, name: &str) -> Option<Value<'a>> {
    let (_, value) = map.as_map()?.find(|(key, _)| same_field(key, name))?;
    (!is_unset(value)).then_some(value)
}

pub(crate) fn is_unset(value: Value<'_>) -> bool {
    value.is_null() || text(value) == Some("")
}

/// Hyphens and underscores are one letter in a field's name.
pub(crate) fn same_field(a: &str, b: &str) -> bool {
    let same = |(a, b)| a == b || matches!((a, b), (b'-', b'_') | (b'_', b'-'));
    a.len() == b.len() && a.bytes().zip(b.bytes()).all(same)
}

pub(crate) fn text(value: Value<'_>) -> Option<&str> {
    value.scalar().map(str::trim)
}

pub(crate) fn flag(value: Value<'_>) -> Option<bool> {
    let text = text(value)?;
    let among = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let on = among(["true", "yes", "on", "1"]);
    (on || among(["false", "no", "off", "0"])).then_some(on)
}

/// One text, or a list of them.
pub(crate) fn roles(value: Value<'_>) -> Option<Vec<&str>> {
    let Some(items) = value.as_list() else {
        return Some(vec![text(value)?]);
    };
    items.filter(|item| !is_unset(*item)).map(text).collect()
}

pub(crate) fn tools(value: Value<'_>) -> Option<Vec<&str>> {
    if value.as_list().is_none() {
        return rule::entries(text(value)?);
    }
    let items = roles(value)?.into_iter().map(rule::entries_of_item);
    Some(items.collect::<Option<Vec<_>>>()?.concat())
}

/// A field that restricts the skill, and has no effect because its value is invalid.
#[cfg(feature = "compile")]
pub fn void_restriction(skill: &Skill) -> Option<&'static str> {
    let is_void = |name: &&str| {
        skill.field(name).is_some_and(|value| match *name {
            // `inline` asks for what happens anyway.
            "context" => !matches!(text(value), Some("fork" | "inline")),
            _ => flag(value).is_none(),
        })
    };
    let fields = [
        "context",
        "disable-model-invocation",
        "user-invocable",
        "auto_load",
    ];
    fields.into_iter().find(is_void)
}

pub(crate) fn arguments(value: Value<'_>) -> Option<Vec<&str>> {
    let names: Vec<&str> = match value.as_list() {
        Some(_) => roles(value)?,
        None => text(value)?
            .split(is_separator)
            .filter(|name| !name.is_empty())
            .collect(),
    };
    let mut seen = std::collections::BTreeSet::new();
    let valid = names
        .iter()
        .all(|name| is_argument_name(name) && seen.insert((*name).to_owned()));
    valid.then_some(names)
}

/// A name may not be a number, which `$N` would take for a position.
pub(crate) fn is_argument_name(name: &str) -> bool {
    name.chars().all(is_name_character) && name.chars().any(char::is_alphabetic)
}

pub(crate) fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

pub(crate) fn preferences(value: Value<'_>) -> Option<Vec<ProviderPreference<'_>>> {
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
