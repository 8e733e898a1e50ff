//! Reads the text of a glob.

/// Braces multiply, so a short glob could stand for millions.
const MOST_CHOICES: usize = 1024;

/// Each named class, as the first and last character of its ranges in turn.
const CLASSES: [(&str, &str); 12] = [
    ("[:alnum:]", "09AZaz"),
    ("[:alpha:]", "AZaz"),
    ("[:blank:]", "\t\t  "),
    ("[:cntrl:]", "\0\x1f\x7f\x7f"),
    ("[:digit:]", "09"),
    ("[:graph:]", "!~"),
    ("[:lower:]", "az"),
    ("[:print:]", " ~"),
    ("[:punct:]", "!/:@[`{~"),
    ("[:space:]", "\t\r  "),
    ("[:upper:]", "AZ"),
    ("[:xdigit:]", "09AFaf"),
];

/// What stands between two slashes.
#[derive(Clone, Debug)]
pub(super) enum Step {
    /// `**`.
    Folders,
    Name(Vec<Token>),
}

#[derive(Clone, Debug)]
pub(super) enum Token {
    /// `*`.
    Run,
    Letter(char),
    /// Whether it is negated, and the ends of its ranges in turn. `?` is a negated class of nothing.
    Class(bool, Vec<char>),
}

impl Token {
    pub(super) fn takes(&self, letter: char, ignores_case: bool) -> bool {
        let holds = |letter: char| match self {
            Self::Run => true,
            Self::Letter(own) => *own == letter,
            Self::Class(_, ends) => ends
                .chunks(2)
                .any(|ends| ends[0] <= letter && letter <= ends[1]),
        };
        let is_held = holds(letter)
            || (ignores_case
                && (letter.to_lowercase().any(holds) || letter.to_uppercase().any(holds)));
        is_held != matches!(self, Self::Class(true, _))
    }
}

/// The steps of a glob in which braces are plain text.
pub(super) fn steps(mut rest: &str) -> Result<Vec<Step>, &'static str> {
    let (mut steps, mut tokens) = (Vec::new(), Vec::new());
    loop {
        let letter = take(&mut rest);
        tokens.push(match letter {
            Some('*') => Token::Run,
            Some('?') => Token::Class(true, Vec::new()),
            Some('[') => class(&mut rest).ok_or("a `[` is never closed")?,
            Some('\\') => Token::Letter(take(&mut rest).ok_or("it ends in a `\\`")?),
            Some('/') | None => {
                let is_deep =
                    tokens.len() > 1 && tokens.iter().all(|token| matches!(token, Token::Run));
                // `a/**` is what lies in `a`, and not `a` itself.
                if is_deep && letter.is_none() {
                    steps.push(Step::Name(vec![Token::Run]));
                }
                let name = std::mem::take(&mut tokens);
                steps.push(if is_deep {
                    Step::Folders
                } else {
                    Step::Name(name)
                });
                match letter {
                    Some(_) => continue,
                    None => return Ok(steps),
                }
            }
            Some(letter) => Token::Letter(letter),
        });
    }
}

/// Reads what follows a `[`. A `]` that comes first is one of the class.
fn class(rest: &mut &str) -> Option<Token> {
    let is_negated = rest.starts_with(['!', '^']);
    *rest = &rest[usize::from(is_negated)..];
    let mut ends = Vec::new();
    let letter = |rest: &mut &str| match take(rest)? {
        '\\' => take(rest),
        letter => Some(letter),
    };
    while ends.is_empty() || !rest.starts_with(']') {
        if let Some((name, ranges)) = CLASSES.iter().find(|(name, _)| rest.starts_with(name)) {
            ends.extend(ranges.chars());
            *rest = &rest[name.len()..];
            continue;
        }
        let first = letter(rest)?;
        ends.extend([first, first]);
        if rest.starts_with('-') && !rest.starts_with("-]") {
            take(rest);
            ends.extend([first, letter(rest)?]);
        }
    }
    take(rest);
    Some(Token::Class(is_negated, ends))
}

fn take(rest: &mut &str) -> Option<char> {
    let letter = rest.chars().next()?;
    *rest = &rest[letter.len_utf8()..];
    Some(letter)
}

/// The glob with each choice among its braces made. It stands for itself too, since the files of a
/// template have braces in their names.
pub(super) fn choices(text: &str) -> Result<Vec<String>, &'static str> {
    let (mut made, mut pending) = (vec![text.to_owned()], Vec::new());
    let mut next = Some(text.to_owned());
    let mut count = 0;
    while let Some(glob) = next {
        let marks = first_group(&glob)?;
        match marks[..] {
            [open, .., close] => {
                for pair in marks.windows(2) {
                    count += 1;
                    if count > MOST_CHOICES {
                        return Err("its braces give over 1,024 choices");
                    }
                    pending.push(
                        [
                            &glob[..open],
                            &glob[pair[0] + 1..pair[1]],
                            &glob[close + 1..],
                        ]
                        .concat(),
                    );
                }
            }
            _ if count > 0 => made.push(glob),
            _ => {}
        }
        next = pending.pop();
    }
    Ok(made)
}

/// Where the first pair of braces opens, has its commas and closes. It is empty if there is none.
fn first_group(glob: &str) -> Result<Vec<usize>, &'static str> {
    let (mut rest, mut depth, mut marks) = (glob, 0, Vec::new());
    while let Some(letter) = take(&mut rest) {
        if matches!((letter, depth), ('{', 0) | (',' | '}', 1)) {
            marks.push(glob.len() - rest.len() - 1);
        }
        match letter {
            '\\' => drop(take(&mut rest)),
            '[' => drop(class(&mut rest)),
            '{' => depth += 1,
            '}' if depth == 1 => return Ok(marks),
            '}' if depth > 1 => depth -= 1,
            _ => {}
        }
    }
    match marks.len() {
        0 | 1 => Ok(Vec::new()),
        _ => Err("a `{` is never closed"),
    }
}
