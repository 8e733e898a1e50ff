//! Takes each assertion to a check or to the judge.

use std::collections::BTreeMap;

use include_skill_runtime::Runtime;

use super::evidence::{Evidence, Grade};
use super::judge::{Brief, Judge};
use super::{checks, trigger};
use crate::error::Error;
use crate::recording::tape::Tape;

#[derive(Default)]
pub(crate) struct Verdicts {
    /// In the order of the assertions, after that on a trigger, and never empty.
    pub(crate) grades: Vec<Grade>,
    /// What the judge said, if it had to be called.
    pub(crate) new_tape: Option<Tape>,
    /// Those that the transcript alone would not give again.
    pub(crate) of_workspace: BTreeMap<String, bool>,
}

pub(crate) async fn grade(
    evidence: &Evidence<'_>,
    runtime: &Runtime,
    judge: &Judge<'_>,
) -> Result<Verdicts, Error> {
    let mut verdicts = Verdicts::default();
    verdicts.grades.extend(trigger::grade(evidence));
    let assertions = &evidence.eval.case.assertions;
    match evidence.answer {
        Err(why) => verdicts.grades.extend(assertions.iter().map(|assertion| {
            Grade::checked(&assertion.text, false, format!("there is no answer: {why}"))
        })),
        Ok(answer) => {
            // The judge's material is gathered first, since a script may change the workspace.
            let brief = Brief::of(evidence, answer);
            let mut checked = Vec::new();
            for assertion in assertions {
                let Some(check) = &assertion.check else {
                    checked.push(None);
                    continue;
                };
                let (passed, shown) = checks::run(check, evidence, answer, runtime).await?;
                if checks::needs_workspace(check) {
                    let text = evidence.rules.mask(&assertion.text);
                    verdicts.of_workspace.insert(text, passed);
                }
                checked.push(Some(Grade::checked(&assertion.text, passed, shown)));
            }
            let (judged, new_tape) = match brief {
                Some(brief) => judge.grade(&brief, evidence.rules).await?,
                None => Default::default(),
            };
            let mut judged = judged.into_iter();
            let all = checked
                .into_iter()
                .filter_map(|grade| grade.or_else(|| judged.next()));
            verdicts.grades.extend(all);
            verdicts.new_tape = new_tape;
        }
    }
    for grade in &mut verdicts.grades {
        grade.text = evidence.rules.mask(&grade.text);
        grade.evidence = evidence.rules.mask(&grade.evidence);
    }
    Ok(verdicts)
}
