use clap::{CommandFactory, ValueEnum};
use include_skill::verify::{self, Verifier};

use crate::cli::{Cli, Unit, parse_longest};

/// Run it with `INCLUDE_SKILL_UPDATE=1` to write the facts and the region again.
#[test]
fn the_skill_is_true() -> Result<(), include_skill::Error> {
    Verifier::load("skills")?
        .command(Cli::command())
        .parser("longest", |words| parse_longest(words).map(drop))
        .forbid("tally repl", "it waits for a person")
        .require(
            "tally stats",
            ["--text", "--file"],
            "otherwise it waits for input",
        )
        .output::<crate::Stats>("tally stats --json")
        .tools(crate::tools())
        .fact("{} units", Unit::value_variants().len())
        .region("commands", verify::reference(Cli::command()))
        .check()?
        .require_complete()?;
    Ok(())
}
