//! Stale facts and regions: their diff, and writing them again.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use include_skill_disk::Snapshot;
use include_skill_format::diagnostic::{Detail, parts};
use include_skill_format::error::{caused, error};
use include_skill_format::places::paths::slashed;
use include_skill_format::text::credentials::without_credentials;
use include_skill_format::text::printable;
use similar::TextDiff;

use super::files::{BYTES, File, Files, Finding};
use super::report;
use crate::{Error, ErrorKind};

/// How many lines of a diff are shown.
const LINES: usize = 200;
/// Equal copies of a skill are read as one, so each pass may bring another to light.
const PASSES: usize = 8;

pub(super) fn is_wanted() -> bool {
    std::env::var_os("INCLUDE_SKILL_UPDATE").is_some_and(|value| value == "1")
}

/// Rewrites what `stale` finds, and gives the files as they then are.
pub(super) fn run(files: &Files, stale: impl Fn(&Files) -> Vec<Finding>) -> Result<Files, Error> {
    // Two tests may each keep a part of one file.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut files = files.reread()?;
    for _ in 0..PASSES {
        let updated = updated(stale(&files));
        if updated.is_empty() {
            break;
        }
        updated
            .iter()
            .try_for_each(|(file, text)| write(file, text))?;
        files = files.reread()?;
    }
    Ok(files)
}

/// What an update would do to each file.
pub(super) fn diffs(stale: Vec<Finding>) -> Vec<String> {
    let diff = |(file, text): (Arc<File>, String)| {
        let [old, new] =
            [&file.source, &text].map(|text| without_credentials(text).replace("\r\n", "\n"));
        let diff = TextDiff::configure()
            .timeout(Duration::from_secs(1))
            .diff_lines(&old, &new);
        let path = slashed(&file.path);
        let diff = diff
            .unified_diff()
            .context_radius(1)
            .header(&path, &path)
            .to_string();
        let mut lines: Vec<String> = diff.lines().take(LINES).map(printable).collect();
        if let rest @ 1.. = diff.lines().count() - lines.len() {
            lines.push(format!("left out {rest} more lines"));
        }
        lines.join("\n")
    };
    updated(stale).into_iter().map(diff).collect()
}

/// Each file that is stale, with its new text. What a comment allows stays as it is.
fn updated(stale: Vec<Finding>) -> Vec<(Arc<File>, String)> {
    let files = report::by_file(stale).into_iter();
    let updated = files.map(|(file, diagnostics)| {
        let (mut text, mut done) = (String::new(), 0);
        for diagnostic in &diagnostics {
            if let Detail::Replace(span, new) = &parts(diagnostic).detail
                && let Some(kept) = file.source.get(done..span.start)
            {
                text.extend([kept, new]);
                done = span.end;
            }
        }
        text += &file.source[done..];
        (file, text)
    });
    updated
        .filter(|(file, text)| file.source != *text)
        .collect()
}

fn write(file: &File, text: &str) -> Result<(), Error> {
    let path = printable(&slashed(&file.path));
    if !file.is_on_disk {
        let message = format!(
            "cannot update `{path}`: no folder of this package holds that skill; name its folder \
             with `Verifier::load`"
        );
        return Err(error(ErrorKind::Io(io::ErrorKind::NotFound), message));
    }
    let replace = || {
        let snapshot = Snapshot::take(&file.path, BYTES as u64)?;
        match snapshot.bytes() {
            // Two skills may link to one file.
            Some(bytes) if bytes == text.as_bytes() => Ok(()),
            Some(bytes) if bytes == file.source.as_bytes() => snapshot.replace(text.as_bytes()),
            _ => Err(io::Error::other(
                "it is not UTF-8, or it changed after it was read",
            )),
        }
    };
    replace().map_err(|cause| {
        caused(
            ErrorKind::Io(cause.kind()),
            format!("cannot update `{path}`: {cause}"),
            cause,
        )
    })
}
