//! Shows events on stderr, and writes them to the file of `--events`.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::bail;
use include_skill_runtime::{Event, EventKind, Route};

use super::session_file::create_events;
use crate::terminal;

/// The most characters shown of a tool's arguments or error.
const WIDTH: usize = 160;

/// How the warning ends of a shell line that a flag would run.
const NOT_RUN: [&str; 2] = [
    "not run: shell preprocessing is off",
    "not run: the skill is not trusted",
];

#[derive(Clone)]
pub(super) struct Progress {
    file: Option<Arc<File>>,
    failure: Arc<OnceLock<io::Error>>,
    is_shown: fn(&EventKind) -> bool,
}

impl Progress {
    pub(super) fn open(events: Option<&Path>) -> anyhow::Result<Self> {
        let file = events.map(create_events).transpose()?.map(Arc::new);
        Ok(Self {
            file,
            failure: Arc::default(),
            is_shown: |_| true,
        })
    }

    /// Shows only these events. The file still gets all.
    pub(super) fn showing(self, is_shown: fn(&EventKind) -> bool) -> Self {
        Self { is_shown, ..self }
    }

    pub(super) fn report(&self, event: &Event) {
        if let Some(mut file) = self.file.as_deref() {
            let line = serde_json::to_string(event).map_err(io::Error::from);
            if let Err(error) = line.and_then(|line| file.write_all((line + "\n").as_bytes())) {
                self.failure.get_or_init(|| error);
            }
        }
        if let Some(line) = line(event.kind()).filter(|_| (self.is_shown)(event.kind())) {
            let indent = if event.fork().is_some() { "  " } else { "" };
            terminal::note(&format!("{indent}{line}"));
        }
    }

    pub(super) fn finish(&self) -> anyhow::Result<()> {
        match self.failure.get() {
            Some(error) => bail!("cannot write the events: {error}"),
            None => Ok(()),
        }
    }
}

fn line(kind: &EventKind) -> Option<String> {
    Some(match kind {
        EventKind::SkillLoaded { skill, .. } => format!("skill: {skill}"),
        EventKind::ForkStarted { skill, .. } => format!("fork: {skill}"),
        EventKind::ModelRouted { route: chosen, .. } => format!("model: {}", route(chosen)),
        EventKind::ModelRequest { model, turn, .. } => format!("turn {turn}: {model}"),
        EventKind::ToolCalled { tool, input, .. } => {
            format!("tool: {}", brief(&format!("{tool} {input}")))
        }
        EventKind::ToolFinished {
            output,
            is_error: true,
            ..
        } => format!("tool failed: {}", brief(output)),
        EventKind::WorkspaceKept { path, .. } => {
            format!("the files that were made are kept in {path}")
        }
        EventKind::FilesLeft {
            paths,
            count,
            kept_in,
            ..
        } => left(paths, *count, kept_in.as_deref()),
        // One `missing:` line stands for all of a skill's shell lines.
        EventKind::Warning { message, .. } if NOT_RUN.iter().any(|end| message.ends_with(end)) => {
            return None;
        }
        EventKind::Warning { message, .. } => format!("warning: {message}"),
        _ => return None,
    })
}

/// Names the files that were left in the session's `/tmp` and `HOME`.
fn left(paths: &[String], count: usize, kept_in: Option<&str>) -> String {
    let mut names: Vec<_> = (paths.iter())
        .map(|path| path.split_inclusive("/.git/").next().unwrap_or(path))
        .collect();
    names.dedup();
    let mut names = names.join(", ");
    if count > paths.len() {
        names += &format!(" and {} more", count - paths.len());
    }
    if let Some(folder) = kept_in {
        return format!("the session's /tmp and HOME are kept in {folder}, with {names}");
    }
    format!(
        "warning: deleted with the session's own /tmp and HOME: {names}; `--keep-tmp` keeps such files"
    )
}

/// `openai/gpt-5.5 (model_role: critique)`.
pub(super) fn route(route: &Route) -> String {
    let model = if route.model().is_empty() {
        "none"
    } else {
        route.model()
    };
    let role = route
        .role()
        .map(|role| format!(": {role}"))
        .unwrap_or_default();
    let note = route
        .note()
        .map(|note| format!("; {note}"))
        .unwrap_or_default();
    format!("{model} ({}{role}{note})", route.level())
}

fn brief(text: &str) -> String {
    let shown: String = text.chars().take(WIDTH).collect();
    let more = if shown.len() < text.len() { "…" } else { "" };
    shown.replace('\n', " ") + more
}
