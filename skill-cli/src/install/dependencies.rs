//! Finds the skills that a project's dependencies ship. Nothing of theirs is built or run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use cargo_metadata::{Metadata, MetadataCommand, Package};
use include_skill::Loader;
use include_skill_compiler::Settings;
use include_skill_format::places::paths::{resolved, slashed};

use super::symposium::{Manifest, Place};
use crate::terminal;

pub(super) struct Dependency {
    pub(super) name: String,
    pub(super) version: String,
    /// The folder of its manifest.
    pub(super) root: PathBuf,
    pub(super) settings: Settings,
    /// Where its skills may be. It may have none, and yet have had some.
    pub(super) folders: Vec<PathBuf>,
}

/// The direct dependencies that `words` name, or all if they name none, and the crates that those
/// leave their skills to. A word that is a path of skills instead goes to `paths`.
pub(super) fn list(
    manifest: Option<&Path>,
    words: &[String],
    paths: &mut Vec<PathBuf>,
) -> anyhow::Result<Vec<Dependency>> {
    let mut command = MetadataCommand::new();
    if let Some(manifest) = manifest {
        command.manifest_path(manifest);
    }
    let metadata = command.exec().context("cannot list the dependencies")?;
    let direct = direct(&metadata);
    let mut pending = choose(&direct, words, paths)?;
    let (mut seen, mut found) = (BTreeSet::new(), Vec::new());
    while let Some(package) = pending.pop() {
        // Our own crate ships no skills, but a git or path dependency on it has our examples beside it.
        if package.name == "include-skill" || !seen.insert(&package.id) {
            continue;
        }
        let (dependency, others) = read(package, &direct);
        for other in others {
            let named = metadata
                .packages
                .iter()
                .filter(|package| is_named(package, &other));
            match named.max_by_key(|package| &package.version) {
                Some(package) => pending.push(package),
                None => pass_over(
                    package,
                    &format!("in the crate {other}; depend on it to install them"),
                ),
            }
        }
        found.push((&package.version, dependency));
    }
    // Of two versions of a crate the newer comes first, and so its skills are the ones installed.
    found.sort_by(|a, b| a.1.name.cmp(&b.1.name).then(b.0.cmp(a.0)));
    Ok(found
        .into_iter()
        .map(|(_, dependency)| dependency)
        .collect())
}

fn choose<'a>(
    direct: &[&'a Package],
    words: &[String],
    paths: &mut Vec<PathBuf>,
) -> anyhow::Result<Vec<&'a Package>> {
    let mut chosen = Vec::new();
    for word in words {
        let (path, count) = (Path::new(word), chosen.len());
        chosen.extend(direct.iter().filter(|package| is_named(package, word)));
        if chosen.len() > count {
            continue;
        }
        // `install --from-deps skills` means every dependency and that folder. A slip in a crate's
        // name must not come to mean the same.
        let is_bare = path.file_name() == Some(path.as_ref());
        let has_skills = || {
            Loader::lenient()
                .check_all(path)
                .iter()
                .any(|it| it.name().is_some())
        };
        if path.exists() && (!is_bare || (!path.join("Cargo.toml").exists() && has_skills())) {
            paths.push(path.to_owned());
            continue;
        }
        let names: BTreeSet<_> = direct.iter().map(|package| package.name.as_str()).collect();
        let choice = match Vec::from_iter(names).join(", ") {
            names if names.is_empty() => "the project has none".to_owned(),
            names => format!("choose from {names}"),
        };
        return Err(terminal::usage(format!(
            "no direct dependency is named {word:?}; {choice}"
        )));
    }
    Ok(if chosen.is_empty() {
        direct.to_vec()
    } else {
        chosen
    })
}

/// Also gives the names of the crates that hold skills for this one.
fn read(package: &Package, direct: &[&Package]) -> (Dependency, Vec<String>) {
    let root: PathBuf = package.manifest_path.with_file_name("").into();
    let settings = Settings::read(package.manifest_path.as_ref());
    let symposium = Manifest::read(&package.metadata).unwrap_or_else(|error| {
        let name = &package.name;
        terminal::note(&format!(
            "note: passed over `[package.metadata.symposium]` of {name}: {error}"
        ));
        Manifest::default()
    });
    let own = settings
        .folder()
        .filter(|_| settings.is_given() || symposium.keeps_default());
    let (mut folders, mut others) = (Vec::from_iter(own), Vec::new());
    for place in symposium.places(|name| direct.iter().any(|used| is_named(used, name))) {
        match place {
            Place::Folder(folder) => folders.push(root.join(folder)),
            Place::Crate(other) => others.push(other.to_owned()),
            Place::Other(source) => {
                pass_over(package, &format!("at {source}, which is not fetched"))
            }
        }
    }
    // A downloaded crate has no business naming other folders of this machine.
    if let Some(source) = &package.source {
        let mut checkouts = root.ancestors().filter(|_| source.repr.starts_with("git+"));
        let boundary = resolved(
            checkouts
                .find(|above| above.join(".git").exists())
                .unwrap_or(&root),
        );
        let (inside, outside) = folders
            .into_iter()
            .partition(|folder| resolved(folder).starts_with(&boundary));
        folders = inside;
        for folder in outside {
            pass_over(
                package,
                &format!(
                    "outside its package, in {:?}, which is not read",
                    slashed(&folder)
                ),
            );
        }
    }
    let dependency = Dependency {
        name: package.name.to_string(),
        version: package.version.to_string(),
        root,
        settings,
        folders,
    };
    (dependency, others)
}

fn pass_over(package: &Package, place: &str) {
    terminal::note(&format!("note: {} has skills {place}", package.name));
}

/// The direct dependencies, of any kind, of the packages that `cargo build` would build there.
fn direct(metadata: &Metadata) -> Vec<&Package> {
    let projects: BTreeSet<_> = if metadata.workspace_default_members.is_available() {
        metadata.workspace_default_members.iter().collect()
    } else {
        metadata.workspace_members.iter().collect()
    };
    let nodes = metadata.resolve.iter().flat_map(|resolve| &resolve.nodes);
    let direct: BTreeSet<_> = nodes
        .filter(|node| projects.contains(&node.id))
        .flat_map(|node| &node.dependencies)
        .collect();
    let packages = metadata.packages.iter();
    packages
        .filter(|package| direct.contains(&package.id))
        .collect()
}

fn is_named(package: &Package, name: &str) -> bool {
    package.name.replace('_', "-") == name.replace('_', "-")
}
