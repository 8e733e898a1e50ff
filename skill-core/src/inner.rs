//! The plain data inside the public types, for the other crates of this project, which require this
//! one at an exact version. These are no methods, so that they are no part of the API.

#[cfg(feature = "compile")]
use include_skill_compiler::{Checked, Request};
use include_skill_format::{Contents, Data};

use crate::Skill;
pub use crate::call::arguments;
#[cfg(feature = "compile")]
pub use crate::template::words::join_words;
#[cfg(feature = "compile")]
use crate::{Loader, Report};

/// What a skill holds.
pub fn data(skill: &Skill) -> Data<'_> {
    skill.data()
}

/// The skill that holds this.
pub fn skill(contents: Contents) -> Skill {
    Skill::new(contents)
}

/// What a loader asks of the compiler.
#[cfg(feature = "compile")]
pub fn request(loader: &mut Loader) -> &mut Request {
    &mut loader.request
}

/// The reports of each path. The skills of all are one set, but for their names.
#[cfg(feature = "compile")]
pub fn check_paths(loader: &Loader, paths: &[impl AsRef<std::path::Path>]) -> Vec<Vec<Report>> {
    let sets = loader
        .request
        .all(&Vec::from_iter(paths.iter().map(AsRef::as_ref)));
    let reports = |set: Vec<Checked>| set.into_iter().map(Report).collect();
    sets.into_iter().map(reports).collect()
}

/// What the compiler found.
#[cfg(feature = "compile")]
pub fn checked(report: &Report) -> &Checked {
    &report.0
}

/// As [`checked`], to add to it.
#[cfg(feature = "compile")]
pub fn checked_mut(report: &mut Report) -> &mut Checked {
    &mut report.0
}

/// The skill without its resources, errors or not.
#[cfg(feature = "compile")]
pub fn outline(report: &Report) -> Option<Skill> {
    report.0.outline.clone().map(Skill::new)
}
