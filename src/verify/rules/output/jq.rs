//! Follows a jq filter through the shape of its input. What it cannot follow becomes unknown, and
//! nothing is a fault of the unknown.

use std::ops::Range;

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Pattern, Term};
use jaq_core::load::{parse, span};
use jaq_core::path::Part as Step;

use super::fault::{Fault, Part};
use crate::verify::find::Word;

/// The parser recurses, so a filter with more operators and brackets than this is passed over.
const SYMBOLS: usize = 200;

/// The filter of a command that runs jq on its input, and whether `--slurp` makes an array of that.
pub(super) fn filter(words: &[Word]) -> Option<(&Word, bool)> {
    let (name, arguments) = words.split_first()?;
    matches!(name.text.rsplit('/').next()?, "gojq" | "jaq" | "jq").then_some(())?;
    let (mut filter, mut slurps) = (None, false);
    let mut arguments = arguments.iter().filter(|word| !word.span.is_empty());
    while let Some(word) = arguments.next() {
        let letters = word
            .text
            .strip_prefix('-')
            .filter(|it| !it.starts_with('-'));
        match word.text.as_str() {
            "--arg" | "--argjson" | "--rawfile" | "--slurpfile" => drop(arguments.nth(1)),
            "--indent" | "-L" => drop(arguments.next()),
            "--args" | "--jsonargs" if filter.is_some() => break,
            "--from-file" | "--null-input" | "--raw-input" | "--stream" => return None,
            "--slurp" => slurps = true,
            _ if letters.is_some_and(|it| it.contains(['f', 'n', 'R'])) => return None,
            text if text.starts_with('-') => slurps |= letters.is_some_and(|it| it.contains('s')),
            // A second word is a file, which is read in place of the pipe.
            _ if filter.is_some() => return None,
            _ => filter = Some(word),
        }
    }
    Some((filter?, slurps))
}

/// Whether a command is `jq` or `jq .`, which prints what it reads.
pub(super) fn only_formats(words: &[Word]) -> bool {
    matches!(words, [only] if only.text == "jq")
        || filter(words).is_some_and(|(filter, slurps)| filter.text == "." && !slurps)
}

/// The spans of the faults are in `filter`.
pub(super) fn check(filter: &str, input: &Part<'_>) -> Vec<Fault> {
    let mut walk = Walk {
        filter,
        variables: Vec::new(),
        faults: Vec::new(),
    };
    let symbols = filter.matches(|it: char| it.is_ascii_punctuation() && !"._\"".contains(it));
    let keywords = filter
        .split_whitespace()
        .filter(|it| matches!(*it, "and" | "if" | "or" | "try" | "reduce" | "foreach"));
    if symbols.count() + keywords.count() <= SYMBOLS
        && let Some(term) = parse(filter, |parser| parser.term())
    {
        walk.term(&term, input);
    }
    walk.faults
}

struct Walk<'f, 'a> {
    filter: &'f str,
    variables: Vec<(&'f str, Part<'a>)>,
    faults: Vec<Fault>,
}

fn literal<'f>(term: &Term<&'f str>) -> Option<&'f str> {
    match term {
        Term::Str(None, parts) => match parts[..] {
            [StrPart::Str(text)] => Some(text),
            _ => None,
        },
        _ => None,
    }
}

impl<'f, 'a> Walk<'f, 'a> {
    fn term(&mut self, term: &Term<&'f str>, input: &Part<'a>) -> Part<'a> {
        match term {
            Term::Id => return input.clone(),
            Term::Var(name) => {
                let bound = self.variables.iter().rfind(|(known, _)| known == name);
                return bound.map_or(Part::UNKNOWN, |(_, part)| part.clone());
            }
            Term::Path(start, path) => {
                let start = self.term(start, input);
                return (path.0.iter())
                    .fold(start, |part, (step, _)| self.step(step, &part, input));
            }
            Term::BinOp(left, operator, right) => return self.binary(left, operator, right, input),
            Term::Call(name, arguments) => return self.call(name, arguments, input),
            Term::Arr(Some(items)) => return self.term(items, input).in_array(),
            Term::TryCatch(inner, None) => return self.term(inner, input),
            Term::Neg(inner) | Term::Fold(_, inner, ..) | Term::TryCatch(inner, _) => {
                drop(self.term(inner, input))
            }
            Term::Obj(entries) => {
                for (key, value) in entries {
                    match (literal(key), value) {
                        (Some(name), None) => drop(self.field(name, input)),
                        _ => self.each([key].into_iter().chain(value), input),
                    }
                }
            }
            Term::Str(_, parts) => {
                let inner = parts.iter().filter_map(|part| match part {
                    StrPart::Term(term) => Some(term),
                    _ => None,
                });
                self.each(inner, input);
            }
            // A test of the type or of the keys makes the branches safe for other shapes.
            Term::IfThenElse(..)
                if self.filter.contains("type") || self.filter.contains("has(") => {}
            Term::IfThenElse(branches, otherwise) => {
                let terms = branches.iter().flat_map(|(test, then)| [test, then]);
                self.each(terms.chain(otherwise.as_deref()), input);
            }
            _ => {}
        }
        Part::UNKNOWN
    }

    fn each<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term<&'f str>>, input: &Part<'a>)
    where
        'f: 't,
    {
        terms
            .into_iter()
            .for_each(|term| drop(self.term(term, input)));
    }

    /// `input` is that of the whole path, which an index in brackets reads.
    fn step(&mut self, step: &Step<Term<&'f str>>, part: &Part<'a>, input: &Part<'a>) -> Part<'a> {
        match step {
            Step::Index(Term::Num(index)) => {
                let is_array = part.expect(&["array"], self.span(index));
                self.keep(is_array.map(|()| part.items()))
            }
            Step::Index(Term::Neg(_)) | Step::Range(None, None) => part.items(),
            Step::Index(index) => match literal(index) {
                Some(name) => self.field(name, part),
                None => {
                    self.term(index, input);
                    Part::UNKNOWN
                }
            },
            Step::Range(..) => part.clone(),
        }
    }

    fn binary(
        &mut self,
        left: &Term<&'f str>,
        operator: &BinaryOp<&'f str>,
        right: &Term<&'f str>,
        input: &Part<'a>,
    ) -> Part<'a> {
        use BinaryOp::{Alt, And, Cmp, Comma, Math, Or, Pipe};
        // An assignment may make the field that it names.
        if !matches!(
            operator,
            Alt | And | Cmp(_) | Comma | Math(_) | Or | Pipe(_)
        ) {
            return Part::UNKNOWN;
        }
        let first = self.term(left, input);
        match operator {
            Pipe(None) => return self.term(right, &first),
            Pipe(Some(Pattern::Var(name))) => {
                self.variables.push((name, first));
                let output = self.term(right, input);
                self.variables.pop();
                return output;
            }
            Pipe(Some(_)) => return Part::UNKNOWN,
            Cmp(jaq_core::ops::Cmp::Eq | jaq_core::ops::Cmp::Ne) => {
                if let Some(text) = literal(right) {
                    self.faults
                        .extend(first.expect_string(text, self.span(text)).err());
                }
            }
            _ => {}
        }
        self.term(right, input);
        match (operator, right) {
            (Alt, Term::Arr(None) | Term::Call("empty", _)) => first,
            _ => Part::UNKNOWN,
        }
    }

    fn call(&mut self, name: &str, arguments: &[Term<&'f str>], input: &Part<'a>) -> Part<'a> {
        match (name, arguments) {
            ("reverse" | "sort" | "unique" | "values", []) => input.clone(),
            ("first" | "last" | "max" | "min", []) => input.items(),
            ("first" | "last", [inner]) | ("limit", [_, inner]) => self.term(inner, input),
            ("map", [inner]) => self.term(inner, &input.items()).in_array(),
            ("select", [test]) => {
                self.term(test, input);
                input.clone()
            }
            ("all" | "any" | "group_by" | "max_by" | "min_by" | "sort_by" | "unique_by", [key]) => {
                self.term(key, &input.items());
                match name {
                    "group_by" => input.clone().in_array(),
                    "max_by" | "min_by" => input.items(),
                    "sort_by" | "unique_by" => input.clone(),
                    _ => Part::UNKNOWN,
                }
            }
            ("del" | "pick", [path]) => {
                self.term(path, input);
                input.clone()
            }
            _ => Part::UNKNOWN,
        }
    }

    fn field(&mut self, name: &'f str, part: &Part<'a>) -> Part<'a> {
        self.keep(part.field(name, self.span(name)))
    }

    fn keep(&mut self, outcome: Result<Part<'a>, Fault>) -> Part<'a> {
        outcome.unwrap_or_else(|fault| {
            self.faults.push(fault);
            Part::UNKNOWN
        })
    }

    fn span(&self, part: &str) -> Range<usize> {
        span(self.filter, part)
    }
}
