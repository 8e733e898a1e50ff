//! Follows the quoting of a shell command, which decides how a variable must be written in it.

use std::collections::VecDeque;

const QUOTES: [char; 3] = ['\'', '"', '\\'];

/// How the shell reads a place in the command.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Bare,
    /// Between double quotes, or in a here-document.
    Double,
    Single,
    /// In `$((..))`, where a value is read as an expression.
    Arithmetic,
    /// In a here-document with a quoted delimiter, which no variable can enter.
    Verbatim,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Parenthesis,
    Backtick,
    /// Its patterns end in a `)` that closes nothing.
    Case,
    Arithmetic,
    Single,
    Double,
    Document,
}

struct Document {
    delimiter: String,
    is_quoted: bool,
    drops_tabs: bool,
    has_begun: bool,
}

#[derive(Default)]
pub(super) struct Quoting {
    open: Vec<Open>,
    /// The here-document that is being read, if any, and those that the line announced after it.
    documents: VecDeque<Document>,
}

impl Quoting {
    pub(super) fn place(&self) -> Place {
        match self.open[..] {
            [.., Open::Arithmetic] | [.., Open::Arithmetic, Open::Double | Open::Single] => {
                Place::Arithmetic
            }
            [.., Open::Document]
                if self
                    .documents
                    .front()
                    .is_some_and(|document| document.is_quoted) =>
            {
                Place::Verbatim
            }
            [.., Open::Double | Open::Document] => Place::Double,
            [.., Open::Single] => Place::Single,
            _ => Place::Bare,
        }
    }

    /// Reads the start of `rest`, which follows `before`, and returns how many bytes that was.
    pub(super) fn step(&mut self, before: &str, rest: &str) -> usize {
        let width = |text: &str| text.chars().next().map_or(0, char::len_utf8);
        match (self.open.last(), rest.as_bytes()) {
            (Some(Open::Document), [b'\n', ..]) => self.line_end(rest),
            _ if self.place() == Place::Verbatim => width(rest),
            (Some(Open::Single), [b'\'', ..]) => self.close(),
            (Some(Open::Single), _) => width(rest),
            (_, [b'\\', ..]) => 1 + width(&rest[1..]),
            (_, [b'$', b'(', b'(', ..]) => self.enter(&[Open::Arithmetic; 2], 3),
            (_, [b'$', b'(', ..]) => self.enter(&[Open::Parenthesis], 2),
            (Some(Open::Backtick), [b'`', ..]) | (Some(Open::Double), [b'"', ..]) => self.close(),
            (_, [b'`', ..]) => self.enter(&[Open::Backtick], 1),
            (Some(Open::Double | Open::Document), _) => width(rest),
            (_, [b'\'', ..]) => self.enter(&[Open::Single], 1),
            (_, [b'"', ..]) => self.enter(&[Open::Double], 1),
            (Some(Open::Parenthesis | Open::Arithmetic), [b')', ..]) => self.close(),
            (Some(Open::Arithmetic), [b'(', ..]) => self.enter(&[Open::Arithmetic], 1),
            (Some(Open::Arithmetic), _) => width(rest),
            _ => self.command(before, rest).unwrap_or(width(rest)),
        }
    }

    /// The syntax that counts only outside quotes and arithmetic.
    fn command(&mut self, before: &str, rest: &str) -> Option<usize> {
        let starts_word = before.is_empty() || before.ends_with([' ', '\t', '\n', ';', '(']);
        let is_keyword = |word: &str| {
            let starts_command = || {
                let before = before.trim_end_matches([' ', '\t']);
                before.is_empty() || before.ends_with(['\n', ';', '(', '&', '|', '{'])
            };
            rest.starts_with(word) && starts_command()
        };
        Some(match rest.as_bytes() {
            [b'(', b'(', ..] => self.enter(&[Open::Arithmetic; 2], 2),
            [b'(', ..] => self.enter(&[Open::Parenthesis], 1),
            [b'#', ..] if starts_word => rest.find('\n').unwrap_or(rest.len()),
            [b'<', b'<', b'<', ..] => 3,
            [b'<', b'<', ..] => self.announce(rest),
            [b'\n', ..] if !self.documents.is_empty() && !self.is_in_document() => {
                self.open.push(Open::Document);
                self.line_end(rest)
            }
            _ if is_keyword("case ") => self.enter(&[Open::Case], 1),
            _ if self.open.last() == Some(&Open::Case) && is_keyword("esac") => self.close(),
            _ => return None,
        })
    }

    fn is_in_document(&self) -> bool {
        self.documents
            .front()
            .is_some_and(|document| document.has_begun)
    }

    /// Reads `<<` and its delimiter.
    fn announce(&mut self, rest: &str) -> usize {
        let undashed = rest.strip_prefix("<<-");
        let text = undashed
            .unwrap_or(&rest[2..])
            .trim_start_matches([' ', '\t']);
        let mut quote = None;
        let end = text.find(|character| {
            if matches!(character, '\'' | '"') && quote.is_none_or(|open| open == character) {
                quote = quote.xor(Some(character));
            }
            quote.is_none()
                && matches!(
                    character,
                    ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')'
                )
        });
        let written = &text[..end.unwrap_or(text.len())];
        self.documents.push_back(Document {
            delimiter: written.split(QUOTES).collect(),
            is_quoted: written.contains(QUOTES),
            drops_tabs: undashed.is_some(),
            has_begun: false,
        });
        rest.len() - text.len() + written.len()
    }

    /// Reads a line end in a here-document, and the next line too if that is the delimiter.
    fn line_end(&mut self, rest: &str) -> usize {
        let line = rest[1..].split('\n').next().unwrap_or_default();
        let Some(document) = self.documents.front_mut() else {
            return 1;
        };
        document.has_begun = true;
        let word = line.trim_start_matches(|character| character == '\t' && document.drops_tabs);
        if word != document.delimiter {
            return 1;
        }
        self.documents.pop_front();
        self.close() + line.len()
    }

    fn enter(&mut self, open: &[Open], length: usize) -> usize {
        self.open.extend(open);
        length
    }

    fn close(&mut self) -> usize {
        self.open.pop();
        1
    }
}
