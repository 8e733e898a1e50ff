//! The checks that read the content of a skill's files. None of them fails a build by default.

mod anchors;
pub(crate) mod context;
mod damage;
pub(crate) mod documents;
mod evidence;
mod exposure;
mod fences;
mod homes;
mod links;
pub(crate) mod mentions;
mod named;
mod others;
mod page;
mod spellings;
mod unnamed;

use std::path::Path;

pub(crate) use self::damage::link_target;
pub(crate) use self::documents::{Document, SCANNED_BYTES, is_markdown, read, text_of};
use self::evidence::Evidence;
use self::links::Links;
use crate::libraries::sink;
use crate::{Content, File};
use include_skill_format::Diagnostic;
use include_skill_format::check::{Findings, Inventory};
use include_skill_format::lint::Levels;

/// A skill whose files are all known.
pub(crate) struct Subject<'a> {
    /// As the caller wrote it.
    pub(crate) folder: &'a Path,
    pub(crate) name: &'a str,
    pub(crate) files: &'a [File],
    pub(crate) inventory: &'a Inventory<'a>,
}

impl Subject<'_> {
    /// Whether `folder` is a real one, and this path from it leads somewhere.
    fn has_outside(&self, path: String) -> bool {
        let mut files = self.files.iter().take(1);
        files.all(|file| matches!(file.content, Content::Disk(_)))
            && self.folder.join(&path).exists()
            && self.folder.join("SKILL.md").is_file()
    }
}

/// `documents` starts with `SKILL.md`. Reports on that to `findings`, and gives the diagnostics of the other files.
pub(crate) fn check(
    skill: &Subject<'_>,
    documents: &[Document<'_>],
    levels: &Levels,
    findings: &mut Findings<'_>,
) -> Vec<Diagnostic> {
    damage::windows_names(skill.files, findings);
    unnamed::check(skill, documents, findings);
    let links = Links::new(skill.inventory, documents);
    let evidence = Evidence::new(skill, documents);
    let check = |document: &Document<'_>, findings: &mut Findings<'_>| {
        exposure::check(document, findings);
        homes::check(document, skill.name, levels, findings);
        if document.is_fixture() || !damage::check(document, skill, findings) {
            return;
        }
        if document.is_markdown {
            fences::check(document, findings);
            links.check(document, findings);
            named::check(&evidence, document, levels, findings);
        }
    };
    check(&documents[0], findings);
    let mut diagnostics = Vec::new();
    for document in &documents[1..] {
        let mut findings = sink(levels);
        check(document, &mut findings);
        let file = skill.folder.join(document.path);
        diagnostics.extend(findings.finish_in(skill.folder, &file, &document.text));
    }
    diagnostics
}
