//! Where evals, their files and their recordings are.

use std::ops::Range;
use std::path::{Path, PathBuf};

use include_skill_format::lint::Lint;
use include_skill_format::places::paths::normalise;

use super::{NamedFile, Problem};

/// The largest evals file.
pub const FILE_BYTES: u64 = 4 << 20;
/// The largest recording.
pub const RECORDING_BYTES: u64 = 64 << 20;
/// The folder of a skill's recordings.
pub const RECORDINGS: &str = "evals/recordings";
/// How the name of a recording ends. Other files of that folder are ordinary files of the skill.
pub const RECORDING_SUFFIX: &str = ".recording.json";

pub(super) const MAIN_FILE: &str = "evals/evals.json";

/// The names that authors give to lists of trigger queries, with `_` for `-`.
const TRIGGER_FILES: [&str; 12] = [
    "eval_queries",
    "eval_set",
    "trigger",
    "trigger_cases",
    "trigger_eval",
    "trigger_eval_set",
    "trigger_evals",
    "trigger_queries",
    "trigger_tests",
    "triggering",
    "triggers",
    "evals_trigger",
];

/// Whether this path of a skill is that of an evals file.
pub fn is_evals_file(path: &str) -> bool {
    let name = path.strip_prefix("evals/");
    name.and_then(|name| name.strip_suffix(".json"))
        .is_some_and(|stem| stem == "evals" || TRIGGER_FILES.contains(&&*stem.replace('-', "_")))
}

/// Whether this path of a skill is that of a recording.
pub fn is_recording(path: &str) -> bool {
    path.strip_prefix(RECORDINGS)
        .is_some_and(|rest| rest.starts_with('/') && rest.ends_with(RECORDING_SUFFIX))
}

/// The real path of a file or folder of the skill whose real path is `root`. A link that leads out
/// of the skill is none.
pub fn locate(root: &Path, path: &str) -> Option<PathBuf> {
    let real = root.join(path).canonicalize().ok()?;
    real.starts_with(root).then_some(real)
}

impl NamedFile {
    pub(super) fn new(written: &str, span: Range<usize>, skill: &str) -> Self {
        let path = format!("/{}", written.replace('\\', "/"));
        let after_name = path.split_once(&format!("/{skill}/")).map(|(_, rest)| rest);
        let from_evals = path.find("/evals/").map(|at| &path[at + 1..]);
        Self {
            written: written.to_owned(),
            from_repository: after_name.or(from_evals).and_then(resolve),
            span,
        }
    }

    /// Its path in the skill. Authors write it from the skill's folder, from `evals/`, from
    /// `evals/files/`, or from the root of their repository.
    pub fn find(&self, exists: &dyn Fn(&str) -> bool) -> Option<String> {
        let written = self.written.replace('\\', "/");
        if written.starts_with('/') {
            return None;
        }
        ["", "evals/", "evals/files/"]
            .iter()
            .filter_map(|folder| resolve(&format!("{folder}{written}")))
            .chain(self.from_repository.clone())
            .find(|path| exists(path))
    }

    /// The path as written, in its plain form, unless it leaves the folder that it starts from.
    pub fn relative(&self) -> Option<String> {
        resolve(&self.written.replace('\\', "/"))
    }

    pub(super) fn missing(&self) -> Problem {
        let written = &self.written;
        let (message, help) = match self.relative() {
            Some(_) => (
                format!("the eval needs `{written}`, which is no file of the skill"),
                "add it under `evals/files/`, or correct the path",
            ),
            None => (
                format!("the eval needs `{written}`, which is not inside the skill"),
                "copy it to `evals/files/`, so that the eval runs in every checkout",
            ),
        };
        Problem {
            lint: Lint::MissingEvalFile,
            span: self.span.clone(),
            message,
            help: help.to_owned(),
        }
    }
}

fn resolve(path: &str) -> Option<String> {
    let is_absolute = path.starts_with(['/', '~']) || path.get(1..2) == Some(":");
    normalise(path).filter(|path| !is_absolute && !path.is_empty())
}
