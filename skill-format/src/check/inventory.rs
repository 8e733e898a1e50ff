//! The files that a path in SKILL.md may name.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::tools::Tools;
use crate::diagnostic::Detail;
use crate::places::paths::normalise;
use crate::sort;
use crate::text::near::nearest_by;

/// Why a file that is there is not a resource.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeftOut {
    /// `exclude` names it.
    Excluded,
    /// A tool left it there.
    Junk,
    /// Its name is that of a secret.
    Secret,
    /// It is a link out of the skill's folder.
    Outside,
    /// Already an error, which a link to the file need not repeat.
    Unreadable,
    /// Part of the crate at whose root the skill is.
    Crate,
}

/// All the files of one skill.
pub struct Inventory<'a> {
    /// Sorted.
    pub paths: Vec<&'a str>,
    /// Files and whole folders.
    pub left_out: &'a BTreeMap<String, LeftOut>,
    pub(super) tools: &'a Tools,
    /// What links name in the folders beside the skill, from the folder above it.
    pub beside: RefCell<BTreeSet<String>>,
    /// The folders on disk, which may be empty.
    pub folders: BTreeSet<String>,
    /// Each path in lower case, with its index. Sorted.
    lowered: OnceCell<Vec<(String, usize)>>,
    suggestions: Cell<usize>,
    comparisons: Cell<usize>,
}

impl<'a> Inventory<'a> {
    /// `paths` must be sorted.
    #[inline]
    pub fn new(
        paths: Vec<&'a str>,
        left_out: &'a BTreeMap<String, LeftOut>,
        tools: &'a Tools,
    ) -> Self {
        Self {
            paths,
            left_out,
            tools,
            beside: RefCell::default(),
            folders: BTreeSet::new(),
            lowered: OnceCell::new(),
            suggestions: Cell::new(0),
            comparisons: Cell::new(0),
        }
    }

    /// Notes a link that leaves the skill by this path from its folder, and perhaps for a sibling.
    #[inline]
    pub fn note_outside(&self, path: String) -> Detail {
        self.beside.borrow_mut().extend(sibling_path(&path));
        Detail::Outside(path)
    }

    /// Whether nothing is at this normalised path, and no other diagnostic says so.
    #[inline]
    pub fn lacks(&self, path: &str) -> bool {
        !(matches!(path, "" | "SKILL.md")
            || self.paths.binary_search(&path).is_ok()
            || self.has_files_under(path)
            || self.why_left_out(path) == Some(LeftOut::Unreadable)
            || self.left_out.get(path) == Some(&LeftOut::Crate))
    }

    #[inline]
    fn has_files_under(&self, folder: &str) -> bool {
        let folder = format!("{folder}/");
        let next = self.paths.partition_point(|own| *own < folder.as_str());
        self.paths
            .get(next)
            .is_some_and(|own| own.starts_with(&folder))
    }

    /// Whether there is a folder at this normalised path.
    #[inline]
    pub fn has_folder(&self, path: &str) -> bool {
        self.folders.contains(path) || self.has_files_under(path)
    }

    /// Looking for a near name costs a pass over all names, so only the first problems get one.
    #[inline]
    pub fn affords_suggestion(&self) -> bool {
        self.suggestions.replace(self.suggestions.get() + 1) < 100
    }

    /// Whether a path may still be compared with so many others, which keeps growth linear.
    #[inline]
    pub fn affords_search(&self, count: usize) -> bool {
        self.comparisons.replace(self.comparisons.get() + count) < 100_000
    }

    /// The one file whose path differs from this by letter case alone.
    #[inline]
    pub fn in_other_case(&self, path: &str) -> Option<&'a str> {
        if path.eq_ignore_ascii_case("SKILL.md") {
            return Some("SKILL.md");
        }
        let lowered = self.lowered.get_or_init(|| {
            let mut lowered = Vec::new();
            for own in &self.paths {
                lowered.push((own.to_ascii_lowercase(), lowered.len()));
            }
            sort::by(&mut lowered, |a, b| a.0.cmp(&b.0));
            lowered
        });
        let path = path.to_ascii_lowercase();
        match &lowered[lowered.partition_point(|(own, _)| *own < path)..] {
            [_, (second, _), ..] if *second == path => None,
            [(first, index), ..] if *first == path => Some(self.paths[*index]),
            _ => None,
        }
    }

    /// The fix for a `path` in the wrong letter case, whose end is written at this span of a text.
    /// For any other that the skill lacks, the detail says that it may be found around the skill.
    #[inline]
    pub fn respell(&self, text: &str, span: Range<usize>, path: &str) -> Detail {
        let edit = || {
            let right = self.in_other_case(path)?;
            let written = text.get(span.clone())?.split(['#', '?']).next()?;
            let first_slip = path.bytes().zip(right.bytes()).position(|(a, b)| a != b)?;
            let start = written.strip_suffix(&path[first_slip..])?.len();
            let span = span.start + start..span.start + written.len();
            Some(Detail::Replace(span, right[first_slip..].to_owned()))
        };
        match edit() {
            Some(fix) => fix,
            None if self.why_left_out(path).is_some() => Detail::None,
            None => Detail::Lacking(path.to_owned()),
        }
    }

    /// Why this path, or a folder above it, is not in the skill.
    #[inline]
    pub fn why_left_out(&self, path: &str) -> Option<LeftOut> {
        if self.left_out.is_empty() {
            return None;
        }
        let mut folders = path.match_indices('/');
        let folder = folders.find_map(|(end, _)| self.left_out.get(&path[..end]));
        folder.or_else(|| self.left_out.get(path)).copied()
    }

    /// The fix for a path that the skill lacks.
    #[inline]
    pub fn help(&self, path: &str) -> String {
        let why = match self.why_left_out(path) {
            Some(LeftOut::Excluded) => {
                return "the file is there, but `exclude` leaves it out".to_owned();
            }
            Some(LeftOut::Junk) => "junk",
            Some(LeftOut::Secret) => "a secret",
            Some(LeftOut::Outside) => "a link out of the folder",
            Some(LeftOut::Unreadable | LeftOut::Crate) | None => {
                return match self.affords_suggestion().then(|| self.near(path)).flatten() {
                    Some(near) => near,
                    None => format!("add `{path}` to the skill, or correct the path"),
                };
            }
        };
        format!("the file was left out as {why}; `include({path:?})` embeds it")
    }

    #[inline]
    fn near(&self, path: &str) -> Option<String> {
        let mut paths = self.paths.clone();
        paths.push("SKILL.md");
        let paths = paths.iter().copied();
        if let Some(near) = paths.clone().find(|own| (self.tools.same_text)(own, path)) {
            return Some(format!(
                "`{near}` looks the same, but encodes its accents differently; copy this spelling"
            ));
        }
        let mut ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
        if let Some(own) = ends.find(|end| self.paths.binary_search(end).is_ok())
            && path.contains("skills/")
        {
            return Some(format!(
                "that path starts at the crate's root, and this one at the skill's folder; write `{own}`"
            ));
        }
        let file_name = path.rsplit('/').next();
        let moved = || {
            paths
                .clone()
                .find(|own| own.rsplit('/').next() == file_name)
        };
        // A long folder that two paths share does not make their names alike.
        let is_alike = |near: &&str| {
            let [wanted, near] =
                [path, near].map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path));
            let stem = |name: &str| name.split('.').next().map(str::to_lowercase);
            stem(wanted) == stem(near)
                || nearest_by(self.tools.distance, wanted, &mut [near].into_iter()).is_some()
        };
        let near = nearest_by(self.tools.distance, path, &mut paths.clone())
            .filter(is_alike)
            .or_else(moved)?;
        Some(format!("did you mean `{near}`?"))
    }
}

/// A path that leaves the skill, from the folder above it. `None` if it leaves that one too.
#[inline]
pub fn sibling_path(path: &str) -> Option<String> {
    normalise(&format!("skill/{path}")).filter(|path| !path.is_empty())
}

/// Whether the path stands for many, or for one that is filled in later.
#[inline]
pub fn is_pattern(path: &str) -> bool {
    path.contains(['{', '}', '<', '>', '$', '*', '[', ']', '|', '…']) || path.contains("...")
}

/// What follows the last dot of a file's name. `.env` has none.
#[inline]
pub fn extension(path: &str) -> Option<&str> {
    let mut rest = path.as_bytes();
    loop {
        match rest {
            [] | [.., b'/'] | [b'.'] | [.., b'/', b'.'] => return None,
            [.., b'.'] => return (rest.len() < path.len()).then_some(&path[rest.len()..]),
            [before @ .., _] => rest = before,
        }
    }
}

/// Whether the path is in one of the three folders that the format names.
#[inline]
pub fn is_in_skill_folder(path: &str) -> bool {
    matches!(
        path.split_once('/'),
        Some(("scripts" | "references" | "assets", _))
    )
}

/// Whether a missing file can only have been meant as the skill's, and not as the user's.
#[inline]
pub fn is_surely_ours(path: &str) -> bool {
    extension(path)
        .is_some_and(|extension| extension.eq_ignore_ascii_case("md") || is_in_skill_folder(path))
}
