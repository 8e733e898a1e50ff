//! Checks what `find` found against a clap program.

mod fault;
mod line;
mod lone;
mod renamed;
mod step;
mod strict;
mod synopsis;
mod tree;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use self::fault::Fault;
pub(super) use self::fault::is_excepted;
pub(super) use self::fault::{did_you_mean, listing, shown, similar};
use self::line::Outcome;
use self::lone::Stray;
use self::renamed::StandIn;
use self::step::name_of;
use self::strict::{Doubt, Grounds};
pub(super) use self::synopsis::{has_gap, is_literal, is_placeholder};
pub(super) use self::tree::is_built_in;
use self::tree::{Feature, Tree};
use super::files::{File, Finding};
use super::find::{self, Call, Kind, Program, Snippet, is_name};
use super::uses::{Meaning, Place, Use};

/// A clap program.
#[derive(Clone)]
pub(super) struct Definition {
    pub(super) program: Program,
    /// It has been built.
    command: clap::Command,
}

impl Definition {
    pub(super) fn new(mut command: clap::Command) -> Self {
        let program = Program::new(&command);
        command.build();
        Self { program, command }
    }

    pub(super) fn check(&self, files: &[Arc<File>], exceptions: &[String]) -> Verdict {
        let mut checker = Checker {
            tree: Tree::new(&self.command, &self.program.name),
            program: &self.program,
            exceptions,
            verdict: Verdict::default(),
            mentions: BTreeSet::new(),
            strays: Vec::new(),
            stand_ins: BTreeMap::new(),
            doubts: Vec::new(),
            foreign: BTreeSet::new(),
            defined: BTreeSet::new(),
        };
        files.iter().for_each(|file| checker.file(file));
        checker.finish()
    }

    /// What a command that a test names means, or why the program has no such command.
    pub(super) fn meaning(
        &self,
        call: &Call<'_>,
        snippet: &Snippet,
        exceptions: &[String],
    ) -> Result<Meaning, String> {
        let mut tree = Tree::new(&self.command, &self.program.name);
        let outcome = line::check(&mut tree, 0, call, snippet);
        let unknown = outcome
            .unknown
            .iter()
            .filter(|(name, _)| !is_excepted(name, exceptions));
        match outcome
            .faults
            .iter()
            .chain(unknown.map(|(_, fault)| fault))
            .next()
        {
            Some(fault) => Err(format!("{}; {}", fault.message, fault.help)),
            None => Ok(outcome.meaning(&tree)),
        }
    }
}

/// What is known once every file has been read.
#[derive(Default)]
pub(super) struct Verdict {
    /// How many command lines had the program's name.
    pub(super) count: usize,
    /// Those, and the spans without it. Only a strict check keeps them.
    pub(super) uses: Vec<Use>,
    pub(super) faults: Vec<Finding>,
    /// Names that the program does not define, and that may belong to something else.
    pub(super) unknown: Vec<(String, Finding)>,
    /// The subcommands and flags that nothing mentions.
    pub(super) missing: Vec<String>,
}

/// What the text has last been about, which hints at whose flag a lone `--flag` is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    /// A node of our program.
    Ours(usize),
    Foreign,
}

struct Checker<'a> {
    tree: Tree<'a>,
    program: &'a Program,
    exceptions: &'a [String],
    verdict: Verdict,
    mentions: BTreeSet<Feature>,
    strays: Vec<Stray>,
    stand_ins: BTreeMap<String, StandIn>,
    doubts: Vec<Doubt>,
    /// The long flags in the commands of other programs, and the names of those that are run.
    foreign: BTreeSet<String>,
    /// The external subcommands that the skills define.
    defined: BTreeSet<String>,
}

fn finding(place: Place<'_>, fault: Fault) -> Finding {
    let span = place.snippet().locate(fault.span, &place.file.source);
    Finding::new(place.file, span, fault.message, fault.help)
}

impl Checker<'_> {
    fn file(&mut self, file: &Arc<File>) {
        if self.program.is_strict {
            self.defined
                .extend(strict::defined_words(file, &self.program.name));
        }
        let mut subject = Subject::Ours(0);
        Place::each(file, self.program, |place| match place {
            Ok(place) => subject = self.command(place, subject),
            Err(span) => {
                let message = format!(
                    "the shell code nests more than {} levels deep, which is the limit",
                    find::DEPTH
                );
                let help = "close each bracket, or split the command".to_owned();
                self.verdict
                    .faults
                    .push(Finding::new(file, span, message, help));
            }
        });
    }

    fn finish(mut self) -> Verdict {
        for stray in std::mem::take(&mut self.strays) {
            self.judge(stray);
        }
        self.blame_old_names();
        if self.program.is_strict {
            self.settle_doubts();
        }
        let features = self.tree.features().into_iter();
        let missing = features.filter(|(feature, _)| !self.mentions.contains(feature));
        self.verdict.missing = missing.map(|(_, name)| name).collect();
        self.verdict
    }

    /// Gives the subject after this command.
    fn command(&mut self, place: Place<'_>, subject: Subject) -> Subject {
        let (words, kind) = (place.words(), place.snippet().kind);
        if let Some(call) = self.program.call(words) {
            return self.call(&call, place).map_or(subject, Subject::Ours);
        }
        if kind == Kind::Span
            && let Some(subject) = self.without_program(words, place, subject)
        {
            return subject;
        }
        let flags = words.iter().filter(|word| word.text.starts_with("--"));
        self.foreign
            .extend(flags.map(|word| name_of(&word.text).to_owned()));
        match words {
            [first, second, ..] if is_name(&first.text) && second.text != "=" => {
                if matches!(kind, Kind::Script | Kind::Example) {
                    self.foreign.insert(first.text.clone());
                }
                Subject::Foreign
            }
            _ => subject,
        }
    }

    /// Gives the last subcommand that the call names, unless it is only the program's name.
    fn call(&mut self, call: &Call<'_>, place: Place<'_>) -> Option<usize> {
        let kind = place.snippet().kind;
        let mut outcome = line::check(&mut self.tree, 0, call, place.snippet());
        let is_prose = outcome.faults.first().is_some_and(|fault| {
            kind == Kind::Unlabelled && fault.near.is_none() && call.is_english(fault.span.start)
        });
        if self.program.is_strict && !is_prose && call.is_use(kind, || place.stance()) {
            let meaning = outcome.meaning(&self.tree);
            self.verdict
                .uses
                .push(Use::new(place, &self.program.name, call, meaning));
        }
        if call.is_mention(kind) {
            return None;
        }
        if is_prose {
            let fault = outcome.faults.remove(0);
            let name = place.snippet().slice(call.span.start..fault.span.end);
            outcome.unknown.push((name.to_owned(), fault));
            outcome.faults.clear();
        } else {
            self.verdict.count += 1;
            self.doubt_external(&outcome, call, place);
            for (name, fault) in outcome.hidden.drain(..) {
                self.doubt(name, fault, place, Grounds::Hidden);
            }
        }
        if let Some((name, stand_in)) = outcome.stand_in.take() {
            match self.stand_ins.entry(name) {
                Entry::Occupied(mut known) => known.get_mut().merge(stand_in),
                Entry::Vacant(new) => drop(new.insert(stand_in)),
            }
        }
        let node = outcome.node;
        self.record(outcome, place);
        Some(node)
    }

    fn record(&mut self, outcome: Outcome, place: Place<'_>) {
        self.mentions.extend(outcome.mentions);
        let faults = outcome
            .faults
            .into_iter()
            .map(|fault| finding(place, fault));
        self.verdict.faults.extend(faults);
        let unknown = outcome.unknown.into_iter();
        let unknown = unknown.map(|(name, fault)| (name, finding(place, fault)));
        self.verdict.unknown.extend(unknown);
    }
}
