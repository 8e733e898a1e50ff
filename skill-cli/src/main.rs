//! The `include-skill` command.

#[cfg(not(all(feature = "run", feature = "serve")))]
mod absent;
mod check;
mod explain;
mod inspect;
mod install;
mod new;
mod options;
mod pack;
mod package;
mod publishing;
#[cfg(feature = "run")]
mod run;
#[cfg(feature = "serve")]
mod serve;
#[cfg(feature = "run")]
mod signals;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

#[cfg(not(feature = "run"))]
use self::absent::run;
#[cfg(not(feature = "serve"))]
use self::absent::serve;

/// Check, inspect, install, run and serve Agent Skills.
#[derive(Parser)]
#[command(name = "include-skill", version)]
enum Command {
    /// Report what `include_skill!` would say of skills
    Check(check::Args),
    /// Print a table of skills
    List(inspect::Args),
    /// Print skills in full
    Show(inspect::Args),
    /// Create a skill's folder
    New(new::Args),
    /// Copy skills to where coding agents find them, or update the copies
    Install(install::InstallArgs),
    /// Print how each installed copy stands, and fail unless all are current
    Status(install::StatusArgs),
    /// Remove installed skills
    Uninstall(install::UninstallArgs),
    /// Make uploads, a folder to host, or a plugin
    Pack(pack::Args),
    /// Explain a lint, or list them all
    Explain(explain::Args),
    /// Run one skill
    Run(run::RunArgs),
    /// Send a prompt, and let the model choose among the skills
    Ask(run::AskArgs),
    /// Replay the evals of skills, or record them with a model
    Eval(run::EvalArgs),
    /// Offer skills to an MCP client, on standard input and output
    Serve(serve::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// `Ok` carries exit code 0 or 1. An error is printed, and exits with 2 if it is a `clap::Error`.
type Outcome = anyhow::Result<ExitCode>;

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Check(args) => check::run(args),
        Command::List(args) => inspect::list(args),
        Command::Show(args) => inspect::show(args),
        Command::New(args) => new::run(args),
        Command::Install(args) => install::install(args),
        Command::Status(args) => install::status(args),
        Command::Uninstall(args) => install::uninstall(args),
        Command::Pack(args) => pack::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Run(args) => run::run(args),
        Command::Ask(args) => run::ask(args),
        Command::Eval(args) => run::eval(args),
        Command::Serve(args) => serve::run(args),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| terminal::fail(&error))
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    // The generator panics if it cannot write, so it gets a buffer and not a pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "include-skill", &mut script);
    terminal::print(String::from_utf8(script)?.trim_end())?;
    Ok(ExitCode::SUCCESS)
}

#[test]
#[cfg(all(feature = "run", feature = "serve"))]
fn our_skill_matches_this_command() {
    let skill = include_skill::include_skill!("../skills/skills-assist");
    let coverage = include_skill::verify::Verifier::new(skill)
        .command(Command::command())
        .forbid("include-skill serve", "it waits for a client")
        .require(
            "include-skill run",
            ["--dry-run"],
            "otherwise it calls a model",
        )
        .check()
        .unwrap();
    coverage.deny_unknown(&[]).unwrap();
}
