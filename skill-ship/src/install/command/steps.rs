//! What the verbs do to one folder, and the lines that tell of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_skill_disk::Sources;
use include_skill_format::places::paths::{resolved, slashed};
use serde_json::json;

use super::destination::note;
use crate::install::origin::holds_skill;
use crate::install::record::Record;
use crate::install::{Installer, Status};
use crate::{Error, Skill};

/// How `status` prints.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// One object a line, one line a copy
    Json,
}

/// A copy's status, and the line that tells of it.
pub fn status(
    installer: &Installer,
    skill: &Skill,
    format: Format,
) -> Result<(Status, String), Error> {
    let status = installer.status(skill)?;
    let line = match format {
        Format::Text => line(&status.to_string(), installer, skill.name()),
        Format::Json => json!({
            "name": skill.name(),
            "status": status.to_string(),
            "path": slashed(&path(installer, skill.name())),
            "source": installer.source,
        })
        .to_string(),
    };
    Ok((status, line))
}

/// Installs, and gives the line that tells of it.
pub fn install(installer: &Installer, skill: &Skill) -> Result<String, Error> {
    let done = match installer.install(skill)? {
        Status::Missing => "installed",
        Status::Current => "current",
        Status::Outdated => "updated",
        Status::Edited | Status::Foreign => "replaced",
    };
    Ok(line(done, installer, skill.name()))
}

/// Uninstalls, and gives the line that tells of it.
pub fn uninstall(installer: &Installer, name: &str) -> Result<String, Error> {
    let was_there = installer.uninstall(name)?;
    let done = if was_there { "removed" } else { "missing" };
    Ok(line(done, installer, name))
}

/// Has the record say which folder the skill was read from, as it has no source to be pruned by.
///
/// The path is relative, so that it holds in every checkout of a project.
pub fn read_from(mut installer: Installer, folder: &Path) -> Installer {
    let origin = pathdiff::diff_paths(resolved(folder), resolved(installer.folder()));
    installer.origin = origin.as_deref().map(slashed);
    installer
}

/// Keeps the installer away from what the command has read.
pub fn apart_from(mut installer: Installer, sources: &Arc<Sources>) -> Installer {
    installer.sources = Arc::clone(sources);
    installer
}

/// Whether anything is recorded as installed in this folder.
pub fn has_copies(skills: &Path) -> bool {
    Record::names(skills).is_ok_and(|names| !names.is_empty())
}

/// Whether `folder` is a recorded copy in `skills`, a path with no links in it.
pub fn is_copy(skills: &Path, folder: &Path) -> bool {
    let folder = resolved(folder);
    let has_record = |name: &str| Record::path(skills, name).exists();
    folder.parent() == Some(skills)
        && folder
            .file_name()
            .and_then(|name| name.to_str())
            .is_some_and(has_record)
}

/// Names the copies of skills that the source no longer has. With `prune`, removes the unedited
/// ones, and gives a line for each.
///
/// An installer with no source looks only at copies that came from under one of `paths`. Their skill
/// must be gone, or be one of those that were `read`: a search passes over some folders.
pub fn sweep(
    installer: &Installer,
    paths: &[PathBuf],
    read: &[&Path],
    is_offered: impl Fn(&str) -> bool,
    prune: bool,
) -> Result<Vec<String>, Error> {
    let roots: Vec<_> = paths.iter().map(|path| resolved(path)).collect();
    let read: BTreeSet<_> = read.iter().map(|folder| resolved(folder)).collect();
    let is_gone = |origin: PathBuf| {
        roots.iter().any(|root| origin.starts_with(root))
            && (!holds_skill(&origin) || read.contains(&resolved(&origin)))
    };
    let is_dropped = |name: &str, record: &Record| {
        !is_offered(name)
            && (record.source.is_some() || installer.origin_of(record).is_some_and(is_gone))
    };
    let mut lines = Vec::new();
    for leftover in installer.leftovers(&is_dropped, prune)? {
        if leftover.was_removed {
            lines.push(line("removed", installer, &leftover.name));
            continue;
        }
        let outcome = match leftover.is_edited {
            true => "it was edited, so it stays",
            false => "`install --prune` removes it",
        };
        let path = path(installer, &leftover.name);
        note(&format!(
            "{:?} was renamed or dropped by its source; {outcome}",
            slashed(&path)
        ));
    }
    Ok(lines)
}

fn path(installer: &Installer, name: &str) -> PathBuf {
    let folder = installer.folder();
    folder.strip_prefix(".").unwrap_or(folder).join(name)
}

fn line(word: &str, installer: &Installer, name: &str) -> String {
    format!("{word:<9}  {}", slashed(&path(installer, name)))
}
