//! Stands in for the subcommands that this build lacks, to say which feature gives each.

use std::ffi::OsString;

use crate::{Outcome, terminal};

// Takes any words, `--help` too, so that nothing but the missing feature is reported.
#[derive(clap::Args)]
#[command(hide = true, disable_help_flag = true)]
pub(crate) struct Words {
    #[arg(allow_hyphen_values = true, hide = true)]
    _words: Vec<OsString>,
}

fn lacks(subcommand: &str, feature: &str) -> Outcome {
    Err(terminal::usage(format!(
        "`{subcommand}` needs the feature `{feature}`, which this build lacks; get it with `cargo install include-skill-cli --features {feature}`"
    )))
}

#[cfg(not(feature = "run"))]
pub(crate) mod run {
    use super::{Outcome, Words, lacks};
    pub(crate) use super::{Words as AskArgs, Words as EvalArgs, Words as RunArgs};

    pub(crate) fn run(_: Words) -> Outcome {
        lacks("run", "run")
    }

    pub(crate) fn ask(_: Words) -> Outcome {
        lacks("ask", "run")
    }

    pub(crate) fn eval(_: Words) -> Outcome {
        lacks("eval", "run")
    }
}

#[cfg(not(feature = "serve"))]
pub(crate) mod serve {
    pub(crate) use super::Words as Args;

    pub(crate) fn run(_: Args) -> crate::Outcome {
        super::lacks("serve", "serve")
    }
}
