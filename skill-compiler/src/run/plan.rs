//! One run of the compiler: it finds the skills under some paths, checks each under its package's
//! settings, and then checks what belongs to all of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_skill_format::lint::Lint;
use include_skill_format::places::paths::slashed;

use super::around::Around;
use super::pipeline::compile;
use super::{Request, parallel, sets};
use crate::Checked;
use crate::libraries::sink;
use crate::options::Options;
use crate::settings::{Problem, Settings};
use crate::source::locate::{self, absolute_folder, nearest_manifest};
use crate::source::{Selector, search, walk};
use crate::usage::referrals;

/// A package's settings, with the request's options after them.
struct Package {
    settings: Arc<Settings>,
    options: Options,
    folder: Option<PathBuf>,
    /// Its skills, by their place in the run.
    members: Vec<usize>,
    /// The `skip` globs that matched.
    skipped: BTreeSet<String>,
}

/// What will become one report.
enum Job {
    /// A skill to check, and the key of its package.
    Skill(PathBuf, Option<PathBuf>),
    Failed(Box<Checked>),
}

/// A finding of the search about a file that is in no skill. It goes into the first report of the
/// path that was searched.
struct Stray {
    report: usize,
    lint: Lint,
    file: PathBuf,
    message: String,
    help: &'static str,
}

pub(super) struct Run<'a> {
    request: &'a Request,
    /// By the absolute path of the manifest.
    packages: BTreeMap<PathBuf, Package>,
    jobs: Vec<Job>,
    strays: Vec<Stray>,
    /// The request's `skip` globs that matched.
    skipped: BTreeSet<String>,
}

impl<'a> Run<'a> {
    pub(super) fn new(request: &'a Request) -> Self {
        Self {
            request,
            packages: BTreeMap::new(),
            jobs: Vec::new(),
            strays: Vec::new(),
            skipped: BTreeSet::new(),
        }
    }

    pub(super) fn one(mut self, path: &Path) -> Checked {
        self.plan(path, None);
        self.finish(&[path]).swap_remove(0)
    }

    /// The reports of each path. Names need be distinct only under one path.
    pub(super) fn all(mut self, paths: &[&Path]) -> Vec<Vec<Checked>> {
        let counts: Vec<usize> = paths.iter().map(|path| self.search(path)).collect();
        let (mut reports, mut first) = (self.finish(paths), 0);
        for count in &counts {
            referrals::check(&mut reports, first..first + count, true);
            first += count;
        }
        let mut reports = reports.into_iter();
        let set = |count| sets::distinct(reports.by_ref().take(count).collect());
        counts.into_iter().map(set).collect()
    }

    /// Finds the skills under a path, and gives the number of reports, which is at least one.
    fn search(&mut self, root: &Path) -> usize {
        let (first, levels) = (self.jobs.len(), &self.request.options.levels);
        let Some(found) = search::search(root) else {
            let limit = search::ENTRIES;
            let message = format!(
                "there are more than {limit} files and folders to search, which is the limit"
            );
            let help = "name the folder that holds the skills";
            let failure = Checked::failure(root, levels, Lint::LimitExceeded, &message, help);
            self.jobs.push(Job::Failed(failure.into()));
            return 1;
        };
        for folder in &found.skills {
            self.plan(folder, Some(root));
        }
        if self.jobs.len() == first {
            let failure = if found.skills.is_empty() {
                sets::nothing_found(root, levels)
            } else {
                let message = format!("every skill under `{}` is skipped", slashed(root));
                let help = "narrow the `skip` globs, or name another path";
                Checked::failure(root, levels, Lint::SkillNotFound, &message, help)
            };
            self.jobs.push(Job::Failed(failure.into()));
        }
        for file in found.misnamed {
            if !self.skips(&file.with_file_name(""), root) {
                let name = file.file_name().unwrap_or_default().display();
                let message = format!("`{name}` is no `SKILL.md`, so this skill is passed over");
                let help = "rename the file to `SKILL.md`";
                self.strays.push(Stray {
                    report: first,
                    lint: Lint::MisnamedManifest,
                    file,
                    message,
                    help,
                });
            }
        }
        for file in found.flattened {
            if self.skips(&file, root) {
                continue;
            }
            let message =
                "this link to a skill was checked out as text, so the skill is passed over";
            let help = "set git's `core.symlinks` and check it out again, or copy the skill in";
            self.strays.push(Stray {
                report: first,
                lint: Lint::FlattenedSymlink,
                file,
                message: message.to_owned(),
                help,
            });
        }
        self.jobs.len() - first
    }

    /// `root` is the path that was searched. A skill that is asked for by name is never skipped.
    fn plan(&mut self, path: &Path, root: Option<&Path>) {
        if root.is_some_and(|root| root != path && self.skips(path, root)) {
            return;
        }
        let (index, mut key) = (self.jobs.len(), None);
        if let Some(package) = self.package(path) {
            package.members.push(index);
            key = Some(absolute_folder(package.settings.manifest()));
        }
        self.jobs.push(Job::Skill(path.to_owned(), key));
    }

    /// The request's globs start at the path that was searched, or at the current folder.
    fn skips(&mut self, folder: &Path, root: &Path) -> bool {
        let (globs, starts) = (&self.request.skip, [root, Path::new("")]);
        let by_request = skips(globs, folder, &starts, &mut self.skipped);
        let by_package = self.package(folder).is_some_and(|own| {
            let start = own.folder.as_deref();
            skips(
                &own.settings.skip,
                folder,
                start.as_slice(),
                &mut own.skipped,
            )
        });
        by_request || by_package
    }

    fn check(&self, job: &Job) -> Checked {
        let (path, package) = match job {
            Job::Skill(path, key) => (path, key.as_ref().and_then(|key| self.packages.get(key))),
            Job::Failed(report) => return Checked::clone(report),
        };
        let options = package.map_or(&self.request.options, |package| &package.options);
        let mut findings = sink(&options.levels);
        match locate::locate(path, &mut findings) {
            Some(location) => {
                let folder = walk::walk(location, &options.filter, &mut findings);
                compile(folder, options, findings)
            }
            None => Checked::without_skill(path, &options.levels, findings),
        }
    }

    /// The package whose settings apply to the skill at this path.
    fn package(&mut self, path: &Path) -> Option<&mut Package> {
        let request = self.request;
        if let Some(settings) = request.settings.as_ref().filter(|own| own.is_given()) {
            let key = absolute_folder(settings.manifest());
            let own = self.packages.entry(key.clone());
            let own = own.or_insert_with(|| Package::new(settings.clone(), request));
            if !request.seeks_settings || own.holds(path) {
                return self.packages.get_mut(&key);
            }
        }
        let manifest = request.seeks_settings.then(|| nearest_manifest(path))??;
        let package = self.packages.entry(absolute_folder(&manifest));
        Some(package.or_insert_with(|| Package::new(Settings::read(&manifest).into(), request)))
    }

    fn finish(&self, paths: &[&Path]) -> Vec<Checked> {
        let mut reports = parallel::map(&self.jobs, |job| self.check(job));
        for stray in &self.strays {
            reports[stray.report].add(stray.lint, &stray.file, &stray.message, stray.help);
        }
        sets::link_siblings(&mut reports, true);
        Around::new(paths, self.request.is_in_place).review(&mut reports);
        sets::unused_globs(&mut reports, &self.request.options.filter);
        for glob in &self.request.skip {
            if !self.skipped.contains(&glob.text) {
                let (message, help) = sets::unused_glob("skip", &glob.text, reports.iter());
                reports[0].add(Lint::UnusedGlob, paths[0], &message, &help);
            }
        }
        for package in self.packages.values() {
            let Some(&first) = package.members.first() else {
                continue;
            };
            let unused = package.unused_globs(paths, &reports);
            let levels = &package.options.levels;
            let diagnostics = package.settings.diagnostics(levels, &unused);
            reports[first].diagnostics.extend(diagnostics);
            for &index in &package.members {
                reports[index].baseline = package.settings.baseline();
            }
        }
        reports
    }
}

/// Whether a glob matches the folder's name, or anything on the way from one of `starts` to its
/// `SKILL.md`. Those that do are added to `matched`.
fn skips(
    globs: &[Selector],
    folder: &Path,
    starts: &[&Path],
    matched: &mut BTreeSet<String>,
) -> bool {
    if globs.is_empty() {
        return false;
    }
    let folder = absolute_folder(folder);
    let (file, mut is_skipped) = (folder.join("SKILL.md"), false);
    let mut paths = vec![Path::new(folder.file_name().unwrap_or_default())];
    for start in starts {
        if let Ok(inside) = file.strip_prefix(absolute_folder(start)) {
            paths.extend(inside.ancestors());
        }
    }
    for glob in globs {
        if paths.iter().any(|path| glob.matches_path(path)) {
            matched.insert(glob.text.clone());
            is_skipped = true;
        }
    }
    is_skipped
}

impl Package {
    fn new(settings: Arc<Settings>, request: &Request) -> Self {
        let mut options = settings.options.clone();
        if request.is_lenient {
            options.levels.soften();
            options.targets.clear();
        }
        if !options.filter.include.is_empty() && request.options.filter.include.is_empty() {
            options.filter.boundary = Some(settings.boundary());
        }
        options.extend(&request.options);
        Self {
            folder: settings.folder().map(|folder| absolute_folder(&folder)),
            settings,
            options,
            members: Vec::new(),
            skipped: BTreeSet::new(),
        }
    }

    fn holds(&self, path: &Path) -> bool {
        let path = absolute_folder(path);
        self.folder.iter().any(|folder| path.starts_with(folder))
    }

    /// A glob is judged only in a run that has seen all the package's skills.
    fn unused_globs(&self, searched: &[&Path], reports: &[Checked]) -> Vec<Problem> {
        let is_searched = |folder: &PathBuf| {
            let mut roots = searched.iter();
            roots.any(|root| folder.starts_with(absolute_folder(root)))
        };
        let members = self.members.iter().map(|&index| &reports[index]);
        if !self.folder.as_ref().is_some_and(is_searched) {
            return Vec::new();
        }
        let globs = self.settings.globs.iter();
        let unused = globs.filter(|(key, glob, _)| match *key {
            "skip" => !self.skipped.contains(glob),
            _ => sets::is_unused(key, glob, members.clone()),
        });
        let problem = |(key, glob, span): &(&str, String, std::ops::Range<usize>)| {
            let (message, help) = sets::unused_glob(key, glob, members.clone());
            Problem {
                lint: Lint::UnusedGlob,
                span: span.clone(),
                message,
                help,
            }
        };
        unused.map(problem).collect()
    }
}
