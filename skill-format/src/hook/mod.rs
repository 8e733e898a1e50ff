//! The `hooks` field: what the compiler checks and the runtime runs.

pub mod claude_code;
mod event;
pub mod paths;

use std::time::Duration;

pub use self::event::HookEvent;
use crate::Value;
use crate::fields::{field, flag, text};
use crate::{Data, value};

/// The keys of a `command` handler. Those from `statusMessage` on change nothing here: they are
/// for display, or let another agent run the hook in the background.
pub const HANDLER_KEYS: [&str; 13] = [
    "type",
    "command",
    "args",
    "timeout",
    "if",
    "once",
    "shell",
    "onFailure",
    "statusMessage",
    "name",
    "description",
    "async",
    "asyncRewake",
];

/// A command that a skill wants run on an event.
///
/// ```
/// # use include_skill::Skill;
/// let source = "---
/// name: careful
/// description: Keeps git from being run.
/// hooks:
///   PreToolUse:
///     - hooks: [{command: sh, args: [-c, exit 2], if: Bash(git *)}]
/// ---
/// Leave git to the user.";
/// let skill = Skill::from_files([("SKILL.md", source)]).unwrap();
///
/// let guard = skill.hooks()[0];
/// assert_eq!((guard.event(), guard.command()), ("PreToolUse", "sh"));
/// assert_eq!(guard.args(), Some(vec!["-c", "exit 2"]));
/// assert_eq!(guard.condition(), Some("Bash(git *)"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hook<'a> {
    event: HookEvent,
    matcher: Option<&'a str>,
    command: &'a str,
    handler: Value<'a>,
}

impl<'a> Hook<'a> {
    /// One of `PreToolUse`, `PostToolUse`, `UserPromptSubmit`, `SessionStart`, `SessionEnd` and
    /// `Stop`.
    #[inline]
    pub fn event(&self) -> &'a str {
        self.event.name()
    }

    /// The tools it applies to: `*`, names joined by `|` or `,`, or a regex. `None` takes all.
    #[inline]
    pub fn matcher(&self) -> Option<&'a str> {
        self.matcher
    }

    /// The shell command, in which `./x` is a file of the skill. With [`args`](Self::args), it is
    /// the program alone.
    #[inline]
    pub fn command(&self) -> &'a str {
        self.command
    }

    /// The `args` key. If it is there, no shell runs, and each item is one argument.
    #[inline]
    pub fn args(&self) -> Option<Vec<&'a str>> {
        let items = field(self.handler, "args")?.as_list()?;
        items.map(value::scalar).collect()
    }

    /// The `if` key: a tool rule, such as `Bash(git *)`, that a call must fit for the hook to run.
    #[inline]
    pub fn condition(&self) -> Option<&'a str> {
        field(self.handler, "if").and_then(text)
    }

    /// Whether `once` is set, which removes the hook after its first successful run.
    #[inline]
    pub fn runs_once(&self) -> bool {
        field(self.handler, "once").and_then(flag) == Some(true)
    }

    /// How long the command may run, if the skill says.
    #[inline]
    pub fn timeout(&self) -> Option<Duration> {
        field(self.handler, "timeout").and_then(seconds)
    }
}

/// Why the command cannot be run as its author meant it, going by the handler's keys.
#[inline]
pub fn obstacle(hook: &Hook<'_>) -> Option<String> {
    let has_args = hook.args().is_some();
    if !has_args && field(hook.handler, "args").is_some() {
        return Some("`args` is not a list of texts".to_owned());
    }
    if !has_args && field(hook.handler, "shell").is_some_and(|name| text(name) != Some("bash")) {
        return Some("the only `shell` here is bash".to_owned());
    }
    let is_known = |value| matches!(text(value), Some("block" | "continue"));
    if hook.event == HookEvent::PreToolUse && !field(hook.handler, "onFailure").is_none_or(is_known)
    {
        return Some("`onFailure` is neither `block` nor `continue`".to_owned());
    }
    // A guard that ran without one of its settings might let a call through.
    let mut keys = hook.handler.as_map()?.map(|(key, _)| key);
    let unknown = keys.find(|key| {
        !HANDLER_KEYS
            .iter()
            .any(|known| crate::fields::same_field(known, key))
    })?;
    (hook.event == HookEvent::PreToolUse).then(|| format!("its key {unknown:?} is not known"))
}

/// The skill's `command` hooks, in the order they were written.
#[inline]
pub fn hooks(skill: Data<'_>) -> Vec<Hook<'_>> {
    let handlers = handlers(skill).into_iter();
    handlers.filter_map(|(_, hook)| hook.ok()).collect()
}

/// Every handler under the name of its event: the hook, or why it is none that can be run.
#[inline]
pub fn handlers(skill: Data<'_>) -> Vec<(&str, Result<Hook<'_>, &'static str>)> {
    let mut found = Vec::new();
    let Some(events) = skill.field("hooks").and_then(Value::as_map) else {
        return found;
    };
    for (event, groups) in events {
        for group in value::items(groups) {
            if let Some(list) = field(group, "hooks") {
                for handler in value::items(list) {
                    found.push((event, read(event, group, handler)));
                }
            }
        }
    }
    found
}

#[inline]
fn read<'a>(event: &str, group: Value<'a>, handler: Value<'a>) -> Result<Hook<'a>, &'static str> {
    let event = HookEvent::from_name(event).ok_or("there is no such event here")?;
    let command = field(handler, "command")
        .and_then(text)
        .filter(|_| handler_type(handler) == Some("command"))
        .ok_or("only hooks of the type `command` are run")?;
    Ok(Hook {
        event,
        matcher: field(group, "matcher").and_then(text),
        command,
        handler,
    })
}

/// A handler's `type`, which is `command` unless it is given.
#[inline]
pub fn handler_type(handler: Value<'_>) -> Option<&str> {
    field(handler, "type").map_or(Some("command"), text)
}

/// A `timeout`.
#[inline]
pub fn seconds(value: Value<'_>) -> Option<Duration> {
    let duration = Duration::try_from_secs_f64(text(value)?.parse().ok()?).ok()?;
    (!duration.is_zero()).then_some(duration)
}

/// Whether the hook's failure counts as a block, by `onFailure: block`. It never does on `Stop`,
/// where a broken hook would keep the model going.
#[inline]
pub fn blocks_on_failure(hook: &Hook<'_>) -> bool {
    hook.event != HookEvent::Stop
        && field(hook.handler, "onFailure").and_then(text) == Some("block")
}
