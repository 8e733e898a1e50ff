//! Loading a skill, which arms its hooks.

use std::collections::BTreeSet;

use include_skill_compiler::matching;
use include_skill_core::{Hook, inner};
use include_skill_format::hook;

use super::command;
use crate::error::{Error, ErrorKind, Hint};
use crate::event::{EventKind, Reporter};
use crate::skills::Entry;
use crate::workspace::Workspace;

/// A skill in use.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub(crate) entry: Entry,
    /// The hooks that will run, by their place in `Skill::hooks`.
    pub(crate) armed: BTreeSet<usize>,
}

/// Adds a skill to `skills` unless it is there, or refuses one whose guard could not run.
pub(crate) fn load(
    skills: &mut Vec<Loaded>,
    entry: &Entry,
    auto_loaded: bool,
    workspace: &Workspace,
    reporter: &Reporter,
) -> Result<(), Error> {
    if skills.iter().any(|loaded| loaded.entry == *entry) {
        return Ok(());
    }
    let skill = entry.name().to_owned();
    let (mut armed, mut places) = (BTreeSet::new(), 0..);
    for (event, hook) in hook::handlers(inner::data(&entry.skill)) {
        let place = hook.is_ok().then(|| places.next()).flatten();
        let fails_closed = hook.as_ref().is_ok_and(hook::blocks_on_failure);
        match hook
            .map_err(|why| (why.to_owned(), None))
            .and_then(|hook| check(&hook, entry, workspace))
        {
            Ok(()) => armed.extend(place),
            Err((why, hint)) if fails_closed || matching::means_guard(event) => {
                let message =
                    format!("skill {skill:?} is not loaded: its {event:?} guard cannot run: {why}");
                return Err(Error::new(ErrorKind::NotAllowed, message).with_hint(hint));
            }
            Err((why, hint)) => {
                let event = event.escape_debug();
                reporter.warn(format!("the {event} hook of {skill:?} is skipped: {why}"));
                if let Some(hint) = hint {
                    reporter.lacks(format!("the hooks of {skill:?} cannot run: {why}"), hint);
                }
            }
        }
    }
    reporter.emit(EventKind::SkillLoaded { skill, auto_loaded });
    let entry = entry.clone();
    skills.push(Loaded { entry, armed });
    Ok(())
}

fn check(
    hook: &Hook<'_>,
    entry: &Entry,
    workspace: &Workspace,
) -> Result<(), (String, Option<Hint>)> {
    if !entry.is_trusted() {
        return Err(("the skill is not trusted".to_owned(), Some(Hint::Trust)));
    }
    let sandbox = workspace.check_executor();
    sandbox.map_err(|error| (error.to_string(), workspace.hint_for(&error)))?;
    command::check(hook, &entry.skill).map_err(|why| (why, None))
}

/// Unloads all but the first `kept` skills.
pub(crate) fn unload(skills: &mut Vec<Loaded>, kept: usize, reporter: &Reporter) {
    for loaded in skills.drain(kept..) {
        let skill = loaded.entry.name().to_owned();
        reporter.emit(EventKind::SkillUnloaded { skill });
    }
}
