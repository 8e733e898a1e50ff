//! `Glob`, named and shaped as skills and hooks expect it.

use std::cmp::Reverse;
use std::path::Path;

use include_skill_compiler::glob;
use include_skill_format::places::paths::slashed;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::ToolDefinition;
use crate::policy::FileRule;
use crate::tools::{Context, Failure, ToolHandler, ToolOutput};
use crate::workspace::files;
use crate::workspace::walk::Walk;

const MOST_LISTED: usize = 100;

/// The most bytes in a pattern.
pub(super) const LONGEST_PATTERN: usize = 4096;

pub(crate) struct Glob;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// Such as `src/**/*.{js,ts}`. Only `**` crosses folders.
    pattern: String,
    /// The folder to search in, if not the workspace.
    path: Option<String>,
}

impl ToolHandler for Glob {
    type Input = Input;
    const FILES: Option<FileRule> = Some(FileRule::Read);

    fn definition(&self) -> ToolDefinition {
        Self::define(
            "Glob",
            "List the files whose paths fit a pattern, newest first.",
        )
    }

    async fn run(&self, input: Input, mut context: Context<'_>) -> Result<ToolOutput, Failure> {
        if input.pattern.len() > LONGEST_PATTERN {
            return Err(format!("the pattern is over {LONGEST_PATTERN} bytes").into());
        }
        let pattern = slashed(Path::new(&input.pattern));
        let (fixed, pattern) = split(&pattern);
        let glob = glob::Glob::new(pattern).map_err(|why| format!("invalid pattern: {why}"))?;
        let path = input.path.unwrap_or_default();
        let written = context.search_root(&path)?[1].join(fixed);
        let folder = slashed(&Path::new(&path).join(fixed));
        let start = (context.workspace.to_read(&folder))
            .ok_or_else(|| format!("{folder:?} is outside the workspace"))?;
        let walk = Walk {
            start: &start,
            ignoring_from: None,
            depth: (!pattern.contains("**")).then(|| pattern.matches('/').count()),
        };
        let fits = |file: &Path| {
            file.strip_prefix(&start)
                .is_ok_and(|rest| glob.matches(&slashed(rest)))
        };
        let mut found = Vec::new();
        for file in walk
            .files(|file| fits(file) && context.permitted.allows(file, &start, &written))
            .await?
        {
            tokio::task::coop::consume_budget().await;
            if let Ok((_, metadata)) = files::open(&file) {
                found.push((Reverse(metadata.modified().ok()), file));
            }
        }
        found.sort();
        let listed = found.iter().take(MOST_LISTED);
        let mut lines: Vec<_> = listed
            .map(|(_, file)| context.workspace.display(file))
            .collect();
        match found.len() - lines.len() {
            _ if found.is_empty() => lines.push("No files found".to_owned()),
            0 => {}
            more => lines.push(format!("[{more} more; give a narrower pattern or path]")),
        }
        Ok(ToolOutput::Text(lines.join("\n")))
    }
}

/// The folders at the start that hold no wildcard, and the rest.
fn split(pattern: &str) -> (&str, &str) {
    let first = pattern
        .find(['*', '?', '[', '{', '\\'])
        .unwrap_or(pattern.len());
    pattern.split_at(pattern[..first].rfind('/').map_or(0, |slash| slash + 1))
}
