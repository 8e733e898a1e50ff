//! Code spans that name a subcommand or a flag without the program.
//!
//! Skills speak of other programs too, so such a span counts as a mention if it fits, and as a
//! fault only if it is nearly one of our names. Any other is listed as unknown.

use clap::Arg;

use super::fault::{Fault, Kind, did_you_mean, hidden, is_excepted, shown, similar};
use super::step::{Reader, name_of};
use super::strict::Grounds;
use super::synopsis::{self, Item};
use super::tree::{self, Feature};
use super::{Checker, Subject, finding, line};
use crate::verify::files::Finding;
use crate::verify::find::{Call, Stance, Word};
use crate::verify::uses::{Place, Use};

/// A lone flag that the program, or the subcommand that the text is about, does not have. It is
/// judged last, when all mentions are known.
pub(super) struct Stray {
    name: String,
    subject: Subject,
    /// Another subcommand has it, and may be the one that is meant.
    is_elsewhere: bool,
    finding: Finding,
}

impl Checker<'_> {
    /// The subject after the span, or `None` if it starts with neither a flag nor a subcommand.
    pub(super) fn without_program(
        &mut self,
        words: &[Word],
        place: Place<'_>,
        subject: Subject,
    ) -> Option<Subject> {
        let first = words.first()?.text.as_str();
        if first.trim_start_matches('[').starts_with('-') {
            let mut flat = Vec::new();
            flatten(synopsis::read(words, &place.snippet().text), &mut flat);
            for (index, word) in flat.iter().enumerate() {
                self.lone_flag(word, flat.get(index + 1), place, subject);
            }
            return Some(subject);
        }
        let call = Call {
            span: words[0].span.start..words.last()?.span.end,
            arguments: words,
            is_open: true,
        };
        let doubts = self.doubts.len();
        let fitting = self
            .program
            .is_strict
            .then(|| self.bare_span(&call, place, subject));
        let is_top = self.tree.subcommand(0, first).is_some();
        match fitting.flatten() {
            Some(outcome) if is_top && (words.len() > 1 || place.stance() == Stance::Run) => {
                let meaning = outcome.meaning(&self.tree);
                let found = Use::new(place, &self.program.name, &call, meaning);
                self.verdict.uses.push(found);
            }
            Some(outcome) if words.len() > 1 => {
                self.mentions.extend(outcome.mentions);
                return Some(Subject::Ours(outcome.node));
            }
            _ if !is_top && self.doubts.len() > doubts => return Some(subject),
            _ => {}
        }
        if is_top {
            return Some(self.lone_subcommand(&call, place, subject));
        }
        let parents = (0..self.tree.nodes.len()).filter(|_| words.len() == 1);
        let nested = parents.filter_map(|parent| {
            let node = self.tree.subcommand(parent, first)?;
            Some((parent, Feature { node, flag: None }))
        });
        self.mention_one(nested.collect(), subject);
        None
    }

    fn lone_subcommand(&mut self, call: &Call<'_>, place: Place<'_>, subject: Subject) -> Subject {
        let mut outcome = line::check(&mut self.tree, 0, call, place.snippet());
        let fits = outcome.faults.is_empty();
        outcome.unknown.clear();
        for fault in std::mem::take(&mut outcome.faults) {
            let written = place.snippet().slice(fault.span.clone());
            if fault
                .near
                .as_ref()
                .is_some_and(|near| is_slip(written, near))
            {
                outcome.faults.push(fault);
            } else if matches!(fault.kind, Kind::Flag | Kind::Choice) {
                outcome.unknown.push((written.to_owned(), fault));
            }
        }
        let node = outcome.node;
        self.record(outcome, place);
        if fits { Subject::Ours(node) } else { subject }
    }

    fn lone_flag(&mut self, word: &Word, next: Option<&Word>, place: Place<'_>, subject: Subject) {
        let name = name_of(&word.text);
        let is_written = |(_, arg): &(Feature, &Arg)| match name.strip_prefix("--") {
            Some(name) => tree::longs(arg).any(|long| long == name),
            None => tree::shorts(arg).any(|short| name.trim_end_matches(short) == "-"),
        };
        if !is_one_flag(name) {
            return;
        }
        let (features, args): (Vec<_>, Vec<_>) = self.tree.flags().filter(is_written).unzip();
        // The program, or the subcommand that the text is about, if it lacks the flag.
        let lacking = match subject {
            _ if features.is_empty() => Some(0),
            Subject::Ours(node @ 1..) => Some(node).filter(|&node| {
                !features
                    .iter()
                    .any(|feature| self.tree.holds(feature.node, node))
            }),
            _ => None,
        };
        if let Some(node) = lacking {
            let message = format!(
                "`{}` has no flag `{}`",
                self.tree.nodes[node].path,
                shown(name)
            );
            let help = "correct it, or show the command that it belongs to".to_owned();
            self.strays.push(Stray {
                name: name.to_owned(),
                subject,
                is_elsewhere: !features.is_empty(),
                finding: finding(place, Fault::usage(word.part(0..name.len()), message, help)),
            });
        }
        let faults = features
            .iter()
            .map(|&it| hidden(&self.tree, it, word.part(0..name.len())));
        let faults: Option<Vec<_>> = faults.collect();
        if let Some((path, fault)) = faults.into_iter().flatten().next()
            && subject != Subject::Foreign
        {
            self.doubt(path, fault, place, Grounds::Bare(vec![name.to_owned()]));
        }
        match next {
            _ if name.len() < word.text.len() => {
                self.lone_value(&args, (name, word, name.len() + 1), place, subject)
            }
            Some(next) if !next.text.starts_with('-') => {
                self.lone_value(&args, (name, next, 0), place, subject)
            }
            _ => {}
        }
        let owned = features.into_iter().map(|feature| (feature.node, feature));
        self.mention_one(owned.collect(), subject);
    }

    /// The value of `flag` starts at `start` in `word`. Subcommands may share a flag's name and
    /// differ in its values, so one of `args` that takes it is enough.
    fn lone_value(
        &mut self,
        args: &[&Arg],
        (flag, word, start): (&str, &Word, usize),
        place: Place<'_>,
        subject: Subject,
    ) {
        let (tree, is_example) = (&self.tree, true);
        let reader = Reader { tree, is_example };
        let refusal = |arg: &&Arg| {
            let takes_values = arg.get_action().takes_values();
            takes_values.then(|| reader.value(arg, word, start).pop())?
        };
        let refusals: Option<Vec<Fault>> = args.iter().map(refusal).collect();
        let refusals = refusals.into_iter().flatten();
        let Some(fault) = refusals.max_by_key(|fault| fault.near.is_some()) else {
            return;
        };
        let written = place.snippet().slice(fault.span.clone());
        let near = fault.near.as_deref();
        if subject != Subject::Foreign && near.is_some_and(|near| is_slip(written, near)) {
            self.verdict.faults.push(finding(place, fault));
        } else if fault.kind == Kind::Choice {
            let name = format!("{flag} {written}");
            self.verdict.unknown.push((name, finding(place, fault)));
        }
    }

    /// Of the features of one name, each with the node that has it, mentions the only one, or else
    /// that of the subcommand which the text is about or of the nearest above it.
    fn mention_one(&mut self, named: Vec<(usize, Feature)>, subject: Subject) {
        let meant = match (&named[..], subject) {
            ([only], _) => Some(only),
            (_, Subject::Ours(node)) => named
                .iter()
                .rfind(|&&(owner, _)| self.tree.holds(owner, node)),
            (_, Subject::Foreign) => None,
        };
        self.mentions.extend(meant.map(|&(_, feature)| feature));
    }

    pub(super) fn judge(&mut self, stray: Stray) {
        let Stray {
            name,
            subject,
            is_elsewhere,
            mut finding,
        } = stray;
        if self.foreign.contains(&name) || is_excepted(&name, self.exceptions) {
            return;
        }
        let visible = self
            .tree
            .flags()
            .filter(|(_, arg)| !arg.is_hide_set() && !tree::is_built_in(arg));
        // A flag that was renamed leaves its new name unmentioned.
        let (untaught, others): (Vec<_>, Vec<_>) = visible.partition(|(feature, _)| {
            subject == Subject::Ours(feature.node) && !self.mentions.contains(feature)
        });
        if is_elsewhere {
            if let Some((feature, _)) = untaught.first() {
                let name = format!("{} {name}", self.tree.nodes[feature.node].path);
                self.verdict.unknown.push((name, finding));
            }
            return;
        }
        let [untaught, others]: [Vec<&str>; 2] = [untaught, others]
            .map(|flags| flags.iter().filter_map(|(_, arg)| arg.get_long()).collect());
        let long = name.strip_prefix("--");
        let near = long
            .filter(|_| subject != Subject::Foreign)
            .and_then(|long| {
                let slip = others.into_iter().find(|other| is_slip(long, other));
                slip.or_else(|| similar(long, &untaught))
            });
        match near {
            Some(near) => {
                finding.help = did_you_mean(&format!("--{near}"));
                self.verdict.faults.push(finding);
            }
            None => self.verdict.unknown.push((name, finding)),
        }
    }
}

/// `--flag`, `-v` or `-vv`, and not `-1`, `-rf` or `--KEY`.
fn is_one_flag(name: &str) -> bool {
    let letters = name.trim_start_matches('-');
    let is_repeated =
        |first: char| first.is_alphabetic() && letters.chars().all(|other| other == first);
    match name.len() - letters.len() {
        1 => letters.starts_with(is_repeated),
        2 => letters.starts_with(char::is_lowercase) && !synopsis::is_placeholder(letters),
        _ => false,
    }
}

/// One letter off, but not a last one: Git's `--staged` is no slip for `--stage`.
fn is_slip(written: &str, name: &str) -> bool {
    let (written, name) = (
        written.trim_start_matches('-'),
        name.trim_start_matches('-'),
    );
    written.len() > 3
        && written.len().abs_diff(name.len()) <= 1
        && !written.starts_with(name)
        && !name.starts_with(written)
        && strsim::osa_distance(written, name) == 1
}

fn flatten(items: Vec<Item>, words: &mut Vec<Word>) {
    for item in items {
        match item {
            Item::Word(word) => words.push(word),
            Item::Choice(alternatives) => {
                alternatives
                    .into_iter()
                    .for_each(|items| flatten(items, words));
            }
            Item::Described(choices) => words.extend(choices.into_iter().take(1).map(described)),
            Item::Anything | Item::Options => {}
        }
    }
}

/// `--format` of `--format=<a|b>`, whose words may be no values.
fn described(word: Word) -> Word {
    let text = format!("{}=<value>", name_of(&word.text));
    Word { text, ..word }
}
