//! The skills as they are verified: their text files, each at its real path where there is one.

mod file;
mod locate;
mod regions;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_skill_core::inner;
use include_skill_format::error::{error, invalid};
use include_skill_format::places::paths::slashed;
use include_skill_format::text::printable;

pub(super) use self::file::{File, Finding};
pub(super) use self::regions::{Region, markers};
use super::find::Format;
use crate::{Diagnostic, Error, ErrorKind, Level, Loader, Resource, Skill, SkillSet};

/// The largest file that is read, as for `SKILL.md`.
pub(super) const BYTES: usize = 4 << 20;

#[derive(Clone)]
enum Origin {
    Folder(PathBuf),
    Skills(Vec<(Skill, Option<PathBuf>)>),
}

#[derive(Clone)]
pub(super) struct Files {
    origin: Origin,
    pub(super) list: Vec<Arc<File>>,
    /// The names of the skills.
    pub(super) names: Vec<String>,
    /// What the compiler found.
    pub(super) errors: Vec<Diagnostic>,
    /// Why a file was left out.
    pub(super) refusal: Option<Error>,
}

impl Files {
    /// Fails only if no skill can be read at all, so that one run reports every other fault.
    pub(super) fn load(path: &Path) -> Result<Self, Error> {
        let mut files = Self::empty(Origin::Folder(path.to_owned()));
        let loader = Loader::new().package_settings();
        for report in loader.check_all(locate::openable(path)) {
            let found = report.diagnostics().iter();
            files
                .errors
                .extend(found.filter(|it| it.level() == Level::Error).cloned());
            if let Some(skill) = inner::outline(&report) {
                let resources = inner::checked(&report).files.iter().map(|file| file.read());
                let resources: Vec<Resource> = resources.collect::<Result<_, _>>()?;
                files.add(&skill, &resources, report.path().parent());
            }
        }
        if files.names.is_empty() {
            return Err(invalid(&files.errors));
        }
        Ok(files)
    }

    /// Seeks the folders of the skills that `is_sought` picks.
    pub(super) fn of(skills: &SkillSet, is_sought: impl Fn(&Skill) -> bool) -> Self {
        let folder = |skill| is_sought(skill).then(|| locate::folder(skill)).flatten();
        let placed = skills.iter().map(|skill| (skill.clone(), folder(skill)));
        Self::placed(placed.collect())
    }

    /// Whether the compiler's checks are a part of the verification.
    pub(super) fn is_compiled(&self) -> bool {
        matches!(self.origin, Origin::Folder(_))
    }

    /// The same skills, as they are on disk now.
    pub(super) fn reread(&self) -> Result<Self, Error> {
        match &self.origin {
            Origin::Folder(path) => Self::load(path),
            Origin::Skills(skills) => Ok(Self::placed(skills.clone())),
        }
    }

    /// A folder is read in place of its skill, whose stamp would move every line.
    fn placed(skills: Vec<(Skill, Option<PathBuf>)>) -> Self {
        let mut files = Self::empty(Origin::Skills(skills.clone()));
        for (skill, folder) in &skills {
            let on_disk = folder.as_deref().and_then(|folder| {
                let read = |file: &Resource| {
                    let bytes = fs::read(folder.join(file.path())).ok()?;
                    Some(Resource::new(file.path(), bytes))
                };
                let resources: Option<Vec<_>> = skill.resources().iter().map(read).collect();
                let report = Loader::lenient().package_settings().check(folder);
                Some((inner::outline(&report)?, resources?))
            });
            match on_disk {
                Some((skill, resources)) => files.add(&skill, &resources, folder.as_deref()),
                None => files.add(skill, skill.resources(), None),
            }
        }
        files
    }

    fn empty(origin: Origin) -> Self {
        Self {
            origin,
            list: Vec::new(),
            names: Vec::new(),
            errors: Vec::new(),
            refusal: None,
        }
    }

    fn add(&mut self, skill: &Skill, resources: &[Resource], folder: Option<&Path>) {
        let is_on_disk = folder.is_some();
        let folder = folder.unwrap_or(Path::new(skill.name()));
        self.names.push(skill.name().to_owned());
        let manifest = File::manifest(skill, folder.join("SKILL.md"), is_on_disk);
        self.list.push(Arc::new(manifest));
        for resource in resources {
            let format = Format::of(resource.path(), resource.bytes());
            let is_large = resource.bytes().len() > BYTES;
            // Evals quote what users and models say, and not what is true.
            let is_data =
                is_large || resource.text().is_none() || resource.path().starts_with("evals/");
            if format == Format::Other && is_data {
                continue;
            }
            let path = folder.join(resource.path());
            if is_large {
                let message = format!(
                    "`{}` is larger than 4 MiB, which is the limit for checking its commands; \
                     split it, or leave it out with `exclude`",
                    printable(&slashed(&path))
                );
                self.refusal
                    .get_or_insert(error(ErrorKind::Invalid, message));
                continue;
            }
            let source = String::from_utf8_lossy(resource.bytes()).into_owned();
            self.list
                .push(Arc::new(File::resource((path, is_on_disk), source, format)));
        }
    }
}
