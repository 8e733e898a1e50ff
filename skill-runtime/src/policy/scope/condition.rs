//! A hook's `if`, which is one tool rule.

use include_skill_compiler::matching;
use include_skill_format::rule::Rule;

use super::paths::{self, Pattern};
use super::{binds, catches};
use crate::policy::{BASH, Runs, ToolUse};

/// Whether the use fits the condition, or might. In doubt the hook runs, since it may be a guard.
pub(in crate::policy) fn may_fit(condition: &str, usage: &ToolUse<'_>) -> bool {
    let is_name = |rule: &Rule<'_>| {
        let mut characters = rule.tool.chars();
        characters.all(|c| c.is_alphanumeric() || "_-*".contains(c))
    };
    // `Read(a) || Bash(b)` would else pass for a rule about `Read`.
    let is_one = |rule: &Rule<'_>| rule.specifier.is_none_or(|text| !text.contains(')'));
    let Some(rule) = Rule::parse(condition).filter(is_name).filter(is_one) else {
        return true;
    };
    let is_process = !matches!(usage.runs, Runs::Nothing);
    if !(binds(&rule, usage.tool) || (is_process && matching::names(&rule, BASH))) {
        return false;
    }
    let Some(specifier) = rule
        .specifier
        .filter(|text| matching::placeholder_in(text).is_none())
    else {
        return true;
    };
    if let Some(file) = usage.file.as_ref().filter(|_| Pattern::is_valid(specifier)) {
        let names = paths::names(&file.real, &file.written);
        let fits = |pattern: &Pattern| names.iter().any(|name| pattern.fits(name));
        return Pattern::anchored(specifier, &usage.places, true)
            .iter()
            .any(fits);
    }
    match (matching::command_pattern(&rule), &usage.runs) {
        (Some(pattern), Runs::Program(spellings)) => catches(&pattern, spellings),
        (Some(pattern), Runs::Line(line)) => match matching::split(line) {
            Ok(commands) => catches(&pattern, &commands),
            Err(_) => may_run(&pattern, line),
        },
        _ => true,
    }
}

/// For a line with substitutions, redirections and the like: whether it might run such a command.
fn may_run(pattern: &[String], line: &str) -> bool {
    let program = pattern
        .first()
        .map_or("*", |word| word.trim_end_matches(":*"));
    let plain = line
        .replace("\\\n", "")
        .replace(['"', '\'', '\\'], "")
        .replace("$(", "(");
    let is_word_part = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    let is_named = plain
        .split(|c| !is_word_part(c))
        .any(|word| word == program);
    let is_unclear = |command: &str| {
        let program = command.split_whitespace().next().unwrap_or_default();
        // A wrapper's program may be any of its words.
        let unclear = if matching::is_wrapper(program) || program.contains('=') {
            command
        } else {
            program
        };
        unclear.contains(['$', '*', '?', '{'])
    };
    let mut commands = plain.split([';', '&', '|', '(', '`', '\n']);
    let has_arguments = pattern.iter().skip(1).any(|word| word != "*");
    is_named
        || !program.chars().all(is_word_part)
        || commands.any(is_unclear)
        || (has_arguments && line.contains(['$', '`']))
        || shlex::split(line).is_none()
}
