//! Checks one command line. An abbreviated line can be read in several ways, so all are followed,
//! and a word is a fault only if it fits none.

use std::collections::BTreeSet;

use clap::error::{ContextKind, ContextValue, ErrorKind};

use super::fault::{Fault, Kind as FaultKind, hidden};
use super::renamed::StandIn;
use super::step::{Reader, State};
use super::synopsis::{self, Item, is_placeholder};
use super::tree::{Feature, Tree, is_built_in, spelling};
use crate::verify::find::{Call, Kind, Snippet, UNKNOWN, Word};
use crate::verify::uses::Meaning;

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) mentions: Vec<Feature>,
    pub(super) faults: Vec<Fault>,
    /// Words that clap takes in place of a subcommand, each as `tool word`.
    pub(super) unknown: Vec<(String, Fault)>,
    /// The first of those, by that name.
    pub(super) stand_in: Option<(String, StandIn)>,
    /// The last subcommand that the line names.
    pub(super) node: usize,
    /// The first unknown word is taken for an external subcommand, and not for an argument.
    pub(super) is_external: bool,
    pub(super) hidden: Vec<(String, Fault)>,
    values: Vec<(Feature, String)>,
    is_help: bool,
}

impl Outcome {
    pub(super) fn meaning(&self, tree: &Tree<'_>) -> Meaning {
        let arg = |feature: &Feature| Some(tree.nodes[feature.node].args[feature.flag?]);
        let name = |feature: &Feature| {
            arg(feature).map_or_else(|| tree.nodes[feature.node].path.clone(), spelling)
        };
        let values = self.values.iter();
        let values = values.map(|(feature, value)| format!("{}={value}", name(feature)));
        let unknown = self.unknown.iter().filter(|_| self.is_external);
        let unknown = unknown.map(|(name, _)| name.clone());
        Meaning {
            terms: self
                .mentions
                .iter()
                .map(name)
                .chain(values)
                .chain(unknown)
                .collect(),
            command: Some(tree.nodes[self.node].path.clone()),
            is_help: self.is_help || self.mentions.iter().filter_map(arg).any(is_built_in),
        }
    }
}

/// The call's words follow the subcommand `from`.
pub(super) fn check(
    tree: &mut Tree<'_>,
    from: usize,
    call: &Call<'_>,
    snippet: &Snippet,
) -> Outcome {
    let is_example = snippet.kind != Kind::Script;
    let items = if is_example {
        synopsis::read(call.arguments, &snippet.text)
    } else {
        call.arguments.iter().cloned().map(Item::Word).collect()
    };
    let mut walk = Walk {
        reader: Reader { tree, is_example },
        outcome: Outcome::default(),
    };
    let states = walk.items(&items, BTreeSet::from([State::at(from)]));
    let Walk {
        reader,
        mut outcome,
    } = walk;
    outcome.is_help = states.iter().any(|state| state.is_help());
    outcome.stand_in = stand_in(reader, &items, &outcome);

    // Whether the words fit together is for clap to say, where it can be given them.
    let words: Vec<&str> = call
        .arguments
        .iter()
        .map(|word| word.text.as_str())
        .collect();
    let is_vague = |word: &&str| word.contains(UNKNOWN) || (is_example && is_placeholder(word));
    let is_literal = !words.iter().any(is_vague);
    if !items.iter().all(|item| matches!(item, Item::Word(_))) {
        return outcome;
    }
    if !outcome.faults.is_empty() {
        if is_literal && from == 0 && tree.parse(&words).is_ok() {
            let is_of_value =
                |fault: &Fault| matches!(fault.kind, FaultKind::Choice | FaultKind::Value);
            outcome.faults.retain(is_of_value);
        }
        return outcome;
    }
    let subcommands = outcome
        .mentions
        .iter()
        .filter(|feature| feature.flag.is_none());
    let is_whole = match snippet.kind {
        Kind::Script => !words.is_empty(),
        // A list of subcommands need not show their arguments.
        Kind::Example | Kind::Unlabelled => subcommands.count() < words.len(),
        Kind::Span | Kind::Rule => false,
    };
    if is_whole
        && !call.is_open
        && states.iter().all(|state| state.is_certain())
        && let Err(error) = tree.parse(&words)
        && is_misuse(&error, tree, outcome.node, is_literal)
    {
        let help = "correct the command, or end it with `...` if it is only a part".to_owned();
        let fault = Fault::usage(call.span.clone(), summary(&error), help);
        outcome.faults.push(fault);
    }
    outcome
}

/// Tries the words after an unknown one on each subcommand that it could have been.
fn stand_in(reader: Reader<'_>, items: &[Item], outcome: &Outcome) -> Option<(String, StandIn)> {
    let ((name, fault), parent) = (outcome.unknown.first()?, outcome.node);
    let (word, rest) = items
        .iter()
        .enumerate()
        .find_map(|(index, item)| match item {
            Item::Word(word) if word.span == fault.span => {
                Some((word.text.clone(), &items[index + 1..]))
            }
            _ => None,
        })?;
    let fit = |&child: &usize| {
        let outcome = Outcome::default();
        let mut walk = Walk { reader, outcome };
        walk.items(rest, BTreeSet::from([State::at(child)]));
        let Outcome {
            mentions, faults, ..
        } = walk.outcome;
        // Global flags belong to nodes above, and fit any subcommand.
        let own = mentions.into_iter().filter(|feature| feature.node >= child);
        faults.is_empty().then(|| (child, own.collect()))
    };
    let fits = reader.tree.nodes[parent]
        .children
        .iter()
        .filter_map(fit)
        .collect();
    Some((name.clone(), StandIn { word, parent, fits }))
}

fn is_misuse(error: &clap::Error, tree: &Tree<'_>, node: usize, is_literal: bool) -> bool {
    match (error.kind(), error.get(ContextKind::InvalidArg)) {
        (ErrorKind::MissingRequiredArgument, Some(ContextValue::Strings(missing))) => {
            let path = std::iter::successors(Some(node), |&node| tree.nodes[node].parent);
            let args = path.flat_map(|node| &tree.nodes[node].args);
            let from_variables: Vec<String> = args
                .filter(|arg| arg.get_env().is_some())
                .map(|arg| arg.to_string())
                .collect();
            // One placeholder may stand for several values, and a variable may give any argument.
            missing.iter().any(|name| {
                (is_literal || name.starts_with('-'))
                    && !from_variables.iter().any(|arg| name.contains(arg))
            })
        }
        // With no value parsers, a value is invalid only by its absence.
        (ErrorKind::ArgumentConflict | ErrorKind::InvalidValue, _) => true,
        (
            ErrorKind::TooFewValues | ErrorKind::TooManyValues | ErrorKind::WrongNumberOfValues,
            _,
        ) => is_literal,
        _ => false,
    }
}

/// The first paragraph of clap's message, on one line.
fn summary(error: &clap::Error) -> String {
    let text = error.render().to_string();
    let paragraph = text.split("\n\n").next().unwrap_or_default();
    let words: Vec<&str> = paragraph
        .trim_start_matches("error:")
        .split_whitespace()
        .collect();
    words.join(" ").replace('\'', "`")
}

struct Walk<'a> {
    reader: Reader<'a>,
    outcome: Outcome,
}

impl Walk<'_> {
    fn items(&mut self, items: &[Item], states: BTreeSet<State>) -> BTreeSet<State> {
        items.iter().fold(states, |states, item| match item {
            Item::Word(word) => self.word_or_slashed(word, &states),
            Item::Options => states.into_iter().map(State::after_options).collect(),
            Item::Anything => self.anything(&states),
            Item::Choice(alternatives) => alternatives
                .iter()
                .flat_map(|items| self.items(items, states.clone()))
                .collect(),
            Item::Described(words) => self
                .described(words, &states)
                .unwrap_or_else(|| self.anything(&states)),
        })
    }

    fn anything(&self, states: &BTreeSet<State>) -> BTreeSet<State> {
        let after = states.iter().map(|&state| self.reader.anything(state));
        after.flatten().collect()
    }

    fn word(&mut self, word: &Word, states: &BTreeSet<State>) -> BTreeSet<State> {
        let steps = states
            .iter()
            .flat_map(|&state| self.reader.read(state, word));
        let (fitting, faulty): (Vec<_>, Vec<_>) = steps.partition(|step| step.faults.is_empty());
        let steps = if fitting.is_empty() {
            // The reading that has a suggestion, or else the one that got furthest.
            let best = faulty
                .into_iter()
                .rev()
                .max_by_key(|step| (step.faults[0].near.is_some(), !step.mentions.is_empty()));
            best.into_iter().collect()
        } else {
            fitting
        };

        if let [step] = &steps[..] {
            self.outcome.faults.extend(step.faults.iter().cloned());
            if step.is_unknown && step.faults.is_empty() {
                let (tree, node) = (self.reader.tree, step.state.node);
                let fault = Fault::subcommand(tree, node, &word.text, word.span.clone());
                let name = format!("{} {}", tree.nodes[node].path, word.text);
                self.outcome.unknown.push((name, fault));
                self.outcome.is_external |= step.state.is_foreign();
            }
            self.outcome.values.extend(step.value.clone());
        }
        let mut meanings = steps
            .iter()
            .map(|step| &step.mentions)
            .filter(|list| !list.is_empty());
        if let Some(first) = meanings.next()
            && meanings.all(|other| other == first)
        {
            let subcommand = first.iter().rfind(|feature| feature.flag.is_none());
            self.outcome.node = subcommand.map_or(self.outcome.node, |feature| feature.node);
            self.outcome.mentions.extend(first);
            let fault = |&feature| hidden(self.reader.tree, feature, word.span.clone());
            self.outcome.hidden.extend(first.iter().filter_map(fault));
        }
        steps.iter().map(|step| step.state).collect()
    }

    /// `push/pull` is a choice where it is no value, and one of its words is a name that fits.
    fn word_or_slashed(&mut self, word: &Word, states: &BTreeSet<State>) -> BTreeSet<State> {
        let before = self.outcome.faults.len();
        let after = self.word(word, states);
        let is_unlisted =
            |fault: &Fault| matches!(fault.kind, FaultKind::Subcommand | FaultKind::Choice);
        let is_slashed =
            self.reader.is_example && word.text.contains('/') && !word.text.starts_with('-');
        if !is_slashed || !self.outcome.faults.get(before).is_some_and(is_unlisted) {
            return after;
        }
        let as_one_word = self.outcome.faults.split_off(before);
        let words = synopsis::split(word, 0..word.text.len(), &['/']);
        self.described(&words, states).unwrap_or_else(|| {
            self.outcome.faults.extend(as_one_word);
            after
        })
    }

    /// `<get|set>` is literal if one of its words is a subcommand or a listed value.
    fn described(&mut self, words: &[Word], states: &BTreeSet<State>) -> Option<BTreeSet<State>> {
        let (faults, unknown) = (self.outcome.faults.len(), self.outcome.unknown.len());
        let after: BTreeSet<State> = words
            .iter()
            .flat_map(|word| self.word(word, states))
            .collect();
        let found = self.outcome.faults.split_off(faults);
        self.outcome.unknown.truncate(unknown);
        if found.len() >= words.len() {
            return None;
        }
        let listed = found
            .into_iter()
            .filter(|fault| fault.kind != FaultKind::Value);
        self.outcome.faults.extend(listed);
        Some(after)
    }
}
