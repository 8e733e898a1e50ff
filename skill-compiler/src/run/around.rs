//! What lies around a skill on disk: its siblings, its plugin and its repository.
//!
//! The checks of one skill see only its own files. This pass looks up the paths that they could not
//! follow, takes back the findings that prove sound, and tells the others what it saw.

use std::fs;
use std::path::{Path, PathBuf};

use include_skill_format::check::sibling_path;
use include_skill_format::diagnostic::{Detail, Parts, parts, parts_mut};
use include_skill_format::lint::{Levels, Lint};
use include_skill_format::places::paths::{resolved, slashed, without_dots};
use include_skill_format::places::plugin;
use include_skill_format::sort;
use include_skill_format::text::printable;

use crate::Checked;
use crate::content::text_of;

/// How often a run may look into other skills for a file, which would otherwise grow with the skills
/// times the findings.
const LOOKS: usize = 20_000;
/// How many lines, up to that of a path, may say whose it is.
const LINES: usize = 12;

pub(super) struct Around {
    /// The real paths that were searched, sorted.
    searched: Vec<PathBuf>,
    is_in_place: bool,
    looks: usize,
    /// The folder that was listed last, and the names of the folders in it.
    listed: (PathBuf, Vec<String>),
    /// The skill whose plugin was looked for last, and that plugin.
    plugin: (PathBuf, Option<PathBuf>),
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
            plugin: Default::default(),
        }
    }

    pub(super) fn review(&mut self, reports: &mut [Checked]) {
        for index in 0..reports.len() {
            let mut diagnostics = std::mem::take(&mut reports[index].diagnostics);
            // They are in order, so each file is read once.
            let (own, mut file, mut text) = (&reports[index], PathBuf::new(), String::new());
            diagnostics.retain(|found| {
                let (Detail::Unanchored(path) | Detail::Outside(path)) = &parts(found).detail
                else {
                    return true;
                };
                let Some(looks) = self.looks.checked_sub(1 + reports.len() / 64) else {
                    return true;
                };
                self.looks = looks;
                if let Detail::Outside(_) = parts(found).detail {
                    return !(self.is_in_place && is_sibling_once_installed(path, own, reports));
                }
                if file != found.file() {
                    file = found.file().to_owned();
                    text = text_of(
                        own,
                        &slashed(file.strip_prefix(own.folder()).unwrap_or(&file)),
                    );
                }
                let lines = text
                    .lines()
                    .take(found.line())
                    .skip(found.line().saturating_sub(LINES));
                let is_edge = |mark: char| !mark.is_ascii_alphanumeric() && !"-_".contains(mark);
                let words = Vec::from_iter(lines.flat_map(|line| line.split(is_edge)).take(1000));
                !self.is_anothers(path, &words, own, reports)
            });
            reports[index].diagnostics = diagnostics;
            self.review_one(&mut reports[index]);
        }
    }

    /// Whether another skill has the file, and is meant: its name is among the `words` before the path,
    /// this one is a snapshot of it, or this one is about it, as `tea-upkeep` is about `tea`.
    fn is_anothers(&mut self, path: &str, words: &[&str], own: &Checked, all: &[Checked]) -> bool {
        let is_named = |name: &str| own.name() != Some(name) && words.contains(&name);
        let is_meant = |other: &Checked| {
            let name = other.name().unwrap_or("/");
            let is_apart = other.folder().parent() != own.folder().parent();
            match own.name().and_then(|own| own.strip_prefix(name)) {
                Some("") => !own.folder().ends_with(name),
                Some(rest) if rest.starts_with('-') && is_apart => true,
                _ => is_named(name),
            }
        };
        all.iter().any(|other| other.holds(path) && is_meant(other))
            || self
                .sibling_with(&resolved(own.folder()), path, &is_named)
                .is_some()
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
        // Skills side by side share their plugin, and finding it may mean reading a marketplace.
        if self.plugin.0.parent() != folder.parent() {
            self.plugin = (folder.clone(), plugin::root_of(&folder).map(Path::to_owned));
        }
        let plugin = self.plugin.1.clone();
        let plugin = plugin.as_deref();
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
                // The skills of a plugin may share a folder that only one of them has.
                Detail::Unanchored(path)
                    if report.plugin.is_some()
                        && path
                            .split_once('/')
                            .is_some_and(|(top, _)| !folder.join(top).exists())
                        && self.sibling_with(&folder, &path, &|_| true).is_some() =>
                {
                    false
                }
                Detail::Lacking(path) | Detail::Unanchored(path) => {
                    self.say_who_has(&home, &path, parts_mut(&mut diagnostic));
                    true
                }
                // A plugin is installed outside any project, and its skills are called as `/plugin:name`.
                _ => match parts(&diagnostic).lint {
                    lint if report.levels.is_named(lint) => true,
                    Lint::ModuleType => report.plugin.is_none(),
                    Lint::BuiltinName => report.plugin.is_none() && !home.is_put_away(),
                    _ => true,
                },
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
        let is_skill = |name: &str| home.folder.with_file_name(name).join("SKILL.md").is_file();
        let (holder, prefix) = match (
            self.sibling_with(home.folder, path, &is_skill),
            home.above(path),
        ) {
            (Some(name), _) => (format!("the sibling `{name}`"), format!("../{name}/")),
            (None, Some(depth)) => ("a folder above the skill".to_owned(), "../".repeat(depth)),
            (None, None) => return,
        };
        let help = format!("{holder} has it, at `{prefix}{path}`; name it there, or copy it in");
        found.help = printable(&help);
    }

    fn sibling_with(
        &mut self,
        folder: &Path,
        path: &str,
        fits: &dyn Fn(&str) -> bool,
    ) -> Option<String> {
        let parent = folder.parent().filter(|_| self.looks > 0)?;
        if self.listed.0 != parent {
            let mut names = Vec::new();
            for entry in fs::read_dir(parent).ok()?.take(self.looks) {
                let entry = entry.ok()?;
                self.looks -= 1;
                if entry.file_type().is_ok_and(|kind| !kind.is_file()) {
                    names.extend(entry.file_name().into_string());
                }
            }
            sort::by(&mut names, Ord::cmp);
            self.listed = (parent.to_owned(), names);
        }
        for name in self.listed.1.iter().filter(|name| fits(name)) {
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

    /// Whether it is in a hidden folder where no agent looks.
    fn is_put_away(&self) -> bool {
        let inside = self
            .stays_in
            .and_then(|root| self.folder.strip_prefix(root).ok());
        let is_hidden = inside.is_some_and(|path| format!("/{}", slashed(path)).contains("/."));
        is_hidden && project_of(self.folder).is_none()
    }

    /// Whether a link that leaves the skill by this path is a fault. If so, says what is there.
    fn leaves(&self, path: &str, found: &mut Parts, levels: &Levels) -> bool {
        let target = without_dots(&self.folder.join(path));
        if !target.exists() {
            let is_there = |near: &String| without_dots(&self.folder.join(near)).exists();
            let [fewer, more] = ["", "../../"].map(|up| is_there(&path.replacen("../", up, 1)));
            found.message += ", and its target does not exist";
            if found.help.starts_with("move ") {
                found.help = String::from(match (fewer, more) {
                    (true, _) => "it is there with one `../` fewer",
                    (_, true) => "it is there with one `../` more",
                    _ => "correct the path, or link to a URL",
                });
            }
            // A link into a folder that the whole repository lacks is for where the skill is deployed.
            let is_elsewhere = found.lint == Lint::OutsideLink
                && !levels.is_named(found.lint)
                && self
                    .stays_in
                    .is_some_and(|root| root != self.folder && root.join(".git").exists())
                && !self.whole.is_some_and(|whole| target.starts_with(whole))
                && !target.parent().is_some_and(Path::exists);
            return !is_elsewhere || fewer || more || target.ends_with("SKILL.md");
        }
        // Most authors accept a link that works where the skill is kept.
        let reach = self
            .stays_in
            .filter(|_| !levels.is_named(found.lint))
            .or(self.whole);
        found.message += "; its target exists, but does not travel with the skill";
        !reach.is_some_and(|reach| target.starts_with(reach))
    }
}

/// Whether a link leads to a skill that is kept in another group, and will be installed beside this one.
fn is_sibling_once_installed(path: &str, own: &Checked, all: &[Checked]) -> bool {
    let path = sibling_path(path).unwrap_or_default();
    let (name, file) = path.split_once('/').unwrap_or((&path, ""));
    let groups = |skill: &Checked| skill.folder().ancestors().nth(2).map(Path::to_owned);
    all.iter().any(|other| {
        other.name() == Some(name)
            && other.holds(file)
            && groups(other) == groups(own)
            && other.folder().parent() != own.folder().parent()
    })
}

/// The project whose own skill this is, as in `PROJECT/.claude/skills/NAME`.
fn project_of(folder: &Path) -> Option<&Path> {
    let mut above = folder.ancestors().skip(1).take(3);
    let agent = above.find(|up| up.ends_with("skills"))?.parent()?;
    let is_hidden = agent.file_name()?.as_encoded_bytes().starts_with(b".");
    agent.parent().filter(|_| is_hidden)
}
