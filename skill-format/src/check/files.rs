//! The rules for a skill's list of files.

use super::Findings;
use crate::lint::Lint;
use crate::{Resource, sort};

/// The most files in a skill.
pub const FILES: usize = 10_000;
/// The most bytes in a skill.
pub const BYTES: u64 = 256 << 20;
const MANY_FILES: usize = 512;
const MANY_BYTES: u64 = 16 << 20;

/// Checks the resources, given by path and size and sorted by path. Returns whether they are
/// within the limits. SKILL.md counts towards those too.
#[inline]
pub fn files(files: &[(&str, u64)], source_size: u64, findings: &mut Findings<'_>) -> bool {
    let count = files.len() + 1;
    let bytes = files
        .iter()
        .fold(source_size, |sum, (_, size)| sum.saturating_add(*size));
    let (lint, message) = if count > FILES {
        (
            Lint::LimitExceeded,
            "the skill has more than 10,000 files, which is the limit".to_owned(),
        )
    } else if bytes > BYTES {
        (
            Lint::LimitExceeded,
            "the skill is larger than 256 MiB, which is the limit".to_owned(),
        )
    } else {
        (
            Lint::LargeSkill,
            format!("the skill has {count} files and {}", size_text(bytes)),
        )
    };
    if count > MANY_FILES || bytes > MANY_BYTES {
        let help = if count <= FILES && bytes > MANY_BYTES {
            largest(files)
        } else {
            fullest(files)
        };
        findings.add(
            lint,
            "",
            &message,
            &format!("leave files out with `exclude`; {help}"),
        );
    }
    if lint == Lint::LimitExceeded {
        return false;
    }
    case_collisions(files, findings);
    for (path, _) in files
        .iter()
        .filter(|(path, _)| path.rsplit('/').next() == Some("Cargo.toml"))
    {
        let message = format!("`cargo package` would drop the folder that holds `{path}`");
        findings.add(
            Lint::NestedManifest,
            *path,
            &message,
            &format!("rename it to `{path}.template`"),
        );
    }
    true
}

#[inline]
fn largest(files: &[(&str, u64)]) -> String {
    let mut files = files.to_vec();
    sort::by(&mut files, |a, b| b.1.cmp(&a.1));
    let listed = files
        .iter()
        .take(3)
        .map(|(path, size)| format!("`{path}` ({})", size_text(*size)));
    let listed: Vec<String> = listed.collect();
    format!("the largest are {}", listed.join(", "))
}

#[inline]
fn fullest(files: &[(&str, u64)]) -> String {
    let mut files = files.to_vec();
    for (path, _) in &mut files {
        *path = path.split_once('/').map_or(".", |(top, _)| top);
    }
    sort::by(&mut files, |a, b| a.0.cmp(b.0));
    let folders = files.chunk_by(|a, b| a.0 == b.0);
    let most = folders
        .max_by_key(|folder| folder.len())
        .unwrap_or_default();
    let folder = most.first().map_or(".", |file| file.0);
    format!("{} of them are in `{folder}/`", most.len())
}

#[inline]
fn size_text(bytes: u64) -> String {
    match bytes {
        ..0x400 => format!("{bytes} B"),
        0x400..0x10_0000 => format!("{} KiB", bytes >> 10),
        _ => format!("{} MiB", bytes >> 20),
    }
}

#[inline]
fn case_collisions(files: &[(&str, u64)], findings: &mut Findings<'_>) {
    // Each file and folder: the folder that holds it with its name in lower case, and its path.
    let mut entries = vec![(("", "skill.md".to_owned()), "SKILL.md")];
    let mut previous = "";
    for &(file, _) in files {
        let ends = file
            .match_indices('/')
            .map(|(end, _)| end)
            .chain([file.len()]);
        // The paths are sorted, so a folder is new unless the previous file was in it.
        let is_new = |&end: &usize| {
            file.get(..=end)
                .is_none_or(|folder| !previous.starts_with(folder))
        };
        for path in ends.filter(is_new).map(|end| &file[..end]) {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            entries.push(((folder, name.to_lowercase()), path));
        }
        previous = file;
    }
    sort::by(&mut entries, |a, b| a.0.cmp(&b.0));
    for alike in entries.chunk_by(|a, b| a.0 == b.0) {
        let first = alike[0].1;
        for &(_, path) in alike.iter().filter(|(_, path)| *path != first) {
            let message = format!("`{path}` and `{first}` differ only by letter case");
            let help = "rename one: they are the same path on Windows and macOS";
            findings.add(Lint::CaseCollision, path, &message, help);
        }
    }
}

/// Sorts files that came from memory, and drops those whose path no folder could hold.
#[inline]
pub fn paths(files: &mut Vec<Resource>, findings: &mut Findings<'_>) {
    let mut refuse = |path: &str, fault: &str, help: &str| {
        findings.add(
            Lint::UnreadableFile,
            "",
            &format!("the path `{path}` {fault}"),
            help,
        );
    };
    sort::by(files, |a, b| a.path().cmp(b.path()));
    files.retain(|file| {
        let is_name = |name: &str| !matches!(name, "" | "." | "..") && !name.contains(['\\', '\0']);
        let valid = file.path().split('/').all(is_name);
        if !valid {
            let help =
                "write a relative path with `/` and without `.` or `..`, such as `scripts/run.sh`";
            refuse(file.path(), "is not a plain path inside the skill", help);
        }
        valid
    });
    for (index, file) in files.iter().enumerate() {
        let folder = format!("{}/", file.path());
        let inside = files.get(files.partition_point(|other| other.path() < folder.as_str()));
        if files
            .get(index + 1)
            .is_some_and(|next| next.path() == file.path())
        {
            refuse(file.path(), "is given twice", "keep one of the files");
        } else if inside.is_some_and(|other| other.path().starts_with(&folder)) {
            refuse(
                file.path(),
                "is both a file and a folder",
                "rename one of them",
            );
        }
    }
}
