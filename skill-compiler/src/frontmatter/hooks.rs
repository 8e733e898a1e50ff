//! Checks the `hooks` field.

use include_skill_format::check::{Findings, Inventory, extension, is_surely_ours};
use include_skill_format::diagnostic::Detail;
use include_skill_format::fields::same_field;
use include_skill_format::hook::paths::{self, HookPath, Role};
use include_skill_format::hook::{HANDLER_KEYS, HookEvent, handler_type, seconds};
use include_skill_format::lint::Lint;
use include_skill_format::places::paths::normalise;
use include_skill_format::value::scalar;

use super::matchers;
use super::yaml::Node;
use crate::File;
use crate::libraries::nearest;
use crate::matching::Matcher;

const EVENT_SHAPE: &str =
    "write `PreToolUse: [{matcher: Bash, hooks: [{type: command, command: ./guard.sh}]}]`";
const HANDLER_SHAPE: &str = "write `hooks: [{type: command, command: ./guard.sh}]`";

pub(crate) fn check(
    tree: &Node,
    source: &str,
    list: &[File],
    files: Option<&Inventory<'_>>,
    findings: &mut Findings<'_>,
) {
    let Some(hooks) = tree.get("hooks") else {
        return;
    };
    let mut checker = Checker {
        source,
        list,
        files,
        findings,
    };
    if hooks.value().as_map().is_none() {
        checker.invalid(hooks, "`hooks` must be a map of events", EVENT_SHAPE);
    }
    for (event, groups) in hooks.entries() {
        checker.event(event, groups);
    }
}

struct Checker<'a, 'b> {
    source: &'a str,
    list: &'a [File],
    files: Option<&'a Inventory<'a>>,
    findings: &'a mut Findings<'b>,
}

impl Checker<'_, '_> {
    fn invalid(&mut self, node: &Node, message: &str, help: &str) {
        self.findings
            .add(Lint::InvalidHook, node.span.clone(), message, help);
    }

    fn event(&mut self, event: &Node, groups: &Node) {
        let name = event.text();
        if groups.value().as_list().is_none() && !groups.value().is_null() {
            return self.invalid(groups, &format!("`{name}` must hold a list"), EVENT_SHAPE);
        }
        let Some(known) = HookEvent::from_name(name) else {
            let events = HookEvent::ALL.map(HookEvent::name);
            let help = match nearest(name, events) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("the events that run are {}", events.join(", ")),
            };
            let message = format!("hooks on `{name}` are not run");
            return self
                .findings
                .add(Lint::UnsupportedHook, event.span.clone(), &message, &help);
        };
        for group in &groups.children {
            if let Some(matcher) = group.get("matcher") {
                self.matcher(known, matcher);
            }
            match group.get("hooks") {
                Some(list) if list.value().as_list().is_some() => {
                    self.keys(group, &["matcher", "hooks", "description"]);
                    for handler in &list.children {
                        self.handler(known, handler);
                    }
                }
                other => self.invalid(
                    other.unwrap_or(group),
                    "each entry needs a list of `hooks`",
                    HANDLER_SHAPE,
                ),
            }
        }
    }

    fn matcher(&mut self, event: HookEvent, node: &Node) {
        let Some(matcher) = include_skill_format::fields::text(node.value()) else {
            return self.invalid(
                node,
                "`matcher` must be text",
                "write `matcher: Edit|Write`",
            );
        };
        match Matcher::new(Some(matcher)) {
            Ok(read) => {
                if let Some((message, help)) = matchers::fault(event, matcher, &read) {
                    self.findings
                        .add(Lint::IdleMatcher, node.span.clone(), &message, &help);
                }
            }
            Err(error) => {
                let help =
                    "write tool names joined by `|`, or escape the character with a backslash";
                self.invalid(node, &format!("the matcher is not a regex: {error}"), help);
            }
        }
    }

    fn keys(&mut self, map: &Node, known: &[&str]) {
        // Of two slips for one key, correcting both would set it twice.
        let mut taken: Vec<&str> = map.entries().map(|(key, _)| key.text()).collect();
        for (key, _) in map.entries() {
            let written = key.text();
            if known.iter().any(|name| same_field(name, written)) {
                continue;
            }
            let near = nearest(written, known.iter().copied());
            let help = match near {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("the keys here are `{}`", known.join("`, `")),
            };
            let is_slip = |near: &&str| {
                near.len() > 4
                    && strsim::osa_distance(&written.to_lowercase(), &near.to_lowercase()) <= 1
            };
            let certain = near.filter(is_slip).filter(|near| !taken.contains(near));
            taken.extend(certain);
            let fix = certain.map_or(Detail::None, |near| {
                Detail::Replace(key.span.clone(), near.to_owned())
            });
            let message = format!("`{written}` is not a key of a hook");
            self.findings.add_with(
                Lint::UnknownHookKey,
                key.span.clone().into(),
                &message,
                &help,
                fix,
            );
        }
    }

    fn handler(&mut self, event: HookEvent, handler: &Node) {
        match handler_type(handler.value()) {
            Some("command") => {}
            Some(other) => {
                let span = handler.get("type").unwrap_or(handler).span.clone();
                let message = format!("hooks of type `{other}` are not run");
                return self.findings.add(
                    Lint::UnsupportedHook,
                    span,
                    &message,
                    "write `type: command`",
                );
            }
            None => return self.invalid(handler, "`type` must be text", "write `type: command`"),
        }
        self.keys(handler, &HANDLER_KEYS);
        let has_tool = matches!(event, HookEvent::PreToolUse | HookEvent::PostToolUse);
        if let Some(condition) = handler.get("if").filter(|_| !has_tool) {
            let message = format!(
                "`{}` has no tool call for `if` to meet, so the hook never runs",
                event.name()
            );
            self.findings.add(
                Lint::IdleMatcher,
                condition.span.clone(),
                &message,
                "remove `if`",
            );
        }
        for argument in handler.get("args").iter().flat_map(|args| &args.children) {
            self.argument(argument);
        }
        if let Some(timeout) = handler
            .get("timeout")
            .filter(|timeout| seconds(timeout.value()).is_none())
        {
            self.invalid(
                timeout,
                "`timeout` must be a number of seconds above zero",
                "write `timeout: 30`",
            );
        }
        match handler.get("command") {
            Some(command) if scalar(command.value()).is_some() => self.command(command),
            other => self.invalid(
                other.unwrap_or(handler),
                "the hook needs a `command`, as text",
                HANDLER_SHAPE,
            ),
        }
    }

    fn command(&mut self, command: &Node) {
        let Some(files) = self.files else {
            return;
        };
        for path in skill_paths(command.text(), files) {
            let (path, help) = match normalise(path) {
                Some(path) if files.lacks(&path) => (path.clone(), files.help(&path)),
                Some(_) => continue,
                None => (path.to_owned(), "move the file into the skill".to_owned()),
            };
            let message = format!("the hook runs `{path}`, which is not a file of the skill");
            let (place, fix) = (
                command.span.clone().into(),
                self.respell(command, &path, files),
            );
            self.findings
                .add_with(Lint::MissingResource, place, &message, &help, fix);
        }
        let programs = paths::find(command.text()).into_iter();
        for program in programs.filter(|path| path.role == Role::Program) {
            let index = self
                .list
                .binary_search_by(|file| file.path.as_str().cmp(program.word));
            if index.is_ok_and(|index| !self.list[index].executable) {
                let path = program.word;
                let message = format!("the hook runs `{path}` directly, but it is not executable");
                let help = format!("run `chmod +x {path}`, or name its interpreter in the command");
                let (place, fix) = (
                    command.span.clone().into(),
                    Detail::MakeExecutable(path.to_owned()),
                );
                self.findings
                    .add_with(Lint::NotExecutable, place, &message, &help, fix);
            }
        }
    }

    /// An item of `args` that names a script of the skill.
    fn argument(&mut self, argument: &Node) {
        let Some(files) = self.files else {
            return;
        };
        let named = paths::find(argument.text()).into_iter();
        for path in named.filter(|path| path.at == 0 && !path.is_relative && path.is_literal()) {
            let whole = argument
                .text()
                .split_once('/')
                .map_or(path.word, |(_, whole)| whole);
            let is_script = matches!(
                extension(whole),
                Some("py" | "sh" | "js" | "mjs" | "ts" | "rb" | "ps1")
            );
            if let Some(path) = normalise(whole)
                .filter(|path| (is_script || is_surely_ours(path)) && files.lacks(path))
            {
                let message =
                    format!("the hook is given `{path}`, which is not a file of the skill");
                let (place, fix) = (
                    argument.span.clone().into(),
                    self.respell(argument, &path, files),
                );
                self.findings
                    .add_with(Lint::MissingFile, place, &message, &files.help(&path), fix);
            }
        }
    }

    fn respell(&self, node: &Node, path: &str, files: &Inventory<'_>) -> Detail {
        let written = self.source.get(node.span.clone()).unwrap_or_default();
        let start = written
            .find(&format!("/{path}"))
            .map(|at| node.span.start + at + 1);
        start.map_or(Detail::None, |start| {
            files.respell(self.source, start..start + path.len(), path)
        })
    }
}

/// The files that a command takes to be the skill's.
fn skill_paths<'a>(command: &'a str, files: &Inventory<'_>) -> Vec<&'a str> {
    let is_required = |path: &HookPath<'_>| {
        // A place for output, or the value of a variable, need not exist.
        let before = command[..path.at].trim_end_matches(['"', '\'']).trim_end();
        let is_input = !before.ends_with(['>', '<', '=', '`']);
        let is_projects = path.is_relative && path.role == Role::Argument;
        is_input && path.is_literal() && !is_projects
    };
    // In `sh -c "./a.sh --all"` the quotes hold more than the path.
    let whole = |path: HookPath<'a>| {
        let quoted = path.quoted.filter(|_| files.lacks(path.word));
        quoted.unwrap_or(path.word)
    };
    let required = paths::find(command).into_iter().filter(is_required);
    required.map(whole).collect()
}
