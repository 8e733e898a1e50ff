//! The compiler's front door.

mod around;
pub mod baseline;
mod parallel;
mod pipeline;
mod plan;
mod sets;

use std::path::Path;
use std::sync::Arc;

use include_skill_format::lint::Group;
use include_skill_format::{Error, Level, Resource, sort};

use self::plan::Run;
use crate::libraries::sink;
use crate::source::Selector;
use crate::source::folder::Folder;
use crate::usage::referrals;
use crate::{Checked, Options, Settings};

/// How skills are to be checked.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The caller's options, which win over any package's.
    pub options: Options,
    /// The skills are other people's, whose settings should not raise a level.
    is_lenient: bool,
    /// The caller's own package.
    pub settings: Option<Arc<Settings>>,
    /// Whether each skill follows the package that holds it. `settings` then apply only to the
    /// folder that they name.
    pub seeks_settings: bool,
    /// Whether the skills stay where they are, as for `check`. A plugin under a path that is searched
    /// then has its own names, and its skills may link to its files.
    pub is_in_place: bool,
    /// Whether the caller has findings to add, and so applies the [`baseline`] itself.
    pub defers_baseline: bool,
    /// The skills that a search leaves out.
    skip: Vec<Selector>,
}

impl Request {
    /// For other people's skills: the `correctness` lints only warn.
    pub fn lenient() -> Self {
        let mut options = Options::default();
        (options.levels).set_group(Group::Correctness, Some(Level::Warning));
        Self {
            options,
            is_lenient: true,
            ..Self::default()
        }
    }

    /// Leaves out the skills whose folder a glob matches, by its name or by its path.
    ///
    /// # Errors
    ///
    /// If the glob is malformed.
    pub fn skip(&mut self, glob: &str) -> Result<(), Error> {
        Selector::new(glob).map(|glob| self.skip.push(glob))
    }

    /// Checks the skill at `path`, a `SKILL.md` or its folder.
    pub fn one(&self, path: &Path) -> Checked {
        let mut checked = Run::new(self).one(path);
        baseline::apply(&mut [&mut checked], &[path]);
        checked
    }

    /// Checks every skill under each path. The skills of all are one set, but for their names.
    pub fn all(&self, paths: &[&Path]) -> Vec<Vec<Checked>> {
        let (mut sets, mut reports) = (Run::new(self).all(paths), Vec::new());
        if !self.defers_baseline {
            for set in &mut sets {
                reports.extend(set);
            }
            baseline::apply(&mut reports, paths);
        }
        sets
    }

    /// Checks a skill whose files are in memory. Diagnostics name them under `folder`.
    pub fn one_in_memory(&self, folder: &Path, files: Vec<Resource>) -> Checked {
        let mut set = [self.compile(folder, files)];
        sets::unused_globs(&mut set, &self.options.filter);
        let [checked] = set;
        checked
    }

    /// Checks a set of skills in memory, each with its folder, which were found under `root`.
    pub fn all_in_memory(&self, root: &Path, skills: Vec<(&Path, Vec<Resource>)>) -> Vec<Checked> {
        let mut set = Vec::new();
        for (folder, files) in skills {
            set.push(self.compile(folder, files));
        }
        sort::by(&mut set, |a, b| a.path.cmp(&b.path));
        if set.is_empty() {
            set.push(sets::nothing_found(root, &self.options.levels));
        }
        sets::link_siblings(&mut set, false);
        let members = 0..set.len();
        referrals::check(&mut set, members, false);
        sets::unused_globs(&mut set, &self.options.filter);
        sets::distinct(set)
    }

    fn compile(&self, folder: &Path, files: Vec<Resource>) -> Checked {
        let mut findings = sink(&self.options.levels);
        let folder = Folder::in_memory(folder, files, &self.options.filter, &mut findings);
        pipeline::compile(folder, &self.options, findings)
    }
}
