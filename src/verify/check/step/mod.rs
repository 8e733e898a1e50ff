//! What one word can mean at one point of a command line. This follows clap's own parser, which
//! cannot be used here: it stops at the first fault, gives no position, and knows no placeholder.

mod flags;
mod values;

use clap::Arg;

use super::fault::Fault;
use super::synopsis::is_placeholder;
use super::tree::{Feature, Node, Tree};
use crate::verify::find::{UNKNOWN, Word};

/// A point in a command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State {
    pub(super) node: usize,
    mode: Mode,
    /// Of the next positional argument, from 1.
    position: usize,
    /// `--` has ended the flags.
    is_escaped: bool,
    has_arguments: bool,
    /// Words were left out or not understood, so it is not known which argument a value is for.
    is_lost: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Idle,
    /// After a flag that takes more values.
    Values {
        flag: usize,
        count: usize,
    },
    /// Within a positional argument that takes many.
    Positional(usize),
    /// After `help`.
    Help,
    /// The rest is not the program's to parse.
    Foreign,
}

/// One reading of a word.
pub(super) struct Step {
    pub(super) state: State,
    pub(super) mentions: Vec<Feature>,
    pub(super) faults: Vec<Fault>,
    /// clap takes the word, though it stands where a subcommand could and is none.
    pub(super) is_unknown: bool,
    /// The argument that the word gives a value to, and that value.
    pub(super) value: Option<(Feature, String)>,
}

impl State {
    pub(super) fn at(node: usize) -> Self {
        Self {
            node,
            mode: Mode::Idle,
            position: 1,
            is_escaped: false,
            has_arguments: false,
            is_lost: false,
        }
    }

    /// Whether the words so far have one meaning, and clap would see the same in them.
    pub(super) fn is_certain(self) -> bool {
        !self.is_lost
    }

    /// Whether the words so far ask for help.
    pub(super) fn is_help(self) -> bool {
        self.mode == Mode::Help
    }

    /// Whether the rest of the line is another program's.
    pub(super) fn is_foreign(self) -> bool {
        self.mode == Mode::Foreign
    }

    /// After flags that were left out.
    pub(super) fn after_options(self) -> Self {
        match self.mode {
            Mode::Values { .. } | Mode::Positional(_) => self.with(Mode::Idle),
            _ => self,
        }
    }

    fn with(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    fn lost(self) -> Self {
        Self {
            is_lost: true,
            ..self.with(Mode::Idle)
        }
    }

    fn step(self) -> Step {
        Step {
            state: self,
            mentions: Vec::new(),
            faults: Vec::new(),
            is_unknown: false,
            value: None,
        }
    }

    fn fail(self, faults: impl IntoIterator<Item = Fault>) -> Step {
        let faults = faults.into_iter().collect();
        Step {
            faults,
            ..self.step()
        }
    }

    fn enter(self) -> Step {
        let (node, flag) = (self.node, None);
        Step {
            mentions: vec![Feature { node, flag }],
            ..self.step()
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) tree: &'a Tree<'a>,
    /// Whether a word such as `FILE` may be a placeholder.
    pub(super) is_example: bool,
}

impl Reader<'_> {
    /// Where a command line can be after any words.
    pub(super) fn anything(&self, state: State) -> Vec<State> {
        if state.is_escaped || matches!(state.mode, Mode::Help | Mode::Foreign) {
            return vec![state.with(Mode::Foreign)];
        }
        let below = state.node..self.node(state).end;
        let lost = below.map(|node| {
            let command = self.tree.nodes[node].command;
            let takes_flags =
                |arg: &Arg| arg.is_allow_hyphen_values_set() || arg.is_trailing_var_arg_set();
            let is_open = command.is_allow_external_subcommands_set()
                || command.get_positionals().any(takes_flags);
            let state = State::at(node).lost();
            if is_open {
                state.with(Mode::Foreign)
            } else {
                state
            }
        });
        // A subcommand or a flag that follows is most likely what it seems.
        lost.chain([State::at(state.node).lost()]).collect()
    }

    /// Every reading of a word. There is at least one.
    pub(super) fn read(&self, state: State, word: &Word) -> Vec<Step> {
        let text = word.text.as_str();
        let is_flag = text.len() > 1 && text.starts_with('-');
        let is_value = matches!(state.mode, Mode::Values { .. }) && !state.is_escaped;
        let is_vague = if is_flag {
            text.starts_with("--") && self.is_placeholder(name_of(text).trim_start_matches('-'))
        } else {
            text.contains(UNKNOWN) && !is_value
        };
        if state.mode == Mode::Foreign {
            return vec![state.step()];
        }
        if state.mode == Mode::Help && !is_vague && !self.is_placeholder(text) {
            return vec![match self.tree.subcommand(state.node, text) {
                Some(child) => State::at(child).with(Mode::Help).enter(),
                None if text == "help" => state.with(Mode::Foreign).step(),
                None => state
                    .with(Mode::Foreign)
                    .fail([self.no_subcommand(state, word)]),
            }];
        }
        let named = (!state.is_escaped)
            .then(|| self.named(state, word))
            .flatten();
        let is_understood = named.as_ref().is_some_and(|step| step.faults.is_empty());
        if state.mode == Mode::Help || (is_vague && !is_understood) {
            return self.anything(state).into_iter().map(State::step).collect();
        }
        match (named, state.mode) {
            (Some(step), _) => vec![step],
            (None, Mode::Values { flag, count }) if is_value => {
                vec![self.value_of_flag(state, flag, count, word)]
            }
            (None, _) if self.is_placeholder(text) => self.placeholder(state, word),
            (None, _) => self.positional(state, word),
        }
    }

    /// The word as a subcommand, `--` or a flag. `None` if it is a value.
    fn named(&self, state: State, word: &Word) -> Option<Step> {
        let (node, text) = (self.node(state), word.text.as_str());
        let pending = match state.mode {
            Mode::Values { flag: arg, .. } | Mode::Positional(arg) => Some(node.args[arg]),
            _ => None,
        };
        let is_ruled_out =
            node.command.is_args_conflicts_with_subcommands_set() && state.has_arguments;
        if !is_ruled_out
            && (pending.is_none() || node.command.is_subcommand_precedence_over_arg_set())
        {
            if text == "help" && node.has_help() {
                return Some(state.with(Mode::Help).step());
            }
            let child = self.tree.subcommand(state.node, text);
            if let Some(child) = child.or_else(|| self.tree.inferred_subcommand(state.node, text)) {
                return Some(State::at(child).enter());
            }
        }
        let next = node.positional(state.position).map(|arg| node.args[arg]);
        let takes_number = [pending, next]
            .into_iter()
            .flatten()
            .any(Arg::is_allow_negative_numbers_set);
        let is_number = text.starts_with('-') && text.parse::<f64>().is_ok();
        if pending.is_some_and(Arg::is_allow_hyphen_values_set) || (takes_number && is_number) {
            return None;
        }
        let takes_hyphens =
            next.is_some_and(|arg| arg.is_allow_hyphen_values_set() && !arg.is_last_set());
        if text == "--" {
            let ends_argument = next.is_some_and(|arg| is_terminator(arg, text));
            let state = State {
                is_escaped: true,
                position: state.position + usize::from(ends_argument),
                ..state.with(Mode::Idle)
            };
            Some(state.step())
        } else if text.starts_with("--") {
            self.long(state, word).or_else(|| {
                let flag = name_of(text);
                (!takes_hyphens).then(|| self.no_flag(state, flag, word, 0..flag.len()))
            })
        } else {
            let letters = text
                .strip_prefix('-')
                .filter(|letters| !letters.is_empty())?;
            let is_value =
                takes_hyphens && letters.chars().any(|letter| node.short(letter).is_none());
            (!is_value).then(|| self.shorts(state, word))
        }
    }

    fn is_placeholder(&self, text: &str) -> bool {
        text.contains(UNKNOWN) || (self.is_example && is_placeholder(text))
    }

    /// The rest of the line is checked against the subcommand that was probably meant.
    fn wrong_subcommand(&self, state: State, word: &Word) -> Step {
        let fault = self.no_subcommand(state, word);
        let meant = fault
            .near
            .as_ref()
            .and_then(|near| self.tree.subcommand(state.node, near));
        let next = meant.map_or(state.with(Mode::Foreign), |child| State::at(child).lost());
        next.fail([fault])
    }

    fn no_subcommand(&self, state: State, word: &Word) -> Fault {
        Fault::subcommand(self.tree, state.node, &word.text, word.span.clone())
    }

    fn node(&self, state: State) -> &Node<'_> {
        &self.tree.nodes[state.node]
    }
}

/// `--flag` of `--flag=value`.
pub(super) fn name_of(word: &str) -> &str {
    word.split_once('=').map_or(word, |(name, _)| name)
}

fn most(arg: &Arg) -> usize {
    arg.get_num_args().map_or(0, |range| range.max_values())
}

fn is_terminator(arg: &Arg, word: &str) -> bool {
    arg.get_value_terminator()
        .is_some_and(|end| end.as_str() == word)
}
