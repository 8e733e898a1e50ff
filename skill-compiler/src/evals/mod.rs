//! Reads the files of evals that a skill keeps in `evals/`.
//!
//! The compiler and `include-skill-eval` share this reader, so they find the same faults.
#![allow(missing_docs)]

mod assertions;
mod cases;
mod check;
mod file;
pub(crate) mod json;
mod paths;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use self::check::check;
pub use self::file::{diagnostics, read};
pub use self::paths::{
    FILE_BYTES, RECORDING_BYTES, RECORDING_SUFFIX, RECORDINGS, is_evals_file, is_recording, locate,
};
use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;

/// One eval. JSON that the reader has no use for stays text.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// Unique in its skill whatever the letter case, and safe as a file's name.
    pub id: String,
    pub prompt: String,
    pub prompt_span: Range<usize>,
    pub expected_output: Option<String>,
    pub should_trigger: Option<bool>,
    pub inputs: Vec<Input>,
    pub assertions: Vec<Assertion>,
    /// A JSON object of the skill's named arguments.
    pub arguments: Option<String>,
    pub output_schema: Option<String>,
    /// Patterns for output that differs from run to run: the file's, and this eval's.
    pub volatile: [Arc<[String]>; 2],
    /// The keys that mean nothing here, with their JSON.
    pub extra: Vec<(String, String)>,
}

/// A path as an evals file has it.
#[derive(Clone, Debug)]
pub struct NamedFile {
    pub written: String,
    /// What follows the skill's own folder, if the path starts further up.
    from_repository: Option<String>,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub file: NamedFile,
    /// Present if the evals file holds the content itself.
    pub content: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Assertion {
    pub text: String,
    /// `None` for one that a judge must grade.
    pub check: Option<Check>,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub test: Test,
    pub is_negated: bool,
    /// The file of the workspace to look at in place of the answer.
    pub file: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Test {
    Contains {
        text: String,
        ignores_case: bool,
    },
    Equals {
        text: String,
        ignores_case: bool,
    },
    Matches(String),
    Fits(String),
    FitsFile(NamedFile),
    Made(String),
    Called {
        tool: String,
        pattern: Option<String>,
    },
    Script {
        file: NamedFile,
        args: Vec<String>,
    },
    Command(String),
}

/// A fault, at a range of bytes of the evals file.
#[derive(Clone, Debug)]
pub struct Problem {
    pub lint: Lint,
    pub span: Range<usize>,
    pub message: String,
    pub help: String,
}

impl Problem {
    fn invalid(span: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            lint: Lint::InvalidEvals,
            span,
            message: message.into(),
            help: help.into(),
        }
    }

    pub(crate) fn report(self, findings: &mut Findings<'_>) {
        findings.add(self.lint, self.span, &self.message, &self.help);
    }
}

impl Case {
    /// What keeps this eval from running, though its file can be read. `exists` tells whether a
    /// path is a file or folder of the skill.
    pub fn problems(&self, exists: &dyn Fn(&str) -> bool) -> Vec<Problem> {
        let mut problems = Vec::new();
        let at_prompt = |message, help| Problem::invalid(self.prompt_span.clone(), message, help);
        if self.prompt.trim().is_empty() {
            problems.push(at_prompt(
                "the prompt is empty, and no model takes an empty message",
                "write what a user would ask",
            ));
        }
        if self.assertions.is_empty() && self.should_trigger.is_none() {
            problems.push(at_prompt(
                "this eval has nothing to check",
                "add `assertions`, an `expected_output` or `should_trigger`",
            ));
        }
        let missing = self.files().filter(|file| file.find(exists).is_none());
        problems.extend(missing.map(NamedFile::missing));
        problems
    }

    /// The files of the skill that this eval needs.
    fn files(&self) -> impl Iterator<Item = &NamedFile> {
        let inputs = self.inputs.iter().filter(|input| input.content.is_none());
        let of_checks =
            self.assertions
                .iter()
                .filter_map(|assertion| match &assertion.check.as_ref()?.test {
                    Test::FitsFile(file) | Test::Script { file, .. } => Some(file),
                    _ => None,
                });
        inputs.map(|input| &input.file).chain(of_checks)
    }
}
