//! What lies around a skill on disk: its siblings, its plugin and its repository.
//!
//! The checks of one skill see only its own files. This pass looks up the paths that they could not
//! follow, takes back the findings that prove sound, and tells the others what it saw.

use std::fs;
use std::path::{Path, PathBuf};

use include_skill_format::diagnostic::{Detail, Parts, parts, parts_mut};
use include_skill_format::lint::{Levels, Lint};
use include_skill_format::places::paths::{resolved, without_dots};
use include_skill_format::places::plugin;
use include_skill_format::sort;
use include_skill_format::text::printable;

use crate::Checked;

/// How often a run may look into other skills for a file, which would otherwise grow with the skills
/// times the findings.
const LOOKS: usize = 20_000;

pub(super) struct Around {
    /// The real paths that were searched, sorted.
    searched: Vec<PathBuf>,
    is_in_place: bool,
    looks: usize,
    /// The folder that was listed last, and the names of the skills in it.
    listed: (PathBuf, Vec<String>),
}

/// The folders that hold one skill, as real paths.
struct Home<'a> {
    folder: &'a Path,
    /// The outermost that is known to belong with it: its repository, or else its plugin or the
    /// path that was searched.
    top: &'a Path,
    /// The plugin or project that it is used in, if all of that is being checked.
    whole: Option<&'a Path>,
    /// The path that was searched, if the skill stays there.
    stays_in: Option<&'a Path>,
}

impl Around {
    pub(super) fn new(searched: &[&Path], is_in_place: bool) -> Self {
        let mut searched: Vec<PathBuf> = searched.iter().map(|path| resolved(path)).collect();
        sort::by(&mut searched, Ord::cmp);
        Self {
            searched,
            is_in_place,
            looks: LOOKS,
            listed: Default::default(),
        }
    }

    pub(super) fn review(&mut self, reports: &mut [Checked]) {
        for index in 0..reports.len() {
            let mut diagnostics = std::mem::take(&mut reports[index].diagnostics);
            diagnostics.retain(|found| match &parts(found).detail {
                Detail::Unanchored(path) => !self.is_its_subjects(path, &reports[index], reports),
                _ => true,
            });
            reports[index].diagnostics = diagnostics;
            self.review_one(&mut reports[index]);
        }
    }

    /// Whether a skill that is kept elsewhere has the file, and is one that this skill is about: it
    /// extends that one's name, as `tea-upkeep` does `tea`.
    fn is_its_subjects(&mut self, path: &str, own: &Checked, all: &[Checked]) -> bool {
        let Some((name, looks)) = own.name().zip(self.looks.checked_sub(all.len() / 64)) else {
            return false;
        };
        self.looks = looks;
        all.iter().any(|other| {
            let rest = other.name().and_then(|other| name.strip_prefix(other));
            rest.is_some_and(|rest| rest.starts_with('-'))
                && other.folder().parent() != own.folder().parent()
                && other.holds(path)
        })
    }

    fn review_one(&mut self, report: &mut Checked) {
        if report.diagnostics.is_empty() && !self.is_in_place {
            return;
        }
        let folder = resolved(report.folder());
        let is_searched = |up: &&Path| {
            self.searched
                .binary_search_by(|root| (**root).cmp(up))
                .is_ok()
        };
        let root = folder.ancestors().filter(is_searched).last();
        let stays_in = root.filter(|_| self.is_in_place);
        let is_checked = |whole: &&Path| stays_in.is_some_and(|root| whole.starts_with(root));
        let plugin = plugin::root_of(&folder);
        report.plugin = plugin.filter(is_checked).map(Path::to_owned);
        if report.diagnostics.is_empty() {
            return;
        }
        let repository = folder.ancestors().find(|up| up.join(".git").exists());
        let home = Home {
            folder: &folder,
            top: repository
                .or(stays_in.filter(|_| plugin.is_none()))
                .or(plugin)
                .unwrap_or(&folder),
            whole: plugin.or(project_of(&folder)).filter(is_checked),
            stays_in,
        };
        for mut diagnostic in std::mem::take(&mut report.diagnostics) {
            let is_fault = match parts(&diagnostic).detail.clone() {
                Detail::Outside(path) => {
                    home.leaves(&path, parts_mut(&mut diagnostic), &report.levels)
                }
                Detail::Unanchored(path) if home.above(&path).is_some() => false,
                Detail::Lacking(path) | Detail::Unanchored(path) => {
                    self.say_who_has(&home, &path, parts_mut(&mut diagnostic));
                    true
                }
                _ => true,
            };
            if is_fault {
                report.diagnostics.push(diagnostic);
            }
        }
    }

    fn say_who_has(&mut self, home: &Home<'_>, path: &str, found: &mut Parts) {
        // A near name in the skill itself is the better guess.
        if !found.help.starts_with("add ") {
            return;
        }
        let (holder, prefix) = match (self.sibling_with(home.folder, path), home.above(path)) {
            (Some(name), _) => (format!("the sibling `{name}`"), format!("../{name}/")),
            (None, Some(depth)) => ("a folder above the skill".to_owned(), "../".repeat(depth)),
            (None, None) => return,
        };
        let help = format!("{holder} has it, at `{prefix}{path}`; name it there, or copy it in");
        found.help = printable(&help);
    }

    fn sibling_with(&mut self, folder: &Path, path: &str) -> Option<String> {
        let parent = folder.parent().filter(|_| self.looks > 0)?;
        if self.listed.0 != parent {
            let mut names = Vec::new();
            for entry in fs::read_dir(parent).ok()?.take(self.looks) {
                let entry = entry.ok()?;
                self.looks -= 1;
                if entry.path().join("SKILL.md").is_file() {
                    names.extend(entry.file_name().into_string());
                }
            }
            sort::by(&mut names, Ord::cmp);
            self.listed = (parent.to_owned(), names);
        }
        for name in &self.listed.1 {
            self.looks = self.looks.checked_sub(1)?;
            if !folder.ends_with(name) && parent.join(name).join(path).exists() {
                return Some(name.clone());
            }
        }
        None
    }
}

impl Home<'_> {
    /// How many folders above the skill's this path starts, if it leads to something from there.
    fn above(&self, path: &str) -> Option<usize> {
        let above = self.folder.ancestors().skip(1);
        let mut above = above.take_while(|up| up.starts_with(self.top));
        Some(above.position(|up| up.join(path).exists())? + 1)
    }

    /// Whether a link that leaves the skill by this path is a fault. If so, says what is there.
    fn leaves(&self, path: &str, found: &mut Parts, levels: &Levels) -> bool {
        let target = without_dots(&self.folder.join(path));
        if !target.exists() {
            found.message += ", and its target does not exist";
            if found.help.starts_with("move ") {
                let is_there = |near: &String| without_dots(&self.folder.join(near)).exists();
                let [fewer, more] = [
                    path.replacen("../", "", 1),
                    path.replacen("../", "../../", 1),
                ];
                found.help = String::from(match (is_there(&fewer), is_there(&more)) {
                    (true, _) => "it is there with one `../` fewer",
                    (_, true) => "it is there with one `../` more",
                    _ => "correct the path, or link to a URL",
                });
            }
            return true;
        }
        // Other files than `SKILL.md` link to the repository for background, and for people to follow.
        let is_aside = found.lint == Lint::EscapingLink && !levels.is_named(found.lint);
        let reach = self.stays_in.filter(|_| is_aside).or(self.whole);
        found.message += "; its target exists, but does not travel with the skill";
        !reach.is_some_and(|reach| target.starts_with(reach))
    }
}

/// The project whose own skill this is, as in `PROJECT/.claude/skills/NAME`.
fn project_of(folder: &Path) -> Option<&Path> {
    let mut above = folder.ancestors().skip(1).take(3);
    let agent = above.find(|up| up.ends_with("skills"))?.parent()?;
    let is_hidden = agent.file_name()?.as_encoded_bytes().starts_with(b".");
    agent.parent().filter(|_| is_hidden)
}
