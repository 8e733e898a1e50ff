//! `include-skill list` and `show`. Both load leniently, and read no resource.

use std::process::ExitCode;

use include_skill::{Report, Skill};
use include_skill_core::inner;
use include_skill_format::places::paths::slashed;
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;
use unicode_width::UnicodeWidthStr;

use crate::options::{Format, Skills};
use crate::{Outcome, terminal};

const SUMMARY_LENGTH: usize = 72;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    skills: Skills,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

impl Args {
    /// Visits each skill that loads. One that does not is reported, and hides none of the others.
    fn for_each(&self, mut visit: impl FnMut(&Skill, &Report) -> anyhow::Result<()>) -> Outcome {
        let mut code = ExitCode::SUCCESS;
        for report in self.skills.check_leniently()? {
            terminal::diagnostics(report.diagnostics());
            match inner::outline(&report).filter(|_| !report.has_errors()) {
                Some(skill) => visit(&skill, &report)?,
                None => code = ExitCode::FAILURE,
            }
        }
        Ok(code)
    }
}

pub(crate) fn list(args: Args) -> Outcome {
    let mut rows = vec![["NAME", "FILES", "DESCRIPTION"].map(String::from)];
    let code = args.for_each(|skill, report| {
        match args.format {
            Format::Json => terminal::print_json(&json!({
                "path": slashed(report.path()),
                "name": skill.name(),
                "description": skill.description(),
            }))?,
            Format::Text => {
                let files = inner::checked(report).files.len() + 1;
                rows.push([
                    summary(skill.name()),
                    files.to_string(),
                    summary(skill.description()),
                ]);
            }
        }
        Ok(())
    })?;
    let width = rows
        .iter()
        .map(|[name, ..]| name.width())
        .max()
        .unwrap_or(0);
    for [name, files, description] in rows.iter().filter(|_| rows.len() > 1) {
        let padding = " ".repeat(width - name.width());
        terminal::print(&format!("{name}{padding}  {files:>5}  {description}"))?;
    }
    Ok(code)
}

/// The start of a text, on one line.
fn summary(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(SUMMARY_LENGTH) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line,
    }
}

pub(crate) fn show(args: Args) -> Outcome {
    let mut separator = "";
    args.for_each(|skill, report| {
        match args.format {
            Format::Json => {
                terminal::print_json(&serde_json::to_string(&Shown::new(skill, report)?)?)?
            }
            Format::Text => terminal::print(&format!("{separator}{}", page(skill, report)))?,
        }
        separator = "\n";
        Ok(())
    })
}

#[derive(Serialize)]
struct Shown<'a> {
    path: String,
    name: &'a str,
    description: &'a str,
    instructions: &'a str,
    frontmatter: Box<RawValue>,
    allowed_tools: Option<Vec<&'a str>>,
    resources: Vec<serde_json::Value>,
}

impl<'a> Shown<'a> {
    fn new(skill: &'a Skill, report: &Report) -> serde_json::Result<Self> {
        let files = inner::checked(report).files.iter();
        Ok(Self {
            path: slashed(report.path()),
            name: skill.name(),
            description: skill.description(),
            instructions: skill.instructions(),
            frontmatter: RawValue::from_string(skill.frontmatter().to_json())?,
            allowed_tools: skill.allowed_tools(),
            resources: files
                .map(|file| json!({"path": file.path, "size": file.size, "executable": file.executable}))
                .collect(),
        })
    }
}

fn page(skill: &Skill, report: &Report) -> String {
    let mut lines = vec![format!("path: {}", slashed(report.path()))];
    for (key, value) in skill.frontmatter().as_map().into_iter().flatten() {
        let text = value
            .as_str()
            .map_or_else(|| value.to_json(), |text| text.trim().replace('\n', "\n  "));
        lines.push(format!("{key}: {text}"));
    }
    if !inner::checked(report).files.is_empty() {
        lines.push("\nresources:".to_owned());
    }
    for file in &inner::checked(report).files {
        let mode = if file.executable { ", executable" } else { "" };
        lines.push(format!("  {} ({} bytes{mode})", file.path, file.size));
    }
    lines.push(format!("\n{}", skill.instructions()));
    lines.join("\n")
}
