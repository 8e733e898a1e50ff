//! The checks that read the content of a skill's files. None of them fails a build by default.

mod anchors;
mod context;
mod damage;
mod documents;
mod evidence;
mod exposure;
mod fences;
mod links;
pub(super) mod mentions;
mod named;
mod unnamed;

use std::cell::RefCell;
use std::path::Path;

pub(super) use self::damage::link_target;
pub(super) use self::documents::{Document, SCANNED_BYTES, is_markdown, read};
use self::evidence::Evidence;
use self::links::Links;
use super::folder::{Content, File};
use crate::Diagnostic;
use crate::check::{Findings, Inventory};
use crate::levels::Levels;

/// A skill whose files are all known.
pub(super) struct Subject<'a> {
    /// As the caller wrote it.
    pub(super) folder: &'a Path,
    pub(super) name: &'a str,
    pub(super) files: &'a [File],
    pub(super) inventory: &'a Inventory<'a>,
    /// What [`has_outside`](Self::has_outside) was asked, and its answers.
    pub(super) probes: RefCell<Vec<(String, bool)>>,
}

impl Subject<'_> {
    /// Whether `folder` is a real one, and this path from it leads somewhere. No check looks at the
    /// disk in another way, or the cache would not know.
    fn has_outside(&self, path: String) -> bool {
        let mut files = self.files.iter().take(1);
        let is_there = files.all(|file| matches!(file.content, Content::Disk(_)))
            && self.folder.join(&path).exists()
            && self.folder.join("SKILL.md").is_file();
        self.probes.borrow_mut().push((path, is_there));
        is_there
    }
}

/// `documents` starts with `SKILL.md`. Reports on that to `findings`, and gives the diagnostics of the other files.
pub(super) fn check(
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
        if document.is_fixture() || !damage::check(document, skill, findings) {
            return;
        }
        if document.is_markdown {
            fences::check(document, findings);
            links.check(document, findings);
            named::check(&evidence, document, findings);
        }
    };
    check(&documents[0], findings);
    let mut diagnostics = Vec::new();
    for document in &documents[1..] {
        let mut findings = Findings::new(levels);
        check(document, &mut findings);
        let file = skill.folder.join(document.path);
        diagnostics.extend(findings.finish_in(skill.folder, &file, &document.text));
    }
    diagnostics
}
