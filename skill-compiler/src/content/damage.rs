//! What editors, merges and checkouts do to files.

use std::collections::BTreeSet;

use include_skill_format::check::{Findings, extension};
use include_skill_format::lint::Lint;
use include_skill_format::places::paths::normalise;
use include_skill_format::text::offset_in;

use super::Subject;
use super::documents::Document;
use crate::File;

/// Returns whether the document is the text that its author wrote, and so worth further checks.
pub(super) fn check(
    document: &Document<'_>,
    skill: &Subject<'_>,
    findings: &mut Findings<'_>,
) -> bool {
    let (path, text) = (document.path, &*document.text);
    let first_line = &text[..text.find('\n').unwrap_or(text.len())];
    if first_line.starts_with("version https://git-lfs.github.com/spec/") && text.contains("\noid ")
    {
        let message = format!("`{path}` is a Git LFS pointer, and not the file itself");
        let help =
            "run `git lfs pull`; Cargo does not fetch LFS files, so a crate should keep it in git";
        findings.add(Lint::LfsPointer, 0..first_line.len(), &message, help);
        return false;
    }
    if let Some(target) =
        link_target(text).filter(|target| leads_somewhere(document, target, skill))
    {
        let message = format!(
            "`{path}` holds only the path `{target}`, as a symbolic link does that was checked out as text"
        );
        let help = "set git's `core.symlinks` and check it out again, or copy the target in";
        findings.add(Lint::FlattenedSymlink, 0..target.len(), &message, help);
        return false;
    }
    if let Some((byte, at)) = document.bad_byte.filter(|_| document.is_markdown) {
        let message = format!("`{path}` is not UTF-8 text: it holds the byte {byte:#04x}");
        let width = text[at..].chars().next().map_or(0, char::len_utf8);
        findings.add(
            Lint::NotUtf8,
            at..at + width,
            &message,
            "save the file as UTF-8",
        );
        return false;
    }
    if let Some(line) = first_line.strip_suffix('\r')
        && line
            .strip_prefix("#!")
            .is_some_and(|rest| rest.trim_start().starts_with('/'))
    {
        let message = format!(
            "the `#!` line of `{path}` ends in a carriage return, which Unix takes for part of the command"
        );
        let help = "save it with LF line ends, and keep them with `eol=lf` in `.gitattributes`";
        findings.add(Lint::CrlfShebang, 0..line.len(), &message, help);
    }
    conflicts(document, findings);
    true
}

/// The text, if it is what git writes in place of a link: a relative path, with no line end.
pub(crate) fn link_target(text: &str) -> Option<&str> {
    // An editor that opened the file may have added one.
    let text = if text.starts_with("../") {
        text.trim_end_matches(['\r', '\n'])
    } else {
        text
    };
    let is_path =
        |byte: u8| byte >= 0x80 || byte.is_ascii_alphanumeric() || b"/._-+@ ".contains(&byte);
    let is_named = text.len() < 256 && (text.contains('/') || extension(text).is_some());
    (is_named && !text.starts_with('/') && text.bytes().all(is_path)).then_some(text)
}

fn leads_somewhere(document: &Document<'_>, target: &str, skill: &Subject<'_>) -> bool {
    let name = &document.path[document.folder().len()..];
    // Such a file is a list of paths by design.
    if name.starts_with('.') {
        return false;
    }
    let from_root = format!("{}{target}", document.folder());
    match normalise(&from_root) {
        Some(path) => path != document.path && !skill.inventory.lacks(&path),
        None => target.trim_end_matches('/').ends_with(name) || skill.has_outside(from_root),
    }
}

fn conflicts(document: &Document<'_>, findings: &mut Findings<'_>) {
    let text = &*document.text;
    if !has_run_of_angles(text.as_bytes()) {
        return;
    }
    let lower = text.to_ascii_lowercase();
    let teaches = ["conflict", "merg", "rebas"]
        .iter()
        .any(|word| lower.contains(word));
    let mut is_open = false;
    for line in text.lines() {
        let label = |mark: &str| {
            line.strip_prefix(mark)
                .filter(|rest| rest.is_empty() || rest.starts_with(' '))
        };
        let (opener, closer) = (label("<<<<<<<"), label(">>>>>>>"));
        // A closing marker counts where it is all that is left of a conflict.
        let marker = opener.or(closer.filter(|label| !is_open && !label.is_empty()));
        is_open = opener.is_some() || (is_open && closer.is_none());
        // Tools that edit code ask for blocks with these labels.
        if marker.is_none_or(|label| matches!(label.trim(), "SEARCH" | "ORIGINAL" | "FIND")) {
            continue;
        }
        let is_quoted =
            || !document.is_markdown || document.code_at(offset_in(text, line)).is_some();
        if !(teaches && is_quoted()) {
            let message = format!("`{}` holds a marker of a merge conflict", document.path);
            let help = "resolve the conflict, and delete the markers";
            findings.add(Lint::ConflictMarker, document.span(line), &message, help);
        }
    }
}

/// Every seventh byte will do: in a run of seven, it has three more on one side.
fn has_run_of_angles(bytes: &[u8]) -> bool {
    let mut rest = bytes;
    while let [_, _, _, _, _, _, mark, next @ ..] = rest {
        if matches!(mark, b'<' | b'>')
            && (rest[3..6] == [*mark; 3] || next.starts_with(&[*mark; 3]))
        {
            return true;
        }
        rest = next;
    }
    false
}

pub(super) fn windows_names(files: &[File], findings: &mut Findings<'_>) {
    let mut reported = BTreeSet::new();
    for File { path, .. } in files {
        for name in path.split('/') {
            let whole = &path[..offset_in(path, name) + name.len()];
            if let Some(fault) = windows_fault(name).filter(|_| reported.insert(whole.to_owned())) {
                let message = format!("Windows refuses the name of `{whole}`: {fault}");
                findings.add(Lint::WindowsName, whole, &message, "rename it");
            }
        }
    }
}

fn windows_fault(name: &str) -> Option<String> {
    let is_refused = |byte: &u8| {
        matches!(
            byte,
            ..b' ' | b'<' | b'>' | b':' | b'"' | b'|' | b'?' | b'*' | b'\\'
        )
    };
    let stem = name.split('.').next().unwrap_or(name).trim_end();
    let is_device = stem.len() <= 4
        && matches!(
            stem.to_ascii_uppercase().as_bytes(),
            b"CON"
                | b"PRN"
                | b"AUX"
                | b"NUL"
                | [b'C', b'O', b'M', b'1'..=b'9']
                | [b'L', b'P', b'T', b'1'..=b'9']
        );
    if let Some(byte) = name.bytes().find(is_refused) {
        Some(format!("it holds {:?}", char::from(byte)))
    } else if is_device {
        Some(format!("`{stem}` is a device there"))
    } else {
        name.ends_with(['.', ' '])
            .then(|| "it ends in a dot or a blank".to_owned())
    }
}
