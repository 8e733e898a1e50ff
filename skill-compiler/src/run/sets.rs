//! The checks that need more than one skill: siblings, copies, and globs that no skill meets.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use include_skill_format::check::sibling_path;
use include_skill_format::diagnostic::{Detail, parts_mut};
use include_skill_format::lint::{Levels, Lint};
use include_skill_format::places::paths::{absolute, or_here, slashed};
use include_skill_format::sort;
use include_skill_format::text::printable;

use crate::Checked;
use crate::source::filter::{self, Filter};

pub(super) fn nothing_found(root: &Path, levels: &Levels) -> Checked {
    let message = format!("there is no `SKILL.md` under `{}`", slashed(or_here(root)));
    let help = "add a skill, or correct the path";
    Checked::failure(root, levels, Lint::SkillNotFound, &message, help)
}

/// Keeps one of the equal copies of a skill, and reports different skills that share a name, unless
/// their plugins tell them apart.
pub(super) fn distinct(mut reports: Vec<Checked>) -> Vec<Checked> {
    // An installed copy is in a hidden folder, and its source is the one to keep.
    let hidden_folders = |report: &Checked| {
        let names = report.path.iter();
        let hidden = names.filter(|name| name.as_encoded_bytes().starts_with(b"."));
        hidden.count()
    };
    let depths: Vec<usize> = reports.iter().map(hidden_folders).collect();
    let (mut owners, mut is_copy) = (BTreeMap::new(), vec![false; reports.len()]);
    for index in sort::order(reports.len(), &|a, b| depths[a].cmp(&depths[b])) {
        let Some(name) = reports[index].name().map(str::to_owned) else {
            continue;
        };
        let plugin = reports[index].plugin.as_deref().unwrap_or(Path::new(""));
        let (report, in_plugin) = (&reports[index], format!("{}/{name}", slashed(plugin)));
        let anywhere = *owners.entry(name.clone()).or_insert(index);
        let rival = *owners.entry(in_plugin).or_insert(index);
        let original = if rival == index { anywhere } else { rival };
        if original != index && reports[original].has_same_files(report) {
            is_copy[index] = report.says_no_more_than(&reports[original]);
        } else if rival != index {
            let (first, second) = (slashed(&reports[rival].path), slashed(&report.path));
            let message = format!("`{first}` and `{second}` are both named `{name}`");
            reports[index].clash(&message);
        }
    }
    let mut is_copy = is_copy.into_iter();
    reports.retain(|_| is_copy.next() != Some(true));
    reports
}

/// Records the siblings of each skill, and takes back the findings for those links whose targets
/// are in the set.
pub(super) fn link_siblings(reports: &mut [Checked], is_on_disk: bool) {
    let folder = |report: &Checked| match is_on_disk {
        true => absolute(report.folder()),
        false => report.folder().to_owned(),
    };
    let mut set: BTreeMap<PathBuf, usize> = BTreeMap::new();
    for (index, report) in reports.iter().enumerate() {
        if report.name.is_some() {
            set.insert(folder(report), index);
        }
    }
    for index in 0..reports.len() {
        if reports[index].beside.is_empty() && reports[index].named.is_empty() {
            continue;
        }
        let (own, mut names) = (folder(&reports[index]), BTreeSet::new());
        // The links to siblings that are sound, and the help for each of the others.
        let (mut sound, mut helps) = (BTreeSet::new(), BTreeMap::new());
        let mut paths = std::mem::take(&mut reports[index].beside);
        paths.append(&mut reports[index].named);
        for path in paths {
            let (name, file) = path.split_once('/').unwrap_or((&path, ""));
            let sibling = own.with_file_name(name);
            let verdict = if let Some(&at) = set.get(&sibling) {
                names.extend(
                    reports[at]
                        .name()
                        .filter(|_| at != index)
                        .map(str::to_owned),
                );
                (!reports[at].holds(file)).then(|| format!("the skill `{name}` has no `{file}`"))
            } else if is_on_disk && sibling.join("SKILL.md").is_file() {
                names.insert(name.to_owned());
                Some(format!(
                    "`{name}` is a skill beside this one; name the folder that holds both, so that \
                     they travel together"
                ))
            } else {
                continue;
            };
            match verdict {
                Some(help) => drop(helps.insert(path, help)),
                None => drop(sound.insert(path)),
            }
        }
        let report = &mut reports[index];
        report.diagnostics.retain_mut(|diagnostic| {
            let diagnostic = parts_mut(diagnostic);
            let Detail::Outside(path) = &diagnostic.detail else {
                return true;
            };
            let path = sibling_path(path).unwrap_or_default();
            if let Some(help) = helps.get(&path) {
                diagnostic.help = printable(help);
            }
            !sound.contains(&path)
        });
        if let Some(outline) = report.outline.as_mut().filter(|_| !names.is_empty()) {
            outline.set_dependencies(&Vec::from_iter(names.iter().map(String::as_str)));
        }
    }
}

/// Reports the caller's own globs that match nothing in any of the skills.
pub(super) fn unused_globs(reports: &mut [Checked], filter: &Filter) {
    for (key, glob) in filter.globs() {
        if is_unused(key, &glob.text, reports.iter()) {
            let (message, help) = unused_glob(key, &glob.text, reports.iter());
            let file = reports[0].folder().to_owned();
            reports[0].add(Lint::UnusedGlob, &file, &message, &help);
        }
    }
}

pub(super) fn is_unused<'a>(
    key: &str,
    glob: &str,
    mut reports: impl Iterator<Item = &'a Checked>,
) -> bool {
    // Junk and secrets are on one machine and not on the next, so naming them is a precaution.
    let mut names = glob.split('/').map(|name| name.replace('*', "x"));
    let is_left_out =
        |name: String| [true, false].map(|kind| filter::by_name(&name, kind)) != [None; 2];
    let has_met = |report: &Checked| report.matched.as_ref().is_none_or(|met| met.contains(glob));
    !((key == "exclude" && names.any(is_left_out)) || reports.any(has_met))
}

/// The message and the help.
pub(super) fn unused_glob<'a>(
    key: &str,
    glob: &str,
    reports: impl Iterator<Item = &'a Checked>,
) -> (String, String) {
    let deep = format!("**/{glob}");
    let pattern = filter::Selector::new(&deep).ok();
    let mut files = reports.flat_map(|report| &report.files);
    let is_deeper = |pattern: filter::Selector| {
        files.any(|file| {
            Path::new(&file.path)
                .ancestors()
                .any(|path| pattern.matches_path(path))
        })
    };
    let help = match key {
        "skip" => "name a skill's folder, or remove the glob".to_owned(),
        _ if pattern.is_some_and(is_deeper) => format!("to match in any folder, write {deep:?}"),
        _ => "a glob starts at each skill's folder; correct it, or remove it".to_owned(),
    };
    (format!("the `{key}` glob {glob:?} matches nothing"), help)
}
