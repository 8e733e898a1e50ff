//! What the instructions tell a model to do, and that cannot work.

mod commands;
mod continuations;
mod install_paths;
pub(crate) mod referrals;
mod script_calls;
mod sentence;
mod tool_lists;
mod tools;

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;

pub(super) use self::script_calls::Scripts;
use super::Subject;
use crate::content::documents::Document;

pub(super) fn check(
    skill: &Subject<'_>,
    scripts: &Scripts<'_>,
    document: &Document<'_>,
    findings: &mut Findings<'_>,
) {
    continuations::check(document, findings);
    if document.is_instructions() {
        script_calls::check(skill, scripts, document, findings);
        install_paths::check(skill, document, findings);
    }
    if let Some(tree) = skill.tree.filter(|_| document.is_manifest()) {
        tool_lists::check(skill, tree, findings);
        let allowed = tool_lists::rules(tree, "allowed-tools");
        tools::check(skill, tree, allowed.as_deref(), document, findings);
        commands::check(skill, allowed.as_deref(), document, findings);
        budget(skill.options.budget, document, findings);
    }
}

fn budget(budget: Option<usize>, document: &Document<'_>, findings: &mut Findings<'_>) {
    let Some(budget) = budget else { return };
    let text = document.text[document.body..].trim();
    let mut counted = text.char_indices().filter(|(_, letter)| *letter != '\r');
    if let Some((at, _)) = counted.nth(budget) {
        let over = counted.count() + 1;
        let length = budget + over;
        let message =
            format!("the instructions are {length} characters long, and the budget is {budget}");
        let help = format!("cut {over}, or move detail into files under `references/`");
        findings.add(
            Lint::OverBudget,
            document.span(&text[at..]),
            &message,
            &help,
        );
    }
}
