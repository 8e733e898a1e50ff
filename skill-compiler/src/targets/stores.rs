//! What the places that take an upload or host a skill would refuse.

use include_skill_format::check::Findings;
use include_skill_format::lint::Lint;

use super::target::{self, Target};
use super::{Subject, restriction};
use crate::frontmatter::known::{FIELDS, OPEN_FIELDS};

/// The stores say "MB", and the smaller reading is the safe one.
const MB: u64 = 1_000_000;
/// The most that OpenAI's Skills API takes as one zip.
pub const OPENAI_ZIP_BYTES: u64 = 50 * MB;

pub(super) fn check(subject: &Subject<'_>, target: Target, findings: &mut Findings<'_>) {
    name(subject, target, findings);
    texts(subject, target, findings);
    let paths = subject.files.iter().map(|file| file.path.as_str());
    for path in paths.filter(|path| path.contains('\\')) {
        let message = "a `\\` in a file's name becomes a folder wherever it is unpacked on Windows";
        findings.add(Lint::RefusedFiles, path, message, "rename the file");
    }
    if takes_uploads(target) {
        byte_order_mark(subject, target, findings);
        fields(subject, target, findings);
        files(subject, target, findings);
    }
}

/// Whether the target takes only the open format's fields, in one `SKILL.md`.
pub(super) fn takes_uploads(target: Target) -> bool {
    matches!(target, Target::Claude | Target::OpenAi)
}

pub(super) fn is_open_field(key: &str) -> bool {
    FIELDS[..OPEN_FIELDS].iter().any(|(field, _)| *field == key)
}

pub(super) fn name(subject: &Subject<'_>, target: Target, findings: &mut Findings<'_>) {
    let Some(node) = subject.tree.get("name") else {
        return;
    };
    let (name, place) = (subject.skill().name(), target::place(target));
    let mut refuse = |fault: &str, help| {
        let message = format!("{place} refuses a name that {fault}");
        findings.add(Lint::RefusedText, node.span.clone(), &message, help);
    };
    let is_plain = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    let rename = "rename the skill and its folder";
    if name.len() > 64 || !name.split('-').all(is_plain) {
        refuse(
            "is not 1 to 64 of `a` to `z`, digits and single inner hyphens",
            rename,
        );
    }
    if node.value().as_f64().is_some() || node.value().as_bool().is_some() {
        refuse(
            "YAML reads as a number or a truth value",
            "put the name in double quotes",
        );
    }
    let reserved = ["anthropic", "claude"]
        .into_iter()
        .find(|word| name.contains(word));
    if let Some(word) = reserved.filter(|_| target == Target::Claude) {
        refuse(&format!("holds the reserved word `{word}`"), rename);
    }
}

fn texts(subject: &Subject<'_>, target: Target, findings: &mut Findings<'_>) {
    let place = target::place(target);
    for (field, limit) in [("description", 1024), ("compatibility", 500)] {
        let Some(node) = subject.tree.get(field) else {
            continue;
        };
        let text = node.text().trim();
        if text.chars().count() > limit {
            let message = format!("{place} refuses a `{field}` of more than {limit} characters");
            findings.add(
                Lint::RefusedText,
                node.span.clone(),
                &message,
                "move the detail into the instructions",
            );
        }
        if (target, field) == (Target::Claude, "description") && text.contains(['<', '>']) {
            let written = subject
                .skill()
                .source
                .get(node.span.clone())
                .unwrap_or_default();
            // The `>` that opens a folded value is no part of it.
            let mut brackets = written
                .match_indices(['<', '>'])
                .filter(|found| *found != (0, ">"));
            let start = brackets.next().map(|(at, _)| node.span.start + at);
            let span = start.map_or(node.span.clone(), |start| start..start + 1);
            let message = format!("{place} refuses a description that holds `<` or `>`");
            findings.add(
                Lint::RefusedText,
                span,
                &message,
                "say it in words, or use square brackets",
            );
        }
    }
}

pub(super) fn byte_order_mark(subject: &Subject<'_>, target: Target, findings: &mut Findings<'_>) {
    if subject.skill().source.starts_with('\u{feff}') {
        let message = format!(
            "{} finds no frontmatter behind a byte order mark",
            target::place(target)
        );
        findings.add(
            Lint::ByteOrderMark,
            "SKILL.md",
            &message,
            "save the file as UTF-8 without a BOM",
        );
    }
}

fn fields(subject: &Subject<'_>, target: Target, findings: &mut Findings<'_>) {
    for (key, value) in subject
        .tree
        .entries()
        .filter(|(key, _)| !is_open_field(key.text()))
    {
        let message = format!(
            "{} takes only the open format's six fields, and `{}` is not one",
            target::place(target),
            key.text()
        );
        let help = match restriction(key.text(), value.value()) {
            Some(_) => "it restricts the skill, so `pack` leaves it out only when told to",
            None => {
                "remove it, move it under `metadata`, or upload what `pack` makes, which leaves it out"
            }
        };
        findings.add(Lint::RefusedField, key.span.clone(), &message, help);
    }
}

fn files(subject: &Subject<'_>, target: Target, findings: &mut Findings<'_>) {
    let (place, leave_out) = (target::place(target), "leave files out with `exclude`");
    for file in subject.files {
        let name = file.path.rsplit('/').next().unwrap_or_default();
        if name.eq_ignore_ascii_case("SKILL.md") {
            let message = format!("{place} refuses a skill with a second `SKILL.md`");
            findings.add(
                Lint::RefusedFiles,
                &*file.path,
                &message,
                "rename it, or leave it out with `exclude`",
            );
        }
        if target == Target::OpenAi && file.size > 25 * MB {
            let message = format!(
                "{place} refuses a file of more than 25 MB, and this has {} bytes",
                file.size
            );
            findings.add(Lint::RefusedFiles, &*file.path, &message, leave_out);
        }
    }
    let count = subject.files.len() + 1;
    let limit = if target == Target::Claude { 200 } else { 500 };
    if count > limit {
        let message =
            format!("{place} refuses a skill of more than {limit} files, and this has {count}");
        findings.add(Lint::RefusedFiles, "", &message, leave_out);
    }
    let sizes = subject.files.iter().map(|file| file.size);
    let size = sizes.fold(subject.skill().source.len() as u64, u64::saturating_add);
    if target == Target::Claude && size > 30 * MB {
        let message =
            format!("{place} refuses a skill of more than 30 MB, and this has {size} bytes");
        findings.add(Lint::RefusedFiles, "", &message, leave_out);
    } else if size > OPENAI_ZIP_BYTES {
        let message =
            format!("{place} refuses a zip of more than 50 MB, and the files have {size} bytes");
        findings.add(
            Lint::LargeUpload,
            "",
            &message,
            "`pack` tells whether they compress enough",
        );
    }
}
