//! The stages that check one skill, in their order.

use std::cell::RefCell;

use super::cache::{Cache, Entry};
use super::content::{self, Document, Subject};
use super::folder::Folder;
use super::options::Options;
use super::outcome::Outcome;
use super::{Report, commonmark, fields, frontmatter, hooks, split};
use crate::check::{self, Findings, Inventory, Tools};
use crate::levels::Levels;
use crate::lint::Lint;
use crate::{Skill, fields as readers, near};

const LIBRARIES: Tools = Tools {
    links: |text, _| commonmark::links(text),
    distance: strsim::osa_distance,
    same_text: near::same_text,
};

/// Checks a skill whose files have been listed.
pub(super) fn compile(
    folder: Folder,
    options: &Options,
    cache: Option<&Cache>,
    findings: Findings<'_>,
) -> Report {
    let levels = &options.levels;
    let texts = content::read(if folder.is_whole() {
        &folder.files
    } else {
        &[]
    });
    // What the walk has found would be one more input, and it seldom finds anything.
    let cache = cache.filter(|_| findings.is_empty());
    let entry = cache.map(|cache| cache.entry(&folder, &texts, options));
    let kept = entry.as_ref().and_then(Entry::read);
    let outcome = kept.unwrap_or_else(|| {
        let outcome = stages(&folder, texts, levels, findings);
        if let Some(entry) = entry {
            entry.write(&outcome);
        }
        outcome
    });
    let mut report = Report {
        path: folder.path.join("SKILL.md"),
        name: outcome.name,
        outline: outcome.outline,
        files: folder.files,
        diagnostics: outcome.diagnostics,
        levels: levels.clone(),
        beside: outcome.beside,
        matched: (outcome.complete && !folder.is_crate_root).then_some(folder.matched),
    };
    report.sort();
    report
}

fn stages(
    folder: &Folder,
    texts: Vec<Document<'_>>,
    levels: &Levels,
    mut findings: Findings<'_>,
) -> Outcome {
    let Folder {
        path,
        name: folder_name,
        source,
        files,
        left_out,
        complete,
        folders,
        is_crate_root,
        matched: _,
    } = folder;

    let sizes = files.iter().map(|file| (file.path.as_str(), file.size));
    let sizes: Vec<_> = sizes.collect();
    let source_size = source.as_ref().map_or(0, |bytes| bytes.len() as u64);
    // A walk that gave up has said so, and what it saw by then is a matter of chance.
    let complete = *complete && check::files(&sizes, source_size, &mut findings);
    let paths = sizes.iter().map(|(path, _)| *path).collect();
    let mut inventory = Inventory::new(paths, left_out, &LIBRARIES);
    inventory.folders.clone_from(folders);
    let inventory = complete.then_some(inventory);

    let (source, is_text) = split::decode(source.as_deref(), &mut findings);
    let sections = is_text
        .then(|| split::split(&source, &mut findings))
        .flatten();
    let tree = sections
        .as_ref()
        .and_then(|parts| frontmatter::read(&source, parts.frontmatter.clone(), &mut findings));
    let name = tree.as_ref().and_then(|tree| {
        let context = fields::Context {
            source: &source,
            // A crate's folder is named otherwise in each checkout, and `skill` names no skill.
            folder_name: folder_name
                .as_deref()
                .filter(|name| !is_crate_root && *name != "skill"),
        };
        hooks::check(tree, &source, files, inventory.as_ref(), &mut findings);
        fields::check(tree, &context, &mut findings)
    });
    if let Some(sections) = &sections {
        let declared = tree
            .as_ref()
            .and_then(|tree| readers::arguments(readers::field(tree.value(), "arguments")?));
        check::hidden_text(Lint::HiddenText, &source, &mut findings);
        check::body(
            &source,
            sections.body,
            &declared.unwrap_or_default(),
            inventory.as_ref(),
            &mut findings,
        );
    }

    let (mut elsewhere, mut probes) = (Vec::new(), Vec::new());
    if let Some((sections, inventory)) = sections.as_ref().zip(inventory.as_ref()) {
        let skill = Subject {
            folder: path,
            name: name.as_ref().map_or("", |(name, _)| name),
            files,
            inventory,
            probes: RefCell::default(),
        };
        let hooks = tree.as_ref().and_then(|tree| tree.get("hooks"));
        let hooks = hooks.map_or(0..0, |hooks| hooks.span.clone());
        let mut documents = texts;
        documents.insert(0, Document::manifest(&source, sections.body, hooks));
        elsewhere = content::check(&skill, &documents, levels, &mut findings);
        probes = skill.probes.into_inner();
    }

    let mut diagnostics = findings.finish(path, &source);
    diagnostics.append(&mut elsewhere);
    let beside = inventory.map(|files| files.beside.into_inner());
    let outline = sections.zip(tree).map(|(parts, tree)| {
        Skill::new(source, tree.packed, parts.body, Vec::new(), String::new())
    });
    Outcome {
        name,
        outline,
        diagnostics,
        beside: beside.unwrap_or_default(),
        probes,
        complete,
    }
}
