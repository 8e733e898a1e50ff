//! The findings of `check` for other programs: short lines, JSON lines, GitHub annotations and SARIF.

use std::path::{Component, Path, PathBuf};
use std::{env, iter};

use include_skill::{Diagnostic, Level, Report};
use include_skill_format::diagnostic::parts;
use include_skill_format::lint::Lint;
use include_skill_format::places::paths::{absolute, or_here, slashed, without_dots};
use include_skill_format::text::printable;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

/// All but a URI's unreserved characters.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// A line for each diagnostic, the errors first.
pub(super) fn short(reports: &[Report]) -> impl Iterator<Item = String> {
    let at = move |level| {
        let all = reports
            .iter()
            .flat_map(|report| iter::repeat(report).zip(report.diagnostics()));
        all.filter(move |(_, found)| found.level() == level)
    };
    at(Level::Error)
        .chain(at(Level::Warning))
        .map(|(report, found)| {
            let file = printable(&slashed(&without_dots(marked_file(report, found))));
            let (line, column, level) = (found.line(), found.column(), found.level());
            format!(
                "{file}:{line}:{column}: {level}[{}]: {}",
                found.rule(),
                found.message()
            )
        })
}

pub(super) fn json(report: &Report) -> Value {
    let entry = |diagnostic: &Diagnostic| {
        let mut entry = json!({
            "rule": diagnostic.rule(),
            "level": diagnostic.level().to_string(),
            "message": diagnostic.message(),
            "help": diagnostic.help(),
            "file": slashed(diagnostic.file()),
            "line": diagnostic.line(),
            "column": diagnostic.column(),
        });
        if let Some(note) = parts(diagnostic).note() {
            entry["note"] = note.into();
        }
        entry
    };
    json!({
        "path": slashed(report.path()),
        "name": report.name(),
        "diagnostics": report.diagnostics().iter().map(entry).collect::<Vec<_>>(),
    })
}

/// A workflow command for each diagnostic.
pub(super) fn github(report: &Report) -> impl Iterator<Item = String> {
    let data = |text: &str| {
        let text = text.replace('%', "%25");
        text.replace('\r', "%0D").replace('\n', "%0A")
    };
    report.diagnostics().iter().map(move |diagnostic| {
        let file = slashed(&file(report, diagnostic));
        let file = data(&file).replace(':', "%3A").replace(',', "%2C");
        let (line, column) = (diagnostic.line(), diagnostic.column());
        let columns = parts(diagnostic).end_column();
        let columns = columns.map(|end| format!(",col={column},endColumn={end}"));
        format!(
            "::{} file={file},line={line}{},title={}::{}",
            diagnostic.level(),
            columns.unwrap_or_default(),
            diagnostic.rule(),
            data(&text(diagnostic))
        )
    })
}

pub(super) fn sarif(reports: &[Report]) -> Value {
    let rule = |lint: &Lint| {
        json!({
            "id": lint.name(),
            "shortDescription": {"text": lint.reason().split(". ").next()},
            "fullDescription": {"text": lint.reason()},
            "help": {"text": lint.fix()},
            "properties": {"tags": [lint.group().name()]},
        })
    };
    let results = reports.iter().flat_map(|report| {
        let diagnostics = report.diagnostics().iter();
        diagnostics.map(move |diagnostic| result(report, diagnostic))
    });
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "include-skill",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Lint::ALL.iter().map(rule).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Vec<_>>(),
        }],
    })
}

fn result(report: &Report, diagnostic: &Diagnostic) -> Value {
    let mut region = json!({"startLine": diagnostic.line()});
    if let Some(end) = parts(diagnostic).end_column() {
        region["startColumn"] = diagnostic.column().into();
        region["endColumn"] = end.into();
    }
    // In a SARIF message, brackets make a link and braces a placeholder.
    let message = text(diagnostic).replace('[', "\\[").replace(']', "\\]");
    json!({
        "ruleId": diagnostic.rule(),
        "ruleIndex": Lint::ALL.iter().position(|lint| lint.name() == diagnostic.rule()),
        "level": diagnostic.level().to_string(),
        "message": {"text": message.replace('{', "{{").replace('}', "}}")},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&file(report, diagnostic))},
            "region": region,
        }}],
    })
}

fn text(diagnostic: &Diagnostic) -> String {
    let help = format!("help: {}", diagnostic.help());
    let note = parts(diagnostic).note().map(|note| format!("note: {note}"));
    let lines = [diagnostic.message().to_owned(), help]
        .into_iter()
        .chain(note);
    lines.collect::<Vec<_>>().join("\n")
}

/// A mark needs a file, so what concerns a whole folder goes to the skill's `SKILL.md`.
fn marked_file<'a>(report: &'a Report, diagnostic: &'a Diagnostic) -> &'a Path {
    match or_here(diagnostic.file()).is_dir() {
        true => report.path(),
        false => diagnostic.file(),
    }
}

/// The file to annotate, from the repository's root in a workflow and else from this folder.
fn file(report: &Report, diagnostic: &Diagnostic) -> PathBuf {
    let plain = absolute(marked_file(report, diagnostic));
    let workspace = env::var_os("GITHUB_WORKSPACE").map(PathBuf::from);
    let mut roots = workspace.into_iter().chain(env::current_dir());
    let inside = roots.find_map(|root| Some(plain.strip_prefix(root).ok()?.to_owned()));
    inside.unwrap_or(plain)
}

fn uri(file: &Path) -> String {
    let steps = file.components().filter_map(|step| match step {
        Component::RootDir => None,
        Component::Prefix(drive) => Some(slashed(drive.as_os_str().as_ref())),
        name => Some(percent_encode(name.as_os_str().as_encoded_bytes(), RESERVED).to_string()),
    });
    let scheme = iter::once("file://".to_owned()).filter(|_| file.is_absolute());
    scheme.chain(steps).collect::<Vec<_>>().join("/")
}
