//! The files of `--session` and `--events`.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use include_skill_disk::{Snapshot, is_changed};
use include_skill_format::places::paths::{resolved, slashed};
use include_skill_runtime::Session;
use serde_json::{Deserializer, Value};

use super::failure;
use crate::terminal;

pub(super) struct SessionFile {
    path: PathBuf,
    /// What it held when the run began.
    seen: Snapshot,
}

impl SessionFile {
    pub(super) fn read(path: &Path) -> anyhow::Result<Self> {
        let read = || {
            // One more for the line break at the end.
            let seen = Snapshot::take(path, Session::MAX_SAVED_BYTES as u64 + 1)?;
            seen.bytes().map(str::from_utf8).transpose()?;
            anyhow::Ok(seen.private())
        };
        Ok(Self {
            path: path.to_owned(),
            seen: read().with_context(|| format!("cannot resume {:?}", slashed(path)))?,
        })
    }

    pub(super) fn saved(&self) -> Option<(&Path, &str)> {
        let json = str::from_utf8(self.seen.bytes()?).ok()?;
        Some((&self.path, json.trim_end()))
    }

    /// Fails now, before any model is paid, if the file could not be written in the end.
    pub(super) fn check_writable(&self) -> anyhow::Result<()> {
        self.seen
            .check_writable()
            .with_context(|| self.unwritable())
    }

    fn write(&self, session: &Session) -> anyhow::Result<()> {
        if self.seen.bytes().is_none() && session.transcript().is_empty() {
            return Ok(());
        }
        let json = session.save().map_err(failure)? + "\n";
        let Err(error) = self.seen.replace(json.as_bytes()) else {
            return Ok(());
        };
        let kept = self.seen.write_beside(json.as_bytes())?;
        let why = match is_changed(&error) {
            true => "something else wrote it during this run".to_owned(),
            false => error.to_string(),
        };
        bail!("{why}, so this run's session is in {:?}", slashed(&kept))
    }

    fn unwritable(&self) -> String {
        format!("cannot write {:?}", slashed(&self.path))
    }
}

/// Fails if both flags name one file, which need not exist yet.
pub(super) fn ensure_two(session: Option<&Path>, events: Option<&Path>) -> anyhow::Result<()> {
    match session.zip(events) {
        Some((session, events)) if resolved(session) == resolved(events) => {
            Err(terminal::usage(format!(
                "`--session` and `--events` both name {:?}; give each a file of its own",
                slashed(events)
            )))
        }
        _ => Ok(()),
    }
}

/// Opens the file of `--events`. It is emptied only if it holds the events of an earlier run.
///
/// It is written in place, so that it can be followed, and so that it can be a pipe or a device.
pub(super) fn create_events(path: &Path) -> anyhow::Result<File> {
    let create = || {
        let holds_text = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0);
        ensure!(
            !holds_text || starts_with_event(path)?,
            "it holds something other than events; name another file, or delete it"
        );
        Ok(File::create(path)?)
    };
    create().with_context(|| format!("cannot write {:?}", slashed(path)))
}

fn starts_with_event(path: &Path) -> io::Result<bool> {
    let start = BufReader::new(File::open(path)?.take(16 << 20));
    let first = Deserializer::from_reader(start).into_iter::<Value>().next();
    Ok(matches!(first, Some(Ok(first)) if first["event"].is_string() && first["time_ms"].is_u64()))
}

/// Writes a session to its file however the run ends, a signal included.
pub(super) struct Autosave<'a> {
    pub(super) session: &'a mut Session,
    pub(super) file: Option<SessionFile>,
}

impl Autosave<'_> {
    pub(super) fn save(&mut self) -> anyhow::Result<()> {
        let write = |file: SessionFile| file.write(self.session).with_context(|| file.unwritable());
        self.file.take().map_or(Ok(()), write)
    }
}

impl Drop for Autosave<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.save() {
            terminal::fail(&error);
        }
    }
}
