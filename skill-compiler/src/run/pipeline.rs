//! The stages that check one skill, in their order.

use std::collections::BTreeSet;

use include_skill_format::check::{self, Findings, Inventory};
use include_skill_format::lint::Lint;
use include_skill_format::places::siblings;
use include_skill_format::{Contents, fields as readers};

use crate::content::{self, Document, Subject};
use crate::frontmatter::{self, fields, hooks, split};
use crate::libraries::LIBRARIES;
use crate::source::folder::Folder;
use crate::{Checked, Options, evals, targets, usage};

/// Checks a skill whose files have been listed.
pub(super) fn compile(folder: Folder, options: &Options, mut findings: Findings<'_>) -> Checked {
    let levels = &options.levels;
    let Folder {
        path,
        name: folder_name,
        source,
        files,
        left_out,
        complete,
        folders,
        is_crate_root,
        matched,
    } = folder;

    let sizes = files.iter().map(|file| (file.path.as_str(), file.size));
    let sizes: Vec<_> = sizes.collect();
    let source_size = source.as_ref().map_or(0, |bytes| bytes.len() as u64);
    // A walk that gave up has said so, and what it saw by then is a matter of chance.
    let complete = complete && check::files(&sizes, source_size, &mut findings);
    let paths = sizes.iter().map(|(path, _)| *path).collect();
    let mut inventory = Inventory::new(paths, &left_out, &LIBRARIES);
    inventory.folders = folders;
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
        hooks::check(tree, &source, &files, inventory.as_ref(), &mut findings);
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

    let (mut elsewhere, mut named) = (Vec::new(), BTreeSet::new());
    let mut referrals = Vec::new();
    if let Some((sections, inventory)) = sections.as_ref().zip(inventory.as_ref()) {
        let skill = Subject {
            folder: &path,
            name: name.as_ref().map_or("", |(name, _)| name),
            files: &files,
            inventory,
        };
        let hooks = tree.as_ref().and_then(|tree| tree.get("hooks"));
        let hooks = hooks.map_or(0..0, |hooks| hooks.span.clone());
        let mut documents = content::read(&files);
        documents.insert(0, Document::manifest(&source, sections.body, hooks));
        elsewhere = content::check(&skill, &documents, levels, &mut findings);
        let skill = usage::Subject {
            folder: &path,
            name: skill.name,
            inventory,
            tree: tree.as_ref(),
            options,
        };
        usage::check(&skill, &documents, &mut findings, &mut elsewhere);
        referrals = usage::referrals::find(skill.name, &documents);
        for document in &documents {
            siblings::add_named(&document.text, &mut named);
        }
    }

    let mut diagnostics = findings.finish(&path, &source);
    diagnostics.append(&mut elsewhere);
    let beside = inventory.map(|files| files.beside.into_inner());
    let outline = sections.zip(tree);
    let mut checked = Checked {
        path: path.join("SKILL.md"),
        name,
        outline: outline
            .map(|(parts, tree)| Contents::new(source, tree.packed, parts.body, Vec::new())),
        files,
        diagnostics,
        baseline: None,
        plugin: None,
        levels: levels.clone(),
        has_targets: !options.targets.is_empty(),
        beside: beside.unwrap_or_default(),
        named,
        referrals,
        matched: (complete && !is_crate_root).then_some(matched),
    };
    checked.sort();
    evals::check(&mut checked);
    targets::check(&mut checked, &options.targets);
    checked
}
