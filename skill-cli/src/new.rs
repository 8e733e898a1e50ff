//! `include-skill new`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use include_skill::Skill;
use include_skill_format::places::paths::slashed;

use crate::{Outcome, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The skill's name, or a path that ends in it, such as `skills/release-notes`
    #[arg(value_name = "NAME")]
    folder: PathBuf,
}

pub(crate) fn run(Args { folder }: Args) -> Outcome {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let skill = Skill::builder(name.as_ref(), "Say what this skill does. Use when ...")
        .instructions(
            "Write what the model should do, step by step.\n\n\
             Keep here what every run needs. Put longer documents in `references/` and programs in\n\
             `scripts/`, and link to them: the model opens them only when it needs them.",
        )
        .build()
        .map_err(|error| match error.diagnostics() {
            [first, ..] => terminal::usage(format!("{}\n  = help: {}", first.message(), first.help())),
            [] => error.into(),
        })?;
    if skill.name() != name {
        return Err(terminal::usage(
            "the name may not start or end with a blank",
        ));
    }
    let create = || {
        folder.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::create_dir(&folder)
    };
    create().with_context(|| format!("cannot create `{}`", slashed(&folder)))?;
    skill.write_to(&folder)?;
    terminal::print(&format!("created {}", slashed(&folder.join("SKILL.md"))))?;
    terminal::note(&format!(
        "Check it with `include-skill check -D strict {}`, and embed it with `deny(strict)`.",
        slashed(&folder)
    ));
    Ok(ExitCode::SUCCESS)
}
