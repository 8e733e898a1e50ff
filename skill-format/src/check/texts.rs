//! The rules for names and for the length of text.

use std::ops::Range;

use super::Findings;
use crate::lint::Lint;

const NAME_LENGTH: usize = 64;
/// The limit on `SKILL.md`.
pub const SOURCE_BYTES: u64 = 4 << 20;
const FRONTMATTER_BYTES: usize = 64 << 10;

/// Checks a skill's name.
#[inline]
pub fn name(name: &str, span: Range<usize>, findings: &mut Findings<'_>) {
    let Some(fault) = name_fault(name) else {
        return;
    };
    let help = match slug(name) {
        Some(slug) => format!("write `name: {slug}`, and give the folder the same name"),
        None => "use lowercase letters, digits and single inner hyphens".to_owned(),
    };
    findings.add(Lint::InvalidName, span, &format!("the name {fault}"), &help);
}

/// What is wrong with a name, if anything.
#[inline]
pub fn name_fault(name: &str) -> Option<String> {
    let length = name.chars().count();
    if let Some(bad) = name
        .chars()
        .find(|&letter| letter != '-' && !is_name_letter(letter))
    {
        let kind = if bad.is_alphabetic() {
            "the capital "
        } else {
            ""
        };
        Some(format!("may not hold {kind}{bad:?}"))
    } else if name.split('-').any(str::is_empty) {
        Some("may hold a hyphen only between letters or digits".to_owned())
    } else if length > NAME_LENGTH {
        Some(format!(
            "is {length} characters long, and the most is {NAME_LENGTH}"
        ))
    } else {
        None
    }
}

#[inline]
fn is_name_letter(character: char) -> bool {
    (character.is_alphanumeric() && character.to_lowercase().eq([character])) || is_mark(character)
}

/// Many scripts cannot be written without combining marks. The standard library tells them only by
/// how it escapes them: alone, but not after a letter.
#[inline]
pub fn is_mark(character: char) -> bool {
    !character.is_ascii()
        && character.escape_debug().len() > 1
        && format!("a{character}").escape_debug().count() == 2
}

/// The valid name that is closest to `text`.
#[inline]
fn slug(text: &str) -> Option<String> {
    let lower = text.to_lowercase();
    let words: Vec<&str> = lower
        .split(|letter| !is_name_letter(letter))
        .filter(|word| !word.is_empty())
        .collect();
    let slug: String = words.join("-").chars().take(NAME_LENGTH).collect();
    (!slug.is_empty()).then(|| slug.trim_end_matches('-').to_owned())
}

/// Reports that a field which every skill needs is absent or empty.
#[inline]
pub fn missing_field(field: &str, fault: &str, span: Range<usize>, findings: &mut Findings<'_>) {
    let example = if field == "name" {
        "my-skill"
    } else {
        "What it does. Use when ..."
    };
    let help = format!("write `{field}: {example}`");
    findings.add(
        Lint::MissingField,
        span,
        &format!("`{field}` {fault}"),
        &help,
    );
}

/// Checks the length of a field that has a limit.
#[inline]
pub fn length(field: &str, text: &str, span: Range<usize>, findings: &mut Findings<'_>) {
    let most = match field {
        "description" => 1024,
        "compatibility" => 500,
        _ => return,
    };
    let length = text.chars().count();
    if length > most {
        let message = format!("`{field}` is {length} characters long, and the most is {most}");
        let help = format!(
            "cut {}, and move the detail into the instructions",
            length - most
        );
        findings.add(Lint::FieldTooLong, span, &message, &help);
    }
}

/// Whether SKILL.md is within its limit.
#[inline]
pub fn source_size(size: u64, findings: &mut Findings<'_>) -> bool {
    if size > SOURCE_BYTES {
        let message = format!("SKILL.md is {size} bytes, and the limit is 4 MiB");
        let help = "move text into files under `references/`";
        findings.add(Lint::LimitExceeded, "SKILL.md", &message, help);
    }
    size <= SOURCE_BYTES
}

/// Whether the frontmatter is within its limit.
#[inline]
pub fn frontmatter_size(span: Range<usize>, findings: &mut Findings<'_>) -> bool {
    let size = span.len();
    if size > FRONTMATTER_BYTES {
        let message = format!("the frontmatter is {size} bytes, and the limit is 64 KiB");
        findings.add(
            Lint::LimitExceeded,
            span,
            &message,
            "move the data into a file of the skill",
        );
    }
    size <= FRONTMATTER_BYTES
}

/// Whether the text is free of NUL, which is how UTF-16 with no byte order mark reads as UTF-8.
#[inline]
pub fn no_nul(source: &str, findings: &mut Findings<'_>) -> bool {
    let nul = source.find('\0');
    if let Some(at) = nul {
        let message = "SKILL.md is not UTF-8 text: it holds a NUL byte";
        findings.add(
            Lint::InvalidEncoding,
            at..at + 1,
            message,
            "save the file as UTF-8",
        );
    }
    nul.is_none()
}
