//! The places that a skill can be checked for.

use std::fmt;
use std::str::FromStr;

use include_skill_format::error::error;
use include_skill_format::{Error, ErrorKind};

use crate::libraries::nearest;

macro_rules! targets {
    ($($target:ident $name:literal $place:literal,)*) => {
        /// A store, a way of hosting or a coding agent, with rules of its own for skills.
        ///
        /// `Loader::target` reports what it would refuse or change.
        ///
        /// ```
        /// # use include_skill::Target;
        /// assert_eq!("claude-code".parse::<Target>()?, Target::ClaudeCode);
        /// assert_eq!(Target::WellKnown.to_string(), "well-known");
        /// # Ok::<(), include_skill::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Target {
            $(#[doc = concat!("`", $name, "`: ", $place, ".")] $target,)*
        }

        impl Target {
            /// Every target. Later releases may add more.
            pub const ALL: &[Self] = &[$(Self::$target),*];

            /// The name that flags, macro options and settings use.
            pub fn name(self) -> &'static str {
                match self { $(Self::$target => $name,)* }
            }
        }

        /// What a sentence calls a target.
        pub fn place(target: Target) -> &'static str {
            match target { $(Target::$target => $place,)* }
        }
    };
}

targets! {
    Claude "claude" "claude.ai",
    OpenAi "openai" "OpenAI's Skills API",
    WellKnown "well-known" "a discovery index",
    Plugin "plugin" "a plugin",
    Amplifier "amplifier" "Amplifier",
    ClaudeCode "claude-code" "Claude Code",
    Codex "codex" "Codex",
    Copilot "copilot" "Copilot",
    Cursor "cursor" "Cursor",
    Gemini "gemini" "Gemini CLI",
    OpenCode "opencode" "OpenCode",
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Underscores may stand for hyphens.
impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = name.replace('_', "-");
        let found = Self::ALL.iter().find(|target| target.name() == wanted);
        found.copied().ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|target| target.name()).collect();
            let help = match nearest(&wanted, names.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("the targets are `{}`", names.join("`, `")),
            };
            let message = format!("unknown target `{}`; {help}", name.escape_debug());
            error(ErrorKind::InvalidOption, message)
        })
    }
}
