//! From the bytes of an evals file to its evals, or to diagnostics.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use include_skill_format::diagnostic::parts_mut;
use include_skill_format::{Diagnostic, Level};

use super::{Case, Problem, cases};
use crate::libraries::diagnose;

/// Reads the evals file at `path` of the skill `skill`, and gives its text beside its evals or the
/// faults that make it malformed.
///
/// `ids` holds the names that the skill's earlier files took, each with how often it was wanted.
pub fn read(
    path: &str,
    bytes: io::Result<Vec<u8>>,
    skill: &str,
    ids: &mut BTreeMap<String, usize>,
) -> (String, Result<Vec<Case>, Vec<Problem>>) {
    match bytes.map(String::from_utf8) {
        Ok(Ok(text)) => {
            let cases = cases::parse(path, &text, skill, ids);
            (text, cases)
        }
        Ok(Err(error)) => {
            let at = error.utf8_error().valid_up_to();
            let message = match error.as_bytes() {
                [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "the file is UTF-16",
                _ => "the file is not UTF-8",
            };
            let problem = Problem::invalid(at..at + 1, message, "save it as UTF-8");
            let text = String::from_utf8_lossy(error.as_bytes());
            (text.into_owned(), Err(vec![problem]))
        }
        Err(error) => {
            let message = format!("cannot read the file: {error}");
            let help =
                "make it a regular file of at most 4 MiB, with large inputs in `evals/files/`";
            (
                String::new(),
                Err(vec![Problem::invalid(0..0, message, help)]),
            )
        }
    }
}

/// The problems of the file at `path` of the skill in `folder`, as errors: the lints only warn, but
/// an eval that has one cannot run.
pub fn diagnostics(
    folder: &Path,
    path: &str,
    text: &str,
    problems: Vec<Problem>,
) -> Vec<Diagnostic> {
    let mut diagnostics = diagnose(&folder.join(path), text, |findings| {
        problems
            .into_iter()
            .for_each(|problem| problem.report(findings));
    });
    for diagnostic in &mut diagnostics {
        parts_mut(diagnostic).level = Level::Error;
    }
    diagnostics
}
