//! The specifier of a `Bash` rule, and the commands that it takes.

use include_skill_format::rule::Rule;

use super::wrappers::{bare, is_plain, layers};

/// What stands for a folder in a specifier.
const PLACEHOLDERS: [&str; 5] = [
    "${SKILL_DIR}",
    "${CLAUDE_SKILL_DIR}",
    "{baseDir}",
    "${CLAUDE_PLUGIN_ROOT}",
    "${CLAUDE_PROJECT_DIR}",
];

/// The first kind of placeholder that a specifier holds.
pub fn placeholder_in(text: &str) -> Option<&'static str> {
    PLACEHOLDERS
        .into_iter()
        .find(|placeholder| text.contains(placeholder))
}

/// A specifier without its placeholder, to tell whether the rest can be enforced. Only one kind is
/// taken out, since only one is filled in.
pub fn without_placeholder(specifier: &str) -> String {
    match placeholder_in(specifier) {
        Some(placeholder) => specifier.replace(placeholder, "/x"),
        None => specifier.to_owned(),
    }
}

/// The words of a rule that can be enforced on commands: one simple command under `Bash`.
pub fn command_pattern(rule: &Rule<'_>) -> Option<Vec<String>> {
    let text = rule
        .specifier
        .filter(|_| rule.tool.eq_ignore_ascii_case("Bash"))?;
    if without_placeholder(text).contains(['$', '`', '|', '&', ';', '<', '>']) {
        return None;
    }
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        if quote.is_none() && letter.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match (letter, quote) {
            ('"' | '\'', None) => quote = Some(letter),
            _ if quote == Some(letter) => quote = None,
            ('\\', None) => word.push(letters.next()?),
            ('\\', Some('"')) if letters.as_str().starts_with(['"', '\\']) => {
                word.push(letters.next()?)
            }
            _ => word.push(letter),
        }
    }
    words.extend(word);
    (quote.is_none() && !words.is_empty()).then_some(words)
}

/// Whether a rule with these words allows the command, perhaps inside a wrapper such as `timeout`.
pub fn allows(pattern: &[String], command: &[String]) -> bool {
    let takes_more = pattern
        .last()
        .is_some_and(|word| word == "*" || word.ends_with(":*"));
    let layers = layers(command).unwrap_or_default();
    let mut plain = layers
        .windows(2)
        .take_while(|pair| is_plain(pair[0], takes_more));
    fits(pattern, command) || plain.any(|pair| fits(pattern, pair[1]))
}

/// Whether a ban or a guard with these words applies to the command, or might.
///
/// It reaches further than [`allows`]: through every wrapper, to `/bin/rm` for `rm`, and into the
/// words of a quoted argument.
pub fn catches(pattern: &[String], command: &[String]) -> bool {
    let is_caught = |words: &[String]| {
        let mut named = words.to_vec();
        if let Some(program) = named.first_mut() {
            *program = bare(program).to_owned();
        }
        let loose: Vec<_> = named
            .iter()
            .flat_map(|word| word.split_whitespace())
            .map(str::to_owned)
            .collect();
        fits(pattern, words) || fits(pattern, &named) || fits(pattern, &loose)
    };
    layers(command).is_none_or(|layers| layers.into_iter().any(is_caught))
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
