//! Which lines of a code block are typed, and which are printed.

use super::{Code, Kind, Snippet};

/// `!` is the fence that an agent runs before it reads the skill.
const SHELLS: &[&str] = &[
    "!",
    "bash",
    "bat",
    "batch",
    "cmd",
    "dash",
    "fish",
    "ksh",
    "nu",
    "nushell",
    "powershell",
    "ps1",
    "pwsh",
    "sh",
    "shell",
    "shellscript",
    "zsh",
];
/// What is typed and what is printed, together.
const SESSIONS: &[&str] = &[
    "",
    "bash-session",
    "cli",
    "console",
    "sh-session",
    "shell-session",
    "shellsession",
    "terminal",
];
const PLAIN: &[&str] = &["output", "plain", "plaintext", "text", "txt"];

/// `before` is the prose since the last code.
pub(super) fn snippets(block: &Code, language: &str, before: &str) -> Vec<Snippet> {
    let is_shell = SHELLS.contains(&language);
    if !is_shell && !SESSIONS.contains(&language) && !PLAIN.contains(&language) {
        return Vec::new();
    }
    let typed = typed_commands(&block.text, block.start);
    let whole = |kind| vec![Snippet::at(block.start, block.text.clone(), kind)];
    let is_help = |line: &str| line.trim_start().starts_with("Usage:");
    if !typed.is_empty() || PLAIN.contains(&language) {
        typed
    } else if is_shell {
        whole(Kind::Example)
    } else if announces_output(before) || block.text.lines().any(is_help) {
        Vec::new()
    } else {
        whole(Kind::Unlabelled)
    }
}

/// "It prints:" or "**Example output**".
fn announces_output(text: &str) -> bool {
    let is_mark = |last: char| last.is_whitespace() || ":*_>".contains(last);
    let last = text.trim_end_matches(is_mark).rsplit(is_mark).next();
    let words = ["output", "outputs", "prints"];
    last.is_some_and(|last| words.iter().any(|word| last.eq_ignore_ascii_case(word)))
}

/// What follows each prompt, with the lines that continue it. The other lines are output.
fn typed_commands(text: &str, start: usize) -> Vec<Snippet> {
    let mut snippets: Vec<Snippet> = Vec::new();
    let (mut at, mut open_blocks, mut goes_on) = (start, 0_usize, false);
    for line in text.split_inclusive('\n') {
        let second_prompt = line.trim_start().strip_prefix("> ").filter(|_| goes_on);
        let code = match (after_prompt(line), snippets.last_mut()) {
            (Some(code), _) => {
                let code_start = at + line.len() - code.len();
                snippets.push(Snippet::at(code_start, code.to_owned(), Kind::Example));
                open_blocks = 0;
                code
            }
            (None, Some(snippet)) if goes_on => {
                let code = second_prompt.unwrap_or(line);
                snippet.text += &" ".repeat(line.len() - code.len());
                snippet.text += code;
                code
            }
            (None, _) => "",
        };
        let mut words = code
            .split([' ', '\t', '\r', '\n', ';'])
            .filter(|word| !word.is_empty());
        let first = words.next().unwrap_or_default();
        let last = words.next_back().unwrap_or(first);
        if matches!(first, "done" | "fi" | "}") {
            open_blocks = open_blocks.saturating_sub(1);
        } else if matches!(last, "do" | "then" | "{") && first != "elif" {
            open_blocks += 1;
        }
        goes_on = open_blocks > 0 || last.ends_with(['\\', '|']) || matches!(last, "&&" | "`");
        at += line.len();
    }
    snippets
}

/// The rest of a line that starts with `$ `, `% `, `❯ `, `me@host:~$ ` or `PS> `.
pub(crate) fn after_prompt(line: &str) -> Option<&str> {
    let (prompt, code) = line.trim_start().split_once(' ')?;
    let is_prompt = matches!(prompt, "$" | "%" | "❯" | "PS>")
        || (prompt.ends_with('$') && (prompt.contains('@') || prompt.starts_with('~')));
    is_prompt.then_some(code)
}
