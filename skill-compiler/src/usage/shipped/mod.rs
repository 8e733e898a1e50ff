//! The scripts, data and leftovers that ship with a skill, and fail where it is used.

mod codex;
mod data;
mod leftovers;
mod scripts;

use include_skill_format::check::{Findings, extension};
use include_skill_format::lint::Lint;

pub use self::scripts::{Language, scripts};
use super::Subject;
use crate::content::documents::Document;
use crate::targets::{Target, place};

pub(super) fn check(
    skill: &Subject<'_>,
    documents: &[Document<'_>],
    document: &Document<'_>,
    findings: &mut Findings<'_>,
) {
    if document.is_markdown {
        leftovers::check(document, findings);
    } else {
        scripts::module_type(skill, documents, document, findings);
        data::check(document, findings);
        codex::check(skill, document, findings);
    }
    if document.is_manifest() {
        archives(skill, findings);
        maintainer_notes(documents, findings);
    }
}

fn archives(skill: &Subject<'_>, findings: &mut Findings<'_>) {
    let mut targets = skill.options.targets.iter();
    let Some(target) = targets.find(|it| matches!(it, Target::Claude | Target::Plugin)) else {
        return;
    };
    for path in &skill.inventory.paths {
        if extension(path).is_some_and(|kind| kind.eq_ignore_ascii_case("zip")) {
            let message = format!("an upload for {} may not hold another zip", place(*target));
            let help = "unpack it, or leave it out with `exclude`";
            findings.add(Lint::NestedArchive, *path, &message, help);
        }
    }
}

fn maintainer_notes(documents: &[Document<'_>], findings: &mut Findings<'_>) {
    if !findings.wants(Lint::MaintainerNotes) {
        return;
    }
    for name in ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "CLAUDE.local.md"] {
        let is_named = |it: &Document<'_>| it.is_instructions() && it.text.contains(name);
        let is_note =
            |it: &&Document<'_>| it.name() == name && !it.is_template() && !it.is_fixture();
        let mut notes = documents.iter().filter(is_note).peekable();
        if notes.peek().is_some() && !documents.iter().any(is_named) {
            for note in notes {
                let message = format!("`{}` ships with the skill, and nothing names it", note.path);
                let help = "if it is for the skill's maintainers, leave it out with `exclude`";
                findings.add(Lint::MaintainerNotes, note.path, &message, help);
            }
        }
    }
}
