//! `include-skill check --package`: would the published crate hold each skill whole?

use std::collections::BTreeSet;
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};

use include_skill::Report;
use include_skill_compiler::source::is_secret;
use include_skill_core::inner;
use include_skill_format::lint::Lint;
use include_skill_format::places::paths::slashed;

use crate::package::{self, Package};

pub(crate) struct Publishing {
    manifest: Option<PathBuf>,
    /// By manifest, so that Cargo is asked once however many paths there are.
    packages: BTreeMap<PathBuf, Option<Package>>,
}

impl Publishing {
    pub(crate) fn new(manifest: Option<PathBuf>) -> Self {
        Self {
            manifest,
            packages: BTreeMap::new(),
        }
    }

    /// Adds to the reports of `path`. What is wrong with the folder as a whole goes to the first.
    pub(crate) fn check(&mut self, path: &Path, reports: &mut [Report]) -> anyhow::Result<()> {
        let package = self.package(path)?;
        let mut inside = Vec::new();
        for report in reports
            .iter_mut()
            .filter(|report| inner::outline(report).is_some())
        {
            let folder = report.path().with_file_name("");
            match package.and_then(|package| Some((package, package.relative(&folder)?))) {
                Some((package, relative)) => {
                    Against { package }.skill(report, &folder, &relative);
                    inside.push((relative, report));
                }
                None => outside(package, report),
            }
        }
        if let Some(package) = package {
            let folder = if path.is_dir() {
                path
            } else {
                &path.with_file_name("")
            };
            Against { package }.folder(folder, inside);
        }
        Ok(())
    }

    fn package(&mut self, path: &Path) -> anyhow::Result<Option<&Package>> {
        let nearest = || package::manifest_for(path).transpose();
        let Some(manifest) = self.manifest.clone().map(Ok).or_else(nearest) else {
            return Ok(None);
        };
        let package = match self.packages.entry(manifest?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let package = Package::read(new.key())?;
                new.insert(package)
            }
        };
        Ok(package.as_ref())
    }
}

fn outside(package: Option<&Package>, report: &mut Report) {
    let message = match package {
        Some(package) => format!("the skill is outside the package `{}`", package.name),
        None => "the skill is in no Cargo package".to_owned(),
    };
    let help = "move it under the package's folder, or name the package with `--manifest-path`";
    let file = report.path().to_owned();
    inner::checked_mut(report).add(Lint::OutsidePackage, &file, &message, help);
}

struct Against<'a> {
    package: &'a Package,
}

impl Against<'_> {
    /// `folder` is the skill's as the user wrote it, and `relative` is the same from the package's root.
    fn skill(&self, report: &mut Report, folder: &Path, relative: &Path) {
        let resources = inner::checked(report)
            .files
            .iter()
            .map(|file| file.path.as_str());
        let files: BTreeSet<PathBuf> = resources.chain(["SKILL.md"]).map(PathBuf::from).collect();
        for file in &files {
            if self.package.files.contains(&relative.join(file)) {
                continue;
            }
            let mut manifests = file.ancestors().skip(1).map(|up| up.join("Cargo.toml"));
            let help = match manifests.find(|manifest| folder.join(manifest).is_file()) {
                Some(manifest) => format!(
                    "Cargo drops a folder that has a manifest; rename `{}` to `Cargo.toml.template`",
                    slashed(&manifest)
                ),
                None => format!(
                    "look for it in `.gitignore` and in `exclude`, or add {:?} to `include` in Cargo.toml",
                    slashed(&relative.join("**"))
                ),
            };
            let message = format!("`cargo package` would leave out `{}`", slashed(file));
            let file = folder.join(file);
            inner::checked_mut(report).add(Lint::UnpackagedFile, &file, &message, &help);
        }
        // A file that `--include` made part of the skill has been declared to be no secret.
        for file in self
            .package
            .files_under(relative)
            .filter(|file| !files.contains(*file))
        {
            self.secret(report, folder, relative, file);
        }
    }

    fn folder(&self, folder: &Path, skills: Vec<(PathBuf, &mut Report)>) {
        let (skills, reports): (BTreeSet<_>, Vec<_>) = skills.into_iter().unzip();
        let (Some(relative), Some(report)) =
            (self.package.relative(folder), reports.into_iter().next())
        else {
            return;
        };
        for file in self.package.files_under(&relative) {
            if !relative
                .join(file)
                .ancestors()
                .any(|up| skills.contains(up))
            {
                self.secret(report, folder, &relative, file);
            }
        }
        // A new skill would come beside the others, however far above them the search began.
        let mut homes = skills.iter().map(|skill| match skill.parent() {
            Some(parent) if *skill != relative => parent,
            _ => skill,
        });
        if let Some(home) = homes.find(|home| !self.package.watches(home)) {
            let home = Some(slashed(home)).filter(|home| !home.is_empty());
            let home = home.as_deref().unwrap_or(".");
            let message =
                format!("no build script watches `{home}`, so an added file will not rebuild");
            let line = format!("cargo::rerun-if-changed={home}");
            let help = match home {
                // Naming the root would watch `target` too, and so rebuild every time.
                "." => "add a build.rs that prints no `rerun-if` line; Cargo then watches the whole package".to_owned(),
                _ => format!("put `println!({line:?});` in the `main` of build.rs"),
            };
            inner::checked_mut(report).add(Lint::UnwatchedFolder, folder, &message, &help);
        }
    }

    fn secret(&self, report: &mut Report, folder: &Path, relative: &Path, file: &Path) {
        if is_secret(&slashed(file)) {
            let published = slashed(&relative.join(file));
            let message =
                format!("`cargo package` would publish `{published}`, which looks like a secret");
            let help = format!("move it away, or add {published:?} to `exclude` in Cargo.toml");
            inner::checked_mut(report).add(
                Lint::PackagedSecret,
                &folder.join(file),
                &message,
                &help,
            );
        }
    }
}
