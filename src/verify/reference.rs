//! A command reference for a model to read.

use std::borrow::Borrow;
use std::fmt::Display;

use clap::{Arg, ArgAction, Command};
use include_skill_format::error::error;
use include_skill_format::text::printable;

use super::check::is_built_in;
use crate::{Error, ErrorKind};

/// Writes a compact reference of a command and all below it, for a [region](super::Verifier::region).
///
/// Hidden subcommands, flags and values are left out, as are `help`, `--help` and `--version`. A
/// global flag is listed once. `command` may be one subcommand, which has the program's name before
/// it if the program was [built](Command::build); [`reference_for`] sees to that.
///
/// ```
/// use clap::{Command, arg};
/// use include_skill::verify;
///
/// let cup = arg!(-c --cup <CUP> "Its size").value_parser(["small", "large"]).default_value("small");
/// let brew = Command::new("brew").about("Brew a cup").args([arg!(<LEAVES>), cup]);
///
/// assert_eq!(
///     verify::reference(Command::new("tea").subcommand(brew)),
///     "- `tea brew <LEAVES>`: Brew a cup\n  - `-c|--cup small|large`: Its size (default: small)\n"
/// );
/// ```
pub fn reference(command: impl Borrow<Command>) -> String {
    let mut command = command.borrow().clone();
    let name = command
        .get_bin_name()
        .unwrap_or(command.get_name())
        .to_owned();
    command.build();
    let mut text = String::new();
    write(&command, &name, true, &[], &mut text);
    text
}

/// The [`reference()`] of one subcommand of a program, such as `"config"` or `"config set"`.
///
/// ```
/// use clap::Command;
/// use include_skill::verify;
///
/// let tea = Command::new("tea").subcommands([Command::new("brew"), Command::new("pour")]);
/// assert_eq!(verify::reference_for(tea, "pour")?, "- `tea pour`\n");
/// # Ok::<(), include_skill::Error>(())
/// ```
///
/// # Errors
///
/// [`ErrorKind::Drift`] if the program has no such subcommand.
pub fn reference_for(program: impl Borrow<Command>, subcommand: &str) -> Result<String, Error> {
    let mut program = program.borrow().clone();
    let mut path = program
        .get_bin_name()
        .unwrap_or(program.get_name())
        .to_owned();
    program.build();
    let words = subcommand
        .strip_prefix(&format!("{path} "))
        .unwrap_or(subcommand);
    let (mut command, mut inherited) = (&program, Vec::new());
    for word in words.split_whitespace() {
        inherited = globals(command);
        command = command.find_subcommand(word).ok_or_else(|| {
            error(
                ErrorKind::Drift,
                printable(&format!("`{path}` has no subcommand `{word}`")),
            )
        })?;
        path = format!("{path} {}", command.get_name());
    }
    let mut text = String::new();
    write(command, &path, false, &inherited, &mut text);
    Ok(text)
}

fn globals(command: &Command) -> Vec<&Arg> {
    command
        .get_arguments()
        .filter(|arg| arg.is_global_set())
        .collect()
}

fn write(command: &Command, path: &str, is_top: bool, inherited: &[&Arg], text: &mut String) {
    let is_own =
        |arg: &&Arg| !arg.is_global_set() || inherited.iter().all(|it| it.get_id() != arg.get_id());
    let args = command.get_arguments().filter(is_own);
    let args: Vec<&Arg> = args
        .filter(|arg| !arg.is_hide_set() && !is_built_in(arg))
        .collect();
    let is_help =
        |child: &Command| child.get_name() == "help" && !command.is_disable_help_subcommand_set();
    let children = command
        .get_subcommands()
        .filter(|it| !it.is_hide_set() && !is_help(it));
    let children: Vec<&Command> = children.collect();

    let is_group = !children.is_empty() && args.is_empty();
    if !is_group || (!is_top && !command.is_subcommand_required_set()) {
        let mut usage = vec![path.to_owned()];
        let flags = args
            .iter()
            .filter(|arg| arg.is_required_set() && !arg.is_positional());
        usage.extend(flags.map(|arg| flag(arg, false)));
        let mut positionals: Vec<&Arg> = args
            .iter()
            .copied()
            .filter(|it| it.is_positional())
            .collect();
        positionals.sort_by_key(|arg| arg.get_index());
        usage.extend(positionals.into_iter().map(positional));
        usage.extend(
            command
                .is_subcommand_required_set()
                .then(|| "<COMMAND>".to_owned()),
        );
        item(text, "", &usage.join(" "), &one_line(command.get_about()));
    }
    for arg in args {
        let about = about(arg);
        if !arg.is_positional() {
            item(text, "  ", &flag(arg, true), &about);
        } else if !about.is_empty() {
            item(
                text,
                "  ",
                &format!("<{}>", value_names(arg).join("> <")),
                &about,
            );
        }
    }
    for child in children {
        write(
            child,
            &format!("{path} {}", child.get_name()),
            false,
            &globals(command),
            text,
        );
    }
}

fn item(text: &mut String, indent: &str, code: &str, about: &str) {
    let colon = match about.chars().next() {
        None => "",
        Some('(') => " ",
        Some(_) => ": ",
    };
    text.extend([indent, "- `", code, "`", colon, about, "\n"]);
}

fn flag(arg: &Arg, with_short: bool) -> String {
    let long = arg.get_long().map(|long| format!("--{long}"));
    let short = arg
        .get_short()
        .filter(|_| long.is_none() || (with_short && !arg.is_require_equals_set()));
    let names: Vec<String> = short
        .map(|short| format!("-{short}"))
        .into_iter()
        .chain(long)
        .collect();
    let (name, range) = (names.join("|"), arg.get_num_args().unwrap_or_default());
    let value = match choices(arg) {
        _ if !range.takes_values() => return name,
        Some(choices) => choices.join("|"),
        None => format!("<{}>", value_names(arg).join("> <")),
    };
    let dots = if range.max_values() > value_names(arg).len() {
        "..."
    } else {
        ""
    };
    match (arg.is_require_equals_set(), range.min_values()) {
        (true, 0) => format!("{name}[={value}]"),
        (true, _) => format!("{name}={value}"),
        (false, 0) => format!("{name} [{value}]{dots}"),
        (false, _) => format!("{name} {value}{dots}"),
    }
}

fn positional(arg: &Arg) -> String {
    let names = value_names(arg);
    let most = arg.get_num_args().map_or(1, |range| range.max_values());
    let is_list = most > names.len() || matches!(arg.get_action(), ArgAction::Append);
    let dots = if is_list { "..." } else { "" };
    match (arg.is_last_set(), arg.is_required_set()) {
        (true, true) => format!("-- <{}>{dots}", names.join("> <")),
        (true, false) => format!("[-- <{}>{dots}]", names.join("> <")),
        (false, true) => format!("<{}>{dots}", names.join("> <")),
        (false, false) => format!("[{}]{dots}", names.join("] [")),
    }
}

fn value_names(arg: &Arg) -> Vec<String> {
    match arg.get_value_names() {
        Some(names) => names.iter().map(ToString::to_string).collect(),
        None => vec![arg.get_id().to_string()],
    }
}

fn choices(arg: &Arg) -> Option<Vec<String>> {
    let values = arg.get_possible_values().into_iter();
    let names = values
        .filter(|it| !it.is_hide_set())
        .map(|it| it.get_name().to_owned());
    Some(names.collect::<Vec<_>>())
        .filter(|names| !names.is_empty() && !arg.is_hide_possible_values_set())
}

fn about(arg: &Arg) -> String {
    let takes_values = arg.get_action().takes_values();
    let defaults = arg
        .get_default_values()
        .iter()
        .map(|value| value.to_string_lossy());
    let defaults = defaults.collect::<Vec<_>>().join(",");
    let has_default = takes_values && !defaults.is_empty() && !arg.is_hide_default_value_set();
    let is_repeated = matches!(arg.get_action(), ArgAction::Append | ArgAction::Count);
    let notes = [
        choices(arg)
            .filter(|_| arg.is_positional())
            .map(|names| format!("one of {}", names.join(", "))),
        has_default.then(|| format!("default: {defaults}")),
        (is_repeated && !arg.is_positional()).then(|| "repeatable".to_owned()),
        arg.is_global_set().then(|| "global".to_owned()),
        arg.get_env()
            .filter(|_| !arg.is_hide_env_set())
            .map(|name| format!("env: {}", name.to_string_lossy())),
    ];
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join("; ");
    match one_line(arg.get_help()) {
        help if notes.is_empty() => help,
        help => format!("{help} ({notes})").trim_start().to_owned(),
    }
}

fn one_line(text: Option<impl Display>) -> String {
    let text = text.map(|text| text.to_string()).unwrap_or_default();
    let paragraph = text.trim().split("\n\n").next().unwrap_or_default();
    paragraph.split_whitespace().collect::<Vec<_>>().join(" ")
}
