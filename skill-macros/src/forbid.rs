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
    let lines = source.lines().filter_map(|line| line.split("//").next());
    let code: String = lines.flat_map(str::split_whitespace).collect();
    let lists = code.split("forbid(").skip(1);
    let mut lints = lists.flat_map(|rest| rest.split(')').take(1).flat_map(|list| list.split(',')));
    lints.any(|lint| LOWERED.contains(&lint))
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
        ] {
            assert!(!is_in(source), "{source}");
        }
    }
}
