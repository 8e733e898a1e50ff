//! Finds the folder that a skill came from. A `Skill` holds no path, so that none is left in a binary.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use include_skill_compiler::frontmatter::stamped;
use include_skill_compiler::source::skill_folders;
use include_skill_core::inner;

use crate::{Loader, Skill, Value};

/// What is known in this process.
struct Known {
    /// The skill folders under each root, the likeliest source first.
    candidates: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Tests run side by side, and once one has updated a folder the others could not recognise it.
    found: Vec<(Skill, PathBuf)>,
}

/// The folder with the same files as the skill, in the package or else in its repository.
pub(super) fn folder(skill: &Skill) -> Option<PathBuf> {
    static KNOWN: Mutex<Known> = Mutex::new(Known {
        candidates: BTreeMap::new(),
        found: Vec::new(),
    });
    let known = &mut *KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, folder)) = known.found.iter().find(|(found, _)| found == skill) {
        return Some(shown(folder));
    }
    let folder = roots().into_iter().find_map(|root| {
        let candidates = known
            .candidates
            .entry(root)
            .or_insert_with_key(|root| candidates(root));
        candidates
            .iter()
            .find(|folder| holds(folder, skill))
            .cloned()
    })?;
    known.found.push((skill.clone(), folder.clone()));
    Some(shown(&folder))
}

/// An agent's installed copy is in a hidden folder, and a mirror is deeper than its source.
fn candidates(root: &Path) -> Vec<PathBuf> {
    let mut folders = skill_folders(root);
    folders.sort_by_key(|folder| {
        let parts = folder.strip_prefix(root).unwrap_or(folder).iter();
        let is_hidden = parts
            .clone()
            .any(|part| part.as_encoded_bytes().starts_with(b"."));
        (is_hidden, parts.count())
    });
    folders
}

/// The package that is being tested, and then the workspace or repository around it.
fn roots() -> Vec<PathBuf> {
    let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let here = || {
        env::current_dir()
            .ok()
            .filter(|it| it.join("Cargo.toml").is_file())
    };
    let Some(package) = package.or_else(here) else {
        return Vec::new();
    };
    let nearest = |name: &str| package.ancestors().find(|it| it.join(name).exists());
    let outer = nearest(".git").or_else(|| nearest("Cargo.lock"));
    let outer = outer.filter(|&outer| outer != package).map(Path::to_owned);
    [package].into_iter().chain(outer).collect()
}

fn holds(folder: &Path, skill: &Skill) -> bool {
    let has = |path: &str, bytes: &[u8]| {
        let path = folder.join(path);
        fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() == bytes.len() as u64)
            && fs::read(path).is_ok_and(|found| found == bytes)
    };
    let is_unstamped = || {
        let version = skill.frontmatter().get("metadata")?.get("version");
        let version = version.and_then(Value::as_str)?;
        let is_alike = |text: String| text.contains(skill.name());
        fs::read_to_string(folder.join("SKILL.md"))
            .is_ok_and(is_alike)
            .then_some(())?;
        let report = Loader::lenient().package_settings().check(folder);
        Some(
            stamped(inner::checked(&report).data()?, version)?
                .data()
                .source
                == skill.source(),
        )
    };
    (skill.resources().iter()).all(|file| has(file.path(), file.bytes()))
        && (has("SKILL.md", skill.source().as_bytes()) || is_unstamped() == Some(true))
}

/// A path that an editor can open. Cargo runs a test in its package, which may not be the folder
/// that the editor has open, so in a member of a workspace the path is absolute.
pub(super) fn openable(path: &Path) -> PathBuf {
    let Ok(here) = env::current_dir() else {
        return path.to_owned();
    };
    let mut above = here.ancestors().skip(1);
    if above.any(|folder| folder.join("Cargo.toml").is_file()) {
        return here.join(path);
    }
    path.to_owned()
}

fn shown(folder: &Path) -> PathBuf {
    let here = env::current_dir().unwrap_or_default();
    openable(folder.strip_prefix(here).unwrap_or(folder))
}
