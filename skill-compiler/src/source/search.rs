//! Finds the skills under a folder.

use std::collections::{BTreeSet, VecDeque};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use include_skill_format::places::junk::{self, CACHE_TAG};
use include_skill_format::places::paths::or_here;
use include_skill_format::sort;

use super::locate::{dangling, exact_path};
use crate::content::link_target;

pub(crate) const ENTRIES: usize = 200_000;

#[derive(Default)]
pub(crate) struct Found {
    /// The folders to compile, sorted.
    pub(crate) skills: Vec<PathBuf>,
    /// The files that were meant to be a `SKILL.md`.
    pub(crate) misnamed: Vec<PathBuf>,
    /// The files that were links to skills before they were checked out as text.
    pub(crate) flattened: Vec<PathBuf>,
}

/// What is under a folder, or `None` past the limit.
///
/// A folder that cannot be read, or that holds `skill.md` in the wrong case, is among the skills,
/// so that compiling it says what is wrong.
pub(crate) fn search(root: &Path) -> Option<Found> {
    let (mut found, mut misnamed, mut flattened) = (Vec::new(), Vec::new(), Vec::new());
    let mut seen = BTreeSet::new();
    let mut budget = ENTRIES;
    // Links wait at the back, so a skill that is also linked is found once, by its own name.
    let mut pending = VecDeque::from([(root.to_owned(), None)]);
    while let Some((folder, real)) = pending.pop_front() {
        let listing = real
            .map_or_else(|| exact_path(&folder), Ok)
            .and_then(|real: PathBuf| {
                let entries = fs::read_dir(or_here(&folder))?.take(budget + 1);
                Ok((entries.collect::<io::Result<Vec<_>>>()?, real))
            });
        let Ok((mut entries, real)) = listing else {
            // A repository has dangling links of its own, far from where skills are kept.
            let is_among_skills = |home: &Path| {
                home == root
                    || home.ends_with("skills")
                    || found
                        .iter()
                        .any(|skill: &PathBuf| skill.parent() == Some(home))
            };
            if folder == root
                || dangling(&folder).is_none()
                || folder.parent().is_none_or(is_among_skills)
            {
                found.push(folder);
            }
            continue;
        };
        budget = budget.checked_sub(entries.len())?;
        let holds = |name: &str| {
            entries
                .iter()
                .any(|entry| entry.file_name().eq_ignore_ascii_case(name))
        };
        if !seen.insert(real.clone()) || (folder != root && holds(CACHE_TAG)) {
            continue;
        }
        if holds("SKILL.md") {
            found.push(folder);
            continue;
        }
        sort::by(&mut entries, |a, b| a.file_name().cmp(&b.file_name()));
        for entry in entries {
            let name = entry.file_name();
            let is_junk = junk::is_junk(&name.to_string_lossy(), true)
                || name.as_encoded_bytes().starts_with(b".#");
            match entry.file_type() {
                _ if is_junk => {}
                Ok(kind) if kind.is_dir() => {
                    pending.push_front((folder.join(&name), Some(real.join(name))))
                }
                Ok(kind) if kind.is_symlink() && !entry.path().is_file() => {
                    pending.push_back((folder.join(name), None))
                }
                _ if is_near_miss(&name.to_string_lossy()) => misnamed.push(folder.join(name)),
                _ if folder.ends_with("skills") && was_link(&entry.path()) => {
                    flattened.push(folder.join(name))
                }
                _ => {}
            }
        }
    }
    sort::by(&mut found, Ord::cmp);
    let mut homes: Vec<&Path> = found.iter().filter_map(|skill| skill.parent()).collect();
    sort::by(&mut homes, Ord::cmp);
    misnamed.retain(|file: &PathBuf| {
        // An index of the skills below it is often called `SKILLS.md` too.
        let folder = file.parent().unwrap_or(file);
        let next = found.get(found.partition_point(|skill| skill.as_path() < folder));
        let is_index = next.is_some_and(|skill| skill.starts_with(folder));
        let is_among_skills = folder
            .parent()
            .is_some_and(|home| homes.binary_search(&home).is_ok());
        let is_in_capitals = file
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"SK"));
        has_frontmatter(file) || (is_among_skills && is_in_capitals && !is_index)
    });
    sort::by(&mut misnamed, Ord::cmp);
    Some(Found {
        skills: found,
        misnamed,
        flattened,
    })
}

/// The folders of the skills under `root`. There are none past the limit.
pub fn skill_folders(root: &Path) -> Vec<PathBuf> {
    search(root).unwrap_or_default().skills
}

fn is_near_miss(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let (stem, extension) = name.split_once('.').unwrap_or((&name, "md"));
    let extensions = ["md", "markdown", "mdx", "txt", "md.txt", "md.md"];
    extensions.contains(&extension) && stem.len() < 8 && strsim::osa_distance(stem, "skill") <= 1
}

fn was_link(file: &Path) -> bool {
    let text = start_of(file);
    link_target(&text).is_some_and(|target| file.with_file_name(target).join("SKILL.md").is_file())
}

fn start_of(file: &Path) -> String {
    let mut start = Vec::new();
    if file.is_file()
        && let Ok(file) = fs::File::open(file)
    {
        // A file that cannot be read shows no sign of being a skill.
        let _ = file.take(4096).read_to_end(&mut start);
    }
    String::from_utf8_lossy(&start).into_owned()
}

fn has_frontmatter(file: &Path) -> bool {
    let start = start_of(file);
    let fields = start.trim_start_matches('\u{feff}').strip_prefix("---");
    let fields = fields.and_then(|rest| rest.split("\n---").next());
    fields.is_some_and(|fields| fields.contains("\nname:") && fields.contains("\ndescription:"))
}
