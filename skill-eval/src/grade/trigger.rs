//! Grades which skill a query went to.

use super::evidence::{Evidence, Grade};
use crate::recording::tools::{ACTIVATE, READ_RESOURCE, RUN_SCRIPT};
use crate::suite::Eval;

/// How many tool calls a model may make before it has to have chosen.
pub(crate) const CALLS: usize = 10;

/// The skill that the prompt itself calls, as `/tea` does.
pub(crate) fn typed(eval: &Eval) -> Option<&str> {
    eval.prompt().strip_prefix('/')?.split_whitespace().next()
}

/// The skill that a call of one of the runtime's tools turns to.
pub(crate) fn wanted<'a>(tool: &str, arguments: &'a serde_json::Value) -> Option<&'a str> {
    match tool {
        ACTIVATE => arguments["name"].as_str(),
        READ_RESOURCE | RUN_SCRIPT => arguments["skill"].as_str(),
        _ => None,
    }
}

pub(super) fn grade(evidence: &Evidence<'_>) -> Option<Grade> {
    let (skill, taken_by) = (evidence.eval.skill(), evidence.taken_by?);
    let is_wanted = evidence.eval.case.should_trigger?;
    let is_taken = taken_by.iter().any(|name| name == skill);
    let verb = if is_wanted { "goes" } else { "does not go" };
    let names = taken_by.join(", ");
    let (passed, shown) = match evidence.answer {
        Err(why) if evidence.eval.is_trigger() => (false, why.clone()),
        _ if evidence.tape.ends_cut_off() && !is_taken => {
            let why = "a token limit cut the reply off before the model chose";
            (false, why.to_owned())
        }
        _ if taken_by.is_empty() => (!is_wanted, "no skill took it".to_owned()),
        _ if is_taken => (is_wanted, format!("{names} took it")),
        _ => (!is_wanted, format!("{names} took it instead")),
    };
    Some(Grade::checked(
        format!("the query {verb} to {skill}"),
        passed,
        shown,
    ))
}
