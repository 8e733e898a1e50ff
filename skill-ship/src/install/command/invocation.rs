//! The words by which a verb was called, such as `mytool skills show`.
//!
//! Only the program knows where it has put the verbs, and clap tells only a value parser.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;

use clap::builder::TypedValueParser;
use clap::{Arg, ArgAction, ArgMatches, Command};

const STUB: &str = "skills-stub";

/// Reads a value with the inner parser, and adds the words of the verb that it was given to.
#[derive(Clone)]
pub(super) struct WithWords<P>(pub(super) P);

impl<P: TypedValueParser> TypedValueParser for WithWords<P> {
    type Value = (P::Value, String);

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        let words = command.get_bin_name().unwrap_or(command.get_name());
        // A stub that is committed must read the same on every system.
        let words = words.replacen(&format!("{EXE_SUFFIX} "), " ", 1);
        Ok((self.0.parse_ref(command, arg, value)?, words))
    }
}

/// The value of `--stub`: the words of the `show` that stands beside this `install`.
#[derive(Clone, Debug)]
pub(super) struct Stub(pub(super) Option<String>);

impl Stub {
    /// Whoever knows that there is such a `show` adds the flag.
    pub(super) fn flag() -> Arg {
        Arg::new(STUB)
            .long("stub")
            .help("Install only the name, the description, and the command that prints the rest")
            .action(ArgAction::SetTrue)
            .value_parser(WithWords(clap::builder::BoolValueParser::new()))
    }
}

impl clap::FromArgMatches for Stub {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let Ok(Some((true, install))) = matches.try_get_one::<(bool, String)>(STUB) else {
            return Ok(Self(None));
        };
        let above = install.strip_suffix("install").unwrap_or(install);
        Ok(Self(Some(format!("{above}show"))))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|stub| *self = stub)
    }
}

impl clap::Args for Stub {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
