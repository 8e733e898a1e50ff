//! Notices a renamed subcommand whose old name clap still takes, as an external subcommand or a
//! positional argument. No single line shows that, but the skills as a whole can: they teach the
//! program's other subcommands, and never the one that this word resembles.

use std::collections::{BTreeMap, BTreeSet};

use include_skill_compiler::nearest;

use super::Checker;
use super::fault::{did_you_mean, is_excepted};
use super::tree::Feature;

/// How many other subcommands the skills must teach, and how many shared flags make a likeness.
const EVIDENCE: usize = 2;

/// A word that stands where a subcommand could.
pub(super) struct StandIn {
    pub(super) word: String,
    /// Whose subcommand it would be.
    pub(super) parent: usize,
    /// For each subcommand that takes the words after it, what they would mention of that one.
    pub(super) fits: BTreeMap<usize, BTreeSet<Feature>>,
}

impl StandIn {
    /// Adds what another use of the word shows.
    pub(super) fn merge(&mut self, other: Self) {
        for (child, features) in other.fits {
            self.fits.entry(child).or_default().extend(features);
        }
    }
}

impl Checker<'_> {
    /// Makes a fault of each unknown word that is the old name of a subcommand.
    pub(super) fn blame_old_names(&mut self) {
        for (name, mut finding) in std::mem::take(&mut self.verdict.unknown) {
            match self
                .stand_ins
                .get(&name)
                .filter(|_| !is_excepted(&name, self.exceptions))
                .filter(|word| !self.defined.contains(&word.word))
                .and_then(|word| self.new_name(word))
            {
                Some(new) => {
                    finding.help = format!(
                        "{} No skill mentions it, and the program takes this word for an argument \
                         or an external subcommand",
                        did_you_mean(new)
                    );
                    self.verdict.faults.push(finding);
                }
                None => self.verdict.unknown.push((name, finding)),
            }
        }
    }

    fn new_name(&self, stand_in: &StandIn) -> Option<&str> {
        let StandIn { word, parent, fits } = stand_in;
        let nodes = &self.tree.nodes;
        let is_mentioned = |node: usize| self.mentions.contains(&Feature { node, flag: None });
        let is_above = |node: usize| self.tree.holds(node, *parent);
        let taught = (0..nodes.len()).filter(|&node| is_mentioned(node) && !is_above(node));
        if taught.count() < EVIDENCE {
            return None;
        }
        let likeness = |(&child, features): (&usize, &BTreeSet<Feature>)| {
            let name = nodes[child].command.get_name();
            let is_like =
                word.len() > 2 && (name.contains(word) || nearest(word, [name]).is_some());
            let is_candidate = !nodes[child].is_hidden && !is_mentioned(child);
            (is_candidate && (is_like || features.len() >= EVIDENCE)).then_some((
                is_like,
                features.len(),
                name,
            ))
        };
        let (.., name) = fits.iter().filter_map(likeness).max()?;
        Some(name)
    }
}
