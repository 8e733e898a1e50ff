//! The links and images of SKILL.md.

use super::inventory::{extension, is_pattern, is_surely_ours};
use super::link_scan::candidates;
use super::{Findings, Inventory};
use crate::lint::Lint;
use crate::places::paths::normalise;

#[inline]
pub(super) fn links(
    source: &str,
    offset: usize,
    files: &Inventory<'_>,
    findings: &mut Findings<'_>,
) {
    let body = &source[offset..];
    // Parsing is most of what a check costs, and it can only rule candidates out. A target that is
    // written with an escape has to be parsed before it can be judged.
    let is_suspect = |target: &str| {
        fault(target, files).is_some() || (is_relative(target) && target.contains(['\\', '&']))
    };
    let candidates = candidates(body);
    if !candidates.iter().any(|(_, target)| is_suspect(target)) {
        return;
    }
    for (span, target) in (files.tools.links)(body, candidates) {
        let span = offset + span.start..offset + span.end;
        match fault(&target, files) {
            Some((Lint::OutsideLink, path)) => {
                let message = format!("the link to `{target}` leaves the skill's folder");
                let help = "move the file into the skill, or link to a URL";
                let detail = files.note_outside(path);
                findings.add_with(Lint::OutsideLink, span.into(), &message, help, detail);
            }
            Some((lint, path)) if findings.wants(lint) => {
                let message = format!("the link to `{path}` leads to no file of the skill");
                let fix = files.respell(source, span.clone(), &path);
                findings.add_with(lint, span.into(), &message, &files.help(&path), fix);
            }
            _ => {}
        }
    }
}

#[inline]
fn fault(target: &str, files: &Inventory<'_>) -> Option<(Lint, String)> {
    let path = target
        .split(['#', '?'])
        .next()
        .filter(|path| is_relative(path))?;
    let path = percent_decode(path);
    if is_pattern(&path) {
        return None;
    }
    let Some(path) = normalise(&path) else {
        return Some((Lint::OutsideLink, path));
    };
    let lint = if is_surely_ours(&path) {
        Lint::DeadLink
    } else {
        Lint::DoubtfulLink
    };
    (extension(&path).is_some() && files.lacks(&path)).then_some((lint, path))
}

/// Whether a link's target is a path from the file that holds it.
#[inline]
pub fn is_relative(target: &str) -> bool {
    let is_scheme = |text: &str| {
        text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    let has_scheme = target
        .split_once(':')
        .is_some_and(|(scheme, _)| is_scheme(scheme));
    !has_scheme && !target.starts_with(['/', '~', '#'])
}

/// Reads the `%20` and the like in a link.
#[inline]
pub fn percent_decode(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let digits = piece
            .get(..2)
            .filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend(&piece.as_bytes()[if byte.is_some() { 2 } else { 0 }..]);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
