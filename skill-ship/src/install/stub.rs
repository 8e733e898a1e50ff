//! A copy that cannot go stale: it only tells the agent how to have the program print the skill.

use include_skill_core::inner;
use include_skill_format::error::error;
use include_skill_format::hook::handlers;
use include_skill_format::places::agents::CODEX_SETTINGS;

use crate::{Error, ErrorKind, Resource, Skill};

/// The stub of `skill`. `show` is the command that prints a skill, such as `mytool skills show`.
pub(super) fn stub(skill: &Skill, show: &str) -> Result<Skill, Error> {
    let name = skill.name();
    let lost = lost(skill);
    if !lost.is_empty() {
        let message = format!(
            "a stub of {name} would lose its `{}`; install it without `--stub`",
            lost.join("`, `")
        );
        return Err(error(ErrorKind::Invalid, message));
    }
    // The builder takes only a valid name, so it needs no quotes.
    Skill::builder(name, skill.description())
        .instructions(format!(
            "Run `{show} {name}`, and follow the instructions that it prints."
        ))
        .build()
}

/// What an agent enforces only if it reads it from the installed copy.
pub(super) fn lost(skill: &Skill) -> Vec<&'static str> {
    let mut codex = (skill.resource(CODEX_SETTINGS).and_then(Resource::text)).into_iter();
    let restrictions = [
        ("hooks", !handlers(inner::data(skill)).is_empty()),
        ("allowed-tools", skill.allowed_tools().is_some()),
        ("disallowed-tools", !skill.disallowed_tools().is_empty()),
        ("disable-model-invocation", !skill.is_model_invocable()),
        ("user-invocable", !skill.is_user_invocable()),
        ("context: fork", skill.is_fork()),
        ("allow_implicit_invocation", codex.any(hides_from_codex)),
    ];
    let lost = restrictions.into_iter().filter(|(_, is_set)| *is_set);
    lost.map(|(field, _)| field).collect()
}

/// No YAML parser is linked here, so any value but a plain `true` counts.
fn hides_from_codex(settings: &str) -> bool {
    let mut values = settings.split("allow_implicit_invocation").skip(1);
    values.any(|rest| !rest.trim_start_matches([':', ' ']).starts_with("true"))
}
