//! Commands that the program takes, and that an agent must not be told to run.

use super::programs::{Pattern, Survey};
use crate::verify::check::has_gap;
use crate::verify::files::Finding;
use crate::verify::find::{Kind, Stance};
use crate::verify::uses::Use;

pub(crate) fn forbid(
    survey: &mut Survey<'_>,
    command: &str,
    reason: &str,
) -> Result<Vec<Finding>, String> {
    let pattern = survey.pattern(command)?;
    // The name alone forbids running the program with no words, and not all that it does.
    let is_bare = pattern.meaning.terms.is_empty();
    let is_fault = |found: &&Use| {
        pattern.matches(found)
            && (!is_bare || found.arguments.is_empty())
            && !found.is_warning()
            && !found.is_generated()
    };
    let finding = |found: &Use| {
        let message = format!("an agent must not run `{command}`: {reason}");
        let help = match found.snippet().kind {
            Kind::Rule => "remove it from `allowed-tools`".to_owned(),
            _ => format!(
                "teach another command, or warn against this one, as in \"Never run `{command}`\""
            ),
        };
        found.finding(found.span.clone(), message, help)
    };
    Ok(survey.uses.iter().filter(is_fault).map(finding).collect())
}

pub(crate) fn require(
    survey: &mut Survey<'_>,
    command: &str,
    flags: &[String],
    reason: &str,
) -> Result<Vec<Finding>, String> {
    let pattern = survey.pattern(command)?;
    let mut with_flags: Vec<Pattern> = Vec::new();
    for flag in flags {
        let with_flag = survey.pattern(&format!("{command} {flag}"))?;
        if !flag.starts_with('-') || with_flag.meaning.terms == pattern.meaning.terms {
            return Err(format!(
                "`{flag}` is no flag to add; write one such as `--message`"
            ));
        }
        with_flags.push(with_flag);
    }
    let listed = match flags {
        [] => return Err("it names no flag".to_owned()),
        [only] => format!("`{only}`"),
        [others @ .., last] => format!("`{}` or `{last}`", others.join("`, `")),
    };
    let lacks_flag = |found: &&Use| {
        pattern.matches(found)
            && !with_flags.iter().any(|with_flag| with_flag.matches(found))
            && !has_gap(&found.arguments, found.snippet())
            && !found.is_generated()
            && is_whole_instruction(found, flags)
    };
    let finding = |found: &Use| {
        let message = format!("`{command}` needs {listed}: {reason}");
        let help = format!("add {listed}, or end the command with `...` if it is only a part");
        found.finding(found.span.clone(), message, help)
    };
    Ok(survey.uses.iter().filter(lacks_flag).map(finding).collect())
}

pub(crate) fn own(uses: &[Use], test: impl Fn(&Use) -> Result<(), String>) -> Vec<Finding> {
    let finding = |found: &Use| {
        let help = "correct the command, or the `rule` in the test".to_owned();
        Some(found.finding(found.span.clone(), test(found).err()?, help))
    };
    uses.iter()
        .filter(|found| !found.is_generated())
        .filter_map(finding)
        .collect()
}

/// A span may only name the command, or leave its flags to the words around it.
fn is_whole_instruction(found: &Use, flags: &[String]) -> bool {
    match (found.snippet().kind, found.stance()) {
        (Kind::Rule, _) | (_, Stance::Warned) => false,
        (Kind::Span, stance) => {
            let (file, place) = (&found.file, found.place());
            let paragraph = file
                .prose
                .paragraph(place.start.min(file.prose.text().len()));
            let spans = file.code[file.code_from(paragraph.start)..].iter();
            let mut spans = spans.take_while(|code| code.range.start < paragraph.end);
            let is_added = spans.any(|code| {
                let mut words = code.text.split([' ', '=', '|', '/']);
                code.text.starts_with('-')
                    && words.any(|word| {
                        flags
                            .iter()
                            .any(|flag| flag.split([' ', '=']).next() == Some(word))
                    })
            });
            // `tool note --draft` may be only the name of a flag.
            let names = found
                .meaning
                .terms
                .iter()
                .filter(|term| term.starts_with(&found.program));
            let names = if found.meaning.command.is_some() {
                names.count()
            } else {
                1
            };
            let words = found
                .arguments
                .iter()
                .filter(|word| !word.text.starts_with('-'));
            let is_only_name = words.count() <= names;
            !is_added && (stance > Stance::Named || !is_only_name)
        }
        _ => true,
    }
}
