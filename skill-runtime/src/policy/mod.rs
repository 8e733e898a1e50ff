//! What skills restrict: the tool scope, and hooks. Of a tool they know its name, and the command
//! line or the file that one use of it is about.

pub(crate) mod hooks;
pub(crate) mod scope;

use std::path::PathBuf;

use serde_json::Value;

use self::scope::Places;

/// The name under which rules and hooks see every process that the model starts.
pub(crate) const BASH: &str = "Bash";

/// What newer versions of Claude Code call `Task`.
pub(crate) const AGENT: &str = "Agent";

/// What Claude Code calls `activate_skill`.
pub(crate) const SKILL: &str = "Skill";

/// The kind of path rule that covers a tool, whatever the tool's own name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileRule {
    Read,
    Edit,
}

/// What rules may call a tool.
#[derive(Clone, Copy)]
pub(crate) struct ToolName<'a> {
    pub(crate) name: &'a str,
    /// The name of the tool that does the same in other agents.
    pub(crate) alias: Option<&'static str>,
    pub(crate) files: Option<FileRule>,
}

/// One use of a tool, as rules and hooks see it.
pub(crate) struct ToolUse<'a> {
    pub(crate) tool: ToolName<'a>,
    /// It needs no entry in `allowed-tools`.
    pub(crate) is_exempt: bool,
    pub(crate) input: Value,
    pub(crate) runs: Runs,
    pub(crate) file: Option<FileUse>,
    pub(crate) places: Places,
}

/// The one file that a use is about.
pub(crate) struct FileUse {
    /// Absolute, and otherwise as the model gave it.
    pub(crate) written: PathBuf,
    pub(crate) real: PathBuf,
}

#[derive(Default)]
pub(crate) enum Runs {
    #[default]
    Nothing,
    /// A line for a shell.
    Line(String),
    /// One program with its arguments, in each of the ways that a rule might spell it.
    Program(Vec<Vec<String>>),
}

impl ToolUse<'_> {
    /// The command line that hooks see for a process that no shell starts.
    fn command_line(&self) -> Option<String> {
        let Runs::Program(spellings) = &self.runs else {
            return None;
        };
        let words = spellings.first()?.iter().map(String::as_str);
        shlex::Quoter::new().allow_nul(true).join(words).ok()
    }
}
