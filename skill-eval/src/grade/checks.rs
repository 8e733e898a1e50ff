//! The checks that need no model.

use include_skill_compiler::evals::{Check, FILE_BYTES, Test};
use include_skill_compiler::glob::Glob;
use include_skill_runtime::Runtime;

use super::evidence::{Evidence, Finding};
use super::script;
use crate::error::{Error, ErrorKind};
use crate::pattern::Pattern;
use crate::recording::format::Call;
use crate::recording::scrub::{Rules, rewrite};
use crate::suite::Eval;
use crate::text::{clip, decode, json_in, read_within};

/// The most bytes that are quoted as evidence.
const QUOTE: usize = 400;

pub(super) fn needs_workspace(check: &Check) -> bool {
    check.file.is_some()
        || matches!(
            check.test,
            Test::Made(_) | Test::Script { .. } | Test::Command(_)
        )
}

/// Whether the check holds, and how that shows.
pub(super) async fn run(
    check: &Check,
    evidence: &Evidence<'_>,
    answer: &str,
    runtime: &Runtime,
) -> Result<(bool, String), Error> {
    let subject = match &check.file {
        None => Subject::new("the answer", answer, evidence.rules),
        Some(path) => match read_text(evidence, path) {
            Ok(text) => Subject::new(path, &text, evidence.rules),
            // Not even a check that something is absent holds of a file that is not there.
            Err(why) => return Ok((false, why)),
        },
    };
    let (is_found, shown) = match &check.test {
        Test::Made(glob) => made(evidence, glob),
        Test::Script { file, args } => {
            script::file(file, args, &subject.text, evidence, runtime).await?
        }
        Test::Command(line) => script::command(line, &subject.text, evidence, runtime).await?,
        test => subject.test(test, evidence.eval, evidence.calls)?,
    };
    Ok((is_found != check.is_negated, shown))
}

/// The verdict of a check that does not [need the workspace](needs_workspace).
pub(super) fn holds(
    check: &Check,
    answer: &str,
    eval: &Eval,
    calls: &[Call],
    rules: &Rules,
) -> Option<bool> {
    let found = Subject::new("", answer, rules).test(&check.test, eval, calls);
    Some(found.ok()?.0 != check.is_negated)
}

/// The text that a check looks at.
struct Subject<'a> {
    name: &'a str,
    text: String,
    rules: &'a Rules,
}

impl<'a> Subject<'a> {
    fn new(name: &'a str, text: &str, rules: &'a Rules) -> Self {
        let text = text.replace("\r\n", "\n");
        Self { name, text, rules }
    }

    fn test(&self, test: &Test, eval: &Eval, calls: &[Call]) -> Result<Finding, Error> {
        match test {
            Test::Contains { text, ignores_case } => self.find(&literal(text, *ignores_case)),
            Test::Equals { text, ignores_case } => self.find(&format!(
                r"\A\s*{}\s*\z",
                literal(text.trim(), *ignores_case)
            )),
            Test::Matches(pattern) => self.find(pattern),
            Test::Fits(schema) => self.fit(schema),
            Test::FitsFile(file) => {
                let (_, path) = eval.folder.find(file)?;
                let bytes = read_within(&path, FILE_BYTES);
                let bytes =
                    bytes.map_err(|error| Error::io("read", file.written.as_ref(), error))?;
                self.fit(decode(&bytes).unwrap_or_default())
            }
            Test::Called { tool, pattern } => called(calls, self.rules, tool, pattern.as_deref()),
            Test::Made(_) | Test::Script { .. } | Test::Command(_) => Ok(Finding::default()),
        }
    }

    /// The text is masked before it is cut or quoted, which could disguise a secret.
    fn find(&self, pattern: &str) -> Result<Finding, Error> {
        let (name, masked) = (self.name, self.rules.mask(&self.text));
        Ok(match Pattern::new(pattern)?.find(&self.text)? {
            Some(found) if masked.contains(&*found) => {
                (true, format!("{name} has {:?}", clip(&found, QUOTE)))
            }
            Some(_) => (true, format!("{name} has it, in what looks like a secret")),
            None => (false, format!("{name} is {:?}", clip(&masked, QUOTE))),
        })
    }

    fn fit(&self, schema: &str) -> Result<Finding, Error> {
        let Self { name, text, rules } = self;
        let invalid = |why: String| Error::caused(ErrorKind::Invalid, "invalid schema", why);
        let schema = serde_json::from_str(schema).map_err(|error| invalid(error.to_string()))?;
        let validator =
            jsonschema::validator_for(&schema).map_err(|error| invalid(error.to_string()))?;
        let value = match json_in(text) {
            Ok(value) => value,
            Err(error) => return Ok((false, format!("{name} is not JSON: {error}"))),
        };
        Ok(match validator.validate(&value) {
            Ok(()) => (true, format!("{name} fits the schema")),
            Err(error) => {
                let fault = format!(
                    "at /{}: {}; found {}",
                    error.instance_path().as_str().trim_start_matches('/'),
                    error.masked_with("the value"),
                    rewrite(error.instance(), &mut |text| rules.mask(text)),
                );
                (false, format!("in {name}, {}", clip(&fault, QUOTE)))
            }
        })
    }
}

fn read_text(evidence: &Evidence<'_>, path: &str) -> Result<String, String> {
    let bytes = evidence.workspace.read(path);
    let bytes = bytes.map_err(|error| format!("cannot read {path}: {error}"))?;
    let text = decode(&bytes).ok_or_else(|| format!("{path} is not text"))?;
    Ok((evidence.clean)(&text.replace("\r\n", "\n")))
}

fn made(evidence: &Evidence<'_>, glob: &str) -> Finding {
    let wanted = glob.trim_start_matches("./");
    let pattern = Glob::new(wanted).ok();
    let made = evidence.workspace.made();
    let is_wanted =
        |path: &&String| *path == wanted || pattern.as_ref().is_some_and(|glob| glob.matches(path));
    let (is_found, shown) = match made.iter().find(is_wanted) {
        Some(path) => (true, format!("the run made {path}")),
        None if made.is_empty() => (false, "the run made no file".to_owned()),
        None => (false, format!("the run made only {}", made.join(", "))),
    };
    (is_found, clip(&evidence.shown(&shown), QUOTE).into())
}

fn called(
    calls: &[Call],
    rules: &Rules,
    tool: &str,
    pattern: Option<&str>,
) -> Result<Finding, Error> {
    let pattern = Pattern::new(pattern.unwrap_or_default())?;
    let mut found = None;
    for call in calls
        .iter()
        .filter(|call| call.name.eq_ignore_ascii_case(tool))
    {
        if pattern.find(&call.arguments.to_string())?.is_some() {
            found = Some(call);
            break;
        }
    }
    let show = |call: &Call| {
        format!(
            "{} {}",
            call.name,
            rewrite(&call.arguments, &mut |text| rules.mask(text))
        )
    };
    let all: Vec<_> = calls.iter().map(show).collect();
    Ok(match found.map(show) {
        Some(call) => (true, format!("the model called {}", clip(&call, QUOTE))),
        None if all.is_empty() => (false, "the model called no tool".to_owned()),
        None => (
            false,
            format!("the model called only {}", clip(&all.join(", "), QUOTE)),
        ),
    })
}

fn literal(text: &str, ignores_case: bool) -> String {
    let flag = if ignores_case { "(?i)" } else { "" };
    format!("{flag}{}", regex::escape(&text.replace("\r\n", "\n")))
}
