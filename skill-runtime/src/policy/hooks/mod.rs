//! Runs the hooks of the loaded skills.

mod command;
mod loaded;
mod protocol;

use include_skill_compiler::matching::Matcher;
use include_skill_core::Hook;
use include_skill_format::hook::{HookEvent, blocks_on_failure};
use serde_json::{Value, json};

pub(crate) use self::loaded::{Loaded, load, unload};
pub(crate) use self::protocol::Verdict;
use super::{AGENT, BASH, SKILL, ToolUse, scope};
use crate::event::{EventKind, Reporter};
use crate::process::{Exit, Output};
use crate::skills::Entry;
use crate::workspace::Workspace;

/// Something that hooks may want to hear of.
pub(crate) struct Occasion<'a> {
    pub(crate) event: HookEvent,
    /// What a hook reads, beside the fields that every event has.
    pub(crate) fields: Value,
    pub(crate) tool_use: Option<&'a ToolUse<'a>>,
}

/// What hooks need to run.
pub(crate) struct HookRunner<'a> {
    pub(crate) workspace: &'a mut Workspace,
    pub(crate) reporter: &'a Reporter,
    /// Whether a guard denies when it exits with any code but 0.
    pub(crate) is_strict: bool,
}

impl HookRunner<'_> {
    /// Runs the hooks of the occasion in order. Each sees what the one before it rewrote.
    pub(crate) async fn run(
        mut self,
        skills: &mut [Loaded],
        mut occasion: Occasion<'_>,
    ) -> Verdict {
        let mut all = Verdict::default();
        for Loaded { entry, armed } in skills.iter_mut().filter(|skill| !skill.armed.is_empty()) {
            for (index, hook) in entry.skill.hooks().iter().enumerate() {
                let is_rewritten = all.updated_input.is_some();
                let input = armed
                    .contains(&index)
                    .then(|| occasion.input(hook, is_rewritten));
                let Some(input) = input.flatten() else {
                    continue;
                };
                let (verdict, succeeded) = self.run_one(entry, hook, input, &occasion).await;
                if succeeded && hook.runs_once() {
                    armed.remove(&index);
                }
                occasion.rewrite(&verdict);
                all.absorb(verdict);
                if all.halt.is_some() || (occasion.is_guarded() && all.block.is_some()) {
                    return all;
                }
            }
        }
        all
    }

    /// The hook's verdict, and whether it exited with 0 and objected to nothing.
    async fn run_one(
        &mut self,
        entry: &Entry,
        hook: &Hook<'_>,
        input: Value,
        occasion: &Occasion<'_>,
    ) -> (Verdict, bool) {
        let ran = command::run(hook, entry, input, self.workspace, &self.reporter.session).await;
        let status = match &ran {
            Ok(output) => output.exit().to_string(),
            Err(error) => format!("could not start: {error}"),
        };
        let failure = match ran.as_ref().map_or("", |output| output.stderr().trim()) {
            "" => format!("failed ({status})"),
            stderr => format!("failed ({status}): {stderr}"),
        };
        let mut verdict = self.judge(hook, ran.as_ref().ok(), &failure, occasion);
        verdict.map_texts(|text| self.workspace.for_model(text));

        let (skill, event) = (entry.name(), hook.event());
        let exited_well = ran.is_ok_and(|output| output.exit() == Exit::Code(0));
        if !exited_well && verdict.block.is_none() {
            let failure = self.workspace.for_model(&failure);
            self.reporter
                .warn(format!("a {event} hook of {skill:?} {failure}"));
        }
        if let Some(notice) = verdict.notice.take() {
            self.reporter
                .warn(format!("a {event} hook of {skill:?} says: {notice}"));
        }
        self.reporter.emit(EventKind::HookFinished {
            skill: skill.to_owned(),
            hook: event.to_owned(),
            status,
            blocked: verdict.block.clone(),
            asked: verdict.ask.clone(),
        });
        let mut objections = [&mut verdict.block, &mut verdict.ask, &mut verdict.halt];
        let succeeded = exited_well && objections.iter().all(|reason| reason.is_none());
        for reason in objections.iter_mut().filter_map(|reason| reason.as_mut()) {
            *reason = format!("a {event} hook of skill {skill:?}: {reason}");
        }
        (verdict, succeeded)
    }

    /// Reads how a hook ended. A guard that gave no proper answer denies.
    fn judge(
        &self,
        hook: &Hook<'_>,
        output: Option<&Output>,
        failure: &str,
        occasion: &Occasion<'_>,
    ) -> Verdict {
        let fails_closed = blocks_on_failure(hook);
        let (mut verdict, has_failed) = match output.map(|output| (output.exit(), output)) {
            // From 126 up, the shell says that the command did not start or was killed.
            Some((Exit::Code(code @ 0..126), output)) if !output.is_cut() => {
                let verdict =
                    protocol::read(occasion.event, code, output.stdout(), output.stderr());
                let is_strict = fails_closed || self.is_strict;
                let is_garbled = fails_closed && protocol::is_garbled(output.stdout());
                (verdict, (is_strict && code != 0) || is_garbled)
            }
            _ => (Verdict::default(), true),
        };
        let rewritten = verdict
            .updated_input
            .as_ref()
            .and_then(|input| input.get("command"));
        let line = occasion.tool_use.and_then(ToolUse::command_line);
        if rewritten
            .zip(line)
            .is_some_and(|(rewritten, line)| *rewritten != line)
        {
            verdict.block = Some("it rewrote a command line that no shell runs".to_owned());
        }
        if has_failed && (fails_closed || occasion.is_guarded()) {
            let what = if occasion.is_guarded() {
                "guard"
            } else {
                "hook"
            };
            verdict
                .block
                .get_or_insert_with(|| format!("the {what} {failure}"));
        }
        verdict
    }
}

impl Occasion<'_> {
    fn is_guarded(&self) -> bool {
        self.event == HookEvent::PreToolUse
    }

    /// What the hook reads, or `None` if it is not for this occasion. Once a call `is_rewritten`,
    /// what it was before cannot excuse it from a hook.
    fn input(&self, hook: &Hook<'_>, is_rewritten: bool) -> Option<Value> {
        let fits = |condition| {
            let fits = |usage| is_rewritten || scope::may_fit(condition, usage);
            self.tool_use.is_some_and(fits)
        };
        if hook.event() != self.event.name() || !hook.condition().is_none_or(fits) {
            return None;
        }
        let matcher = Matcher::new(hook.matcher()).unwrap_or(Matcher::All);
        let line = self.tool_use.and_then(ToolUse::command_line);
        let subject = ["tool_name", "source", "reason"]
            .into_iter()
            .find_map(|key| self.fields[key].as_str());
        // A guard written for `Bash` often checks the tool's name once more, so it gets that name.
        let as_bash = line.is_some() && matcher.matches(BASH);
        let alias = self.tool_use.and_then(|usage| usage.tool.alias);
        let as_agent = alias == Some(AGENT) && matcher.matches(AGENT);
        let as_itself = subject.is_none_or(|subject| matcher.matches(subject));
        let as_skill = !as_itself && alias == Some(SKILL) && matcher.matches(SKILL);
        if !(as_itself || as_bash || as_agent || as_skill) {
            return None;
        }
        let mut input = self.fields.clone();
        if let Some(arguments) = input.get_mut("tool_input").and_then(Value::as_object_mut) {
            arguments.extend(line.map(|line| ("command".into(), line.into())));
            for (ours, theirs) in [("name", "skill"), ("arguments", "args")] {
                let value = arguments
                    .get(ours)
                    .filter(|_| alias == Some(SKILL))
                    .cloned();
                arguments.extend(value.map(|value| (theirs.into(), value)));
            }
        }
        if as_bash || as_skill {
            let name = json!(if as_bash { BASH } else { SKILL });
            input["original_tool_name"] = std::mem::replace(&mut input["tool_name"], name);
        }
        input["hook_event_name"] = json!(self.event.name());
        Some(input)
    }

    fn rewrite(&mut self, verdict: &Verdict) {
        if let Some(input) = &verdict.updated_input {
            self.fields["tool_input"] = input.clone();
        }
        if let Some(output) = &verdict.updated_output {
            let success = &self.fields["tool_response"]["success"];
            let response =
                json!({ "success": success, "output": output, "stdout": output, "stderr": "" });
            self.fields["tool_result"] = response.clone();
            self.fields["tool_response"] = response;
        }
    }
}
