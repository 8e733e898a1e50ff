//! Whether a `forbid` in the calling crate would turn a warning of ours into an error.
//!
//! No macro can see the levels of rustc's lints, so this reads where people set them. A match too many
//! only changes how a warning looks.

use std::fs;
use std::path::PathBuf;

use proc_macro2::Span;

use crate::rustc;

/// The lints whose level the item of a warning lowers.
const LOWERED: [&str; 2] = ["warnings", "deprecated"];

pub(crate) fn applies(span: Span) -> bool {
    if rustc::caps_lints() {
        return false;
    }
    let mut sources = enclosing_files(span)
        .into_iter()
        .flat_map(fs::read_to_string);
    rustc::forbids_any(&LOWERED) || sources.any(|source| is_in(&source))
}

/// The crate's root, the file of the call, and where the modules between them would be.
fn enclosing_files(span: Span) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(rustc::crate_root());
    if let Some(file) = span.unwrap().local_file() {
        for folder in file.ancestors().skip(1) {
            files.extend([folder.join("mod.rs"), folder.with_extension("rs")]);
        }
        files.push(file);
    }
    files.retain(|file| file.is_file());
    files
}

/// Reads text, since rustc's lexer would report on the file a second time.
fn is_in(source: &str) -> bool {
    let code = code_of(source);
    let lists = code.split("forbid(").skip(1);
    let mut lints = lists.flat_map(|rest| rest.split(')').take(1).flat_map(|list| list.split(',')));
    lints.any(|lint| LOWERED.contains(&lint))
}

/// The source without its comments, the content of its strings, and its blanks.
fn code_of(mut rest: &str) -> String {
    let (mut code, mut depth) = (String::new(), 0_usize);
    while let Some(next) = rest.chars().next() {
        let length = match rest.as_bytes() {
            [b'/', b'*', ..] => {
                depth += 1;
                2
            }
            [b'*', b'/', ..] if depth > 0 => {
                depth -= 1;
                2
            }
            _ if depth > 0 || next.is_whitespace() => next.len_utf8(),
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'\'', b'"', b'\'', ..] => 3,
            [b'\'', b'\\', b'"', ..] => 3,
            [b'"', ..] => string_length(&code, rest),
            _ => {
                code.push(next);
                next.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    code
}

/// The length of the string that `rest` starts with. It is raw if the code `before` ends in `r#`.
fn string_length(before: &str, rest: &str) -> usize {
    let start = before.trim_end_matches('#');
    let (is_raw, end) = (
        start.ends_with('r'),
        format!("\"{}", &before[start.len()..]),
    );
    let mut at = 1;
    while let Some(tail) = rest.as_bytes().get(at..).filter(|tail| !tail.is_empty()) {
        if tail.starts_with(end.as_bytes()) {
            return at + end.len();
        }
        at += if tail[0] == b'\\' && !is_raw { 2 } else { 1 };
    }
    rest.len()
}

#[cfg(test)]
mod tests {
    use super::is_in;

    #[test]
    fn a_forbid_is_found_however_it_is_laid_out() {
        for source in [
            "#![forbid(deprecated)]",
            "#![forbid(unsafe_code)]\n#![forbid (warnings)]",
            "#![forbid(\r\n    unsafe_code, // all of it (really)\r\n    deprecated,\r\n)]",
            "#![cfg_attr(not(test), forbid(deprecated, reason = \"policy\"))]",
            "#![forbid(unsafe_code, /* a /* nested */ (comment) */ deprecated)]",
            "#![doc(html_root_url = \"https://example.com/*\")] #![forbid(deprecated)]",
            "#![doc = r#\"a \" // \\\"#] #![doc = \"\\\" //\"] #![forbid(warnings)]",
            "const QUOTE: char = '\"'; #[forbid(warnings)] mod skills {}",
        ] {
            assert!(is_in(source), "{source}");
        }
    }

    #[test]
    fn other_levels_and_lints_are_not_taken_for_one() {
        for source in [
            "#![forbid(unsafe_code)]\n#![deny(unused, deprecated, warnings)]",
            "#![forbid(deprecated_in_future)]",
            "// #![forbid(deprecated)]",
            "/* #![forbid(deprecated)] */",
        ] {
            assert!(!is_in(source), "{source}");
        }
    }
}
