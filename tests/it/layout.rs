//! The source keeps to the layout that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// Every folder of every crate's source, with the path of its module.
fn folders() -> Vec<(PathBuf, Vec<String>)> {
    let crates = entries(Path::new(".")).into_iter().chain([".".into()]);
    let sources = crates.map(|folder| (folder.join("src"), Vec::new()));
    let mut found: Vec<_> = sources
        .filter(|(src, _)| src.join("../Cargo.toml").exists())
        .collect();
    let mut next = 0;
    while let Some((folder, module)) = found.get(next).cloned() {
        for inner in entries(&folder).into_iter().filter(|entry| entry.is_dir()) {
            let module = [&module[..], &[name(&inner)]].concat();
            found.push((inner, module));
        }
        next += 1;
    }
    found
}

fn name(entry: &Path) -> String {
    entry.file_stem().unwrap().to_str().unwrap().to_owned()
}

/// The first name of each path that starts with `prefix`, in all the code of a file or a folder.
/// `super::` is the folder that holds the entry only at its own depth.
fn imports(entry: &Path, prefix: &str, depth: usize, found: &mut BTreeSet<String>) {
    for inner in entries(entry) {
        imports(
            &inner,
            prefix,
            depth + usize::from(!inner.ends_with("mod.rs")),
            found,
        );
    }
    let text = fs::read_to_string(entry).unwrap_or_default();
    let lines = text
        .split("#[cfg(test)]\nmod tests {")
        .next()
        .unwrap()
        .lines();
    let code: String = lines
        .filter(|line| !line.trim().starts_with("//"))
        .collect();
    for start in [prefix, &"super::".repeat(depth)] {
        for (at, _) in code
            .match_indices(start)
            .filter(|(at, _)| !code[..*at].ends_with("::"))
        {
            let rest = &code[at + start.len()..];
            let list = rest
                .strip_prefix('{')
                .map(|list| list.split(';').next().unwrap());
            let first = |path: &str| {
                let mut words = path
                    .trim()
                    .split(|c: char| !c.is_alphanumeric() && c != '_');
                words.next().unwrap().to_owned()
            };
            found.extend(
                list.map_or(vec![rest], |list| list.split(',').collect())
                    .into_iter()
                    .map(first),
            );
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut circles = Vec::new();
    for (folder, module) in folders() {
        let prefix: String = module
            .iter()
            .fold("crate::".into(), |path, name| path + name + "::");
        let mut graph = BTreeMap::<String, BTreeSet<String>>::new();
        for entry in entries(&folder) {
            imports(&entry, &prefix, 1, graph.entry(name(&entry)).or_default());
        }
        // What imports nothing that is left, or is imported by nothing, is in no circle.
        while let Some(free) = graph.keys().find(|&own| {
            !graph[own]
                .iter()
                .any(|other| other != own && graph.contains_key(other))
                || !graph
                    .iter()
                    .any(|(other, imports)| other != own && imports.contains(own))
        }) {
            graph.remove(&free.clone());
        }
        circles.extend((!graph.is_empty()).then(|| (folder, Vec::from_iter(graph.into_keys()))));
    }
    assert_eq!(circles, []);
}

#[test]
fn no_folder_is_crowded() {
    let folders = folders()
        .into_iter()
        .map(|(folder, _)| (entries(&folder).len(), folder));
    assert_eq!(Vec::from_iter(folders.filter(|(count, _)| *count > 16)), []);
}
