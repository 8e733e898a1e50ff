//! The links of every Markdown file, and the anchors that they lead to.
//!
//! The files that `SKILL.md` links to are judged in `check`, by stricter lints.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use include_skill_format::check::{self, Findings, Inventory, extension};
use include_skill_format::diagnostic::Detail;
use include_skill_format::lint::Lint;
use include_skill_format::places::paths::normalise;
use include_skill_format::sort;

use super::documents::Document;
use super::{anchors, fences};
use crate::libraries::commonmark;
use crate::libraries::nearest;

pub(super) struct Links<'a> {
    files: &'a Inventory<'a>,
    /// Sorted by path.
    pages: Vec<Page<'a>>,
}

/// A Markdown file, with its anchors once they are asked for.
struct Page<'a> {
    document: &'a Document<'a>,
    quick: OnceCell<BTreeSet<String>>,
    all: OnceCell<BTreeSet<String>>,
    lines: OnceCell<BTreeMap<String, usize>>,
}

enum Fault<'a> {
    /// With the path from the skill's folder.
    Missing(String),
    /// Likewise.
    Outside(String),
    Anchor(&'a Page<'a>, String),
}

impl<'a> Links<'a> {
    pub(super) fn new(files: &'a Inventory<'a>, documents: &'a [Document<'a>]) -> Self {
        let is_page =
            |document: &&Document<'_>| document.is_markdown && document.bad_byte.is_none();
        let page = |document| Page {
            document,
            quick: OnceCell::new(),
            all: OnceCell::new(),
            lines: OnceCell::new(),
        };
        let mut pages: Vec<Page<'_>> = documents.iter().filter(is_page).map(page).collect();
        sort::by(&mut pages, |a, b| a.document.path.cmp(b.document.path));
        Self { files, pages }
    }

    pub(super) fn check(&self, document: &Document<'_>, findings: &mut Findings<'_>) {
        let body = &document.text[document.body..];
        // Parsing is most of what a check costs, and it can only rule candidates out.
        let is_suspect = |(_, target): &check::Link| self.fault(document, target).is_some();
        if !check::link_candidates(body).iter().any(is_suspect) {
            return;
        }
        // A block that was ended early leaves the rest of a sample as prose, with the sample's links.
        let is_sample =
            document.is_template() || document.is_history() || fences::is_nested(document);
        for (span, target) in commonmark::links(body) {
            let span = document.body + span.start..document.body + span.end;
            match self.fault(document, &target) {
                Some(Fault::Missing(path)) => {
                    self.missing(document, span, (&target, &path), is_sample, findings)
                }
                Some(Fault::Outside(path)) => {
                    let message = format!("the link to `{target}` leaves the skill's folder");
                    let help = "move the file into the skill, or link to a URL";
                    let detail = self.files.note_outside(path);
                    findings.add_with(Lint::EscapingLink, span.into(), &message, help, detail);
                }
                Some(Fault::Anchor(..)) if is_permalink(&document.text[..span.start], &target) => {}
                Some(Fault::Anchor(page, anchor)) => {
                    self.dead_anchor(page, &anchor, span, findings)
                }
                None => {}
            }
        }
    }

    fn fault(&self, document: &Document<'_>, target: &str) -> Option<Fault<'_>> {
        let (address, anchor) = target.split_once('#').unwrap_or((target, ""));
        let written = address
            .split('?')
            .next()
            .filter(|path| check::is_relative(path))?;
        let written = check::percent_decode(written);
        if check::is_pattern(&written) {
            return None;
        }
        if written.is_empty() {
            return self.anchor_fault(document.path, anchor);
        }
        // A model is told that paths start at the skill's folder, so that reading works too.
        let from_here = format!("{}{written}", document.folder());
        let readings = [normalise(&from_here), normalise(&written)];
        if let Some(path) = readings
            .iter()
            .flatten()
            .find(|path| !self.files.lacks(path))
        {
            return self.anchor_fault(path, anchor);
        }
        let is_file = extension(&written).is_some();
        let [from_folder, from_skill] = readings;
        // In `references/a.md`, the link `references/b.md` does not mean `references/references/b.md`.
        let has_folder = |path: &str| {
            path.rsplit_once('/')
                .is_some_and(|(up, _)| self.files.has_folder(up))
        };
        let from_folder = match (from_folder, from_skill) {
            (Some(near), Some(far))
                if !has_folder(&near)
                    && (has_folder(&far) || far.starts_with(document.folder())) =>
            {
                Some(far)
            }
            (near, _) => near,
        };
        match from_folder {
            None if document.is_manifest() || document.is_template() => None,
            None => Some(Fault::Outside(from_here)),
            Some(_) if document.is_manifest() && is_file => None,
            Some(path) => (is_file || written.ends_with('/')).then_some(Fault::Missing(path)),
        }
    }

    fn anchor_fault(&self, path: &str, anchor: &str) -> Option<Fault<'_>> {
        if anchor.is_empty() {
            return None;
        }
        let index = self
            .pages
            .binary_search_by(|page| page.document.path.cmp(path));
        let page = &self.pages[index.ok()?];
        let anchor = anchors::comparable(&check::percent_decode(anchor));
        // GitHub's own anchors, and what other tools put after a `#`.
        let is_line = anchor
            .strip_prefix('l')
            .is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()));
        let is_other = anchor == "top"
            || is_line
            || anchor.contains([':', '/', '='])
            || anchor.ends_with(".md");
        let is_there = is_other
            || check::is_pattern(&anchor)
            || page.document.text.is_empty()
            || page
                .quick
                .get_or_init(|| anchors::quick(page.document))
                .contains(&anchor)
            || page.anchors().contains(&anchor);
        (!is_there).then_some(Fault::Anchor(page, anchor))
    }

    fn missing(
        &self,
        document: &Document<'_>,
        span: Range<usize>,
        (target, path): (&str, &str),
        is_sample: bool,
        findings: &mut Findings<'_>,
    ) {
        let fix = self.files.respell(&document.text, span.clone(), path);
        if is_sample && !matches!(fix, Detail::Replace(..)) {
            return;
        }
        let written = target.split(['#', '?']).next().unwrap_or(target);
        let message = format!("the link to `{written}` leads to no file of the skill");
        let help = self.files.help(path);
        findings.add_with(Lint::BrokenLink, span.into(), &message, &help, fix);
    }

    fn dead_anchor(
        &self,
        page: &Page<'_>,
        anchor: &str,
        span: Range<usize>,
        findings: &mut Findings<'_>,
    ) {
        let anchors = || page.anchors().iter().map(String::as_str);
        let cause = || {
            let lines = page.lines.get_or_init(|| anchors::lines(page.document));
            if let Some(line) = lines.get(anchor) {
                return Some(format!(
                    "line {line} there is inside a fenced block; check the fences above it"
                ));
            }
            let longer = || anchors().find(|own| own.contains(anchor));
            let near = nearest(anchor, anchors()).or_else(longer)?;
            Some(format!("did you mean `#{near}`?"))
        };
        let help = self.files.affords_suggestion().then(cause).flatten();
        let help = help.unwrap_or_else(|| "add the heading, or correct the anchor".to_owned());
        let message = format!("`{}` has no heading for `#{anchor}`", page.document.path);
        findings.add(Lint::DeadAnchor, span, &message, &help);
    }
}

/// Whether a link, which `before` leads up to, is what a web page that was saved had for linking to a
/// place in itself: one in a heading, or one with no words.
fn is_permalink(before: &str, target: &str) -> bool {
    let start = before
        .bytes()
        .rev()
        .take(256)
        .position(|byte| byte == b'\n');
    let is_heading = start.is_some_and(|length| before[before.len() - length..].starts_with('#'));
    let is_wordless = ["[#](", "[¶](", "[]("]
        .iter()
        .any(|label| before.ends_with(label));
    target.starts_with('#') && (is_heading || is_wordless)
}

impl Page<'_> {
    fn anchors(&self) -> &BTreeSet<String> {
        self.all.get_or_init(|| anchors::all(self.document))
    }
}
