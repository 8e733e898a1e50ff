//! A word that is a flag, or the value that follows one.

use std::ops::Range;

use clap::Arg;

use super::{Mode, Reader, State, Step, is_terminator, most, name_of};
use crate::verify::check::fault::{Fault, shown};
use crate::verify::check::tree::spelling;
use crate::verify::find::{UNKNOWN, Word};

impl Reader<'_> {
    pub(super) fn long(&self, state: State, word: &Word) -> Option<Step> {
        let written = name_of(&word.text);
        let name = &written[2..];
        let flag = self.node(state).long(name);
        if let Some(flag) = flag.or_else(|| self.tree.inferred_long(state.node, name)) {
            let value = (written.len() < word.text.len()).then_some(written.len() + 1);
            return Some(self.flag(state, flag, word, value));
        }
        let child = self.tree.child(state.node, |command| {
            let mut aliases = command.get_all_long_flag_aliases();
            command.get_long_flag() == Some(name) || aliases.any(|alias| alias == name)
        })?;
        Some(State::at(child).enter())
    }

    /// `-abc`, where one of the letters may take the rest as its value.
    pub(super) fn shorts(&self, mut state: State, word: &Word) -> Step {
        let mut mentions = Vec::new();
        let mut last = None;
        for (at, letter) in word.text.char_indices().skip(1) {
            let end = at + letter.len_utf8();
            let rest = &word.text[end..];
            let child = self.tree.child(state.node, |command| {
                let mut aliases = command.get_all_short_flag_aliases();
                command.get_short_flag() == Some(letter) || aliases.any(|alias| alias == letter)
            });
            let (mut step, is_last) = match (self.node(state).short(letter), child) {
                (Some(flag), _) => {
                    let arg = self.node(state).args[flag];
                    let has_equals = rest.starts_with('=');
                    let is_bare = arg.is_require_equals_set() && !has_equals && least(arg) == 0;
                    let has_value = takes_values(arg) && !rest.is_empty() && !is_bare;
                    let value = has_value.then_some(end + usize::from(has_equals));
                    (self.flag(state, flag, word, value), has_value)
                }
                (None, Some(child)) => (State::at(child).enter(), false),
                (None, None) if matches!(letter, UNKNOWN | '<' | '{') => {
                    (state.lost().step(), true)
                }
                (None, None) => {
                    let part = if at == 1 { 0..end } else { at..end };
                    (self.no_flag(state, &format!("-{letter}"), word, part), true)
                }
            };
            state = step.state;
            mentions.append(&mut step.mentions);
            last = Some(step);
            if is_last {
                break;
            }
        }
        Step {
            mentions,
            ..last.unwrap_or_else(|| state.step())
        }
    }

    /// A flag that the program has. `value` is where one starts within the word.
    fn flag(&self, state: State, flag: usize, word: &Word, value: Option<usize>) -> Step {
        let arg = self.node(state).args[flag];
        let idle = State {
            has_arguments: true,
            ..state.with(Mode::Idle)
        };
        let step = match value {
            Some(start) if takes_values(arg) => self.valued(idle, flag, word, start),
            Some(start) => {
                let message = format!("`{}` takes no value", spelling(arg));
                let help = format!("write `{}` alone", spelling(arg));
                idle.fail([Fault::usage(
                    word.part(start..word.text.len()),
                    message,
                    help,
                )])
            }
            None if !takes_values(arg) => idle.step(),
            None if arg.is_require_equals_set() && least(arg) == 0 => idle.step(),
            None => idle.with(Mode::Values { flag, count: 0 }).step(),
        };
        let mentions = vec![self.tree.flag(state.node, flag)];
        Step { mentions, ..step }
    }

    pub(super) fn value_of_flag(
        &self,
        state: State,
        flag: usize,
        count: usize,
        word: &Word,
    ) -> Step {
        let arg = self.node(state).args[flag];
        let idle = state.with(Mode::Idle);
        if is_terminator(arg, &word.text) {
            return idle.step();
        }
        if arg.is_require_equals_set() {
            let message = format!("`{}` takes its value after `=`", spelling(arg));
            let help = format!("write `{}={}`", spelling(arg), shown(&word.text));
            return idle.fail([Fault::usage(word.span.clone(), message, help)]);
        }
        let state = match most(arg) {
            // Counting on would only make states that differ in nothing that matters.
            usize::MAX => state,
            most if count + 1 < most => state.with(Mode::Values {
                flag,
                count: count + 1,
            }),
            _ => idle,
        };
        self.valued(state, flag, word, 0)
    }

    /// It may have had a value, so the next word is not held against the line.
    pub(super) fn no_flag(
        &self,
        state: State,
        flag: &str,
        word: &Word,
        part: Range<usize>,
    ) -> Step {
        let fault = Fault::flag(self.tree, state.node, (flag, &word.text), word.part(part));
        state.lost().fail([fault])
    }
}

fn least(arg: &Arg) -> usize {
    arg.get_num_args().map_or(0, |range| range.min_values())
}

fn takes_values(arg: &Arg) -> bool {
    most(arg) > 0
}
