//! The skills that a run of `install`, `status` or `uninstall` is about, by where they come from.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};

use include_skill::install::Installer;
use include_skill::{Loader, Report};
use include_skill_core::inner;
use include_skill_format::places::paths::{resolved, slashed};
use include_skill_ship::command;

use super::dependencies::Dependency;

/// One dependency, or all the paths on the command line.
pub(super) struct Source {
    /// A crate's name and version.
    package: Option<(String, String)>,
    paths: Vec<PathBuf>,
    pub(super) reports: Vec<Report>,
}

impl Source {
    /// Exactly the skills under these paths.
    pub(super) fn of_paths(loader: &Loader, paths: &[PathBuf]) -> Self {
        Self {
            package: None,
            paths: paths
                .iter()
                .map(|path| folder_of(path).to_owned())
                .collect(),
            reports: inner::check_paths(loader, paths).concat(),
        }
    }

    /// The skills under these paths, and the siblings that they link to.
    pub(super) fn with_siblings(loader: &Loader, paths: &[PathBuf]) -> Self {
        let mut source = Self::of_paths(loader, paths);
        source.bring_siblings(loader, paths, |_| true);
        source
    }

    pub(super) fn of_dependency(loader: &Loader, dependency: Dependency) -> Self {
        let Dependency {
            name,
            version,
            root,
            settings,
            mut folders,
        } = dependency;
        let mut loader = loader.clone();
        inner::request(&mut loader).settings = Some(settings.into());
        folders.retain(|folder| folder.exists());
        let mut source = Self::of_paths(&loader, &folders);
        source.bring_siblings(&loader, &folders, |folder| folder.starts_with(&root));
        let mut seen = BTreeSet::new();
        // A crate may have a folder of that name for something else, and its folders may overlap.
        source.reports.retain(|report| {
            let mut rules = report.diagnostics().iter().map(|found| found.rule());
            rules.all(|rule| rule != "skill_not_found") && seen.insert(report.path().to_owned())
        });
        source.package = Some((name, version));
        source
    }

    /// Leaves out the installed copies that a search of a whole project came upon.
    pub(super) fn pass_over_copies(&mut self, installers: &[Installer]) {
        let roots: Vec<_> = self.paths.iter().map(|path| resolved(path)).collect();
        for folder in installers
            .iter()
            .map(|installer| resolved(installer.folder()))
        {
            if !roots.iter().any(|root| root.starts_with(&folder)) {
                self.reports
                    .retain(|report| !command::is_copy(&folder, folder_of(report.path())));
            }
        }
    }

    /// Takes out the recorded copies that were named by their own paths, and gives their names.
    pub(super) fn take_copies(&mut self, installers: &[Installer]) -> Vec<PathBuf> {
        let is_copy = |report: &mut Report| {
            let folder = path::absolute(folder_of(report.path())).unwrap_or_default();
            installers.iter().map(Installer::folder).any(|skills| {
                // One that a link leads to was named as a source.
                folder.parent() == path::absolute(skills).ok().as_deref()
                    && command::is_copy(&resolved(skills), &folder)
            })
        };
        let copies = self.reports.extract_if(.., is_copy);
        let name = |report: Report| {
            resolved(folder_of(report.path()))
                .file_name()
                .map(PathBuf::from)
        };
        copies.filter_map(name).collect()
    }

    fn bring_siblings(
        &mut self,
        loader: &Loader,
        paths: &[PathBuf],
        may_bring: impl Fn(&Path) -> bool,
    ) {
        // A sibling that a search has passed over was skipped on purpose.
        let mut covered: BTreeSet<_> = self.paths.iter().map(|path| resolved(path)).collect();
        let mut pending: Vec<_> = self.reports.iter().flat_map(siblings).collect();
        let mut all = paths.to_vec();
        while let Some(folder) = pending.pop() {
            let real = resolved(&folder);
            if may_bring(&folder) && !real.ancestors().any(|above| covered.contains(above)) {
                covered.insert(real);
                pending.extend(siblings(&loader.check(&folder)));
                all.push(folder);
            }
        }
        // Checked as one set, their links to each other are no findings.
        if all.len() > paths.len() {
            self.reports = inner::check_paths(loader, &all).concat();
        }
    }

    /// `installer`, as it works on one of this source's skills.
    pub(super) fn installer(&self, installer: &Installer, report: &Report) -> Installer {
        match &self.package {
            Some((name, _)) => installer.clone().source(name),
            None => command::read_from(installer.clone(), folder_of(report.path())),
        }
    }

    /// Ends a line for people with the crate that it is about.
    pub(super) fn sign(&self, line: String) -> String {
        match &self.package {
            Some((name, version)) => format!("{line}  from {name} {version}"),
            None => line,
        }
    }

    /// Names or removes the copies of skills that this source no longer has.
    pub(super) fn sweep(
        &self,
        all: &[Self],
        installer: &Installer,
        prune: bool,
    ) -> anyhow::Result<Vec<String>> {
        // A project may use two versions of a crate, and their copies have one source.
        let versions = all.iter().filter(|other| other.name() == self.name());
        let reports = versions.flat_map(|source| &source.reports);
        // A skill whose name cannot be read may be any of the installed ones.
        let Some(names) = reports.map(Report::name).collect::<Option<BTreeSet<_>>>() else {
            return Ok(Vec::new());
        };
        let installer = match self.name() {
            Some(name) => installer.clone().source(name),
            None => installer.clone(),
        };
        let read: Vec<_> = (self.reports.iter().map(|report| folder_of(report.path()))).collect();
        let is_offered = |name: &str| names.contains(name);
        let lines = command::sweep(&installer, &self.paths, &read, is_offered, prune)?;
        Ok(lines.into_iter().map(|line| self.sign(line)).collect())
    }

    fn name(&self) -> Option<&str> {
        self.package.as_ref().map(|(name, _)| name.as_str())
    }
}

/// `loader`, and it leaves out the copies that a skill at a project's root has installed into itself.
pub(super) fn without_copies(
    mut loader: Loader,
    paths: &[PathBuf],
    installers: &[Installer],
) -> anyhow::Result<Loader> {
    let skills = paths.iter().map(|path| resolved(folder_of(path)));
    for skill in skills.filter(|folder| folder.join("SKILL.md").is_file()) {
        for folder in installers.iter().map(|it| resolved(it.folder())) {
            let inside = folder.strip_prefix(&skill).unwrap_or(Path::new(""));
            if inside != Path::new("") && command::has_copies(&folder) {
                loader = loader.exclude(&slashed(inside))?.allow("unused_glob")?;
            }
        }
    }
    Ok(loader)
}

/// The folders of the skills that this one links to.
fn siblings(report: &Report) -> Vec<PathBuf> {
    let names = inner::checked(report)
        .data()
        .map(|skill| skill.dependencies())
        .unwrap_or_default();
    let folder = folder_of(report.path());
    let beside = |name| match folder.file_name() {
        Some(_) => folder.with_file_name(name),
        None => resolved(folder).with_file_name(name),
    };
    let folders = names.into_iter().map(beside);
    folders
        .filter(|folder| folder.join("SKILL.md").is_file())
        .collect()
}

/// The folder that a path stands for, which may be that of a `SKILL.md`.
pub(super) fn folder_of(path: &Path) -> &Path {
    match path.parent().filter(|_| path.ends_with("SKILL.md")) {
        Some(folder) if folder.as_os_str().is_empty() => Path::new("."),
        Some(folder) => folder,
        None => path,
    }
}
