//! A command and a library whose skill cannot drift from either.

use std::collections::BTreeSet;

pub mod cli;
#[cfg(test)]
mod skill_test;

include_skill::include_skills!(pub mod skills = "../skills", deny(strict), doctests, stamp_version);

/// What `tally stats --json` prints. Only the test needs its schema.
#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Stats {
    pub words: usize,
    pub distinct_words: usize,
    pub lines: usize,
}

/// How many parts there are. With `distinct`, equal ones count once.
pub fn count<'a>(parts: impl Iterator<Item = &'a str>, distinct: bool) -> usize {
    if distinct {
        parts.collect::<BTreeSet<_>>().len()
    } else {
        parts.count()
    }
}

/// The array of MCP's `tools/list`.
pub fn tools() -> serde_json::Value {
    let text = serde_json::json!({"type": "string"});
    serde_json::json!([
        {
            "name": "tally_count",
            "inputSchema": {"type": "object", "properties": {"text": text, "distinct": {"type": "boolean"}}},
        },
        {"name": "tally_stats", "inputSchema": {"type": "object", "properties": {"text": text}}},
    ])
}
