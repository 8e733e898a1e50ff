//! The flags that only a conversation has: how its answer is shown, and where it is kept.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::Context;
use include_skill_format::places::paths::slashed;
use include_skill_runtime::{Reply, ReplyStream, Runtime, Session, Update};
use serde_json::{Value, json};

use super::failure;
use super::flags::with_path;
use super::session_file::SessionFile;
use super::setup::Setup;
use crate::terminal;

const CONVERSATION: &str = "Conversation";

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Conversation {
    /// Print text as the model writes it [default: when stdout is a terminal]
    #[arg(long, overrides_with = "no_stream", help_heading = CONVERSATION)]
    stream: bool,
    /// Print only the final answer
    #[arg(long, help_heading = CONVERSATION)]
    no_stream: bool,
    /// Go on with the session in this file, if there is one, and save it there
    #[arg(long, value_name = "FILE", help_heading = CONVERSATION)]
    pub(super) session: Option<PathBuf>,
    /// First drop all but the latest N turns of the session
    #[arg(long, value_name = "N", requires = "session", help_heading = CONVERSATION)]
    keep_turns: Option<usize>,
}

impl Conversation {
    pub(super) fn is_streamed(&self) -> bool {
        self.stream || (!self.no_stream && io::stdout().is_terminal())
    }

    /// The session to work in, and the file to save it to. A dry run saves nothing.
    ///
    /// The run's `flags` are saved with it, so that the next run can be reminded of them.
    pub(super) async fn open(
        &self,
        runtime: &Runtime,
        setup: &Setup,
        mut flags: Vec<String>,
    ) -> anyhow::Result<(Session, Option<SessionFile>)> {
        let is_dry_run = setup.dry_run;
        let file = self.session.as_deref().map(SessionFile::read).transpose()?;
        file.iter()
            .filter(|_| !is_dry_run)
            .try_for_each(SessionFile::check_writable)?;
        let mut session = match file.as_ref().and_then(SessionFile::saved) {
            Some((path, json)) => {
                recall(json, &flags);
                let resumed = runtime.resume(json).await.map_err(failure);
                resumed.with_context(|| format!("cannot resume {:?}", slashed(path)))?
            }
            None => runtime.session().await.map_err(failure)?,
        };
        if file.is_some() && setup.powers.workspace.is_none() {
            flags.push(with_path(
                "--workspace",
                session.workspace().map_err(failure)?,
            ));
        }
        session.set_note(Some(json!({ "flags": flags })));
        if let Some(keep) = self.keep_turns {
            session.drop_turns(keep);
        }
        Ok((session, file.filter(|_| !is_dry_run)))
    }
}

/// Says which flags a saved session had that are not among `now`. The file grants none of them.
///
/// It comes before resuming, which fails if the flags leave out a skill that had a guard.
fn recall(json: &str, now: &[String]) {
    #[derive(serde::Deserialize)]
    struct Saved {
        note: Value,
    }
    let Ok(Saved { note }) = serde_json::from_str(json.trim_start_matches('\u{feff}')) else {
        return;
    };
    // A temporary workspace is gone unless it held files.
    let is_gone = |flag: &str| matches!(shlex::split(flag).as_deref(), Some([name, path]) if name == "--workspace" && !Path::new(path).exists());
    let had = note["flags"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let lacking: Vec<_> = had
        .filter(|flag| !now.iter().any(|given| given == flag) && !is_gone(flag))
        .collect();
    if !lacking.is_empty() {
        terminal::note(&format!(
            "warning: the session had `{}`, which this run has not; its file grants nothing, so pass again what it still needs",
            lacking.join(" ")
        ));
    }
}

/// Reads a call to its end, and prints its text if that `is_shown`.
pub(super) async fn follow<T>(
    mut updates: ReplyStream<'_, T>,
    is_shown: bool,
) -> anyhow::Result<Reply<T>> {
    let mut is_line_open = false;
    while let Some(update) = updates.next().await {
        if let (Ok(Update::Text(piece)), true) = (&update, is_shown) {
            terminal::print_piece(piece)?;
            is_line_open = true;
        } else if std::mem::take(&mut is_line_open) {
            // Progress and errors may go to the same terminal.
            terminal::print("")?;
        }
        if let Update::Done(reply) = update.map_err(failure)? {
            return Ok(reply);
        }
    }
    anyhow::bail!("the call ended without a reply")
}
