//! A baseline: the findings that a project knows of and has put off, so that only new ones count.
//!
//! An entry holds no line number, and is matched by its file, its lint, and the names that its message
//! has in backticks. So it outlives moved lines, a changed count and a reworded message. Where that
//! fits several findings, the text of the line tells which is the old one.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use include_skill_format::Diagnostic;
use include_skill_format::diagnostic::parts;
use include_skill_format::lint::{Group, Lint};
use include_skill_format::places::paths::{resolved, slashed, without_dots};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use crate::libraries::sink;
use crate::{Checked, lint_named};

/// The version of the file's format.
pub const VERSION: &str = "1";
/// The largest file that is read.
pub const MOST_BYTES: u64 = 64 << 20;

/// One known finding.
#[derive(Debug)]
pub struct Entry {
    /// As [`place`] gives it. In the file, it starts at the baseline's folder.
    pub file: PathBuf,
    /// The lint's name.
    pub rule: String,
    /// What was said of it.
    pub message: String,
    /// Its line, or the part of a long one around it.
    pub text: String,
    span: Range<usize>,
}

impl Entry {
    /// `None` for a finding that no baseline can hold: with a fatal one, there is no skill to go on with.
    pub fn of(diagnostic: &Diagnostic) -> Option<Self> {
        let found = parts(diagnostic);
        let text = found.excerpt.as_ref().map_or("", |line| line.text.trim());
        (found.lint.group() != Group::Fatal).then(|| Self {
            file: place(&found.file),
            rule: found.lint.name().to_owned(),
            message: found.message.clone(),
            text: text.to_owned(),
            span: 0..0,
        })
    }

    fn key(&self, with_text: bool) -> String {
        let mut key = format!("{}\0{}", slashed(&self.file), self.rule);
        for name in self.message.split('`').skip(1).step_by(2) {
            key = key + "\0" + name;
        }
        key + "\n" + if with_text { &self.text } else { "" }
    }
}

/// One spelling of a file's path, however it was reached. A file that is a link stays itself.
pub fn place(file: &Path) -> PathBuf {
    match (file.parent(), file.file_name()) {
        (Some(folder), Some(name)) if !file.is_dir() => resolved(folder).join(name),
        _ => resolved(file),
    }
}

/// The entries of the baseline at `path`, whose content is `text`.
///
/// # Errors
///
/// The reason, if it is no baseline that this release reads.
pub fn parse(path: &Path, text: &str) -> Result<Vec<Entry>, String> {
    let malformed = || "it is not a file that `check --save-baseline` wrote".to_owned();
    let json = text.trim_start_matches('\u{feff}');
    let parsed =
        jsonc_parser::parse_to_ast(json, &CollectOptions::default(), &ParseOptions::default());
    let root =
        parsed.map_err(|error| format!("it is not JSON, at line {}", error.line_display()))?;
    let root = root
        .value
        .as_ref()
        .and_then(|root| root.as_object())
        .ok_or_else(malformed)?;
    let version = root.get_number("version").ok_or_else(malformed)?.value;
    if version != VERSION {
        return Err(format!(
            "it has version {version}, and this release reads version {VERSION}"
        ));
    }
    let (home, mut entries) = (place(path).with_file_name(""), Vec::new());
    for item in &root.get_array("findings").ok_or_else(malformed)?.elements {
        let field = |name| {
            let value = item.as_object().and_then(|item| item.get_string(name));
            value
                .map(|text| text.value.to_string())
                .ok_or_else(malformed)
        };
        let skipped = text.len() - json.len();
        entries.push(Entry {
            file: without_dots(&home.join(field("file")?)),
            rule: field("rule")?,
            message: field("message")?,
            text: field("text")?,
            span: skipped + item.start()..skipped + item.end(),
        });
    }
    Ok(entries)
}

/// Takes out of each report the findings that its baseline holds, and gives their number. An entry
/// that matches none is reported, if this run over the `searched` paths would have found it.
pub fn apply(reports: &mut [&mut Checked], searched: &[&Path]) -> usize {
    let mut known = 0;
    for first in 0..reports.len() {
        let Some(path) = reports[first].baseline.clone() else {
            continue;
        };
        let mut members = Vec::new();
        for report in &mut reports[first..] {
            if report.baseline.take_if(|own| *own == path).is_some() {
                members.push(&mut **report);
            }
        }
        match read(&path).and_then(|text| Ok((parse(&path, &text)?, text))) {
            Ok((mut entries, text)) => {
                known += take_known(&mut members, &mut entries, &place(&path));
                report_stale(&mut members, searched, &entries, (&path, &text));
            }
            Err(reason) => {
                let message = format!("cannot read the baseline `{}`: {reason}", slashed(&path));
                let help = "correct the path, or write a new one with `check --save-baseline`";
                members[0].add(Lint::InvalidSetting, &path, &message, help);
            }
        }
    }
    known
}

fn read(path: &Path) -> Result<String, String> {
    let metadata = fs::metadata(path).map_err(|error| error.to_string())?;
    if !metadata.is_file() || metadata.len() > MOST_BYTES {
        return Err("it is not a file of at most 64 MiB".to_owned());
    }
    fs::read_to_string(path).map_err(|error| error.to_string())
}

/// Each entry stands for one finding. The two are removed together.
fn take_known(reports: &mut [&mut Checked], entries: &mut Vec<Entry>, own: &Path) -> usize {
    let before = entries.len();
    for with_text in [true, false] {
        let mut unmatched = BTreeMap::<String, usize>::new();
        for entry in &*entries {
            *unmatched.entry(entry.key(with_text)).or_default() += 1;
        }
        let mut take = |entry: &Entry| {
            let count = unmatched.entry(entry.key(with_text)).or_default();
            std::mem::replace(count, count.saturating_sub(1)) > 0
        };
        for report in &mut *reports {
            // A baseline that lies in a skill quotes its faults, and has none of its own.
            let mut is_new = |found: Entry| found.file != own && !take(&found);
            report
                .diagnostics
                .retain(|found| Entry::of(found).is_none_or(&mut is_new));
        }
        entries.retain(take);
    }
    before - entries.len()
}

fn report_stale(
    reports: &mut [&mut Checked],
    searched: &[&Path],
    entries: &[Entry],
    (path, text): (&Path, &str),
) {
    if entries.is_empty() {
        return;
    }
    let mut skills = BTreeMap::<PathBuf, usize>::new();
    for (index, report) in reports.iter().enumerate() {
        skills.insert(resolved(report.folder()), index);
    }
    let roots: Vec<PathBuf> = searched.iter().map(|root| resolved(root)).collect();
    let mut findings = sink(&reports[0].levels);
    for entry in entries {
        let owner = entry.file.ancestors().find_map(|up| skills.get(up));
        let is_gone = match (owner, lint_named(&entry.rule)) {
            (Some(&index), Ok(lint)) => reports[index].looked_for(lint),
            (Some(_), Err(_)) => false,
            (None, _) => {
                !entry.file.exists() && roots.iter().any(|root| entry.file.starts_with(root))
            }
        };
        if is_gone {
            let message = format!(
                "this `{}` of the baseline is gone: {}",
                entry.rule, entry.message
            );
            let help =
                "it is no longer found; delete the entry, or run `check --save-baseline` again";
            findings.add(Lint::StaleBaseline, entry.span.clone(), &message, help);
        }
    }
    let mut stale = findings.finish_in(path, path, text);
    reports[0].diagnostics.append(&mut stale);
}
