//! A word that is a positional argument, and any argument's value.

use clap::{Arg, ArgAction};

use super::{Mode, Reader, State, Step, is_terminator, most};
use crate::verify::check::fault::Fault;
use crate::verify::check::tree;
use crate::verify::find::{Word, is_name};

impl Reader<'_> {
    /// `<name>` may be a subcommand or a value. One that fits nowhere may stand for a flag.
    pub(super) fn placeholder(&self, state: State, word: &Word) -> Vec<Step> {
        let mut steps = self.positional(state, word);
        steps.retain(|step| step.faults.is_empty() || step.faults[0].near.is_some());
        if state.mode == Mode::Idle && !state.is_escaped {
            let children = self.node(state).children.iter();
            steps.extend(
                children
                    .flat_map(|&child| self.anything(State::at(child)))
                    .map(State::step),
            );
        }
        if steps.is_empty() {
            steps.push(state.lost().step());
        }
        steps
    }

    pub(super) fn positional(&self, state: State, word: &Word) -> Vec<Step> {
        let node = self.node(state);
        let command = node.command;
        let count = command.get_positionals().count();
        let could_be_subcommand = !node.children.is_empty()
            && !state.is_escaped
            && state.mode == Mode::Idle
            && state.position == 1;
        if state.is_lost {
            let is_open = command.is_allow_external_subcommands_set();
            return vec![
                if is_open {
                    state.with(Mode::Foreign)
                } else {
                    state
                }
                .step(),
            ];
        }
        // Which of the last two a word is for may depend on the words after it.
        let is_last_set = command.get_positionals().any(Arg::is_last_set);
        let can_skip = command.is_allow_missing_positional_set();
        let is_early_list = |arg: &Arg| is_list(arg) && arg.get_index() != Some(count);
        let has_early_list = !is_last_set && command.get_positionals().any(is_early_list);
        let positions = if state.is_escaped && (can_skip || is_last_set) {
            state.position.max(count)..=state.position.max(count)
        } else if state.position + 1 == count && (has_early_list || can_skip) {
            state.position..=count
        } else {
            state.position..=state.position
        };
        let read = |position: usize| {
            let found = node.positional(position);
            let found = found.filter(|&arg| state.is_escaped || !node.args[arg].is_last_set());
            let step = match found {
                Some(arg) => self.value_at(State { position, ..state }, arg, word),
                None if command.is_allow_external_subcommands_set() => {
                    state.with(Mode::Foreign).step()
                }
                None if could_be_subcommand => return self.wrong_subcommand(state, word),
                None => {
                    let fault = Fault::extra(self.tree, state.node, &word.text, word.span.clone());
                    state.lost().fail([fault])
                }
            };
            Step {
                is_unknown: could_be_subcommand && is_name(&word.text),
                ..step
            }
        };
        positions.map(read).collect()
    }

    fn value_at(&self, mut state: State, index: usize, word: &Word) -> Step {
        let arg = self.node(state).args[index];
        state.has_arguments = true;
        state.is_escaped |= arg.is_trailing_var_arg_set();
        let is_end = is_terminator(arg, &word.text);
        if is_list(arg) && !is_end {
            state.mode = Mode::Positional(index);
        } else {
            (state.mode, state.position) = (Mode::Idle, state.position + 1);
        }
        if is_end {
            state.step()
        } else {
            self.valued(state, index, word, 0)
        }
    }

    /// The step to `state` by a value, from `start` in the word, for one of its node's arguments.
    pub(super) fn valued(&self, state: State, arg: usize, word: &Word, start: usize) -> Step {
        let value = (
            self.tree.flag(state.node, arg),
            word.text[start..].to_owned(),
        );
        Step {
            value: Some(value),
            ..state.fail(self.value(self.node(state).args[arg], word, start))
        }
    }

    /// The faults of the value, or list of values, that starts at `start` in the word.
    pub(in crate::verify::check) fn value(
        &self,
        arg: &Arg,
        word: &Word,
        mut start: usize,
    ) -> Vec<Fault> {
        let whole = &word.text[start..];
        let is_described = self.is_example && whole.starts_with(['<', '{', '[']);
        let delimiter = arg.get_value_delimiter().filter(|_| !is_described);
        let mut faults = Vec::new();
        for value in whole.split(|character| Some(character) == delimiter) {
            if !self.describes(arg, value)
                && let Some(reason) = tree::refusal(arg, value)
            {
                let span = word.part(start..start + value.len());
                faults.push(Fault::value(arg, value, &reason, span));
            }
            start += value.len() + delimiter.map_or(0, char::len_utf8);
        }
        faults
    }

    /// Whether a value only stands for one: `--port PORT`, `--port port` or `--port n`.
    fn describes(&self, arg: &Arg, value: &str) -> bool {
        let value_names = arg.get_value_names().unwrap_or_default().iter();
        let mut names = value_names.map(|name| name.as_str()).chain(arg.get_long());
        let is_named = names.any(|name| name.eq_ignore_ascii_case(value)) || value == "n";
        // `JSON` for `json` is a slip.
        let is_slip = || {
            arg.get_possible_values()
                .iter()
                .any(|known| known.matches(value, true))
        };
        (self.is_example && is_named) || (self.is_placeholder(value) && !is_slip())
    }
}

fn is_list(arg: &Arg) -> bool {
    most(arg) > 1 || matches!(arg.get_action(), ArgAction::Append)
}
