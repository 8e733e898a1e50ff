//! `check --save-baseline` and `check --baseline`. The compiler reads and matches the file.

use std::collections::HashSet;
use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use include_skill::Report;
use include_skill_compiler::baseline::{self, Entry, MOST_BYTES, VERSION};
use include_skill_core::inner;
use include_skill_disk::Snapshot;
use include_skill_format::places::paths::{resolved, slashed};
use serde::Serialize;

use crate::terminal;

/// An entry as it is written, in the order by which entries are sorted.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    file: String,
    rule: String,
    message: String,
    text: String,
}

/// Takes out the findings that `file` holds, or else those that each package's baseline does, and
/// gives their number.
pub(super) fn apply(file: Option<&Path>, reports: &mut [Report], paths: &[PathBuf]) -> usize {
    let mut reports: Vec<_> = reports.iter_mut().map(inner::checked_mut).collect();
    for report in reports.iter_mut().filter(|_| file.is_some()) {
        report.baseline = file.map(Path::to_owned);
    }
    baseline::apply(
        &mut reports,
        &Vec::from_iter(paths.iter().map(PathBuf::as_path)),
    )
}

/// Writes the findings to `file`. What it held of files outside `paths` stays.
pub(super) fn save(file: &Path, reports: &[Report], paths: &[PathBuf]) -> anyhow::Result<()> {
    let failure = || format!("cannot save the baseline `{}`", slashed(file));
    let seen = Snapshot::take(file, MOST_BYTES).with_context(failure)?;
    let mut entries = match seen.bytes().filter(|bytes| !bytes.is_empty()) {
        Some(bytes) => baseline::parse(file, &String::from_utf8_lossy(bytes))
            .map_err(|reason| anyhow!("{reason}; remove it, or name another file"))
            .with_context(failure)?,
        None => Vec::new(),
    };
    let folders = reports.iter().filter(|it| it.path().ends_with("SKILL.md"));
    let folders = folders.map(|it| it.path().with_file_name(""));
    let mut checked: HashSet<_> = folders
        .chain(paths.iter().cloned())
        .map(|it| resolved(&it))
        .collect();
    let all = reports.iter().flat_map(Report::diagnostics);
    let mut found: Vec<Entry> = all.clone().filter_map(Entry::of).collect();
    let (fatal, own) = (all.count() - found.len(), baseline::place(file));
    found.retain(|entry| entry.file != own);
    checked.extend(found.iter().map(|entry| entry.file.clone()));
    entries.retain(|entry| !entry.file.ancestors().any(|up| checked.contains(up)));
    entries.append(&mut found);

    let count = terminal::count(entries.len(), "finding");
    let text = written(entries, &own.with_file_name(""))?;
    seen.replace(text.as_bytes()).with_context(failure)?;
    terminal::note(&format!("saved {count} in `{}`", slashed(file)));
    if fatal > 0 {
        let errors = terminal::count(fatal, "fatal error");
        terminal::note(&format!(
            "a baseline cannot hold the {errors} below; mend or `--skip` each skill"
        ));
    }
    Ok(())
}

/// One entry a line and sorted, so that a change of the file is easy to review and to merge.
fn written(entries: Vec<Entry>, home: &Path) -> serde_json::Result<String> {
    let row = |entry: Entry| Row {
        file: slashed(&relative(&entry.file, home)),
        rule: entry.rule,
        message: entry.message,
        text: entry.text,
    };
    let mut rows: Vec<Row> = entries.into_iter().map(row).collect();
    rows.sort();
    let line = |row| Ok(format!("\n    {}", serde_json::to_string(row)?));
    let lines = rows
        .iter()
        .map(line)
        .collect::<serde_json::Result<Vec<_>>>()?
        .join(",");
    Ok(format!(
        "{{\n  \"version\": {VERSION},\n  \"findings\": [{lines}\n  ]\n}}\n"
    ))
}

/// The way from `home` to `file`, which are both absolute. There is none to another drive.
fn relative(file: &Path, home: &Path) -> PathBuf {
    let mut starts = home.ancestors().enumerate();
    match starts.find_map(|(depth, up)| Some((depth, file.strip_prefix(up).ok()?))) {
        Some((depth, rest)) => iter::repeat_n(Path::new(".."), depth)
            .chain([rest])
            .collect(),
        None => file.to_owned(),
    }
}
