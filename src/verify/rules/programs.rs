//! The programs that the skills are held to, and the commands of theirs that a rule names.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::verify::check::{Definition, Verdict, is_literal, is_placeholder, shown};
use crate::verify::coverage::Coverage;
use crate::verify::files::{File, Finding};
use crate::verify::find::{Call, Kind, Program, Snippet, Stance};
use crate::verify::uses::{Meaning, Use};

type Parser = Box<dyn Fn(&[String]) -> Result<(), String>>;

/// What says which command lines a program takes.
pub(crate) enum Grammar {
    Clap(Box<Definition>),
    Parser(Program, Parser),
}

impl Grammar {
    fn program(&self) -> &Program {
        match self {
            Self::Clap(definition) => &definition.program,
            Self::Parser(program, _) => program,
        }
    }
}

/// All that the skills show of the programs.
pub(crate) struct Survey<'a> {
    files: &'a [Arc<File>],
    pub(super) grammars: &'a [Grammar],
    pub(super) exceptions: &'a [String],
    pub(crate) uses: Vec<Use>,
    pub(crate) faults: Vec<Finding>,
    pub(crate) coverage: Coverage,
    /// A sentence for each program that no skill runs.
    pub(crate) idle: Vec<String>,
}

/// A command that a rule names, such as `tool stats --json`.
pub(crate) struct Pattern {
    pub(crate) program: String,
    pub(crate) meaning: Meaning,
}

impl Pattern {
    /// Whether a use has all the pattern's words, in any spelling and order.
    pub(crate) fn matches(&self, found: &Use) -> bool {
        found.program == self.program
            && !found.meaning.is_help
            && self.meaning.terms.is_subset(&found.meaning.terms)
    }
}

impl<'a> Survey<'a> {
    pub(crate) fn new(
        files: &'a [Arc<File>],
        grammars: &'a [Grammar],
        exceptions: &'a [String],
    ) -> Self {
        let mut survey = Self {
            files,
            grammars,
            exceptions,
            uses: Vec::new(),
            faults: Vec::new(),
            coverage: Coverage::default(),
            idle: Vec::new(),
        };
        for grammar in grammars {
            let (mut verdict, remedy) = match grammar {
                Grammar::Clap(definition) => (definition.check(files, exceptions), BIN_NAME),
                Grammar::Parser(program, parser) => {
                    (parse_all(files, program, parser), "give `parser` that one")
                }
            };
            if verdict.count == 0 && verdict.faults.is_empty() {
                survey.idle.push(never_run(&grammar.program().name, remedy));
            }
            survey.coverage.add(&mut verdict);
            survey.uses.append(&mut verdict.uses);
            survey.faults.append(&mut verdict.faults);
        }
        survey
    }

    /// The error says why there is no such command. A program that has no grammar is taken at
    /// its word, and its uses are added.
    pub(crate) fn pattern(&mut self, text: &str) -> Result<Pattern, String> {
        let snippet = Snippet::at(0, text.to_owned(), Kind::Span);
        let other = Program::named(text.split_whitespace().next().unwrap_or_default());
        let declared = self.grammars.iter().map(|it| (it.program(), Some(it)));
        for (program, grammar) in declared.chain([(&other, None)]) {
            let commands = program.commands(&snippet).unwrap_or_default();
            let [command] = &commands[..] else { continue };
            let Some(call) = program.call(&command.words) else {
                continue;
            };
            let mut meaning = match grammar {
                Some(Grammar::Clap(definition)) => {
                    definition.meaning(&call, &snippet, self.exceptions)?
                }
                _ => Meaning::literal(&program.name, call.arguments, false),
            };
            meaning.terms.retain(|term| {
                !term
                    .split_once('=')
                    .is_some_and(|(_, value)| is_placeholder(value))
            });
            let pattern = Pattern {
                program: program.name.clone(),
                meaning,
            };
            match grammar {
                Some(Grammar::Clap(_)) => {}
                Some(Grammar::Parser(..)) if self.uses.iter().any(|it| pattern.matches(it)) => {}
                Some(Grammar::Parser(_, parser)) => ensure_known(parser, &call)?,
                None => self.add_uses(program)?,
            }
            return Ok(pattern);
        }
        Err("it is not one command; write the program's name, and then its words".to_owned())
    }

    fn add_uses(&mut self, program: &Program) -> Result<(), String> {
        let is_used = |uses: &[Use]| uses.iter().any(|found| found.program == program.name);
        if !is_used(&self.uses) {
            self.uses.extend(Use::all(self.files, program));
        }
        is_used(&self.uses).then_some(()).ok_or_else(|| {
            format!("no skill runs `{}`, and no `command` or `parser` has that name; start with the program's", shown(&program.name))
        })
    }
}

pub(crate) const BIN_NAME: &str = "set it with `Command::bin_name`";

pub(crate) fn never_run(program: &str, remedy: &str) -> String {
    format!(
        "no skill has a command that runs `{program}`, so nothing was checked; if the program has \
         another name, {remedy}"
    )
}

fn parse_all(files: &[Arc<File>], program: &Program, parser: &Parser) -> Verdict {
    let uses = Use::all(files, program);
    // A block with `tool --flag ...` lists flags, and may not have given each of them its dots.
    let starts_with_flag = |found: &Use| {
        found
            .words()
            .first()
            .is_some_and(|word| word.starts_with('-'))
    };
    let block = |found: &Use| std::ptr::from_ref(found.snippet());
    let lists = uses
        .iter()
        .filter(|it| starts_with_flag(it) && it.words().len() <= 3 && it.text().ends_with(" ..."));
    let lists: BTreeSet<_> = lists.map(block).collect();
    let is_whole = |found: &&Use| {
        let is_shown_whole = match found.snippet().kind {
            Kind::Span => found.stance() == Stance::Run,
            kind => kind != Kind::Rule,
        };
        let is_listed_flag =
            starts_with_flag(found) && found.words().len() <= 2 && lists.contains(&block(found));
        is_shown_whole
            && !found.is_open
            && !is_listed_flag
            && !found.arguments.is_empty()
            && is_literal(&found.arguments, found.snippet())
    };
    let refusal = |found: &Use| {
        let message = format!(
            "`{}` refuses this command: {}",
            program.name,
            one_line(&parser(found.words()).err()?)
        );
        let help = "correct the command, or end it with `...` if it is only a part".to_owned();
        Some(found.finding(found.span.clone(), message, help))
    };
    Verdict {
        count: uses.len(),
        faults: uses.iter().filter(is_whole).filter_map(refusal).collect(),
        uses,
        ..Verdict::default()
    }
}

/// A parser also refuses a command that only lacks its arguments. So a word is unknown to it if it
/// says of that word just what it says of nonsense.
fn ensure_known(parser: &Parser, call: &Call<'_>) -> Result<(), String> {
    const NONSENSE: &str = "qzxqzx";
    let words: Vec<String> = call
        .arguments
        .iter()
        .map(|word| word.text.clone())
        .collect();
    let Some(refusal) = (!words.is_empty()).then(|| parser(&words).err()).flatten() else {
        return Ok(());
    };
    let is_unknown = |(index, word): (usize, &String)| {
        let name = word.trim_start_matches('-');
        let mut others = words.clone();
        others[index] = word.replace(name, NONSENSE);
        let first_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
        parser(&others).is_err_and(|other| {
            (index == 0 || other.contains(NONSENSE))
                && first_line(&other.replace(NONSENSE, name)) == first_line(&refusal)
        })
    };
    match words.iter().enumerate().any(is_unknown) {
        true => Err(format!("the parser refuses it: {}", one_line(&refusal))),
        false => Ok(()),
    }
}

/// The first paragraph, since a parser often adds its usage.
fn one_line(text: &str) -> String {
    let lines = text
        .trim()
        .lines()
        .take_while(|line| !line.trim().is_empty());
    let words: Vec<&str> = lines.flat_map(str::split_whitespace).take(60).collect();
    words.join(" ")
}
