//! Looks for secrets in the recordings of evals. They are no part of a skill, so no build reads them.

use std::collections::BTreeSet;
use std::fs;

use include_skill::Report;
use include_skill_compiler::evals::{RECORDING_BYTES, RECORDINGS, is_recording};
use include_skill_core::inner;
use include_skill_format::lint::Lint;
use include_skill_format::text::credentials;

const HELP: &str =
    "revoke it, and record again with `include-skill eval --record --all`, which masks it";

pub(super) fn check(report: &mut Report) {
    let entries = fs::read_dir(report.path().with_file_name(RECORDINGS));
    for entry in entries.into_iter().flatten().flatten() {
        let path = format!("{RECORDINGS}/{}", entry.file_name().to_string_lossy());
        let is_small_file = |file: fs::Metadata| file.is_file() && file.len() <= RECORDING_BYTES;
        if !is_recording(&path) || !entry.metadata().is_ok_and(is_small_file) {
            continue;
        }
        // An escaped line break would join the word after it. Spaces keep every column.
        let json = fs::read_to_string(entry.path()).unwrap_or_default();
        let blank = |text: String, escape| text.replace(escape, "  ");
        let text = ["\\n", "\\r", "\\t"].into_iter().fold(json, blank);
        let mut seen = BTreeSet::new();
        let mut found = credentials::find(&text);
        found.retain(|credential| seen.insert(&text[credential.span.clone()]));
        inner::checked_mut(report).find(&path, &text, |findings| {
            for credential in found {
                let message = format!("`{path}` holds what looks like {}", credential.kind);
                findings.add(Lint::RecordedSecret, credential.span, &message, HELP);
            }
        });
    }
}
