//! Slices of text, and text that is safe to show.

pub mod credentials;
pub mod json;
pub mod near;

/// Where `part`, a slice of `whole`, starts.
pub fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// Each place of an ASCII `needle`, found by its byte at the index `rare`.
///
/// Macros run unoptimised, where only the search for one character is fast: the standard library
/// ships that compiled, and the search for a string as source.
pub fn occurrences<'a>(
    text: &'a str,
    needle: &'a str,
    rare: usize,
) -> impl Iterator<Item = usize> + 'a {
    let marks = text.match_indices(char::from(needle.as_bytes()[rare]));
    marks.filter_map(move |(at, _)| {
        let start = at.checked_sub(rare)?;
        let rest = &text.as_bytes()[start..];
        rest.starts_with(needle.as_bytes()).then_some(start)
    })
}

/// Characters that change the order of the text around them, or that no editor draws.
#[inline]
pub fn is_hidden(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// Spells out as `\u{..}` whatever could steer a terminal or hide in it.
#[inline]
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_hidden(character) || (character.is_control() && character != '\t') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// A line that is [`printable`], and that GitHub's runner would not take for a command. It obeys `::`
/// at the start of a line, and `##[` anywhere.
#[inline]
pub fn for_log(line: &str) -> String {
    let line = printable(line).replace("##[", "## [");
    match line.trim_start().starts_with("::") {
        true => line.replacen("::", ": :", 1),
        false => line,
    }
}

/// As `parts.join(gap)`, which is large, and compiled anew in each module that calls it.
pub fn joined(parts: &[&str], gap: &str) -> String {
    let mut text = String::new();
    for (index, part) in parts.iter().enumerate() {
        text.push_str(if index > 0 { gap } else { "" });
        text.push_str(part);
    }
    text
}
