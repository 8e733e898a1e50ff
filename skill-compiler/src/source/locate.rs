//! Finds the skill that a path names, or what the path was probably meant to be.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;
use include_skill_format::places::paths::{absolute, or_here, slashed};
use include_skill_format::sort;

use crate::libraries::nearest;

pub(crate) struct Location {
    /// The skill's folder, as the caller wrote it.
    pub(crate) path: PathBuf,
    pub(crate) name: Option<String>,
    /// The folder with every link resolved.
    pub(crate) real: PathBuf,
}

/// `path` is a SKILL.md or its folder.
pub(crate) fn locate(path: &Path, findings: &mut Findings<'_>) -> Option<Location> {
    let folder = match path.parent() {
        Some(folder) if path.ends_with("SKILL.md") => folder,
        _ => path,
    };
    let listing = exact_path(folder).and_then(|real| Ok((names(&real)?, real)));
    match listing {
        Ok((names, real)) if names.iter().any(|name| name == "SKILL.md") => {
            let name = folder
                .file_name()
                .or(real.file_name())
                .map(|name| name.to_string_lossy().into_owned());
            return Some(Location {
                path: folder.to_owned(),
                name,
                real,
            });
        }
        Ok((names, _)) => {
            let help = match nearest("SKILL.md", names.iter().map(String::as_str)) {
                Some(near) => format!("rename `{near}` to `SKILL.md`"),
                None => match names
                    .iter()
                    .find(|name| folder.join(name).join("SKILL.md").is_file())
                {
                    Some(skill) => {
                        format!("this is a folder of skills; name one of them, such as `{skill}`")
                    }
                    None => "add a `SKILL.md`, or correct the path".to_owned(),
                },
            };
            let message = format!("there is no `SKILL.md` in `{}`", slashed(or_here(folder)));
            findings.add(Lint::SkillNotFound, "", &message, &help);
        }
        Err(error) => not_found(path, &error, findings),
    }
    None
}

fn not_found(path: &Path, error: &io::Error, findings: &mut Findings<'_>) {
    let shown = slashed(path);
    if !matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::InvalidFilename
    ) {
        let message = format!("cannot read `{shown}`: {error}");
        return findings.add(
            Lint::UnreadableFile,
            "",
            &message,
            "check the folder's permissions and links",
        );
    }
    if let Some(cause) = path.ancestors().take(2).find_map(dangling) {
        let message = format!("there is no skill at `{shown}`: {cause}");
        return findings.add(
            Lint::SkillNotFound,
            "",
            &message,
            "correct the link, or remove it",
        );
    }
    let root = nearest_manifest(Path::new("")).filter(|_| path.is_relative());
    let from_root = root.map(|manifest| manifest.with_file_name(path));
    let help = match nearest_path(path) {
        _ if !path.exists() && from_root.as_ref().is_some_and(|whole| whole.exists()) => {
            let whole = from_root.unwrap_or_default();
            let depth = absolute(Path::new(""))
                .ancestors()
                .position(|up| up.join(path) == whole);
            format!(
                "it is there from the crate's root; write `{}{shown}`",
                "../".repeat(depth.unwrap_or(0))
            )
        }
        Some(near) if near != path => {
            // A macro's path starts elsewhere than the one shown, so the name is what to copy.
            let slips = near
                .iter()
                .zip(path)
                .filter(|(right, wrong)| right != wrong);
            let slips = slips
                .map(|(right, wrong)| format!("`{}` for `{}`", right.display(), wrong.display()));
            format!(
                "did you mean `{}`? Write {}",
                slashed(&near),
                slips.collect::<Vec<_>>().join(" and ")
            )
        }
        Some(_) if path.with_file_name("SKILL.md").is_file() => {
            "name the `SKILL.md` beside it, or its folder".to_owned()
        }
        Some(_) => "a skill's file must be called `SKILL.md`, in these letters".to_owned(),
        None => "name a skill's `SKILL.md`, or its folder".to_owned(),
    };
    findings.add(
        Lint::SkillNotFound,
        "",
        &format!("there is no skill at `{shown}`"),
        &help,
    );
}

/// What to say of a link that leads to nothing.
pub(super) fn dangling(path: &Path) -> Option<String> {
    let target = fs::read_link(path).ok()?;
    let is_gone = matches!(path.try_exists(), Ok(false));
    is_gone.then(|| {
        format!(
            "it is a dangling link to `{}`, which does not exist",
            slashed(&target)
        )
    })
}

/// Resolves links, and refuses a name in the wrong letter case even where the system would not.
pub fn exact_path(path: &Path) -> io::Result<PathBuf> {
    let real = fs::canonicalize(or_here(path))?;
    for (written, actual) in path.ancestors().zip(real.iter().rev()) {
        let Some(name) = written
            .file_name()
            .filter(|name| name.eq_ignore_ascii_case(actual))
        else {
            break;
        };
        let parent = or_here(written.parent().unwrap_or(written));
        if name != actual && !names(parent)?.iter().any(|own| OsStr::new(own) == name) {
            return Err(io::ErrorKind::NotFound.into());
        }
    }
    Ok(real)
}

/// The existing path that is nearest to this one, name by name.
pub fn nearest_path(path: &Path) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for component in path.components() {
        match (component, names(or_here(&found))) {
            (Component::Normal(name), Ok(names)) => {
                let name = name.to_string_lossy();
                let exact = names.iter().find(|own| **own == name).map(String::as_str);
                found.push(exact.or_else(|| nearest(&name, names.iter().map(String::as_str)))?);
            }
            _ => found.push(component),
        }
    }
    found.exists().then_some(found)
}

/// The [`absolute`] path of a skill's folder, whether that or its `SKILL.md` is named.
pub(crate) fn absolute_folder(path: &Path) -> PathBuf {
    let mut plain = absolute(path);
    if plain.ends_with("SKILL.md") {
        plain.pop();
    }
    plain
}

fn names(folder: &Path) -> io::Result<Vec<String>> {
    let name =
        |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    let mut names = fs::read_dir(folder)?
        .map(name)
        .collect::<io::Result<Vec<_>>>()?;
    sort::by(&mut names, Ord::cmp);
    Ok(names)
}

/// The nearest `Cargo.toml` in or above a folder, as a path from where the folder's own starts.
pub(crate) fn nearest_manifest(folder: &Path) -> Option<PathBuf> {
    let absolute = absolute_folder(folder);
    let mut manifests = absolute.ancestors().map(|up| up.join("Cargo.toml"));
    let manifest = manifests.find(|manifest| manifest.is_file())?;
    let here = std::env::current_dir()
        .ok()
        .filter(|_| folder.is_relative());
    let shown = here.and_then(|here| manifest.strip_prefix(here).ok());
    Some(shown.unwrap_or(&manifest).to_owned())
}

/// The text of a manifest, or none if it cannot be read.
pub(crate) fn read_manifest(path: &Path) -> String {
    /// A larger manifest is not read.
    const MANIFEST_BYTES: u64 = 4 << 20;

    let mut text = String::new();
    // Cargo reports a manifest that it cannot read, so skills are just checked without one.
    if path.is_file()
        && let Ok(file) = fs::File::open(path)
    {
        let _ = file.take(MANIFEST_BYTES).read_to_string(&mut text);
    }
    text
}
