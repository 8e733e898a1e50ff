//! Turns the path in a macro call into one that the compiler's process can open.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use include_skill_format::places::junk::{CACHE_TAG, is_junk};
use include_skill_format::places::paths::slashed;
use proc_macro2::Span;
use syn::{Error, LitStr, Result};

use crate::problems::Problems;

/// `None` without an error means that an editor is asking, and the calling file is not known.
pub(crate) fn path(literal: &LitStr, problems: &mut Problems) -> Option<PathBuf> {
    let (written, span) = (literal.value(), literal.span().unwrap());
    // rust-analyzer has no file names to give; rustc always has one, if only a made-up one.
    let in_editor = span.local_file().is_none() && span.file().is_empty();
    let (base, relative) = if let Some(rest) = written.strip_prefix('$') {
        let (variable, relative) = rest.split_once('/').unwrap_or((rest, ""));
        let base = match variable {
            "CARGO_MANIFEST_DIR" => {
                env::var_os(variable).ok_or("`$CARGO_MANIFEST_DIR` is set only when Cargo builds")
            }
            "OUT_DIR" => env::var_os(variable)
                .ok_or("`$OUT_DIR` is set only in a package that has a build script"),
            _ => Err(
                "a path may start with `$CARGO_MANIFEST_DIR` or `$OUT_DIR`, and with no other variable",
            ),
        };
        (base.map(PathBuf::from), relative.trim_start_matches('/'))
    } else if Path::new(&written).is_absolute() {
        return Some(written.into());
    } else {
        let file = if in_editor {
            calling_file(literal)
        } else {
            span.local_file()
        };
        let folder = file.and_then(|file| Some(file.parent()?.to_owned()));
        (
            folder.ok_or(
                "this call is in no file on disk; start the path with `$CARGO_MANIFEST_DIR`",
            ),
            written.as_str(),
        )
    };
    match base {
        Ok(base) => match from_the_root(&base, &written) {
            Some(message) => problems.take(Err(Error::new(literal.span(), message))),
            None => Some(join(&base, Path::new(relative))),
        },
        Err(_) if in_editor => None,
        Err(message) => {
            problems.error(literal.span(), message);
            None
        }
    }
}

/// The error for a path that leads nowhere from `base`, and somewhere from the crate's root.
fn from_the_root(base: &Path, written: &str) -> Option<String> {
    let root = fs::canonicalize(env::var_os("CARGO_MANIFEST_DIR")?).ok()?;
    let plain = written.trim_start_matches("../").trim_start_matches("./");
    let is_meant = !plain.is_empty() && !written.starts_with('$') && root.join(plain).exists();
    if !is_meant || base.join(written).exists() {
        return None;
    }
    let anchored = format!("$CARGO_MANIFEST_DIR/{plain}");
    let base = fs::canonicalize(Path::new(".").join(base)).ok()?;
    let help = match base.strip_prefix(&root) {
        Ok(inside) => {
            let relative = "../".repeat(inside.iter().count()) + plain;
            format!("{relative:?} or {anchored:?}")
        }
        Err(_) => format!("{anchored:?}"),
    };
    Some(format!(
        "there is nothing at `{}`: a path starts at the folder of the file that holds it\n  \
         = help: `{plain}` is there from the crate's root; write {help}",
        slashed(&join(&base, Path::new(written)))
    ))
}

/// Joins so that diagnostics show a path as rustc would: from the working directory, without `..`.
pub(crate) fn join(base: &Path, relative: &Path) -> PathBuf {
    let Ok(mut path) = fs::canonicalize(Path::new(".").join(base)) else {
        return base.join(relative);
    };
    let mut rest = relative.components().peekable();
    while let Some(step) =
        rest.next_if(|step| matches!(step, Component::CurDir | Component::ParentDir))
    {
        if step == Component::ParentDir {
            path.pop();
        }
    }
    path.extend(rest);
    let here = fs::canonicalize(".").unwrap_or_default();
    path.strip_prefix(here)
        .map_or_else(|_| path.clone(), Path::to_owned)
}

/// A source file of the package that holds the literal, if all such files mean the same path by it.
fn calling_file(literal: &LitStr) -> Option<PathBuf> {
    let (token, written) = (&literal.token().to_string(), &literal.value());
    let is_ours = |entry: &walkdir::DirEntry| {
        let is_foreign = ["Cargo.toml", CACHE_TAG]
            .iter()
            .any(|marker| entry.path().join(marker).exists());
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(is_foreign || name.starts_with('.') || is_junk(&name, true))
    };
    let entries = walkdir::WalkDir::new(env::var_os("CARGO_MANIFEST_DIR")?)
        .into_iter()
        .filter_entry(is_ours);
    let sources = entries
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    let callers = sources
        .filter(|file| file.extension().is_some_and(|extension| extension == "rs"))
        .filter(|file| fs::read_to_string(file).is_ok_and(|text| text.contains(token)));
    let mut targets = callers
        .filter_map(|file| Some((fs::canonicalize(file.parent()?.join(written)).ok()?, file)));
    let (target, file) = targets.next()?;
    targets.all(|(other, _)| other == target).then_some(file)
}

/// The absolute path, as a string literal.
pub(crate) fn path_literal(path: &Path, span: Span) -> Result<LitStr> {
    let absolute = std::path::absolute(path)
        .map_err(|error| Error::new(span, format!("cannot find {:?}: {error}", slashed(path))))?;
    let text = absolute.to_str().ok_or_else(|| {
        let message = format!("rustc cannot include {absolute:?}: the path is not UTF-8");
        Error::new(span, message)
    })?;
    Ok(LitStr::new(text, span))
}
