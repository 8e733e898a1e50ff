//! Writes the files of a report, laid out as the open format's guide to evals has them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use include_skill_disk::{Snapshot, remove_where};
use include_skill_format::places::paths::slashed;
use include_skill_runtime::model::Image;
use serde_json::{Value, json};

use super::page;
use super::summary::Summary;
use crate::error::Error;
use crate::grade::evidence::Evidence;
use crate::outcome::{Graded, Outcome, Shown};
use crate::recording::scrub::Rules;
use crate::suite::{Eval, Slot};
use crate::text::{clip, decode, digest, read_within};

/// The most files, and about the most bytes, that are kept of what one run made.
const OUTPUTS: usize = 1000;
const OUTPUT_BYTES: usize = 256 << 20;
/// The most files of a run that the page shows, and the most bytes of a text and of a picture.
const SHOWN: usize = 20;
const SHOWN_TEXT: usize = 32 << 10;
const SHOWN_PICTURE: usize = 1 << 20;
/// The largest file of a report that is replaced.
const FILE_BYTES: u64 = 1 << 30;

/// Each file of a report has had one of these in every release.
const MARKS: [&str; 4] = [
    "\"runs_replayed\"",
    "\"model_graded\"",
    "\"replayed\"",
    "<title>Evals</title>",
];

/// The path and the bytes of a file that a run made.
type Output = (String, Vec<u8>);

pub(crate) fn run_folder(report: &Path, eval: &Eval, slot: Slot, runs: u32) -> PathBuf {
    let folder = skill_folder(report, eval.skill()).join(format!("eval-{}", eval.case.id));
    match folder.join(slot.configuration()) {
        folder if runs == 1 => folder,
        folder => folder.join(format!("run-{}", slot.number)),
    }
}

/// A skill that was loaded leniently may have any name.
fn skill_folder(report: &Path, skill: &str) -> PathBuf {
    report.join(skill.replace(|letter: char| !letter.is_alphanumeric(), "-"))
}

/// What the run made, without secrets. A binary file that holds one is left out.
pub(crate) fn outputs(evidence: &Evidence<'_>) -> Vec<Output> {
    let (mut outputs, mut size) = (Vec::new(), 0);
    for path in evidence.workspace.outputs().take(OUTPUTS) {
        if size < OUTPUT_BYTES
            && let Ok(bytes) = evidence.workspace.read(path)
        {
            size += bytes.len();
            let bytes = match decode(&bytes) {
                Some(text) => evidence.shown(text).into_bytes(),
                None if evidence.rules.finds_secret(&bytes) => continue,
                None => bytes,
            };
            outputs.push((evidence.shown(path), bytes));
        }
    }
    outputs
}

pub(crate) fn shown(outputs: &[Output]) -> Vec<(String, Shown)> {
    let show = |(path, bytes): &Output| {
        let picture = (bytes.len() <= SHOWN_PICTURE).then(|| Image::new(bytes.clone()).ok());
        let shown = match (decode(bytes), picture.flatten()) {
            (Some(text), _) => Shown::Text(clip(text, SHOWN_TEXT).into_owned()),
            (None, Some(picture)) => Shown::Picture(picture.media_type(), bytes.clone()),
            (None, None) => Shown::Text(format!("[{} bytes that are not text]", bytes.len())),
        };
        (path.clone(), shown)
    };
    let mut shown: Vec<_> = outputs.iter().take(SHOWN).map(show).collect();
    if let Some(rest) = outputs.get(SHOWN..).filter(|rest| !rest.is_empty()) {
        let paths: Vec<_> = rest.iter().map(|(path, _)| &**path).collect();
        shown.push(("more files".to_owned(), Shown::Text(paths.join("\n"))));
    }
    shown
}

pub(crate) fn write_run(folder: &Path, graded: &Graded, outputs: &[Output]) -> Result<(), Error> {
    let (passed, total) = (graded.passes(), graded.grades.len());
    let grading = json!({
        "assertion_results": graded.grades,
        "summary": {
            "passed": passed,
            "failed": total - passed,
            "total": total,
            "pass_rate": graded.pass_rate(),
        },
        "model": graded.recording.model,
        "judge": graded.recording.judge_name(),
    "tries": graded.tries(),
    "outputs": write_outputs(folder, outputs)?,
    });
    let timing = json!({
        "total_tokens": graded.tokens(),
        "duration_ms": graded.duration.as_millis(),
        "replayed": graded.is_replay,
    });
    write_json(&folder.join("grading.json"), &grading)?;
    write_json(&folder.join("timing.json"), &timing)
}

/// Replaces the outputs that the last `grading.json` lists, and gives the digests of the new ones. A
/// file that someone has added or edited stays.
fn write_outputs(folder: &Path, outputs: &[Output]) -> Result<BTreeMap<String, String>, Error> {
    let last = read_within(&folder.join("grading.json"), FILE_BYTES).unwrap_or_default();
    let last: Value = serde_json::from_slice(&last).unwrap_or_default();
    let root = folder.join("outputs");
    let key = |path: &Path| slashed(path.strip_prefix(&root).unwrap_or(path));
    let is_ours = |path: &Path| {
        let bytes = read_within(path, FILE_BYTES);
        Ok(bytes.is_ok_and(|bytes| last["outputs"][key(path)] == digest(&bytes)))
    };
    remove_where(&root, is_ours).map_err(|error| Error::io("clear", &root, error))?;
    let mut digests = BTreeMap::new();
    for (path, bytes) in outputs {
        let path = root.join(path);
        let written = Snapshot::take(&path, FILE_BYTES).and_then(|seen| match seen.bytes() {
            Some(old) if old == bytes => io::Result::Ok(path.clone()),
            Some(_) => seen.write_beside(bytes),
            None => seen.replace(bytes).map(|()| path.clone()),
        });
        let written = written.map_err(|error| Error::io("write", &path, error))?;
        digests.insert(key(&written), digest(bytes));
    }
    Ok(digests)
}

pub(crate) fn write_summary(
    report: &Path,
    summary: &Summary,
    outcomes: &[Outcome],
    rules: &Rules,
) -> Result<(), Error> {
    for (skill, tally) in &summary.skills {
        write_json(
            &skill_folder(report, skill).join("benchmark.json"),
            &tally.benchmark(),
        )?;
    }
    write_json(&report.join("benchmark.json"), &summary.total.benchmark())?;
    write(
        &report.join("report.html"),
        page::render(summary, outcomes, rules).as_bytes(),
    )
}

fn write_json(path: &Path, value: &Value) -> Result<(), Error> {
    write(path, format!("{value:#}\n").as_bytes())
}

/// The folder of a report may hold anything, even a skill with a `benchmark.json` of its own.
fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let is_ours =
        |old: &[u8]| decode(old).is_some_and(|old| MARKS.iter().any(|mark| old.contains(mark)));
    let written =
        Snapshot::take(path, FILE_BYTES).and_then(|seen| match seen.bytes().is_none_or(is_ours) {
            true => seen.replace(bytes),
            false => Err(io::Error::other(
                "it is there already, and is no report's; choose another folder",
            )),
        });
    written.map_err(|error| Error::io("write", path, error))
}
