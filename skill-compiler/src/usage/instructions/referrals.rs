//! The other skills that a skill sends the model to. Each is found with its skill, and judged with
//! the whole set.

use std::ops::Range;

use include_skill_format::fields;
use include_skill_format::lint::Lint;
use include_skill_format::places::paths::absolute;
use include_skill_format::places::plugin;
use include_skill_format::sort;
use include_skill_format::text::occurrences;

use super::sentence::Sentence;
use crate::checked::Referral;
use crate::content::context::is_among;
use crate::content::documents::{Document, Stretch, text_of};
use crate::libraries::nearest;
use crate::usage::line_at;
use crate::{Checked, File};

const CALLING: &str = "use invoke call run load activate trigger launch apply delegate hand";
const POINTING: &str = "see consult refer follow read via using needs requires continue";
/// A skill that is said to come from somewhere is not a sibling.
const SOURCES: &str = "install external separate official built bundled plugin marketplace upstream \
    community anthropic anthropic's repo repository";
/// A name has none of these parts, which describe a skill.
const DESCRIBING: &str = "this that other right same per specific oriented level based related sub \
    facing only side appropriate relevant name skill pre my your example";
/// How many names are looked at in one skill.
const MOST: usize = 200;

/// How a name is written.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// It is called a skill.
    Named,
    /// It stands near the word "skill", or after a slash.
    Near,
}

pub(crate) fn find(own: &str, documents: &[Document<'_>]) -> Vec<Referral> {
    let (mut found, mut tries) = (Vec::new(), 0..MOST);
    for document in documents.iter().filter(|it| it.is_instructions()) {
        let text = &*document.text;
        let mut add = |name: &str, form: Form| {
            let span = document.span(name);
            let is_known = |it: &Referral| it.span == span && it.file == document.path;
            if name != own
                && span.start >= document.body
                && !found.iter().any(is_known)
                && tries.next().is_some()
            {
                found.extend(referral(document, name, form));
            }
        };
        for at in occurrences(text, "kill", 0).chain(occurrences(text, "KILL", 0)) {
            let Some(before) = text[..at].strip_suffix(['s', 'S']) else {
                continue;
            };
            let after = &text[at + "kill".len()..];
            if after.starts_with(['-', '/', '_', '.'])
                && !after.starts_with(". ")
                && !after[1..].starts_with(['\r', '\n'])
                && after.len() > 1
            {
                continue;
            }
            if let Some((name, form)) = name_before(before).or_else(|| name_after(after)) {
                let is_kind = after.starts_with('s') && before.trim_end().ends_with(name);
                add(name, if is_kind { Form::Near } else { form });
            }
            let (before, after) = line_at(text, at);
            for word in before.rsplit(' ').take(6).chain(after.split(' ').take(7)) {
                let marked = word.trim_matches(['(', ')', ',', '.', '*']);
                let name = marked.trim_matches('`');
                if leading(name).1.is_empty()
                    && (name.len() < marked.len() || name.contains('-'))
                    && is_name(name)
                {
                    add(name, Form::Near);
                }
            }
        }
        for at in occurrences(text, "/", 0).filter(|at| text[..*at].ends_with(['`', ' '])) {
            let (name, rest) = leading(&text[at + 1..]);
            let rest = rest.strip_prefix('.').unwrap_or(rest);
            if rest.starts_with(['`', ' ', ',', '\r', '\n']) && is_name(name) {
                add(name, Form::Near);
            }
        }
    }
    found
}

/// `None` if the text does not count on the skill's being there.
fn referral(document: &Document<'_>, name: &str, form: Form) -> Option<Referral> {
    let span = document.span(name);
    let (before, sentence) = (
        &document.text[..span.start],
        Sentence::around(&document.text, span.clone()),
    );
    let is_foreign =
        sentence.has(SOURCES) || sentence.precedes(2, "from") || sentence.follows(2, "a an");
    let is_qualified = line_at(&document.text, span.start)
        .0
        .contains(&format!(":{name}"));
    if !sentence.is_firm() || is_foreign || is_qualified || document.is_in_block(span.start) {
        return None;
    }
    // In a longer span, it is something to say or to hear.
    let is_in_phrase = |code: &Stretch| code.range.len() > name.len() + 4 && before.ends_with(' ');
    if document.code_at(span.start).is_some_and(is_in_phrase) {
        return None;
    }
    let is_call = match form {
        _ if before.ends_with("Skill(") => true,
        // "Use `/name`" is mostly a line for the user to read.
        Form::Near if before.ends_with('/') => {
            let is_run = before.ends_with("`/") && sentence.orders("run");
            (is_run || sentence.orders("invoke call")) && sentence.follows(1, CALLING)
        }
        Form::Near => {
            sentence.orders(CALLING)
                && (sentence.follows(2, CALLING) || sentence.follows(3, "tool"))
        }
        Form::Named => sentence.orders(CALLING) && sentence.follows(4, CALLING),
    };
    let is_pointed_to = sentence.follows(4, POINTING) || sentence.follows(4, CALLING);
    // A plain word with a hyphen is mostly just that.
    let is_meant = match form {
        Form::Named => is_pointed_to || sentence.follows(1, "the"),
        Form::Near => is_pointed_to && !before.ends_with([' ', '/']),
    };
    (is_call || is_meant).then(|| Referral {
        file: document.path.to_owned(),
        span,
        name: name.to_owned(),
        is_skill: form == Form::Named && (is_call || is_pointed_to),
        // "For cups, use that skill" and "use that skill for cups" only say which skill is for what.
        is_call: is_call
            && document.is_manifest()
            && !(sentence.orders("use") && sentence.has("for or instead")),
    })
}

fn is_part(letter: char) -> bool {
    matches!(letter, 'a'..='z' | '0'..='9' | '-' | ':')
}

fn is_name(word: &str) -> bool {
    word.len() > 1
        && word.starts_with(char::is_alphabetic)
        && word.ends_with(char::is_alphanumeric)
        && !word
            .split(['-', ':'])
            .any(|part| is_among(part, DESCRIBING))
}

fn leading(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches(is_part).len())
}

/// The name in `` `name` skill ``, `**name** skill` or `name skill`.
fn name_before(before: &str) -> Option<(&str, Form)> {
    let marked = before.strip_suffix([' ', '\n'])?.trim_end_matches('\r');
    let text = marked.trim_end_matches(['`', '*', '"']);
    let lead = text.trim_end_matches(is_part);
    let name = &text[lead.len()..];
    let lead = lead.strip_suffix(['/', '$']).unwrap_or(lead);
    let (is_whole, form) = match text.len() < marked.len() {
        true => (lead.ends_with(['`', '*', '"']), Form::Named),
        false if name.contains('-') => (lead.ends_with(' '), Form::Named),
        false => (lead.ends_with("the "), Form::Near),
    };
    (is_whole && is_name(name)).then_some((name, form))
}

/// The name in `` skill `name` ``, `skill: "name"` or `Skill(name)`.
fn name_after(after: &str) -> Option<(&str, Form)> {
    let after = after.trim_start_matches(['*', ':']);
    let marked = after.strip_prefix([' ', '(', '='])?;
    let marked = marked
        .trim_start_matches("named ")
        .trim_start_matches("called ");
    let text = marked.trim_start_matches(['`', '*', '"', '/']);
    let (name, rest) = leading(text);
    // A plain word in bold is only stressed.
    let is_stressed = marked.starts_with('*') && !name.contains('-');
    let is_marked = (text.len() < marked.len() && !is_stressed) || after.starts_with('(');
    (is_marked && is_name(name) && rest.starts_with(['`', '*', '"', ')']))
        .then_some((name, Form::Named))
}

/// Reports on the skills at these places of a set, which were found by searching one folder.
pub(crate) fn check(set: &mut [Checked], members: Range<usize>, is_on_disk: bool) {
    if members.len() < 2
        || set[members.clone()]
            .iter()
            .all(|it| it.referrals.is_empty())
    {
        return;
    }
    // Each name, and whether only a user may call it. A model can call any one that allows it.
    let mut known = Vec::new();
    for report in &*set {
        let field = report
            .data()
            .and_then(|it| it.field("disable-model-invocation"));
        let is_hidden = field.and_then(fields::flag) == Some(true);
        let folder = report.folder().file_name().and_then(|name| name.to_str());
        for name in [report.name(), folder].into_iter().flatten() {
            known.push((name.to_owned(), is_hidden));
        }
    }
    sort::by(&mut known, Ord::cmp);
    let mut suggestions = 0..100;
    for report in &mut set[members] {
        for referral in std::mem::take(&mut report.referrals) {
            let (owner, name) = referral
                .name
                .rsplit_once(':')
                .unwrap_or(("", &referral.name));
            let at = known.partition_point(|(own, _)| **own < *name);
            // A name that was changed mostly keeps its start, and so its place in the order.
            let neighbours = &known[at.saturating_sub(2)..known.len().min(at + 2)];
            let renamed = neighbours
                .iter()
                .find(|(own, _)| is_variant(name, own))
                .map(|(own, _)| own.as_str());
            let (lint, message, help) = match known.get(at).filter(|(own, _)| own == name) {
                Some((_, true)) if referral.is_call && report.name() != Some(name) => (
                    Lint::UserOnlySkill,
                    format!("only a user may call `{name}`, which sets `disable-model-invocation`"),
                    format!("have the model ask the user to type `/{name}`, or remove that field"),
                ),
                None if (referral.is_skill || renamed.is_some())
                    && is_gone(report, owner, name, is_on_disk) =>
                {
                    let names = known.iter().map(|(own, _)| own.as_str());
                    let help = match renamed
                        .or_else(|| suggestions.next().and_then(|_| nearest(name, names)))
                    {
                        Some(near) => format!("did you mean `{near}`?"),
                        None => "correct the name, or say where to install it from".to_owned(),
                    };
                    let message = format!("none of the skills is named `{name}`");
                    // A name that is like none of the set's is as often another collection's.
                    let is_kin = neighbours.iter().any(|(own, _)| is_kin(name, own));
                    let lint = if is_kin {
                        Lint::MissingSkill
                    } else {
                        Lint::UnknownSkill
                    };
                    (lint, message, help)
                }
                _ => continue,
            };
            report.find(
                &referral.file,
                &text_of(report, &referral.file),
                |findings| {
                    findings.add(lint, referral.span.clone(), &message, &help);
                },
            );
        }
    }
}

/// Whether two names start alike. One that only adds words to the other builds on it.
fn is_kin(name: &str, own: &str) -> bool {
    let shared = name
        .bytes()
        .zip(own.bytes())
        .take_while(|(a, b)| a == b)
        .count();
    let is_base = own
        .strip_prefix(name)
        .is_some_and(|rest| rest.starts_with('-'));
    // Many unrelated names share their first word.
    !is_base && shared >= name.find('-').map_or(5, |first| first + 4)
}

/// Whether two names of several words differ only in how the last one ends.
fn is_variant(a: &str, b: &str) -> bool {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let is_ending = |name: &str| {
        name.rfind('-').is_some_and(|last| shared > last + 4) && name.len() <= shared + 4
    };
    is_ending(a) && is_ending(b)
}

/// Whether a name that is not in the set is nowhere near it either. `owner` is its plugin, or empty.
fn is_gone(report: &Checked, owner: &str, name: &str, is_on_disk: bool) -> bool {
    let source = report.data().map_or("", |skill| skill.source);
    let says_where = |line: &str| {
        line.contains(name)
            && ["nstall", "available", "http", "plugin"]
                .iter()
                .any(|it| line.contains(it))
    };
    // A large skill may call its own parts skills.
    let is_part = |file: &File| file.path.split(['/', '.']).any(|part| part == name);
    if source.lines().any(says_where) || report.files.iter().any(is_part) {
        return false;
    }
    if !is_on_disk {
        return owner.is_empty();
    }
    let folder = absolute(report.folder());
    let has = |kind| {
        folder
            .ancestors()
            .nth(2)
            .is_some_and(|up| up.join(format!("{kind}/{name}.md")).exists())
    };
    (owner.is_empty() || plugin::root_of(&folder).is_some_and(|root| root.ends_with(owner)))
        && !(has("commands") || has("agents"))
        && !folder.with_file_name(name).join("SKILL.md").exists()
}
