//! What clap would take, or cannot judge, and a `Verifier` still refuses: hidden names, words that
//! pass for external subcommands, and commands in a span without the program's name.

use std::collections::BTreeSet;

use super::fault::{Fault, Kind, is_excepted};
use super::line::{self, Outcome};
use super::{Checker, Subject, finding};
use crate::verify::files::{File, Finding};
use crate::verify::find::{self, Call, Stance, is, is_name};
use crate::verify::uses::Place;

/// Programs that a skill may well show, and whose names subcommands often have.
const WITH_SUBCOMMANDS: &str = "cargo docker gh git go make man npm pip pnpm uv which yarn";
const WITH_FLAGS: &str = "cat cp curl date diff echo env export find grep head kill ln ls mkdir \
    mount mv node open patch ping ps python rm set sh sort ssh stat tail tar test time top touch \
    tree type unset wait watch";

/// A fault unless the test excepts its name, or the rest of the skills explain it.
pub(super) struct Doubt {
    name: String,
    grounds: Grounds,
    finding: Finding,
}

pub(super) enum Grounds {
    Hidden,
    /// clap takes its last word for an external subcommand, which the skills may define.
    External,
    /// It is in a span without the program's name, and these words may be another program's.
    Bare(Vec<String>),
}

/// The words that a file gives the program: `deploy`, where it speaks of a plugin `tool-deploy`,
/// has `deploy = ".."` among some aliases, or has `deploy = "tool .."` anywhere in its code.
pub(super) fn defined_words(file: &File, program: &str) -> BTreeSet<String> {
    let is_letter = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    let prefix = format!("{program}-");
    let plugins = file.source.split(|letter| !is_letter(letter));
    let plugins = plugins.filter_map(|word| word.strip_prefix(&prefix));
    let aliases = file.code.iter().flat_map(|code| {
        let mut is_among_aliases = false;
        code.text.lines().filter_map(move |line| {
            let (key, value) = line.split_once(['=', ':']).unwrap_or((line, ""));
            let key = key.trim().trim_matches(['[', ']', '"']);
            if line.trim_start().starts_with('[') || key.starts_with("alias") {
                is_among_aliases = key.starts_with("alias");
            }
            let mut words = value
                .split(|letter| !is_letter(letter))
                .filter(|it| !it.is_empty());
            let is_short_for = words.next() == Some(program) && words.next() != Some(key);
            (is_among_aliases || is_short_for).then(|| key.rsplit('.').next())?
        })
    });
    plugins.chain(aliases).map(str::to_owned).collect()
}

impl Checker<'_> {
    pub(super) fn doubt(&mut self, name: String, fault: Fault, place: Place<'_>, grounds: Grounds) {
        if self.program.is_strict && place.stance() != Stance::Warned {
            let finding = finding(place, fault);
            self.doubts.push(Doubt {
                name,
                grounds,
                finding,
            });
        }
    }

    /// A span such as `pane move`. Its first word may name subcommands at several levels, and it is
    /// a fault only if it fits none of them. Gives the reading that fits.
    pub(super) fn bare_span(
        &mut self,
        call: &Call<'_>,
        place: Place<'_>,
        subject: Subject,
    ) -> Option<Outcome> {
        let first = &call.arguments.first()?.text;
        if is(WITH_SUBCOMMANDS, first) {
            return None;
        }
        let parents = 0..self.tree.nodes.len();
        let parents: Vec<usize> = parents
            .filter(|&it| self.tree.subcommand(it, first).is_some())
            .collect();
        let read = |parent| {
            (
                parent,
                line::check(&mut self.tree, parent, call, place.snippet()),
            )
        };
        let readings: Vec<(usize, Outcome)> = parents.into_iter().map(read).collect();
        let is_near = |parent| {
            parent == 0 || matches!(subject, Subject::Ours(node) if self.tree.holds(parent, node))
        };
        let rank =
            |(parent, it): &(usize, Outcome)| (!it.faults.is_empty(), !is_near(*parent), *parent);
        let (parent, mut outcome) = readings.into_iter().min_by_key(rank)?;
        let is_name_alone = call.arguments.len() == 1 && place.stance() <= Stance::Named;
        // The name of a nested subcommand is often a plain word, so the text must be about its parent.
        if !is_near(parent) || is_name_alone {
            return outcome.faults.is_empty().then_some(outcome);
        }
        let written = |fault: &Fault| place.snippet().slice(fault.span.clone());
        // `run tests` is English where `run` takes no argument, and so is `check passed`.
        let wrong = outcome.faults.first().filter(|fault| match fault.kind {
            Kind::Subcommand => is_name(written(fault)) && !call.is_english(fault.span.start),
            kind => matches!(kind, Kind::Flag | Kind::Choice) && !is(WITH_FLAGS, first),
        });
        let wrong = wrong.map(|fault| {
            let words = place.snippet().slice(call.span.start..fault.span.end);
            (
                format!("{} {words}", self.tree.nodes[parent].path),
                fault.clone(),
            )
        });
        for (name, fault) in wrong.into_iter().chain(outcome.hidden.drain(..)) {
            let grounds = Grounds::Bare(vec![first.clone(), written(&fault).to_owned()]);
            self.doubt(name, fault, place, grounds);
        }
        self.doubt_external(&outcome, call, place);
        outcome.faults.is_empty().then_some(outcome)
    }

    /// A command may route words of its own through clap's external subcommands, and then its
    /// help shows them as code.
    pub(super) fn doubt_external(&mut self, outcome: &Outcome, call: &Call<'_>, place: Place<'_>) {
        let may_be_prose = place.snippet().kind == find::Kind::Unlabelled;
        if !outcome.is_external || (may_be_prose && call.is_english(0)) {
            return;
        }
        let command = self.tree.nodes[outcome.node].command;
        let help = [
            command.get_long_about(),
            command.get_after_help(),
            command.get_after_long_help(),
        ];
        let help: String = help
            .into_iter()
            .flatten()
            .map(|text| format!("{text} "))
            .collect();
        let shows = |word: &str| help.contains(&format!("`{word}`"));
        // Help that lists the real subcommands in that way may still list a removed one.
        let children = &self.tree.nodes[outcome.node].children;
        let listed = children
            .iter()
            .filter(|&&it| shows(self.tree.nodes[it].command.get_name()));
        let is_telling = outcome.node != 0 && 2 * listed.count() < children.len().max(1);
        for (name, fault) in outcome.unknown.iter().cloned() {
            let word = name.rsplit(' ').next().unwrap_or_default();
            if !is_telling || !shows(word) {
                self.doubt(name, fault, place, Grounds::External);
            }
        }
    }

    /// Makes a fault of each doubt that nothing has lifted.
    pub(super) fn settle_doubts(&mut self) {
        let place = |finding: &Finding| (finding.file.path.clone(), finding.span.start);
        let mut taken: BTreeSet<_> = self.verdict.faults.iter().map(place).collect();
        for Doubt {
            name,
            grounds,
            mut finding,
        } in std::mem::take(&mut self.doubts)
        {
            let is_explained = match grounds {
                Grounds::Hidden => false,
                Grounds::External => name
                    .rsplit(' ')
                    .next()
                    .is_some_and(|word| self.defined.contains(word)),
                Grounds::Bare(words) => words.iter().any(|word| self.foreign.contains(word)),
            };
            if !is_explained
                && !is_excepted(&name, self.exceptions)
                && taken.insert(place(&finding))
            {
                finding.add_help(&format!("If it is right, add `.except([{name:?}])`"));
                self.verdict.faults.push(finding);
            }
        }
        self.verdict.unknown.retain(|(name, finding)| {
            !taken.contains(&place(finding)) && !is_excepted(name, self.exceptions)
        });
    }
}
