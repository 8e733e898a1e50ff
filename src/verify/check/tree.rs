//! A program's subcommands and arguments, numbered, and what only clap itself can say of them.

use std::error::Error as _;

use clap::builder::{OsStr, Resettable, ValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Command, ValueHint};

/// A subcommand, or one of its flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Feature {
    pub(super) node: usize,
    pub(super) flag: Option<usize>,
}

/// The program is node 0, and each node is followed by all that are below it.
pub(crate) struct Tree<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    /// The program with no value parser and no variable, so that only its grammar judges a line.
    grammar: Command,
}

pub(super) struct Node<'a> {
    pub(super) command: &'a Command,
    /// `tool config set`
    pub(super) path: String,
    pub(super) parent: Option<usize>,
    pub(super) children: Vec<usize>,
    /// The first node that is not below this one.
    pub(super) end: usize,
    pub(super) args: Vec<&'a Arg>,
    pub(super) is_hidden: bool,
}

impl Node<'_> {
    /// Whether clap has added a `help` subcommand, which is no node.
    pub(super) fn has_help(&self) -> bool {
        !self.command.is_disable_help_subcommand_set() && self.command.has_subcommands()
    }

    /// The argument at a position, from 1.
    pub(super) fn positional(&self, position: usize) -> Option<usize> {
        let mut args = self.args.iter();
        args.position(|arg| arg.get_index() == Some(position))
    }

    pub(super) fn long(&self, name: &str) -> Option<usize> {
        let mut args = self.args.iter();
        args.position(|arg| longs(arg).any(|long| long == name))
    }

    pub(super) fn short(&self, letter: char) -> Option<usize> {
        let mut args = self.args.iter();
        args.position(|arg| shorts(arg).any(|short| short == letter))
    }
}

impl<'a> Tree<'a> {
    /// `command` has been built.
    pub(crate) fn new(command: &'a Command, name: &str) -> Self {
        let mut tree = Self {
            nodes: Vec::new(),
            grammar: grammar(command.clone()),
        };
        tree.add(command, name.to_owned(), None);
        tree
    }

    fn add(&mut self, command: &'a Command, path: String, parent: Option<usize>) {
        let index = self.nodes.len();
        let is_below_hidden = parent.is_some_and(|parent| self.nodes[parent].is_hidden);
        self.nodes.push(Node {
            command,
            path,
            parent,
            children: Vec::new(),
            end: 0,
            args: command.get_arguments().collect(),
            is_hidden: is_below_hidden || (parent.is_some() && command.is_hide_set()),
        });
        for child in command.get_subcommands() {
            let next = self.nodes.len();
            let node = &mut self.nodes[index];
            if child.get_name() != "help" || !node.has_help() {
                node.children.push(next);
                let path = format!("{} {}", node.path, child.get_name());
                self.add(child, path, Some(index));
            }
        }
        self.nodes[index].end = self.nodes.len();
    }

    /// Whether `node` is `ancestor`, or below it.
    pub(super) fn holds(&self, ancestor: usize, node: usize) -> bool {
        (ancestor..self.nodes[ancestor].end).contains(&node)
    }

    pub(super) fn child(&self, node: usize, is_it: impl Fn(&Command) -> bool) -> Option<usize> {
        let mut children = self.nodes[node].children.iter().copied();
        children.find(|&child| is_it(self.nodes[child].command))
    }

    pub(super) fn subcommand(&self, node: usize, name: &str) -> Option<usize> {
        self.child(node, |command| names(command).any(|known| known == name))
    }

    /// A global flag belongs to the subcommand that declares it.
    pub(super) fn flag(&self, node: usize, flag: usize) -> Feature {
        let arg = self.nodes[node].args[flag];
        let is_same = |other: &&Arg| other.is_global_set() && other.get_id() == arg.get_id();
        let inherited = self.nodes[node].parent.and_then(|parent| {
            let flag = self.nodes[parent].args.iter().position(is_same)?;
            Some(self.flag(parent, flag))
        });
        let flag = Some(flag);
        inherited.unwrap_or(Feature { node, flag })
    }

    /// Each flag of the program, a global one once.
    pub(super) fn flags(&self) -> impl Iterator<Item = (Feature, &'a Arg)> {
        let nodes = self.nodes.iter().enumerate();
        nodes.flat_map(move |(index, node)| {
            let args = node.args.iter().enumerate();
            args.filter(|(_, arg)| !arg.is_positional())
                .map(move |(flag, &arg)| (self.flag(index, flag), arg))
                .filter(move |(feature, _)| feature.node == index)
        })
    }

    /// What a skill could teach, by name: all but what is hidden, `--help` and `--version`.
    pub(crate) fn features(&self) -> Vec<(Feature, String)> {
        let subcommands = (1..self.nodes.len()).map(|node| {
            let feature = Feature { node, flag: None };
            (feature, self.nodes[node].path.clone())
        });
        let flags = self
            .flags()
            .filter(|(_, arg)| !arg.is_hide_set() && !is_built_in(arg));
        let flags = flags.map(|(feature, arg)| {
            let path = &self.nodes[feature.node].path;
            (feature, format!("{path} {}", spelling(arg)))
        });
        let mut features: Vec<_> = subcommands.chain(flags).collect();
        features.retain(|(feature, _)| !self.nodes[feature.node].is_hidden);
        features.sort();
        features
    }

    /// What clap says of the shape of a whole command line.
    pub(super) fn parse(&mut self, arguments: &[&str]) -> Result<(), clap::Error> {
        self.grammar.try_get_matches_from_mut(arguments).map(drop)
    }

    /// The subcommand that `prefix` stands for, if the program infers subcommands. clap has no
    /// getter for that setting, so it is asked.
    pub(super) fn inferred_subcommand(&self, node: usize, prefix: &str) -> Option<usize> {
        self.child(node, |command| {
            names(command).any(|name| name.starts_with(prefix))
        })?;
        let probe = self.probe(node).ignore_errors(true);
        let matches = probe.try_get_matches_from([prefix]).ok()?;
        self.subcommand(node, matches.subcommand_name()?)
    }

    /// The same for a long flag.
    pub(super) fn inferred_long(&self, node: usize, prefix: &str) -> Option<usize> {
        let args = self.nodes[node].args.iter().enumerate();
        let mut found = args.filter(|(_, arg)| longs(arg).any(|long| long.starts_with(prefix)));
        let (flag, _) = found.next().filter(|_| found.next().is_none())?;
        let outcome = self
            .probe(node)
            .try_get_matches_from([format!("--{prefix}")]);
        let is_unknown = outcome.is_err_and(|error| error.kind() == ErrorKind::UnknownArgument);
        (!is_unknown).then_some(flag)
    }

    fn probe(&self, node: usize) -> Command {
        grammar(self.nodes[node].command.clone())
    }
}

fn grammar(command: Command) -> Command {
    let mut command = command
        .multicall(false)
        .no_binary_name(true)
        .mut_args(|arg| {
            let arg = arg.env(Resettable::<OsStr>::Reset);
            match arg.get_action() {
                ArgAction::Set | ArgAction::Append => arg.value_parser(ValueParser::os_string()),
                _ => arg,
            }
        });
    for child in command.get_subcommands_mut() {
        *child = grammar(std::mem::take(child));
    }
    command
}

/// Why an argument's own parser refuses a value, which may be nothing more than that it does.
///
/// The files that a skill names are not on this machine, so a path is never handed to a parser,
/// and a parser that fails on input or output has said nothing of the skill.
pub(super) fn refusal(arg: &Arg, value: &str) -> Option<String> {
    use ValueHint::{AnyPath, DirPath, ExecutablePath, FilePath};
    let is_path = matches!(
        arg.get_value_hint(),
        AnyPath | FilePath | DirPath | ExecutablePath
    );
    if is_path && arg.get_possible_values().is_empty() {
        return None;
    }
    let alone = Arg::new("value")
        .value_parser(arg.get_value_parser().clone())
        .ignore_case(arg.is_ignore_case_set());
    let outcome = Command::new("value")
        .arg(alone)
        .try_get_matches_from(["", "--", value]);
    let error = outcome.err()?;
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    if error.kind() == ErrorKind::Io || causes.any(|cause| cause.is::<std::io::Error>()) {
        return None;
    }
    Some(error.source().map(ToString::to_string).unwrap_or_default())
}

/// `--help` or `--version`.
pub(crate) fn is_built_in(arg: &Arg) -> bool {
    use ArgAction::{Help, HelpLong, HelpShort, Version};
    matches!(arg.get_action(), Help | HelpShort | HelpLong | Version)
}

pub(super) fn names(command: &Command) -> impl Iterator<Item = &str> {
    [command.get_name()]
        .into_iter()
        .chain(command.get_all_aliases())
}

pub(super) fn longs(arg: &Arg) -> impl Iterator<Item = &str> {
    let aliases = arg.get_all_aliases().unwrap_or_default();
    arg.get_long().into_iter().chain(aliases)
}

pub(super) fn shorts(arg: &Arg) -> impl Iterator<Item = char> {
    let aliases = arg.get_all_short_aliases().unwrap_or_default();
    arg.get_short().into_iter().chain(aliases)
}

/// `--long`, `-s` or `<VALUE>`.
pub(super) fn spelling(arg: &Arg) -> String {
    match (arg.get_long(), arg.get_short()) {
        (Some(long), _) => format!("--{long}"),
        (None, Some(short)) => format!("-{short}"),
        (None, None) => arg.to_string(),
    }
}
