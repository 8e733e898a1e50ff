//! What is wrong with a word, and what to write.

use std::ops::Range;

use clap::Arg;
use include_skill_compiler::nearest;

use super::tree::{Feature, Tree, spelling};

/// How many names a help line lists.
const LISTED: usize = 12;
/// How many characters of a word a message repeats.
const SHOWN: usize = 80;

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) span: Range<usize>,
    pub(crate) message: String,
    pub(crate) help: String,
    pub(super) kind: Kind,
    /// The name that was probably meant.
    pub(super) near: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Subcommand,
    Flag,
    /// A value that is not among those listed.
    Choice,
    /// A value that its parser refuses.
    Value,
    /// Words that are each known, and do not fit together.
    Usage,
}

impl Fault {
    pub(crate) fn usage(span: Range<usize>, message: String, help: String) -> Self {
        Self {
            span,
            message,
            help,
            kind: Kind::Usage,
            near: None,
        }
    }

    pub(super) fn subcommand(tree: &Tree<'_>, node: usize, name: &str, span: Range<usize>) -> Self {
        let path = &tree.nodes[node].path;
        let children = tree.nodes[node].children.iter();
        let visible = children.map(|&child| tree.nodes[child].command);
        let names: Vec<&str> = visible
            .filter(|command| !command.is_hide_set())
            .map(clap::Command::get_name)
            .collect();
        let near = similar(name, &names);
        let mut others = tree.nodes.iter().skip(1).filter(|other| !other.is_hidden);
        let help = match (near, others.find(|other| other.command.get_name() == name)) {
            (_, Some(moved)) => did_you_mean(&moved.path),
            (Some(near), None) => did_you_mean(near),
            (None, None) => listing("subcommands", path, &names),
        };
        Self {
            span,
            message: format!("`{path}` has no subcommand `{}`", shown(name)),
            help,
            kind: Kind::Subcommand,
            near: near.map(str::to_owned),
        }
    }

    /// `flag` has its dashes. `word` is all of `-abc`, which may be meant as `--abc`.
    pub(super) fn flag(
        tree: &Tree<'_>,
        node: usize,
        (flag, word): (&str, &str),
        span: Range<usize>,
    ) -> Self {
        let path = &tree.nodes[node].path;
        let args = tree.nodes[node].args.iter();
        let visible = args.filter(|arg| !arg.is_positional() && !arg.is_hide_set());
        let longs: Vec<&str> = visible.clone().filter_map(|arg| arg.get_long()).collect();
        let name = word.trim_start_matches('-').split('=').next();
        let near = name
            .filter(|name| name.len() > 1)
            .and_then(|name| similar(name, &longs))
            .map(|long| format!("--{long}"));
        let owner = tree.flags().find(|(feature, arg)| {
            !tree.nodes[feature.node].is_hidden && !arg.is_hide_set() && spelling(arg) == flag
        });
        let help = match (&near, owner) {
            (Some(near), _) => did_you_mean(near),
            (None, Some((owner, _))) => {
                format!("`{flag}` is a flag of `{}`", tree.nodes[owner.node].path)
            }
            (None, None) => {
                let flags: Vec<String> = visible.map(|arg| spelling(arg)).collect();
                listing("flags", path, &flags)
            }
        };
        Self {
            span,
            message: format!("`{path}` has no flag `{}`", shown(flag)),
            help,
            kind: Kind::Flag,
            near,
        }
    }

    /// `reason` is what the argument's parser said.
    pub(super) fn value(arg: &Arg, value: &str, reason: &str, span: Range<usize>) -> Self {
        let possible = arg.get_possible_values();
        let visible = possible.iter().filter(|value| !value.is_hide_set());
        let names: Vec<&str> = visible.map(|value| value.get_name()).collect();
        let (name, near) = (spelling(arg), similar(value, &names));
        let help = match near {
            Some(near) => did_you_mean(near),
            None if !names.is_empty() => listing("values", &name, &names),
            None if reason.is_empty() => "write a value that the program takes".to_owned(),
            None => shown(reason.lines().next().unwrap_or_default()),
        };
        Self {
            span,
            message: format!("`{}` is not a valid value for `{name}`", shown(value)),
            help,
            kind: if names.is_empty() {
                Kind::Value
            } else {
                Kind::Choice
            },
            near: near.map(str::to_owned),
        }
    }

    pub(super) fn extra(tree: &Tree<'_>, node: usize, word: &str, span: Range<usize>) -> Self {
        let node = &tree.nodes[node];
        let positionals = node.args.iter().filter(|arg| arg.is_positional());
        let names: Vec<String> = positionals.map(|arg| spelling(arg)).collect();
        let help = match node.args.iter().find(|arg| arg.is_last_set()) {
            Some(last) => format!("`{}` goes after `--`", spelling(last)),
            None => listing("arguments", &node.path, &names),
        };
        let message = format!("`{}` does not expect `{}` here", node.path, shown(word));
        Self::usage(span, message, help)
    }
}

/// The fault of a word that names something hidden.
pub(super) fn hidden(
    tree: &Tree<'_>,
    feature: Feature,
    span: Range<usize>,
) -> Option<(String, Fault)> {
    let node = &tree.nodes[feature.node];
    let is_below_hidden = node
        .parent
        .is_some_and(|parent| tree.nodes[parent].is_hidden);
    let (name, what) = match feature.flag.map(|flag| node.args[flag]) {
        None if node.is_hidden && !is_below_hidden => (node.path.clone(), "subcommand"),
        Some(arg) if arg.is_hide_set() && !node.is_hidden => {
            (format!("{} {}", node.path, spelling(arg)), "flag")
        }
        _ => return None,
    };
    let message = format!("`{name}` is a hidden {what}");
    let help = "teach what the program's help shows".to_owned();
    Some((name, Fault::usage(span, message, help)))
}

/// The name that is a slip away, or else one that is `wanted` with a word added or dropped.
pub(crate) fn similar<'a>(wanted: &str, names: &[&'a str]) -> Option<&'a str> {
    let is_part = |part: &str, whole: &str| {
        part.len() > 2 && (whole.starts_with(part) || whole.ends_with(&format!("-{part}")))
    };
    let related = names.iter().copied();
    let related = related.filter(|name| is_part(name, wanted) || is_part(wanted, name));
    nearest(wanted, names.iter().copied())
        .or_else(|| related.min_by_key(|name| name.len().abs_diff(wanted.len())))
}

pub(crate) fn did_you_mean(name: &str) -> String {
    format!("did you mean `{name}`?")
}

pub(crate) fn listing(what: &str, owner: &str, names: &[impl AsRef<str>]) -> String {
    let listed: Vec<&str> = names.iter().take(LISTED).map(AsRef::as_ref).collect();
    let listed = listed.join("`, `");
    match names.len() {
        0 => format!("`{owner}` takes no {what}"),
        1..=LISTED => format!("the {what} of `{owner}` are `{listed}`"),
        count => format!(
            "the {what} of `{owner}` are `{listed}` and {} more",
            count - LISTED
        ),
    }
}

pub(crate) fn shown(text: &str) -> String {
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// Whether an exception has some of the words of a name such as `tool debug --all`. The program's
/// name alone excepts nothing.
pub(crate) fn is_excepted(name: &str, exceptions: &[String]) -> bool {
    let words: Vec<&str> = name.split_whitespace().collect();
    exceptions.iter().any(|exception| {
        let exception: Vec<&str> = exception.split_whitespace().collect();
        let skipped = usize::from(exception.len() == 1 && words.len() > 1);
        !exception.is_empty()
            && words[skipped..]
                .windows(exception.len())
                .any(|it| it == exception)
    })
}
