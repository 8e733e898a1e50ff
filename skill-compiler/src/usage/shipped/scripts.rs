//! Which files are scripts, and whether Node.js will take one for the kind of module that it is.

use include_skill_format::check::{Findings, extension};
use include_skill_format::lint::Lint;

use crate::File;
use crate::content::documents::{self, Document};
use crate::usage::{Subject, is_as_written, line_at};

/// What a script is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Python.
    Python,
    /// What `bash` can read.
    Shell,
    /// JavaScript.
    JavaScript,
    /// TypeScript.
    TypeScript,
}

impl Language {
    pub(in crate::usage) fn of(document: &Document<'_>) -> Option<Self> {
        let shebang = document
            .text
            .strip_prefix("#!")
            .and_then(|it| it.lines().next());
        let mut words = shebang.unwrap_or_default().split([' ', '/']);
        let named =
            words.find(|word| !matches!(*word, "" | "usr" | "local" | "bin" | "env" | "-S"));
        match (extension(document.path), named) {
            (Some("py"), _) => Some(Self::Python),
            (Some("js" | "mjs" | "cjs"), _) => Some(Self::JavaScript),
            (Some("ts" | "mts"), _) => Some(Self::TypeScript),
            (Some("sh" | "bash"), None) | (Some("sh" | "bash") | None, Some("sh" | "bash")) => {
                Some(Self::Shell)
            }
            (None, Some("node")) => Some(Self::JavaScript),
            (None, Some(name)) if name.starts_with("python") => Some(Self::Python),
            _ => None,
        }
    }
}

/// The path, language and text of each script among the files, but for templates and tests' input.
pub fn scripts(files: &[File]) -> Vec<(String, Language, String)> {
    let mut scripts = Vec::new();
    for document in documents::read(files) {
        if let Some(language) = Language::of(&document)
            && is_as_written(&document)
            && !document.is_template()
            && !document.name().contains(".example.")
            // A workflow of Claude Code is the body of a function.
            && !document.text.contains("export const meta = ")
        {
            scripts.push((
                document.path.to_owned(),
                language,
                document.text.into_owned(),
            ));
        }
    }
    scripts
}

pub(super) fn module_type(
    skill: &Subject<'_>,
    documents: &[Document<'_>],
    script: &Document<'_>,
    findings: &mut Findings<'_>,
) {
    let Some(kind @ ("js" | "mjs" | "cjs")) = extension(script.path) else {
        return;
    };
    if !skill.inventory.affords_search(documents.len()) || !is_run_by_node(skill, documents, script)
    {
        return;
    }
    let is_import = |line: &&str| {
        line.starts_with("export ")
            || (line.starts_with("import ") && !line.starts_with("import ("))
    };
    let is_require = |line: &&str| {
        let is_statement = ["const ", "let ", "var ", "} = ", "require("]
            .iter()
            .any(|it| line.trim_start().starts_with(it));
        (is_statement && line.contains("require(")) || line.starts_with("module.exports")
    };
    let lines = || script.text.trim_start_matches('\u{feff}').lines();
    // A script of one kind may hold the text of the other, to write it out. Its own comes first.
    let Some(line) = lines().find(|line| is_import(line) || is_require(line)) else {
        return;
    };
    let (own, other, name) = match is_import(&line) {
        true => ("an ES module", "commonjs", "mjs"),
        false => ("CommonJS", "module", "cjs"),
    };
    let is_above =
        |it: &&Document<'_>| it.name() == "package.json" && script.path.starts_with(it.folder());
    let package = documents
        .iter()
        .filter(is_above)
        .max_by_key(|it| it.path.len());
    let says_other = |text: &str| {
        text.replace([' ', '\t'], "")
            .contains(&format!("\"type\":\"{other}\""))
    };
    let when = match (kind, package) {
        ("js", None) => format!("in a project whose `package.json` has `\"type\": \"{other}\"`"),
        ("js", Some(it)) if says_other(&it.text) => format!("as `{}` says `{other}`", it.path),
        ("mjs" | "cjs", _) if kind != name => format!("as its name ends in `.{kind}`"),
        _ => return,
    };
    let message = format!("`{}` is {own}, and Node.js stops on it {when}", script.path);
    let help = format!("end its name in `.{name}`, or set `type` in a `package.json` beside it");
    findings.add(Lint::ModuleType, script.span(line), &message, &help);
}

fn is_run_by_node(skill: &Subject<'_>, documents: &[Document<'_>], script: &Document<'_>) -> bool {
    let first = script.text.lines().next().unwrap_or_default();
    if first.starts_with("#!") {
        return first.contains("node") && !script.is_template();
    }
    for document in documents.iter().filter(|it| it.is_instructions()) {
        for mention in document.mentions(skill.name) {
            let is_it = mention.path == script.path || mention.path == script.name();
            let says_node = |part: &str| part.contains("node ") || part.contains("Node");
            if is_it
                && <[&str; 2]>::from(line_at(&document.text, mention.span.start))
                    .into_iter()
                    .any(says_node)
            {
                return true;
            }
        }
    }
    false
}
