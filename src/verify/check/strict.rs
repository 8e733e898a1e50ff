//! What clap would take, or cannot judge, and a `Verifier` still refuses: hidden names, words that
//! pass for external subcommands, and commands in a span without the program's name.

use std::collections::BTreeSet;

use super::fault::{Fault, Kind};
use super::line::{self, Outcome};
use super::{Checker, Subject, finding};
use crate::verify::files::{File, Finding};
use crate::verify::find::{Call, Stance};
use crate::verify::uses::Place;

/// Programs that a skill may well show, and whose names subcommands often have.
const COMMON: &str = "cat cd cp curl date diff docker echo env export find git grep head kill ln \
    ls make man mkdir mount mv node npm open patch ping pip ps python rm set sh sleep sort source \
    ssh stat tail tar test time top touch tree type unset wait watch which yarn";

/// A fault unless the test excepts its name.
pub(super) struct Doubt {
    name: String,
    /// The first word or the flag of a span without the program's name, which may prove to be
    /// another program's.
    unless_foreign: Vec<String>,
    finding: Finding,
}

/// Whether `name`, such as `tool debug --all`, is one of the exceptions or is below one.
pub(crate) fn is_excepted(name: &str, exceptions: &[String]) -> bool {
    exceptions.iter().any(|exception| {
        let (name, exception) = (format!(" {name} "), format!(" {} ", exception.trim()));
        name.contains(&exception) && !name.trim().split(' ').take(1).eq([exception.trim()])
            || name == exception
    })
}

/// The words that the skills themselves give the program: `deploy`, where they speak of a plugin
/// `tool-deploy`, or set an alias with `deploy = ".."` in a block.
pub(super) fn defined_words(file: &File, program: &str) -> BTreeSet<String> {
    let is_letter = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    let prefix = format!("{program}-");
    let plugins = file.source.split(|letter| !is_letter(letter));
    let plugins = plugins.filter_map(|word| word.strip_prefix(&prefix));
    let blocks = file.code.iter().filter(|code| code.language.is_some());
    let aliases = blocks.flat_map(|block| {
        let mut is_of_aliases = false;
        block.text.lines().filter_map(move |line| {
            let line = line.trim();
            let key = line
                .split(['=', ':'])
                .next()?
                .trim_matches([' ', '[', ']', '"']);
            let names_aliases = key.starts_with("alias");
            if line.starts_with('[') || names_aliases {
                is_of_aliases = names_aliases;
            }
            is_of_aliases.then(|| key.rsplit('.').next())?
        })
    });
    plugins.chain(aliases).map(str::to_owned).collect()
}

impl Checker<'_> {
    pub(super) fn doubt(
        &mut self,
        name: String,
        fault: Fault,
        place: Place<'_>,
        unless_foreign: Vec<String>,
    ) {
        if self.program.is_strict && place.stance() != Stance::Warned {
            let finding = finding(place, fault);
            self.doubts.push(Doubt {
                name,
                unless_foreign,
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
        let parents = 0..self.tree.nodes.len();
        let parents: Vec<usize> = parents
            .filter(|&it| self.tree.subcommand(it, first).is_some())
            .collect();
        let mut readings: Vec<(usize, Outcome)> = (parents.into_iter())
            .map(|parent| {
                (
                    parent,
                    line::check(&mut self.tree, parent, call, place.snippet()),
                )
            })
            .collect();
        let is_near =
            |parent| matches!(subject, Subject::Ours(node) if self.tree.holds(parent, node));
        readings
            .sort_by_key(|(parent, it)| (!it.faults.is_empty(), *parent != 0, !is_near(*parent)));
        let (parent, mut outcome) = readings.into_iter().next()?;
        if COMMON.split(' ').any(|name| name == first)
            || (parent != 0 && subject == Subject::Foreign)
        {
            return None;
        }
        let external = outcome.unknown.drain(..).filter(|_| outcome.is_external);
        let mut doubts: Vec<(String, Fault)> = external.chain(outcome.hidden.drain(..)).collect();
        // `run tests` is English, where `run` takes no argument.
        let wrong = outcome
            .faults
            .first()
            .filter(|it| !matches!(it.kind, Kind::Usage | Kind::Value));
        doubts.extend(wrong.map(|fault| {
            let written = place.snippet().slice(call.span.start..fault.span.end);
            (
                format!("{} {written}", self.tree.nodes[parent].path),
                fault.clone(),
            )
        }));
        for (name, fault) in doubts
            .into_iter()
            .filter(|_| call.arguments.len() > 1 || place.stance() > Stance::Named)
        {
            let written = place.snippet().slice(fault.span.clone()).to_owned();
            self.doubt(name, fault, place, vec![first.clone(), written]);
        }
        outcome.faults.is_empty().then_some(outcome)
    }

    /// Makes a fault of each doubt that nothing has lifted.
    pub(super) fn settle_doubts(&mut self) {
        let place = |finding: &Finding| (finding.file.path.clone(), finding.span.start);
        let mut taken: BTreeSet<_> = self.verdict.faults.iter().map(place).collect();
        for Doubt {
            name,
            unless_foreign,
            mut finding,
        } in std::mem::take(&mut self.doubts)
        {
            let is_foreign = unless_foreign
                .iter()
                .any(|word| self.foreign.contains(word));
            let is_defined = finding.message.contains("no subcommand")
                && name
                    .rsplit(' ')
                    .next()
                    .is_some_and(|word| self.defined.contains(word));
            if is_foreign
                || is_defined
                || is_excepted(&name, self.exceptions)
                || !taken.insert(place(&finding))
            {
                continue;
            }
            finding.add_help(&format!("If it is right, add `.except([{name:?}])`"));
            self.verdict.faults.push(finding);
        }
        self.verdict.unknown.retain(|(name, finding)| {
            !taken.contains(&place(finding)) && !is_excepted(name, self.exceptions)
        });
    }
}
