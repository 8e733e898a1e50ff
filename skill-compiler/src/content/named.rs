//! The files that a Markdown file names: each must be there, and runnable if it is run.

use std::cell::OnceCell;

use include_skill_format::check::{self, Findings, extension};
use include_skill_format::diagnostic::Detail;
use include_skill_format::lint::{Levels, Lint};
use include_skill_format::placeholders::SKILL_DIR;
use include_skill_format::places::paths::normalise;

use super::Subject;
use super::context::{Context, Setting};
use super::documents::Document;
use super::evidence::Evidence;
use super::mentions::{Mention, Start};
use super::page::{Page, is_bare, is_document_or_script};
use super::spellings::Spellings;

/// How many folders down a path may start.
const DEPTH: usize = 8;

pub(super) fn check(
    evidence: &Evidence<'_>,
    document: &Document<'_>,
    levels: &Levels,
    findings: &mut Findings<'_>,
) {
    let is_wanted = findings.wants(Lint::MissingFile) || findings.wants(Lint::NotExecutable);
    if !is_wanted || document.is_template() || document.is_history() {
        return;
    }
    let (skill, page) = (evidence.skill, Page::new(evidence, document));
    let (files, sets_modes) = (skill.inventory, OnceCell::new());
    let spellings = Spellings::new(evidence, document);
    for mention in document.mentions(skill.name) {
        let is_just_a_word = mention.start == Start::Bare
            && is_bare(mention)
            && !is_document_or_script(&mention.path);
        if is_just_a_word || document.hooks.contains(&mention.span.start) {
            continue;
        }
        let readings = readings(document, mention);
        let mut found = readings
            .iter()
            .map(String::as_str)
            .find(|path| !files.lacks(path));
        if found.is_none()
            && let Some(path) = page.missing(mention, &readings)
            && !is_reported(document, mention, path, findings)
        {
            let written = normalise(&mention.path).unwrap_or_else(|| mention.path.clone());
            let message = format!("`{written}` is not a file of the skill");
            found = files.in_other_case(path);
            let fix = match files.respell(&document.text, mention.span.clone(), path) {
                Detail::Lacking(path)
                    if mention.start == Start::Skill || written.starts_with("..") =>
                {
                    Detail::Lacking(path)
                }
                Detail::Lacking(_) => Detail::Unanchored(written),
                fix if found.is_some_and(|own| spellings.is_slip(mention, own)) => fix,
                _ => Detail::None,
            };
            let place = mention.span.clone().into();
            findings.add_with(Lint::MissingFile, place, &message, &files.help(path), fix);
        }
        if let Some(path) = found
            && (mention.start != Start::Bare || mention.path.contains('/'))
            && let Some((help, fix)) = script_without_mode(skill, evidence.documents, path)
            && let context = Context::new(document, mention)
            && context.is_program(mention.start != Start::Bare)
            // The prose of other pages shortens the commands that it speaks of.
            && (document.is_manifest() || !context.is_prose() || levels.is_named(Lint::NotExecutable))
            && !sets_modes.get_or_init(|| document.text.contains("chmod "))
        {
            let message = format!("`{path}` is run directly, but is not executable");
            let place = mention.span.clone().into();
            findings.add_with(Lint::NotExecutable, place, &message, &help, fix);
        }
    }
}

/// A path starts at the skill's folder, at that of its file, or at one between the two.
fn readings(document: &Document<'_>, mention: &Mention) -> Vec<String> {
    let mut readings = Vec::from_iter(normalise(&mention.path));
    if mention.start != Start::Skill {
        let folder = document.folder();
        let bases = folder.rmatch_indices('/').map(|(end, _)| &folder[..=end]);
        let paths = bases.take(DEPTH).map(|base| [base, &mention.path].concat());
        readings.extend(paths.filter_map(|path| normalise(&path)));
    }
    readings
}

/// Whether a stricter lint has this mention.
fn is_reported(
    document: &Document<'_>,
    mention: &Mention,
    path: &str,
    findings: &Findings<'_>,
) -> bool {
    let before = document.text[..mention.span.start].trim_end_matches('"');
    let is_resource =
        SKILL_DIR.iter().any(|variable| before.ends_with(variable)) && check::is_surely_ours(path);
    let is_mention = findings.wants(Lint::MissingMention)
        && mention.start != Start::Skill
        && check::is_in_skill_folder(path)
        && Context::new(document, mention).setting == Setting::Span;
    document.is_manifest() && mention.span.start >= document.body && (is_resource || is_mention)
}

/// The help and the fix, if this is a script that cannot be run by its path.
fn script_without_mode(
    skill: &Subject<'_>,
    documents: &[Document<'_>],
    path: &str,
) -> Option<(String, Detail)> {
    let others = &documents[1..];
    let script = others.binary_search_by_key(&path, |document| document.path);
    let has_shebang = others[script.ok()?].text.starts_with("#!");
    if !has_shebang && !matches!(extension(path), Some("sh" | "py")) {
        return None;
    }
    let file = skill.files.binary_search_by_key(&path, |file| &file.path);
    if skill.files[file.ok()?].executable {
        None
    } else if has_shebang {
        let help = format!("run `chmod +x {path}`, or name its interpreter in the command");
        Some((help, Detail::MakeExecutable(path.to_owned())))
    } else {
        let help = "name its interpreter in the command, or give it a `#!` line and `chmod +x`";
        Some((help.to_owned(), Detail::None))
    }
}
