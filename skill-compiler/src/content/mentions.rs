//! Finds whatever is written like a path: in prose, code, bold text, tables or commands.

use std::ops::Range;

use include_skill_format::check::extension;

/// A longer run of a path's characters is data.
const LONGEST: usize = 300;

pub(crate) struct Mention {
    pub(crate) span: Range<usize>,
    /// With `/` as its separator, and without what `start` stands for.
    pub(crate) path: String,
    pub(crate) start: Start,
}

/// What a path starts from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    /// It does not say.
    Bare,
    /// `./`.
    Here,
    /// A name for the skill's folder, such as `{baseDir}/` or `.claude/skills/NAME/`.
    Skill,
}

/// The relative paths in a text, and the names of files, in order. A pattern gives its folder.
pub(crate) fn find(text: &str, skill: &str) -> Vec<Mention> {
    let (mut mentions, mut rest, own) = (Vec::new(), text.as_bytes(), format!("/{skill}/"));
    let mut done = 0;
    // Macros run unoptimised, where this loop is several times faster than an iterator.
    while let [byte, next @ ..] = rest {
        rest = next;
        if *byte == b'/' || (*byte == b'.' && starts_extension(next)) {
            let at = text.len() - next.len() - 1;
            let word = word_around(text, done, at);
            done = word.end;
            let found = (word.len() <= LONGEST).then(|| mention(text, word, &own));
            if let Some(found) = found.flatten() {
                done = done.max(found.span.end);
                mentions.push(found);
            }
            rest = &text.as_bytes()[done..];
        }
    }
    mentions
}

/// Whether what follows a dot could end a file's name. In code, most dots are before a method.
fn starts_extension(mut rest: &[u8]) -> bool {
    let mut length = 0;
    while let [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', next @ ..] = rest {
        (rest, length) = (next, length + 1);
    }
    matches!(length, 1..=5) && !matches!(rest, [b'(', ..])
}

fn is_part(letter: char) -> bool {
    matches!(letter, 'a'..='z' | 'A'..='Z' | '0'..='9' | '/' | '.' | '_' | '-' | '+' | '@' | '\\')
        || (!letter.is_ascii() && letter.is_alphanumeric())
}

/// The run of a path's characters that holds the dot or slash at `at`, and starts after `done`.
fn word_around(text: &str, done: usize, at: usize) -> Range<usize> {
    // Some scripts put no blank between a path and the words around it.
    let (mut start, mut follows_latin) = (at, false);
    for letter in text[done..at].chars().rev() {
        if !is_part(letter) || (follows_latin && letter >= '\u{2e80}') {
            break;
        }
        (start, follows_latin) = (start - letter.len_utf8(), letter.is_ascii_alphabetic());
    }
    let (mut end, mut is_in_extension, mut last) = (at, false, ' ');
    for letter in text[at..].chars() {
        if !is_part(letter) || (is_in_extension && (letter == '\\' || !letter.is_ascii())) {
            break;
        }
        is_in_extension =
            letter != '/' && (is_in_extension || (last == '.' && letter.is_ascii_alphabetic()));
        (end, last) = (end + letter.len_utf8(), letter);
    }
    start..end
}

fn mention(text: &str, word: Range<usize>, own: &str) -> Option<Mention> {
    let (before, after) = (&text[..word.start], &text[word.end..]);
    let whole = &text[word.clone()];
    // Most words with a dot are calls, numbers and addresses.
    if let (_, _, [b'(', ..]) | ([.., b'#'], _, _) | ([.., b':'], [b'/', b'/', ..], _) =
        (before.as_bytes(), whole.as_bytes(), after.as_bytes())
    {
        return None;
    }
    let inner = without_marks(whole);
    let start = word.start + inner.start;
    let written = with_blanks(text, start..word.start + inner.end);
    let span = start..start + written.len();
    let path = match written.as_bytes().contains(&b'\\') {
        true => written.replace("\\_", "_").replace('\\', "/"),
        false => written.to_owned(),
    };
    let (from, mut path) = origin(before, &path, own)?;
    let is_open = extension(path).is_none() && after.starts_with(['{', '$', '…', '<', '*', '[']);
    if is_open || has_ellipsis(whole.as_bytes()) {
        path = &path[..=path.rfind('/')?];
    }
    let is_path = extension(path).is_some() || from != Start::Bare || path.contains('/');
    (is_path && !path.is_empty()).then(|| Mention {
        span,
        path: path.to_owned(),
        start: from,
    })
}

/// The part of a word that is the path: `@path` attaches a file, and `_path_` is emphasis.
fn without_marks(word: &str) -> Range<usize> {
    let (mut start, mut rest) = (0, word.as_bytes());
    while let [b'@', next @ ..] = rest {
        (start, rest) = (start + 1, next);
    }
    while let [before @ .., b'.' | b'\\'] = rest {
        rest = before;
    }
    while let [b'_', inner @ .., b'_'] = rest {
        (start, rest) = (start + 1, inner);
    }
    start..start + rest.len()
}

fn has_ellipsis(mut rest: &[u8]) -> bool {
    loop {
        match rest {
            [] => return false,
            [b'.', b'.', b'.', ..] => return true,
            [_, next @ ..] => rest = next,
        }
    }
}

/// The word, or all that stands between its quotes if that is one path with blanks in its name.
fn with_blanks(text: &str, word: Range<usize>) -> &str {
    let (written, rest) = (&text[word.clone()], &text[word.end..]);
    let quote = match (&text.as_bytes()[..word.start], rest.as_bytes()) {
        ([.., mark @ (b'`' | b'"' | b'*')], [b' ', ..]) => Some(char::from(*mark)),
        _ => None,
    };
    let whole = quote
        .filter(|_| extension(written).is_none())
        .and_then(|quote| {
            let (length, _) = rest
                .char_indices()
                .take(60)
                .find(|(_, letter)| *letter == quote)?;
            let name = &rest[..length];
            let is_name = name
                .chars()
                .all(|letter| letter == ' ' || (is_part(letter) && letter != '/'));
            let is_document =
                extension(name).is_some_and(|kind| matches!(kind, "md" | "pdf" | "docx" | "png"));
            let is_file =
                is_name && is_document && !name.contains(" -") && !written.contains("scripts/");
            is_file.then(|| &text[word.start..word.end + length])
        });
    whole.unwrap_or(written)
}

/// What a path starts from, and the rest of it. `None` if that is surely not the skill.
fn origin<'a>(before: &str, path: &'a str, own: &str) -> Option<(Start, &'a str)> {
    let Some((first, rest)) = path.split_once('/') else {
        // The end of a pattern, as in `{name}-notes.md`.
        return match (before.as_bytes(), path.as_bytes()) {
            ([.., b'}' | b'>' | b'$' | b']'], _) | (_, [b'.' | b'-' | b'_', ..]) => None,
            _ => Some((Start::Bare, path)),
        };
    };
    if path.len() >= "skills".len() + own.len()
        && let Some((above, inside)) = path.rsplit_once(own)
        && above.rsplit('/').next() == Some("skills")
    {
        return (!above.contains("..")).then_some((Start::Skill, inside));
    }
    match first {
        "" => names_skill_folder(variable(before)?).then_some((Start::Skill, rest)),
        "." => Some((Start::Here, rest)),
        _ if first.contains(['S', 'K']) && names_skill_folder(first) => Some((Start::Skill, rest)),
        _ => (!before.ends_with(['}', '$', '~']) && !first.starts_with('-'))
            .then_some((Start::Bare, path)),
    }
}

/// The placeholder that a text ends in, with its brackets.
fn variable(before: &str) -> Option<&str> {
    let before = before.strip_suffix('"').unwrap_or(before);
    let inner = before.trim_end_matches(['}', '>', ']']);
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "_- ".contains(letter);
    let (start, _) = inner
        .char_indices()
        .rev()
        .take(40)
        .find(|(_, letter)| !is_name(*letter))?;
    let variable = &before[start..];
    (inner.len() < before.len() || variable.starts_with('$')).then_some(variable)
}

fn names_skill_folder(variable: &str) -> bool {
    let letters = variable
        .to_ascii_lowercase()
        .replace(|mark: char| !mark.is_ascii_alphabetic(), "");
    let letters = letters
        .trim_start_matches("claude")
        .trim_start_matches("this");
    let kind = letters
        .strip_prefix("skill")
        .map(|rest| rest.trim_start_matches("base"));
    variable == "{baseDir}"
        || matches!(kind, Some("dir" | "directory" | "root" | "path" | "folder"))
}
