//! The library's hints, in the words of the command line.

use std::env;
use std::path::Path;

use include_skill_runtime::Hint;

use super::home::may_advise;

/// The problem, and after it the way out if there is one.
pub(super) fn explain(problem: &str, hint: Option<&Hint>) -> String {
    match hint.and_then(advice) {
        Some(advice) => format!("{problem}; {advice}"),
        None => problem.to_owned(),
    }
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
        Hint::Trust => "add `--trust`",
        Hint::Tool(name) => match name.as_str() {
            "Bash" => "add `--bash`",
            "Read" | "Write" | "Edit" | "MultiEdit" | "Glob" | "Grep" => "add `--edit`",
            "Task" | "Agent" => "add `--task`",
            "WebFetch" | "WebSearch" => {
                "there is no such tool, but `--network` lets `Bash` run curl"
            }
            "AskUserQuestion" => {
                "it is offered on a terminal; elsewhere, put the answers in the prompt"
            }
            _ => return None,
        },
        Hint::UnlistedTools => "add `--allow-unlisted-tools`",
        Hint::Shell => "add `--allow-shell`",
        Hint::Unconfined => "to run them unconfined, add `--no-sandbox`",
        Hint::Network => "add `--network`",
        Hint::GitConfig => "add `--allow-git-config`",
        Hint::Readable(path) if !may_advise(path.as_ref()) => return None,
        Hint::Readable(path) => return Some(format!("add `{}`", with_path("--readable", path))),
        Hint::Writable(path) if env::temp_dir().starts_with(path) || !may_advise(path.as_ref()) => {
            "have it write to the workspace"
        }
        Hint::Writable(path) => return Some(format!("add `{}`", with_path("--writable", path))),
        Hint::ProcessTime => "raise `--process-timeout`",
        Hint::Memory => "raise `--max-memory`",
        Hint::Processes => "raise `--max-processes`",
        _ => return None,
    };
    Some(advice.to_owned())
}

/// A flag and its path, as they can be pasted into a shell.
pub(super) fn with_path(flag: &str, path: impl AsRef<Path>) -> String {
    let path = path.as_ref().to_string_lossy();
    let quoted = shlex::try_quote(&path).unwrap_or(path.as_ref().into());
    format!("{flag} {quoted}")
}
