//! Finds the tools that evals need and the runtime does not grant.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use include_skill_compiler::evals::Test;
use include_skill_format::rule::Rule;
use include_skill_runtime::__private::Variant;
use regex::Regex;

use super::settings::Settings;
use crate::error::Error;
use crate::recording::file;
use crate::recording::tools::{GRANTED_TOOLS, SKILL_TOOLS};
use crate::suite::{Eval, Slot};

/// `Read` is also a verb, so a sentence must mark it as a tool.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    let tool = GRANTED_TOOLS.join("|");
    Regex::new(&format!(r"(?-u)\b({tool})(?: tool\b|\()|`({tool})`")).expect("it is a constant")
});
static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:not?|never|without|avoids?)\b|n't").expect("it is a constant")
});

pub(super) async fn ungranted<'a>(
    settings: &Settings,
    evals: &[&'a Eval],
) -> BTreeMap<String, Vec<&'a Eval>> {
    let mut ungranted = BTreeMap::<_, Vec<_>>::new();
    // An agent has tools of its own.
    let Some(granted) = granted(settings)
        .await
        .ok()
        .filter(|_| settings.agent.is_none())
    else {
        return ungranted;
    };
    for eval in evals.iter().filter(|eval| !eval.is_trigger()) {
        let is_granted = |tool: &str| {
            let mut all = granted.iter().map(String::as_str).chain(SKILL_TOOLS);
            all.any(|name| name.eq_ignore_ascii_case(tool))
                || (tool == "Read" && !eval.case.inputs.is_empty())
        };
        let is_of_agent = || {
            let recording = file::load(&eval.recording(Slot::FIRST));
            settings.defaults.model.is_none()
                && recording.is_ok_and(|recording| recording.agent.is_some())
        };
        let mut lacking = needed(eval);
        lacking.retain(|tool| !is_granted(tool));
        if !lacking.is_empty() && !is_of_agent() {
            for tool in lacking {
                ungranted.entry(tool.to_owned()).or_default().push(*eval);
            }
        }
    }
    ungranted
}

fn needed(eval: &Eval) -> BTreeSet<&str> {
    let skill = eval.folder.skill().ok();
    let allowed = skill
        .and_then(|skill| skill.allowed_tools())
        .unwrap_or_default();
    let rules = allowed.into_iter().filter_map(Rule::parse);
    let mut tools: BTreeSet<_> = rules
        .map(|rule| rule.tool)
        .filter(|tool| GRANTED_TOOLS.contains(tool))
        .collect();
    for assertion in &eval.case.assertions {
        match &assertion.check {
            Some(check) => match &check.test {
                Test::Called { tool, .. } if !check.is_negated => _ = tools.insert(tool),
                _ => {}
            },
            None => {
                let end = DENIAL
                    .find(&assertion.text)
                    .map_or(assertion.text.len(), |denial| denial.start());
                let named = NAMED.captures_iter(&assertion.text[..end]);
                tools.extend(
                    named.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str())),
                );
            }
        }
    }
    tools
}

/// What a call is offered when no skill narrows it.
async fn granted(settings: &Settings) -> Result<Vec<String>, Error> {
    let runtime = settings.runtime.__variant(Variant {
        provider: settings.provider(),
        model: "none/called".to_owned(),
        result_mode: settings.defaults.result_mode,
        offered: Vec::new(),
        hidden: Vec::new(),
        workspace: None,
        allows_read: false,
    })?;
    let mut session = runtime.session().await?;
    let mut call = session.prompt("Hello.");
    if let Some(grant) = &settings.grant {
        call = grant(call);
    }
    let preview = call.preview().await?;
    Ok(preview
        .request()
        .tools()
        .iter()
        .map(|tool| tool.name().to_owned())
        .collect())
}
