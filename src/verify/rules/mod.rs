//! The rules of a `Verifier`. Each gives its findings, or else a sentence that says why it could
//! never fail.

mod fact;
#[cfg(feature = "schemars")]
mod output;
mod policy;
pub(super) mod programs;
mod region;
mod sample;
mod tools;

use std::fmt;

use self::programs::Survey;
use super::files::{Files, Finding};
use super::uses::Use;

type Test = Box<dyn Fn(&Use) -> Result<(), String>>;

pub(super) enum Rule {
    Forbid {
        command: String,
        reason: String,
    },
    Require {
        command: String,
        flags: Vec<String>,
        reason: String,
    },
    #[cfg(feature = "schemars")]
    Output {
        command: String,
        schema: serde_json::Value,
    },
    Tools(serde_json::Value),
    Fact {
        phrase: String,
        value: String,
    },
    Region {
        name: String,
        text: String,
    },
    Own(Test),
}

/// As the test wrote it.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forbid { command, .. } => write!(f, "forbid({command:?})"),
            Self::Require { command, flags, .. } => write!(f, "require({command:?}, {flags:?})"),
            #[cfg(feature = "schemars")]
            Self::Output { command, .. } => write!(f, "output({command:?})"),
            Self::Tools(_) => f.write_str("tools"),
            Self::Fact { phrase, .. } => write!(f, "fact({phrase:?})"),
            Self::Region { name, .. } => write!(f, "region({name:?})"),
            Self::Own(_) => f.write_str("rule"),
        }
    }
}

impl Rule {
    /// The findings of a fact or a region, which an update can mend.
    pub(super) fn stale(&self, files: &Files) -> Result<Vec<Finding>, String> {
        match self {
            Self::Fact { phrase, value } => fact::check(&files.list, phrase, value),
            Self::Region { name, text } => region::check(&files.list, name, text),
            _ => Ok(Vec::new()),
        }
    }
}

/// The findings of the rules, and a sentence for each rule that could never fail.
pub(super) fn apply(
    rules: &[Rule],
    files: &Files,
    survey: &mut Survey<'_>,
) -> (Vec<Finding>, Vec<String>) {
    let (mut findings, mut notes) = (Vec::new(), Vec::new());
    let declared = survey.uses.len();
    #[cfg(feature = "schemars")]
    let mut outputs = Vec::new();
    for rule in rules {
        let found = match rule {
            Rule::Forbid { command, reason } => policy::forbid(survey, command, reason),
            Rule::Require {
                command,
                flags,
                reason,
            } => policy::require(survey, command, flags, reason),
            #[cfg(feature = "schemars")]
            Rule::Output { command, schema } => survey.pattern(command).map(|pattern| {
                outputs.push(output::Output {
                    command,
                    pattern,
                    schema,
                });
                Vec::new()
            }),
            Rule::Tools(list) => tools::check(files, list, survey.exceptions),
            Rule::Fact { .. } | Rule::Region { .. } => rule.stale(files),
            Rule::Own(_) if survey.grammars.is_empty() => {
                Err("it needs a `command` or a `parser`".to_owned())
            }
            Rule::Own(test) => Ok(policy::own(&survey.uses[..declared], test)),
        };
        match found {
            Ok(found) => findings.extend(found),
            Err(reason) => notes.push(format!("`{rule}` could never fail: {reason}")),
        }
    }
    #[cfg(feature = "schemars")]
    findings.extend(output::check(&outputs, &survey.uses));
    (findings, notes)
}
