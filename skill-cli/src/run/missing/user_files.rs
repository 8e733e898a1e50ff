//! The files in the user's home that a skill appears to want. Its processes have another `HOME`.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use super::{Lack, has};
use crate::run::flags::with_path;
use crate::run::home::{may_advise, may_advise_changing, to_write};
use crate::run::powers::Powers;

/// Those of [`wanted`] that the flags do not show.
pub(super) fn hidden(texts: &[&str], code: &[&str], powers: &Powers) -> Vec<Lack> {
    let problem = "the skill appears to use files in your HOME, which is hidden from it";
    let paths = wanted(texts, code)
        .into_iter()
        .filter(|path| !powers.shows(path));
    paths
        .map(|path| Lack::flag(problem, with_path("--readable", path)))
        .collect()
}

/// The places that the `instructions` tell of, and that the `scripts` name and may create.
pub(super) fn stores(instructions: &str, scripts: &[&str], powers: &Powers) -> Vec<Lack> {
    // One script often holds the paths, and another writes to them.
    if !scripts.iter().any(|script| has(script, "mkdir|makedirs")) {
        return Vec::new();
    }
    let in_scripts: BTreeSet<_> = scripts.iter().flat_map(|script| named(script)).collect();
    let told: BTreeSet<_> = named(instructions).collect();
    let paths = told
        .intersection(&in_scripts)
        .filter(|path| !powers.opens(path));
    let problem = "the skill appears to keep files in your HOME, which is hidden from it";
    let grants = paths.filter_map(|path| match path.extension() {
        None => may_advise_changing(path).then_some(&**path),
        Some(_) => to_write(path, false),
    });
    grants
        .map(|path| Lack::flag(problem, with_path("--writable", path)))
        .collect()
}

/// The paths below the user's home that a text names.
pub(super) fn named(text: &str) -> impl Iterator<Item = PathBuf> {
    written(text)
        .chain(joined(text))
        .filter_map(|name| in_home(&name))
}

fn in_home(name: &str) -> Option<PathBuf> {
    let is_below = !name.is_empty() && !name.starts_with('/') && !name.contains("..");
    Some(
        env::home_dir()
            .filter(|_| is_below)?
            .join(name)
            .components()
            .collect(),
    )
}

/// Where a program keeps its settings, below the home.
fn settings_of(program: &str) -> String {
    match program {
        "kubectl" | "helm" => ".kube".to_owned(),
        _ => format!(".config/{program}"),
    }
}

/// Whether `path` is among the settings of programs, which can make them start others.
pub(super) fn is_settings(path: &Path) -> bool {
    let mut folders = [".config", ".kube"].into_iter().filter_map(in_home);
    folders.any(|folder| path.starts_with(folder))
}

/// What exists of the paths that the `texts` name, and of the settings of the programs that the
/// `code` runs. None is inside another.
fn wanted(texts: &[&str], code: &[&str]) -> Vec<PathBuf> {
    let programs = code.iter().flat_map(|code| programs(code));
    let settings = programs.filter_map(|program| in_home(&settings_of(program)));
    let paths: BTreeSet<_> = texts
        .iter()
        .flat_map(|text| named(text))
        .chain(settings)
        .collect();
    // The sandbox shows the programs on `PATH` anyway.
    let shown: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let found: BTreeSet<_> = (paths.iter())
        .filter_map(|path| narrowest(path))
        .filter(|path| !shown.contains(path))
        .collect();
    let mut found = Vec::from_iter(found);
    found.dedup_by(|inner, outer| inner.starts_with(outer));
    found
}

/// A file's folder, since programs keep more beside it, unless that would show too much.
fn narrowest(path: &Path) -> Option<PathBuf> {
    let folder = path.parent().filter(|_| path.is_file());
    let mut choices = folder.into_iter().chain(path.exists().then_some(path));
    choices.find(|path| may_advise(path)).map(Path::to_owned)
}

fn is_of_name(c: char) -> bool {
    c.is_alphanumeric() || "._-".contains(c)
}

/// `a/b` for `~/a/b`, and for `$HOME/a/b/<name>.json`.
fn written(text: &str) -> impl Iterator<Item = String> {
    let starts = ["~/", "$HOME/", "${HOME}/", "$HOME\"/", "${HOME}\"/"].into_iter();
    let rests = starts.flat_map(|start| text.split(start).skip(1));
    rests.filter_map(|rest| {
        let end = rest.find(|c| !is_of_name(c) && c != '/');
        let (path, after) = rest.split_at(end.unwrap_or(rest.len()));
        let is_pattern = after.starts_with(['<', '*', '$', '{', '[']);
        let path = if is_pattern {
            path.rsplit_once('/')?.0
        } else {
            path
        };
        Some(path.trim_end_matches('.').to_owned())
    })
}

/// `a/b` for Python's `Path.home() / "a" / "b"`, and for Node's `join(homedir(), 'a', 'b')`.
fn joined(text: &str) -> impl Iterator<Item = String> {
    let rests = ["home()", "homedir()"]
        .into_iter()
        .flat_map(|start| text.split(start).skip(1));
    rests.map(|rest| {
        let mut pieces = rest.split(['"', '\'']);
        let parts = std::iter::from_fn(|| {
            pieces
                .next()
                .filter(|between| ["/", ","].contains(&between.trim()))?;
            pieces.next()
        });
        parts.collect::<Vec<_>>().join("/")
    })
}

/// The words that start a command with arguments, in a shell or in a list such as `["gh", "pr"]`.
fn programs(code: &str) -> impl Iterator<Item = &str> {
    let commands = code.split(['\n', '|', ';', '&', '(', '[']);
    commands.filter_map(|command| {
        let is_lead = |word: &&str| {
            ["$", "!", "if", "then", "do", "else", "exec"].contains(word) || word.contains('=')
        };
        let mut words = command.split_whitespace().skip_while(is_lead);
        let name = words.next()?.trim_matches(['"', '\'', ',']);
        let has_argument = words.next().is_some_and(|word| word != "=");
        (has_argument && name.chars().all(is_of_name)).then_some(name)
    })
}
