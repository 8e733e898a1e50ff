//! What the matchers of hooks and the rules of tool lists match.

mod command;
mod split;
mod wrappers;

use include_skill_format::rule::Rule;
use regex_lite::{Regex, RegexBuilder};

pub use self::command::{
    allows, catches, command_pattern, fits, placeholder_in, wildcard, without_placeholder,
};
pub use self::split::{check_program, split};
pub use self::wrappers::{bare, is_wrapper, layers};

/// A hook's `matcher`, read.
#[derive(Debug)]
pub enum Matcher<'a> {
    /// Empty, or `*`.
    All,
    /// Names joined by `|` or `,`.
    Names(Vec<&'a str>),
    /// Anything else is an unanchored regex.
    Pattern(Regex),
}

impl<'a> Matcher<'a> {
    /// Reads a matcher.
    ///
    /// # Errors
    ///
    /// If it is neither a list of names nor a regex.
    pub fn new(text: Option<&'a str>) -> Result<Self, regex_lite::Error> {
        let text = text.unwrap_or_default().trim();
        let is_list = text
            .chars()
            .all(|c| c.is_alphanumeric() || "_-|, ".contains(c));
        Ok(match text {
            "" | "*" => Self::All,
            _ if is_list => Self::Names(text.split(['|', ',']).map(str::trim).collect()),
            // Amplifier ignores case here, and a guard of its that failed to match would fail open.
            _ => Self::Pattern(RegexBuilder::new(text).case_insensitive(true).build()?),
        })
    }

    /// Whether it takes the tool of this name.
    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::All => true,
            Self::Names(names) => names.iter().any(|known| known.eq_ignore_ascii_case(name)),
            Self::Pattern(pattern) => pattern.is_match(name),
        }
    }
}

/// Whether `event` is `PreToolUse` or a slip away from it, so that its author meant a guard.
pub fn means_guard(event: &str) -> bool {
    let letters = event.to_lowercase().replace(['_', '-', ' '], "");
    letters.len() < 16 && strsim::osa_distance(&letters, "pretooluse") <= 2
}

/// Whether the rule is about the tool of this name, in any letter case. `mcp__server` is about every
/// tool of that server.
pub fn names(rule: &Rule<'_>, tool: &str) -> bool {
    let (own, tool) = (rule.tool.to_ascii_lowercase(), tool.to_ascii_lowercase());
    let is_server = own
        .strip_prefix("mcp__")
        .is_some_and(|rest| !rest.contains("__"));
    wildcard(&own, &tool) || (is_server && wildcard(&format!("{own}__*"), &tool))
}
