//! `include-skill explain`.

use std::process::ExitCode;

use include_skill_compiler::lint_named;
use include_skill_format::lint::{Group, Lint};

use crate::{Outcome, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A lint or a group; without one, every lint is listed
    #[arg(value_name = "LINT")]
    name: Option<String>,
}

pub(crate) fn run(Args { name }: Args) -> Outcome {
    let text = match name {
        None => Group::ALL.map(members).join("\n\n"),
        Some(name) if name == "strict" => "\
            `-D strict` and `deny(strict)` make every warning an error, those of future lints too.\n\
            `-D warnings` raises only the groups correctness, suspicious and pedantic, which gain no lints."
            .to_owned(),
        Some(name) => match Group::ALL.into_iter().find(|group| group.name() == name) {
            Some(group) => members(group),
            None => {
                let lint = lint_named(&name).map_err(terminal::usage)?;
                let (name, group) = (lint.name(), lint.group());
                format!(
                    "{name} ({}, {})\n\n{}\n\nFix: {}",
                    group.name(),
                    group.default_text(),
                    lint.reason(),
                    lint.fix()
                )
            }
        },
    };
    terminal::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn members(group: Group) -> String {
    let lints = Lint::ALL.iter().filter(|lint| lint.group() == group);
    let names: Vec<&str> = lints.map(|lint| lint.name()).collect();
    format!(
        "{} ({}):\n  {}",
        group.name(),
        group.default_text(),
        names.join("\n  ")
    )
}
