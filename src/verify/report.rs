//! Turns what the rules found into one error.

use std::sync::Arc;

use include_skill_compiler::diagnose;
use include_skill_format::diagnostic::Detail;
use include_skill_format::error::drift;
use include_skill_format::lint::Lint;

use super::files::{File, Finding};
use crate::{Diagnostic, Error};

/// Each file with the diagnostics of its findings, but for those that a comment allows.
pub(super) fn by_file(mut findings: Vec<Finding>) -> Vec<(Arc<File>, Vec<Diagnostic>)> {
    findings.sort_by(|a, b| a.file.path.cmp(&b.file.path));
    let diagnosed = |findings: &[Finding]| {
        let file = Arc::clone(&findings[0].file);
        let mut diagnostics = diagnose(&file.path, &file.source, |sink| {
            for Finding {
                span,
                message,
                help,
                update,
                ..
            } in findings.iter().cloned()
            {
                let detail = update.map_or(Detail::None, |(at, text)| Detail::Replace(at, text));
                sink.add_with(Lint::CommandDrift, span.into(), &message, &help, detail);
            }
        });
        // Each reading of `--flag=a|b` finds the same wrong flag.
        diagnostics.dedup();
        (file, diagnostics)
    };
    let files = findings.chunk_by(|a, b| Arc::ptr_eq(&a.file, &b.file));
    files.map(diagnosed).collect()
}

pub(super) fn diagnostics(findings: Vec<Finding>) -> Vec<Diagnostic> {
    let files = by_file(findings).into_iter();
    files.flat_map(|(_, diagnostics)| diagnostics).collect()
}

/// Fails unless comments allow all the findings.
pub(super) fn fail_on(findings: Vec<Finding>) -> Result<(), Error> {
    match diagnostics(findings) {
        diagnostics if diagnostics.is_empty() => Ok(()),
        diagnostics => Err(drift(diagnostics, &[])),
    }
}
