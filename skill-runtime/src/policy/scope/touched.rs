//! The files that a shell line plainly reads or changes, so that a path ban holds for `cat .env`.
//!
//! A script can open what it likes. This knows redirections and the usual file commands.

use std::fs;
use std::path::{Path, PathBuf};

use include_skill_compiler::glob::Glob;
use include_skill_compiler::matching;

use crate::policy::FileRule;

const READERS: &str = "cat tac head tail less more nl od xxd hexdump strings base64 cut paste sort \
                       uniq wc diff cmp column source . cp";
/// Their first operand is a pattern or a program.
const FILTERS: &str = "grep egrep fgrep rg sed awk jq";
const WRITERS: &str = "tee touch truncate rm mv";

/// The absolute paths, each with what is done to it.
pub(super) fn files(line: &str, cwd: &Path) -> Vec<(FileRule, PathBuf)> {
    let (mut cwd, mut found) = (cwd.to_owned(), Vec::new());
    let mut named = Vec::new();
    let exact = matching::split(line).ok();
    let is_exact = exact.is_some();
    for mut words in exact.unwrap_or_else(|| roughly(line)) {
        while let Some(at) = words
            .iter()
            .rposition(|word| !is_exact && (word == "<" || word == ">"))
        {
            let kind = if words[at] == "<" {
                FileRule::Read
            } else {
                FileRule::Edit
            };
            let end = words.len().min(at + 2);
            named.extend(words.drain(at..end).skip(1).map(|target| (kind, target)));
        }
        let start = words
            .iter()
            .position(|word| matching::check_program(word).is_ok());
        let words = &words[start.unwrap_or(words.len())..];
        let command = matching::layers(words).and_then(|mut layers| layers.pop());
        let command = command.unwrap_or(words);
        named.extend(operands(command));
        for (kind, name) in named.drain(..) {
            found.extend(expand(&cwd.join(name)).into_iter().map(|path| (kind, path)));
        }
        if let [program, folder] = command
            && program == "cd"
        {
            cwd = cwd.join(folder).canonicalize().unwrap_or(cwd);
        }
    }
    found
}

/// The commands of a line that cannot be split exactly. `<` and `>` are words of their own.
fn roughly(line: &str) -> Vec<Vec<String>> {
    let spaced = line
        .replace(">|", ">")
        .replace('>', " > ")
        .replace('<', " < ");
    let words = |command: &str| {
        let unquoted = || {
            command
                .split_whitespace()
                .map(|word| word.replace(['"', '\''], ""))
                .collect()
        };
        shlex::split(command).unwrap_or_else(unquoted)
    };
    spaced
        .split([';', '&', '|', '(', ')', '`', '\n'])
        .map(words)
        .collect()
}

fn operands(command: &[String]) -> Vec<(FileRule, String)> {
    let Some((program, arguments)) = command.split_first() else {
        return Vec::new();
    };
    let program = matching::bare(program);
    let is_among = |names: &str| names.split_whitespace().any(|name| name == program);
    let (options, names): (Vec<_>, Vec<_>) =
        arguments.iter().partition(|word| word.starts_with('-'));
    let has = |letter: char| {
        options
            .iter()
            .any(|option| option.trim_start_matches('-').starts_with(letter))
    };
    let is_in_place = || {
        has('i')
            || options
                .iter()
                .any(|option| option.len() <= 4 && option.ends_with('i'))
    };
    let kind = if is_among(WRITERS) || (program == "sed" && is_in_place()) {
        FileRule::Edit
    } else if is_among(READERS) || is_among(FILTERS) {
        FileRule::Read
    } else {
        return Vec::new();
    };
    let skipped = usize::from(is_among(FILTERS) && !has('e') && !has('f'));
    let copy = names.last().filter(|_| program == "cp");
    let named = names
        .iter()
        .skip(skipped)
        .map(|name| (kind, (*name).clone()));
    named
        .chain(copy.map(|name| (FileRule::Edit, (*name).clone())))
        .collect()
}

/// The path, and the files that a wildcard in its last part stands for.
fn expand(path: &Path) -> Vec<PathBuf> {
    let pattern = path.file_name().unwrap_or_default().to_string_lossy();
    let glob = Glob::new(&pattern)
        .ok()
        .filter(|_| pattern.contains(['*', '?', '[', '{']));
    let mut paths = vec![path.to_owned()];
    if let Some((glob, folder)) = glob.zip(path.parent()) {
        let names = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name());
        let fits = |name: &str| {
            glob.matches(name) && (pattern.starts_with(['.', '{']) || !name.starts_with('.'))
        };
        paths.extend(
            names
                .filter(|name| fits(&name.to_string_lossy()))
                .map(|name| folder.join(name)),
        );
    }
    paths
}
