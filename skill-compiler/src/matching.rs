//! What the matchers of hooks and the rules of tool lists match.

use include_skill_format::rule::Rule;
use regex_lite::{Regex, RegexBuilder};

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

/// Whether the rule is about the tool of this name, in any letter case.
pub fn names(rule: &Rule<'_>, tool: &str) -> bool {
    wildcard(&rule.tool.to_ascii_lowercase(), &tool.to_ascii_lowercase())
}

/// Whether `text` fits `pattern`, in which `*` stands for any run of characters.
///
/// Taking the leftmost place for each literal piece is always safe, so nothing backtracks.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((head, pieces)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, tail) = pieces.rsplit_once('*').unwrap_or(("", pieces));
    text.strip_prefix(head)
        .and_then(|rest| rest.strip_suffix(tail))
        .and_then(|rest| {
            middle
                .split('*')
                .try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}

/// Whether a command's words fit a specifier's words.
///
/// A last word `*`, or a `:*` suffix, takes any further words or none. Any other `*` stands for
/// any text. Word boundaries count: `git diff:*` fits neither `git difftool` nor `"git diff"`.
pub fn fits(specifier: &[String], command: &[String]) -> bool {
    // No argument of a process can hold a NUL, so it cannot be mistaken for part of a word.
    let (pattern, command) = (specifier.join("\0"), command.join("\0"));
    match pattern
        .strip_suffix(":*")
        .or_else(|| pattern.strip_suffix("\0*"))
    {
        Some(prefix) => wildcard(prefix, &command) || wildcard(&format!("{prefix}\0*"), &command),
        None => wildcard(&pattern, &command),
    }
}
