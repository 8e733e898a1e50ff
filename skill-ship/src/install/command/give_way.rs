//! Keeps our flags from clashing with the global flags of the program that holds the verbs.

use clap::{Arg, ArgMatches, Command};

/// The flags that came after the first release, so that a program may have taken their names. Each
/// has an id that no derived argument has, which is also its name if the usual one is taken.
const IDS: [&str; 4] = [
    "skills-format",
    "skills-project-root",
    "skills-prune",
    "skills-stub",
];

/// Flatten this after the flags. clap panics on two flags of one name.
#[derive(Clone, Debug)]
pub(super) struct GiveWay;

fn give_way(mut command: Command) -> Command {
    for id in IDS {
        let name = id.strip_prefix("skills-");
        let is_named = |flag: &&Arg| flag.get_long() == name;
        if command.get_arguments().filter(is_named).count() > 1 {
            command = command.mut_args(|flag| {
                if flag.get_id() == id {
                    flag.long(id)
                } else {
                    flag
                }
            });
        }
    }
    command
}

impl clap::Args for GiveWay {
    fn augment_args(command: Command) -> Command {
        // A subcommand gets the global flags just before it is built, which may be now or later.
        give_way(command).defer(give_way)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for GiveWay {
    fn from_arg_matches(_: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self)
    }

    fn update_from_arg_matches(&mut self, _: &ArgMatches) -> Result<(), clap::Error> {
        Ok(())
    }
}
