//! What `check` says after its findings.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use include_skill::{Level, Report};
use include_skill_core::inner;
use include_skill_format::places::paths::{absolute, slashed};
use include_skill_format::text::printable;

use crate::terminal::count;

/// The last line. `known` is the number of findings that a baseline took out.
pub(super) fn total(reports: &[Report], known: usize) -> String {
    let at = |level| {
        let all = reports.iter().flat_map(Report::diagnostics);
        all.filter(|found| found.level() == level).count()
    };
    let skills = count(reports.len(), "skill");
    let (errors, warnings) = (
        count(at(Level::Error), "error"),
        count(at(Level::Warning), "warning"),
    );
    match known {
        0 => format!("checked {skills}: {errors}, {warnings}"),
        _ => format!("checked {skills}: {errors}, {warnings}, and {known} in the baseline"),
    }
}

/// A line for each lint that has findings: errors first, and then the most frequent.
pub(super) fn by_lint(reports: &[Report]) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    for found in reports.iter().flat_map(Report::diagnostics) {
        *counts.entry((found.level(), found.rule())).or_default() += 1;
    }
    let width = counts.values().max()?.to_string().len();
    let mut rows = Vec::from_iter(counts);
    rows.sort_by_key(|((level, _), count)| Reverse((*level, *count)));
    let line = |((level, rule), count)| format!("{count:>width$}  {rule} ({level})");
    Some(rows.into_iter().map(line).collect::<Vec<_>>().join("\n"))
}

/// Says which `SKILL.md` files were read only as files of the skill around them.
pub(super) fn nested(reports: &[Report]) -> Option<String> {
    let mut nested = Vec::new();
    for report in reports {
        let files = inner::checked(report).files.iter();
        let files = files.filter(|file| file.path.ends_with("/SKILL.md"));
        nested.extend(files.map(|file| report.path().with_file_name(&file.path)));
    }
    nested.first()?;
    let checked: HashSet<_> = reports.iter().map(|it| absolute(it.path())).collect();
    nested.retain(|file| !checked.contains(&absolute(file)));
    let first = printable(&slashed(nested.first()?));
    let subject = match nested.len() - 1 {
        0 => format!("`{first}` is"),
        more => format!("`{first}` and {more} more are"),
    };
    Some(format!(
        "note: {subject} nested in another skill, and not checked as a skill; to check one, name its path"
    ))
}
