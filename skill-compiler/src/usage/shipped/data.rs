//! JSON, YAML and TOML files that do not parse.

use include_skill_format::check::{Findings, extension};
use include_skill_format::lint::Lint;
use toml::de::DeTable;

use crate::content::documents::Document;
use crate::evals::json;
use crate::frontmatter::yaml;

/// A larger file is seldom edited by hand, and parsing it would slow every build.
const LARGEST: usize = 64 << 10;
/// The programs that read these take comments and trailing commas.
const LENIENT: [&str; 7] = [
    "tsconfig",
    "jsconfig",
    "vscode",
    "devcontainer",
    "eslintrc",
    "deno.",
    "launch.",
];

pub(super) fn check(document: &Document<'_>, findings: &mut Findings<'_>) {
    let text = document.text.trim_start_matches('\u{feff}');
    if text.len() > LARGEST || !findings.wants(Lint::InvalidData) {
        return;
    }
    let (format, fault) = match extension(document.path) {
        Some("json") => ("JSON", json::fault(text)),
        Some("yaml" | "yml") => ("YAML", yaml::fault(text)),
        Some("toml") => {
            let error = DeTable::parse(text).err();
            (
                "TOML",
                error.map(|it| (it.span().unwrap_or(0..0), it.message().to_owned())),
            )
        }
        _ => return,
    };
    let Some((span, cause)) = fault else { return };
    let path = document.path.to_ascii_lowercase();
    let is_lenient = format == "JSON" && LENIENT.iter().any(|name| path.contains(name));
    let (_, rest) = text.split_at_checked(span.start).unwrap_or_default();
    let is_filled_in = path.contains("template")
        || ["{{", "{%", "<%"].iter().any(|it| text.contains(it))
        || ["$", "<", "..."]
            .iter()
            .any(|it| rest.starts_with(it) && !rest.starts_with("<<"));
    if !is_lenient && !is_filled_in {
        let start = document.span(text).start;
        let message = format!("`{}` is not {format}: {cause}", document.path);
        let help = "correct it, or put `template` in its name if it is to be filled in first";
        findings.add(
            Lint::InvalidData,
            start + span.start..start + span.end,
            &message,
            help,
        );
    }
}
