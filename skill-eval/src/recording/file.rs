//! The file of a recording.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use include_skill_compiler::evals::RECORDING_BYTES;
use include_skill_disk::Snapshot;
use include_skill_format::places::paths::slashed;
use serde::{Deserialize, Serialize};

use super::format::AgentRun;
use super::tape::Tape;
use crate::error::{Error, ErrorKind};

const VERSION: u64 = 1;
/// What stands for a provider in the model of a judge that is an agent.
pub(crate) const AGENT_JUDGE: &str = "agent/";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Recording {
    version: u64,
    /// The runtime's default model, or the one that an agent named.
    pub(crate) model: String,
    /// How many runs that failed came before this one, with the same start.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(crate) failed_tries: u32,
    /// The folder of each other skill that was offered, relative to that of the eval's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) skills: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) agent: Option<AgentRun>,
    pub(crate) exchanges: Tape,
    #[serde(default, skip_serializing_if = "Tape::is_empty")]
    pub(crate) judge: Tape,
    /// The verdicts that needed the workspace, which is lost once the recording is stale.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) checks: BTreeMap<String, bool>,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

impl Recording {
    pub(crate) fn new(model: &str, exchanges: Tape) -> Self {
        Self {
            version: VERSION,
            model: model.to_owned(),
            failed_tries: 0,
            skills: BTreeMap::new(),
            agent: None,
            exchanges,
            judge: Tape::default(),
            checks: BTreeMap::new(),
        }
    }

    /// Who made the run: `openai/gpt-5.5`, or `claude 2.1.0 (its model)`.
    pub(crate) fn maker(&self) -> String {
        match &self.agent {
            None => self.model.clone(),
            Some(run) if run.name == self.model => format!("{} {}", run.name, run.version),
            Some(run) => format!("{} {} ({})", run.name, run.version, self.model),
        }
    }

    pub(crate) fn judge_name(&self) -> Option<&str> {
        let model = &self.judge.first_terms()?.model;
        Some(model.strip_prefix(AGENT_JUDGE).unwrap_or(model))
    }

    /// Whether both are tries at the same thing.
    pub(crate) fn starts_as(&self, other: &Self) -> bool {
        match (&self.agent, &other.agent) {
            (None, None) => self.exchanges.starts_as(&other.exchanges),
            (Some(one), Some(other)) => {
                (&one.name, &one.args, &one.given) == (&other.name, &other.args, &other.given)
            }
            _ => false,
        }
    }
}

/// The place of a recording, and what was there when it was opened.
pub(crate) struct Stored {
    path: PathBuf,
    seen: Snapshot,
}

impl Stored {
    pub(crate) fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        match Snapshot::take(&path, RECORDING_BYTES) {
            Ok(seen) => Ok(Self { path, seen }),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(damaged(&path, error)),
            Err(error) => Err(Error::io("read", &path, error)),
        }
    }

    pub(crate) fn read(&self) -> Result<Recording, Error> {
        let path = &self.path;
        let missing = || format!("there is no recording at {:?}", slashed(path));
        let bytes = self.seen.bytes();
        let bytes = bytes.ok_or_else(|| Error::new(ErrorKind::Missing, missing()))?;
        parse(path, bytes).map_err(|error| match error.kind() {
            // What is damaged gets replaced, and this could be any file of the user's.
            ErrorKind::Damaged if path.is_symlink() => Error::io(
                "use",
                path,
                io::Error::other("it is a link to a file that is no recording"),
            ),
            _ => error,
        })
    }

    /// Writes the file whole, unless something else has written it since it was opened.
    pub(crate) fn save(&mut self, recording: &Recording) -> Result<(), Error> {
        let write = || {
            let json = serde_json::to_string_pretty(recording)? + "\n";
            if json.len() as u64 > RECORDING_BYTES {
                return Err(io::Error::other("it would be over the limit of 64 MiB"));
            }
            self.seen.replace(json.as_bytes())
        };
        write().map_err(|error| Error::io("write", &self.path, error))?;
        *self = Self::open(&self.path)?;
        Ok(())
    }

    pub(crate) fn remove(&self) -> Result<(), Error> {
        let removed = self.seen.remove();
        removed.map_err(|error| Error::io("remove", &self.path, error))
    }
}

pub(crate) fn load(path: &Path) -> Result<Recording, Error> {
    Stored::open(path)?.read()
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Recording, Error> {
    #[derive(Deserialize)]
    struct Header {
        version: u64,
    }

    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let header: Header = serde_json::from_slice(bytes).map_err(|error| damaged(path, error))?;
    if header.version > VERSION {
        let message = format!(
            "the recording {:?} has version {}, and this release reads version {VERSION}",
            slashed(path),
            header.version
        );
        return Err(Error::new(ErrorKind::Newer, message));
    }
    let recording: Recording =
        serde_json::from_slice(bytes).map_err(|error| damaged(path, error))?;
    let checked = recording.exchanges.check().and(recording.judge.check());
    checked.map_err(|fault| damaged(path, fault))?;
    Ok(recording)
}

fn damaged(path: &Path, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    let context = format!("the recording {:?} is damaged", slashed(path));
    Error::caused(ErrorKind::Damaged, context, cause)
}
