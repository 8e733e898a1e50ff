//! The libraries that the compiler lends to the checks which it shares with the builder.

pub(crate) mod commonmark;
mod draw;

use std::path::Path;

use include_skill_format::Diagnostic;
use include_skill_format::check::{Findings, Tools};
use include_skill_format::diagnostic::Draw;
use include_skill_format::lint::Levels;
use include_skill_format::text::near::nearest_by;
use unicode_normalization::UnicodeNormalization;

pub(crate) const LIBRARIES: Tools = Tools {
    links: |text, _| commonmark::links(text),
    distance: strsim::osa_distance,
    same_text,
    draw: Draw(|parts, f| f.write_str(&draw::annotated(parts, f.alternate()))),
};

/// Where a stage reports to.
pub(crate) fn sink(levels: &Levels) -> Findings<'_> {
    Findings::new(levels, &LIBRARIES)
}

/// The diagnostics for what `find` reports in the text of one file, at the default levels.
pub fn diagnose(file: &Path, text: &str, find: impl FnOnce(&mut Findings<'_>)) -> Vec<Diagnostic> {
    let levels = Levels::default();
    let mut findings = sink(&levels);
    find(&mut findings);
    findings.finish_in(file.parent().unwrap_or(file), file, text)
}

/// The candidate that `wanted` is most likely a slip for.
pub fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest_by(strsim::osa_distance, wanted, &mut candidates.into_iter())
}

/// Whether two names are equal but for how accents are encoded, which macOS may change in a path.
pub(crate) fn same_text(a: &str, b: &str) -> bool {
    a == b || (!a.is_ascii() && !b.is_ascii() && a.nfd().eq(b.nfd()))
}
