//! Skills that a program already embeds with the `include_dir` crate.

use std::path::Path;

use include_dir::Dir;
use include_skill_format::places::junk::{self, CACHE_TAG};
use include_skill_format::{Error, Resource, Stored};

use super::loader::{Loader, into_set};
use crate::SkillSet;

/// Checks every skill in the directory, at the default lint levels. See [`Loader::load_dir`].
impl TryFrom<&Dir<'static>> for SkillSet {
    type Error = Error;

    fn try_from(dir: &Dir<'static>) -> Result<Self, Error> {
        Loader::new().load_dir(dir)
    }
}

impl Loader {
    /// Checks every skill in an [`include_dir::Dir`]. The resources are not copied.
    ///
    /// A `Dir` keeps no modes, so a file is executable if it starts with `#!`.
    ///
    /// ```
    /// # use include_skill::Loader;
    /// static SKILLS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/../skills");
    ///
    /// assert!(Loader::new().load_dir(&SKILLS)?.get("triage-issue").is_some());
    /// # Ok::<(), include_skill::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`load_all`](Self::load_all).
    pub fn load_dir(&self, dir: &Dir<'static>) -> Result<SkillSet, Error> {
        let mut skills = Vec::new();
        search(dir, &mut skills);
        into_set(&self.request.all_in_memory(dir.path(), skills))
    }
}

fn search(dir: &Dir<'static>, skills: &mut Vec<(&Path, Vec<Resource>)>) {
    if holds(dir, "SKILL.md") {
        let mut files = Vec::new();
        gather(dir, dir.path(), &mut files);
        return skills.push((dir.path(), files));
    }
    for child in dir.dirs().filter(|child| !holds(child, CACHE_TAG)) {
        let name = child.path().file_name().unwrap_or_default();
        if !junk::is_junk(&name.to_string_lossy(), true) {
            search(child, skills);
        }
    }
}

fn holds(dir: &Dir<'_>, name: &str) -> bool {
    dir.files().any(|file| {
        file.path()
            .file_name()
            .is_some_and(|own| own.eq_ignore_ascii_case(name))
    })
}

fn gather(dir: &Dir<'static>, root: &Path, files: &mut Vec<Resource>) {
    for file in dir.files() {
        let path = file.path().strip_prefix(root).unwrap_or(file.path());
        // `include_dir!` writes each path as a string literal, with `/` on every system.
        let __stored = Stored::Static(path.to_str().unwrap_or_default(), file.contents());
        files.push(Resource {
            __stored,
            __executable: file.contents().starts_with(b"#!"),
        });
    }
    for child in dir.dirs() {
        gather(child, root, files);
    }
}
