//! Files that nothing names, which a model will never open.

use std::collections::BTreeSet;

use include_skill_format::check::{self, Findings};
use include_skill_format::lint::Lint;

use super::Subject;
use super::documents::Document;

pub(super) fn check(skill: &Subject<'_>, documents: &[Document<'_>], findings: &mut Findings<'_>) {
    if !findings.wants(Lint::UnnamedFile) {
        return;
    }
    // The last name of each path in any text, be it a file's or a folder's.
    let mut names = BTreeSet::new();
    for document in documents {
        let text = &*document.text;
        let paths = document
            .mentions(skill.name)
            .iter()
            .map(|mention| mention.path.clone());
        let targets = check::link_candidates(text)
            .into_iter()
            .map(|(_, target)| check::percent_decode(&target));
        // A program imports its modules by their stems.
        let is_import = |line: &&str| {
            !document.is_markdown
                && ["import", "require", "mod "]
                    .iter()
                    .any(|word| line.contains(word))
        };
        let words = text.lines().filter(is_import).flat_map(|line| {
            line.split(|mark: char| !mark.is_alphanumeric() && !"_-".contains(mark))
        });
        for path in paths.chain(targets).chain(words.map(str::to_owned)) {
            let name = path
                .split('#')
                .next()
                .unwrap_or_default()
                .trim_end_matches('/')
                .rsplit('/')
                .next();
            names.extend(
                name.filter(|name| !document.path.ends_with(name))
                    .map(str::to_owned),
            );
        }
    }
    for path in skill.files.iter().map(|file| file.path.as_str()) {
        let stem = path
            .rsplit('/')
            .next()
            .and_then(|name| name.split('.').next());
        let is_named = path.split('/').chain(stem).any(|name| names.contains(name));
        if !is_named && !is_found_by_convention(path) {
            let message = format!("nothing in the skill names `{path}`");
            let help = "say in the instructions when to use it, or remove it";
            findings.add(Lint::UnnamedFile, path, &message, help);
        }
    }
}

fn is_found_by_convention(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let names = [
        ".",
        "license",
        "licence",
        "notice",
        "readme",
        "changelog",
        "__init__",
        "requirements",
        "package",
        "pyproject",
    ];
    path.starts_with("evals/")
        || path == "agents/openai.yaml"
        || names.iter().any(|known| name.starts_with(known))
}
