//! Splits a shell command line into the simple commands that it would run.
//!
//! This understands a small part of the shell's grammar and refuses the rest, so what it returns
//! is all that a shell would do with the line.

use std::str::Chars;

/// Words that open a compound command or change how the next words are run.
const RESERVED: [&str; 18] = [
    "!", "[[", "]]", "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for",
    "function", "if", "select", "then", "until", "while",
];

const WORD_ENDS: [char; 6] = [' ', '\t', '\n', ';', '&', '|'];

/// Returns the unquoted words of each simple command, or names what cannot be checked.
pub fn split(line: &str) -> Result<Vec<Vec<String>>, &'static str> {
    if line.contains(|c: char| c.is_control() && c != '\n' && c != '\t') {
        return Err("a control character");
    }
    let mut commands = Vec::new();
    let mut words = Vec::new();
    let mut rest = line;
    while let Some(next) = rest.chars().next() {
        if let Some(after) = after_harmless_redirection(rest) {
            rest = after;
            continue;
        }
        match next {
            ' ' | '\t' => rest = &rest[1..],
            ';' | '&' | '|' | '\n' => {
                rest = &rest[1..];
                commands.push(std::mem::take(&mut words));
            }
            '#' => return Err("a comment"),
            _ => {
                let mut chars = rest.chars();
                words.push(word(&mut chars)?);
                rest = chars.as_str();
            }
        }
    }
    commands.push(words);
    commands.retain(|words| !words.is_empty());
    for words in &commands {
        // The keyword `time` is followed by a whole command.
        let is_timing =
            |word: &&String| words[0] == "time" && ["time", "-p", "--"].contains(&word.as_str());
        words
            .iter()
            .find(|word| !is_timing(word))
            .map_or(Ok(()), |word| check_program(word))?;
    }
    Ok(commands)
}

/// Names what keeps the first word of a command from being simply a program.
pub fn check_program(word: &str) -> Result<(), &'static str> {
    if RESERVED.contains(&word) {
        Err("a shell keyword")
    } else if word.contains('=') {
        Err("a variable assignment")
    } else if word != "[" && word.contains(['*', '?', '[']) {
        Err("a wildcard in a program's name")
    } else {
        Ok(())
    }
}

/// What follows a redirection at the start of `text` that only joins streams or discards one.
fn after_harmless_redirection(text: &str) -> Option<&str> {
    let operator = text.strip_prefix(['1', '2']).unwrap_or(text);
    let joined = || operator.strip_prefix(">&")?.strip_prefix(['1', '2']);
    let discarded = || {
        let starts = [
            (operator, ">>"),
            (operator, ">"),
            (text, "&>>"),
            (text, "&>"),
            (text, "<"),
        ];
        let target = starts
            .into_iter()
            .find_map(|(text, start)| text.strip_prefix(start))?;
        target
            .trim_start_matches([' ', '\t'])
            .strip_prefix("/dev/null")
    };
    joined()
        .or_else(discarded)
        .filter(|rest| rest.is_empty() || rest.starts_with(WORD_ENDS))
}

fn word(chars: &mut Chars<'_>) -> Result<String, &'static str> {
    let mut word = String::new();
    let mut braces = false;
    while !chars.as_str().starts_with(WORD_ENDS)
        && let Some(c) = chars.next()
    {
        match c {
            '\'' | '"' => quoted(c, chars, &mut word)?,
            '\\' => word.push(escaped(chars)?),
            '$' | '`' => return Err("a substitution"),
            '<' | '>' => return Err("a redirection"),
            '(' | ')' => return Err("a subshell"),
            _ => {
                braces |= c == '{' || c == '}';
                word.push(c);
            }
        }
    }
    // `HEAD@{1}` and `{}` are literal; `{a,b}`, `{1..3}` and a lone brace are not.
    let inside = word
        .split_once('{')
        .and_then(|(_, rest)| rest.rsplit_once('}'));
    if braces && inside.is_none_or(|(text, _)| text.contains(',') || text.contains("..")) {
        return Err("a brace group or expansion");
    }
    Ok(word)
}

fn quoted(quote: char, chars: &mut Chars<'_>, word: &mut String) -> Result<(), &'static str> {
    loop {
        match chars.next().ok_or("an unclosed quote")? {
            c if c == quote => return Ok(()),
            c if quote == '\'' => word.push(c),
            '$' | '`' => return Err("a substitution"),
            '\\' => {
                let c = escaped(chars)?;
                if !"$`\"\\".contains(c) {
                    word.push('\\');
                }
                word.push(c);
            }
            c => word.push(c),
        }
    }
}

fn escaped(chars: &mut Chars<'_>) -> Result<char, &'static str> {
    chars
        .next()
        .filter(|c| *c != '\n')
        .ok_or("a line continuation")
}
