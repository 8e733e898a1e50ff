//! The library's hints, in the words of the command line.

use std::path::Path;

use include_skill_format::places::paths::slashed;
use include_skill_runtime::Hint;

use super::home::{may_advise, to_write};

/// The problem, and after it the way out if there is one.
pub(super) fn explain(problem: &str, hint: Option<&Hint>) -> String {
    match hint.and_then(advice) {
        Some(advice) => format!("{problem}; {advice}"),
        None => problem.to_owned(),
    }
}

/// The flag that grants what the hint asks for, as it can be pasted.
pub(super) fn grant(hint: &Hint) -> Option<String> {
    let flag = match hint {
        Hint::Trust => "--trust",
        Hint::Tool(name) => match name.as_str() {
            "Bash" => "--bash",
            "Read" | "Write" | "Edit" | "MultiEdit" | "Glob" | "Grep" => "--edit",
            "Task" | "Agent" => "--task",
            _ => return None,
        },
        Hint::UnlistedTools => "--allow-unlisted-tools",
        Hint::Shell => "--allow-shell",
        Hint::Network => "--network",
        Hint::GitConfig => "--allow-git-config",
        Hint::Readable(path) => {
            return may_advise(path.as_ref()).then(|| with_path("--readable", path));
        }
        Hint::Writable(path) => {
            return Some(with_path("--writable", to_write(path.as_ref(), true)?));
        }
        _ => return None,
    };
    Some(flag.to_owned())
}

/// What to change on the command line. `None` if no flag would help.
pub(super) fn advice(hint: &Hint) -> Option<String> {
    let advice = match hint {
        Hint::Model => "name one with `--model`",
        Hint::Provider => "allow it with `--role`, or override the skill with `--force-model`",
        Hint::BaseUrl => "see `--base-url`",
        Hint::ContextSize => "see `--context-size`",
        Hint::MaxTokens => "raise `--max-tokens` or ask for less",
        Hint::Turns => "raise `--max-turns`",
        Hint::Time => "raise `--timeout`",
        Hint::DropTurns => "shorten it with `--keep-turns`",
        Hint::Tool(name) if name == "WebFetch" || name == "WebSearch" => {
            "there is no such tool, but `--network` lets `Bash` run curl"
        }
        Hint::Tool(name) if name == "AskUserQuestion" => {
            "it is offered on a terminal; elsewhere, put the answers in the prompt"
        }
        Hint::Unconfined => "to run them unconfined, add `--no-sandbox`",
        Hint::ProcessTime => "raise `--process-timeout`",
        Hint::Memory => "raise `--max-memory`",
        Hint::Processes => "raise `--max-processes`",
        _ => return grant(hint).map(|flag| format!("add `{flag}`")),
    };
    Some(advice.to_owned())
}

/// A flag and its path, as they can be pasted into a shell.
pub(super) fn with_path(flag: &str, path: impl AsRef<Path>) -> String {
    let path = slashed(path.as_ref());
    let quoted = shlex::try_quote(&path).unwrap_or(path.as_str().into());
    format!("{flag} {quoted}")
}
