//! Finds the evals of the skills under a path.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, fs, io};

use include_skill_compiler::evals::{self, Case, NamedFile};
use include_skill_core::{Diagnostic, Level, Loader, Report, Skill};
use include_skill_format::places::paths::slashed;
use include_skill_runtime::ResultMode;
use serde_json::{Map, Value, json};

use crate::error::{Error, ErrorKind};
use crate::recording::file::{self, AGENT_JUDGE, Recording};
use crate::text::read_within;

/// The evals of a skill, or of a folder of skills.
///
/// ```
/// use include_skill_eval::Evals;
///
/// let evals = Evals::load("../skills")?;
/// assert!(evals.iter().any(|eval| eval.skill() == "severity-triage"));
/// # Ok::<(), include_skill_eval::Error>(())
/// ```
#[derive(Clone)]
pub struct Evals {
    /// Every skill that was found, with or without evals.
    pub(crate) folders: Vec<Arc<SkillFolder>>,
    pub(crate) loader: Loader,
    list: Vec<Eval>,
}

/// One prompt for a skill, and what must be true of the result.
#[derive(Clone)]
pub struct Eval {
    pub(crate) folder: Arc<SkillFolder>,
    pub(crate) case: Arc<Case>,
    source: Arc<Source>,
}

/// A skill on disk. Its files are read when they are first needed.
pub(crate) struct SkillFolder {
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    pub(crate) real: PathBuf,
    report: Report,
    skill: OnceLock<Result<Skill, include_skill_core::Error>>,
}

/// An evals file.
struct Source {
    /// In the skill.
    path: String,
    text: String,
}

/// Which of an eval's runs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Slot {
    pub(crate) is_baseline: bool,
    /// From 1.
    pub(crate) number: u32,
}

impl Slot {
    pub(crate) const FIRST: Self = Self {
        is_baseline: false,
        number: 1,
    };

    pub(crate) fn configuration(self) -> &'static str {
        if self.is_baseline {
            "without_skill"
        } else {
            "with_skill"
        }
    }
}

impl Evals {
    /// Reads the evals of a skill, or of every skill under a folder.
    ///
    /// # Errors
    ///
    /// If an evals file is malformed, with a caret at each fault, or if there is no eval at all.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match Self::load_with(&Loader::lenient(), [path]) {
            (_, faults) if !faults.is_empty() => Err(Error::invalid(&faults)),
            (evals, _) if evals.list.is_empty() => {
                let message = format!(
                    "no skill under {:?} has an eval in `evals/evals.json`",
                    slashed(path)
                );
                Err(Error::new(ErrorKind::Invalid, message))
            }
            (evals, _) => Ok(evals),
        }
    }

    /// Reads the evals under several paths, and gives those that can be read beside the faults of
    /// the rest.
    pub fn load_with(
        loader: &Loader,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> (Self, Vec<Diagnostic>) {
        let (mut folders, mut list, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        let mut seen = BTreeSet::new();
        for report in paths.into_iter().flat_map(|path| loader.check_all(path)) {
            if !report.path().is_file() || !report.path().ends_with("SKILL.md") {
                let errors = report.diagnostics().iter().cloned();
                faults.extend(errors.filter(|fault| fault.level() == Level::Error));
                continue;
            }
            let folder = Arc::new(SkillFolder::new(report));
            if seen.insert(folder.real.clone()) {
                list.extend(read_evals(&folder, &mut faults));
                folders.push(folder);
            }
        }
        let loader = loader.clone();
        (
            Self {
                folders,
                loader,
                list,
            },
            faults,
        )
    }

    /// The evals, by the path of their skill and then as their files have them.
    pub fn iter(&self) -> std::slice::Iter<'_, Eval> {
        self.list.iter()
    }
}

fn read_evals(folder: &Arc<SkillFolder>, faults: &mut Vec<Diagnostic>) -> Vec<Eval> {
    let entries = fs::read_dir(folder.real.join("evals"))
        .into_iter()
        .flatten();
    let mut paths: Vec<_> = entries
        .filter_map(|entry| Some(format!("evals/{}", entry.ok()?.file_name().to_str()?)))
        .filter(|path| evals::is_evals_file(path))
        .collect();
    paths.sort_by_key(|path| (path != "evals/evals.json", path.clone()));
    let (mut list, mut ids) = (Vec::new(), BTreeMap::new());
    for path in paths {
        let bytes = read_within(&folder.real.join(&path), evals::FILE_BYTES);
        let (text, cases) = evals::read(&path, bytes, &folder.name, &mut ids);
        let source = Arc::new(Source { path, text });
        match cases {
            Ok(cases) => list.extend(cases.into_iter().map(|case| Eval {
                folder: Arc::clone(folder),
                case: Arc::new(case),
                source: Arc::clone(&source),
            })),
            Err(problems) => faults.extend(source.diagnostics(folder, problems)),
        }
    }
    list
}

impl Source {
    fn diagnostics(&self, folder: &SkillFolder, problems: Vec<evals::Problem>) -> Vec<Diagnostic> {
        evals::diagnostics(&folder.path, &self.path, &self.text, problems)
    }
}

impl SkillFolder {
    pub(crate) fn new(report: Report) -> Self {
        let path = report.path().with_file_name("");
        let real = path
            .join(".")
            .canonicalize()
            .unwrap_or_else(|_| path.clone());
        let of_folder = real.file_name().unwrap_or_default().to_string_lossy();
        Self {
            name: report.name().unwrap_or(&of_folder).to_owned(),
            path,
            real,
            report,
            skill: OnceLock::new(),
        }
    }

    /// The skill with `evals/`, whatever the loader was told to leave out.
    pub(crate) fn with_evals(&self) -> Result<Skill, Error> {
        Loader::lenient().load(&self.real).map_err(unloadable)
    }

    /// The skill as the loader has it.
    pub(crate) fn skill(&self) -> Result<&Skill, Error> {
        let loaded = self.skill.get_or_init(|| self.report.load()).as_ref();
        loaded.map_err(|error| unloadable(error.clone()))
    }

    fn locate(&self, path: &str) -> Option<PathBuf> {
        evals::locate(&self.real, path)
    }

    /// The path in the skill and the real path of a file that an eval names.
    pub(crate) fn find(&self, file: &NamedFile) -> Result<(String, PathBuf), Error> {
        let path = file.find(&|path| self.locate(path).is_some());
        let found = path.and_then(|path| Some((path.clone(), self.locate(&path)?)));
        let gone = || {
            Error::io(
                "read",
                file.written.as_ref(),
                io::ErrorKind::NotFound.into(),
            )
        };
        found.ok_or_else(gone)
    }
}

fn unloadable(error: include_skill_core::Error) -> Error {
    Error::caused(ErrorKind::Invalid, "the skill cannot be loaded", error)
}

impl Eval {
    /// `skill::id`, which is also the name of its test.
    pub fn name(&self) -> String {
        format!("{}::{}", self.skill(), self.case.id)
    }

    /// The name of its skill.
    pub fn skill(&self) -> &str {
        &self.folder.name
    }

    /// What the user asks.
    pub fn prompt(&self) -> &str {
        &self.case.prompt
    }

    /// The eval as one object, whatever its file's spelling. `extra` holds the unknown keys.
    pub fn to_json(&self) -> Value {
        let case = &self.case;
        let assertions = case.assertions.iter().map(|assertion| {
            json!({ "text": assertion.text, "model_graded": assertion.check.is_none() })
        });
        let extra = case.extra.iter().map(|(key, json)| {
            let value = serde_json::from_str(json).unwrap_or_else(|_| json!(json));
            (key.clone(), value)
        });
        let recording = file::load(&self.recording(Slot::FIRST)).ok();
        json!({
            "name": self.name(),
            "skill": self.skill(),
            "id": case.id,
            "file": slashed(&self.folder.path.join(&self.source.path)),
            "prompt": case.prompt,
            "expected_output": case.expected_output,
            "should_trigger": case.should_trigger,
            "files": case.inputs.iter().map(|input| &input.file.written).collect::<Vec<_>>(),
            "assertions": assertions.collect::<Vec<_>>(),
            "recorded_with": recording.as_ref().map(|recording| &recording.model),
            "recorded_options": recording.as_ref().map(options),
            "extra": extra.collect::<Map<_, _>>(),
        })
    }

    /// Whether it asks only which skill the model picks.
    pub(crate) fn is_trigger(&self) -> bool {
        self.case.should_trigger.is_some() && self.case.assertions.is_empty()
    }

    pub(crate) fn recording(&self, slot: Slot) -> PathBuf {
        self.file_of(slot, "")
    }

    /// Where a run waits that is to replace a recording.
    pub(crate) fn newer_recording(&self, slot: Slot) -> PathBuf {
        self.file_of(slot, ".new")
    }

    fn file_of(&self, slot: Slot, mark: &str) -> PathBuf {
        let baseline = if slot.is_baseline { ".baseline" } else { "" };
        let run = (slot.number > 1).then(|| format!(".{}", slot.number));
        let (id, suffix) = (&self.case.id, evals::RECORDING_SUFFIX);
        let name = format!("{id}{baseline}{}{mark}{suffix}", run.unwrap_or_default());
        self.folder.path.join(evals::RECORDINGS).join(name)
    }

    /// Fails if the eval has nothing to check, or lacks a file.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let problems = (self.case).problems(&|path| self.folder.locate(path).is_some());
        if problems.is_empty() {
            return Ok(());
        }
        Err(Error::invalid(
            &self.source.diagnostics(&self.folder, problems),
        ))
    }
}

/// What it takes to make a recording again.
fn options(recording: &Recording) -> Value {
    let (first, judge) = (
        recording.exchanges.first_terms(),
        recording.judge.first_terms(),
    );
    let mode = match judge {
        Some(judge) if !judge.model.starts_with(AGENT_JUDGE) => recording.judge.result_mode(),
        _ => recording.exchanges.result_mode(),
    };
    json!({
        "agent": recording.agent.as_ref().map(|run| &run.name),
        "agent_args": recording.agent.as_ref().map(|run| &run.args),
        "temperature": first.and_then(|terms| terms.temperature),
        "max_tokens": first.and_then(|terms| terms.max_tokens),
        "result_mode": match mode {
            ResultMode::Forced => "forced",
            ResultMode::Native => "native",
            _ => "tool",
        },
        "judge": recording.judge_name(),
    })
}

impl<'a> IntoIterator for &'a Evals {
    type Item = &'a Eval;
    type IntoIter = std::slice::Iter<'a, Eval>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for Evals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl fmt::Debug for Eval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Eval").field(&self.name()).finish()
    }
}
