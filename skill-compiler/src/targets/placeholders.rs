//! Where Claude Code fills in the instructions differently from us.

use include_skill_format::check::Findings;
use include_skill_format::fields;
use include_skill_format::lint::Lint;
use include_skill_format::placeholders::{awk_programs, braced_name};

use super::Subject;

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings<'_>) {
    let (skill, start) = (subject.skill(), subject.body);
    let (body, declared) = (
        &skill.source[start..],
        skill.list("arguments", fields::arguments),
    );
    let takes_words = !declared.is_empty()
        || skill
            .field("argument-hint")
            .and_then(fields::text)
            .is_some();
    let awk = awk_programs(body);
    for (at, _) in body.match_indices(['$', '{']) {
        let (before, rest) = body.split_at(at);
        // Two backslashes escape each other.
        if before.ends_with('\\') && !before.ends_with("\\\\") {
            continue;
        }
        let mut report = |lint, length: usize, what: &str, help: &str| {
            let message = format!(
                "Claude Code {}",
                what.replace("{}", &format!("`{}`", &rest[..length]))
            );
            findings.add(lint, start + at..start + at + length, &message, help);
        };
        if let Some((number, after)) = position(rest) {
            let program = awk.get(awk.partition_point(|program| program.end <= at));
            let is_price =
                number.len() > 1 || matches!(after.as_bytes(), [b'.' | b',', b'0'..=b'9', ..]);
            let help = if program.is_some_and(|program| program.start <= at) {
                format!("write `$({number})`, which means the same to awk")
            } else if is_price {
                format!("write `\\${number}`, or name the currency in words")
            } else if takes_words {
                continue;
            } else {
                format!(
                    "write `\\${number}`, or `${{{number}}}` in a shell; if an argument is meant, add `argument-hint`"
                )
            };
            report(
                Lint::RewrittenText,
                1 + number.len(),
                "may put a word of the skill's arguments in place of {}",
                &help,
            );
        } else if rest.starts_with("${SKILL_DIR}") {
            let help = "write `${CLAUDE_SKILL_DIR}`, which works in both";
            report(
                Lint::UnfilledPlaceholder,
                "${SKILL_DIR}".len(),
                "leaves {} as it is",
                help,
            );
        } else if let Some(name) = braced_name(rest).filter(|name| declared.contains(name)) {
            let help = format!("write `${name}`, which works in both");
            report(
                Lint::UnfilledPlaceholder,
                name.len() + 4,
                "leaves {} as it is",
                &help,
            );
        }
    }
}

/// The number of a `$N` at the start of `text`, and what follows it.
fn position(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('$')?;
    let (number, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let goes_on = |next: char| next.is_ascii_alphabetic() || next == '_';
    (!number.is_empty() && !rest.starts_with(goes_on)).then_some((number, rest))
}
