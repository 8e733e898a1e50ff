//! The known frontmatter fields of a skill.

use include_skill_format::fields::{arguments, flag, preferences, roles, text, tools};
use include_skill_format::{Hook, ProviderPreference, Value, hook};

use crate::Skill;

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
        self.data().field("license").and_then(text)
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
        self.data().field("compatibility").and_then(text)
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
        self.data().field("version").and_then(text)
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
        self.data()
            .field("metadata")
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
    #[inline]
    pub fn allowed_tools(&self) -> Option<Vec<&str>> {
        if let Some(None) = self.data().field("disallowed-tools").map(tools) {
            return Some(Vec::new());
        }
        Some(tools(self.data().field("allowed-tools")?).unwrap_or_default())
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
    #[inline]
    pub fn disallowed_tools(&self) -> Vec<&str> {
        self.data().list("disallowed-tools", tools)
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
        self.data().field("context").and_then(text) == Some("fork")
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
    #[inline]
    pub fn provider_preferences(&self) -> Vec<ProviderPreference<'_>> {
        self.data().list("provider_preferences", preferences)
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
    #[inline]
    pub fn model_roles(&self) -> Vec<&str> {
        self.data().list("model_role", roles)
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
        self.data().field("model").and_then(text)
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
        self.data().field("agent").and_then(text)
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
        self.data().field("disable-model-invocation").and_then(flag) != Some(true)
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
        self.data().field("user-invocable").and_then(flag) != Some(false)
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
        self.data().field("auto_load").and_then(flag) == Some(true)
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
        self.data().list("arguments", arguments)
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
        self.data().field("argument-hint").and_then(text)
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
        self.data().field("when_to_use").and_then(text)
    }

    /// The skill's `command` hooks, in the order they were written.
    ///
    /// Other events and handler types, which `unsupported_hook` reports, are only in
    /// [`frontmatter`](Self::frontmatter).
    #[inline]
    pub fn hooks(&self) -> Vec<Hook<'_>> {
        hook::hooks(self.data())
    }
}
