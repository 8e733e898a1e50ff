//! Splits shell text into simple commands, with the place of each word.
//!
//! The text is often no valid shell: people write `<file>`, `[--flag]` and `a|b` in examples, and
//! leave quotes open. So this never refuses, and keeps such notation together as words.

mod example;
mod word;

use std::collections::BTreeMap;
use std::ops::Range;

/// Stands in a word for text that only a running shell knows, such as `$VAR` or `*`.
pub(crate) const UNKNOWN: char = '\u{fffc}';
/// How deeply substitutions and subshells may nest.
pub(crate) const DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    /// Without its quotes.
    pub(crate) text: String,
    pub(crate) span: Range<usize>,
}

impl Word {
    /// The span of a part of the text, or of the whole word if quotes or variables have moved it.
    pub(crate) fn part(&self, part: Range<usize>) -> Range<usize> {
        if self.text.len() == self.span.len() {
            self.span.start + part.start..self.span.start + part.end
        } else {
            self.span.clone()
        }
    }
}

/// A command's name and arguments, with whatever stands before the name.
pub(crate) struct Simple {
    pub(crate) words: Vec<Word>,
    /// Where its pipeline starts.
    pub(crate) pipeline: usize,
    /// The command that reads its output, by its index.
    pub(crate) reader: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Dialect<'a> {
    /// A shell runs it.
    Script,
    /// A person reads it. The function knows the name of the program that is being looked for.
    Example(&'a dyn Fn(&str) -> bool),
}

/// Every simple command, nested ones too. The error is where the nesting passes [`DEPTH`].
pub(crate) fn commands(text: &str, dialect: Dialect<'_>) -> Result<Vec<Simple>, usize> {
    let mut lexer = Lexer {
        text,
        dialect,
        at: 0,
        depth: 0,
        too_deep: None,
        here_documents: Vec::new(),
        commands: Vec::new(),
    };
    lexer.list(Line::default());
    let mut commands = lexer.commands;
    commands.sort_by_key(|command| command.words[0].span.start);
    let mut readers = BTreeMap::new();
    for (index, command) in commands.iter_mut().enumerate().rev() {
        command.reader = readers.insert(command.pipeline, index);
    }
    lexer.too_deep.map_or(Ok(commands), Err)
}

struct Lexer<'a> {
    text: &'a str,
    dialect: Dialect<'a>,
    at: usize,
    depth: usize,
    too_deep: Option<usize>,
    /// The delimiters of those that start at the next line.
    here_documents: Vec<Word>,
    commands: Vec<Simple>,
}

/// The command that is being read.
#[derive(Default)]
struct Line {
    words: Vec<Word>,
    /// The start of the pipeline that it continues.
    pipeline: Option<usize>,
    /// How many brackets of an example are open.
    brackets: usize,
    /// What ends the substitution or subshell around it.
    closer: Option<char>,
    /// How many `case` statements are open, whose patterns end in `)`.
    cases: usize,
    /// The words are an array's or a remark's, and no command.
    is_data: bool,
}

impl Line {
    fn until(closer: char) -> Self {
        let closer = Some(closer);
        Self {
            closer,
            ..Self::default()
        }
    }

    fn is_closed_by(&self, next: char) -> bool {
        Some(next) == self.closer && self.brackets == 0 && (self.cases == 0 || next != ')')
    }
}

impl<'a> Lexer<'a> {
    fn list(&mut self, mut line: Line) {
        while let Some(next) = self.next_token() {
            match next {
                _ if line.is_closed_by(next) => {
                    self.bump();
                    break;
                }
                '#' => self.skip_line(),
                _ if self.is_remark(&line) => {
                    self.leave_open(&mut line);
                    self.skip_line();
                }
                '|' if line.brackets > 0 && !self.rest().starts_with("||") => self.word(&mut line),
                '(' if self.is_group(&line) => self.word(&mut line),
                ')' if line.brackets > 0 => self.word(&mut line),
                _ if self.redirection(&line) => {}
                '(' if self.rest().starts_with("((") => self.skip_arithmetic(),
                '(' => {
                    let is_data = self.is_aside(&line);
                    self.leave_open(&mut line);
                    self.finish(&mut line);
                    self.bump();
                    self.nested(|lexer| {
                        lexer.list(Line {
                            is_data,
                            ..Line::until(')')
                        })
                    });
                }
                '|' => {
                    let pipeline = self.finish(&mut line);
                    if !self.eat("||") {
                        let _ = self.eat("|&") || self.eat("|");
                        line.pipeline = pipeline;
                    }
                }
                '\n' | ';' | '&' | ')' => {
                    self.finish(&mut line);
                    self.bump();
                    if next == '\n' {
                        self.skip_here_documents();
                    }
                }
                _ => self.word(&mut line),
            }
        }
        self.finish(&mut line);
    }

    /// Gives the start of the command's pipeline.
    fn finish(&mut self, line: &mut Line) -> Option<usize> {
        line.brackets = 0;
        let words = std::mem::take(&mut line.words);
        let start = words.first()?.span.start;
        let pipeline = line.pipeline.take().unwrap_or(start);
        if !line.is_data {
            self.commands.push(Simple {
                words,
                pipeline,
                reader: None,
            });
        }
        Some(pipeline)
    }

    /// Notes that the command may have more words than were read.
    fn leave_open(&self, line: &mut Line) {
        if !line.words.is_empty() {
            let (text, span) = (UNKNOWN.to_string(), self.at..self.at);
            line.words.push(Word { text, span });
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        if self.depth == DEPTH {
            self.too_deep.get_or_insert(self.at);
            self.at = self.text.len();
            return;
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }

    /// Skips blanks and line continuations, and shows what follows.
    fn next_token(&mut self) -> Option<char> {
        loop {
            self.take_while(|next| next != '\n' && next.is_whitespace());
            if !self.continuation() {
                return self.peek();
            }
        }
    }

    fn continuation(&mut self) -> bool {
        let rest = self.rest();
        // PowerShell continues a line with a backtick.
        let is_backtick = self.is_example() && self.depth == 0 && rest.starts_with('`');
        if !rest.starts_with('\\') && !is_backtick {
            return false;
        }
        // An example may explain each of its lines, though a shell would not take that.
        let after = &rest[1..];
        let padded = after.trim_start_matches([' ', '\t', '\r']);
        let is_explained = padded.starts_with('#') && padded.len() < after.len();
        if padded.is_empty() || padded.starts_with('\n') || (is_explained && self.is_example()) {
            self.skip_line();
            self.bump();
            return true;
        }
        false
    }

    /// Skips a redirection with its target, if one is next.
    fn redirection(&mut self, line: &Line) -> bool {
        let rest = self.rest();
        let operator = rest.strip_prefix(|first: char| first.is_ascii_digit() || first == '&');
        let operator = operator.unwrap_or(rest);
        let is_word = operator.starts_with("<(") || operator.starts_with(">(");
        if !operator.starts_with(['<', '>']) || is_word || self.placeholder().is_some() {
            return false;
        }
        self.at += rest.len() - operator.len();
        let is_here_document = self.eat("<<") && !self.eat("<");
        if is_here_document {
            self.eat("-");
        } else {
            // In `> <file>` and `2>&1` alike, the target is what follows the operator.
            let _ = self.eat("<") || self.eat(">");
            self.take_while(|next| matches!(next, '>' | '&' | '|'));
        }
        if self
            .next_token()
            .is_some_and(|next| !"\n;&|()#".contains(next))
        {
            let mut target = Line {
                closer: line.closer,
                ..Line::default()
            };
            self.word(&mut target);
            if is_here_document {
                self.here_documents.extend(target.words);
            }
        }
        true
    }

    fn skip_here_documents(&mut self) {
        for delimiter in std::mem::take(&mut self.here_documents) {
            let is_quoted = delimiter.text.len() != delimiter.span.len();
            while let Some(line) = self.rest().split_inclusive('\n').next() {
                let is_end = line.trim() == delimiter.text;
                if is_end || is_quoted {
                    self.at += line.len();
                } else {
                    self.expanded_until('\n', &mut String::new());
                }
                if is_end {
                    break;
                }
            }
        }
    }

    /// Skips `((..))`, in which `<<` starts no here-document.
    fn skip_arithmetic(&mut self) {
        let mut depth = 0_usize;
        while let Some(next) = self.bump() {
            match next {
                '(' => depth += 1,
                ')' if depth <= 1 => break,
                ')' => depth -= 1,
                _ => {}
            }
        }
    }

    fn skip_line(&mut self) {
        self.take_while(|next| next != '\n');
    }

    fn is_example(&self) -> bool {
        matches!(self.dialect, Dialect::Example(_))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn bump(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.at += next.len_utf8();
        Some(next)
    }

    fn eat(&mut self, expected: &str) -> bool {
        let is_next = self.rest().starts_with(expected);
        if is_next {
            self.at += expected.len();
        }
        is_next
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let end = rest.find(|next| !wanted(next)).unwrap_or(rest.len());
        self.at += end;
        &rest[..end]
    }
}
