//! Going on with a saved session, among the skills that the runtime has now.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use include_skill_format::hook::HookEvent;
use include_skill_format::places::paths::slashed;

use super::format::{Saved, SavedSkill, damaged, hook_digest, skill_digest};
use super::{edit_message, folder_mark, replace_all};
use crate::error::{Error, ErrorKind};
use crate::policy::hooks::{self, Loaded};
use crate::session::{Config, Session};
use crate::skills::{Activation, with_arguments};
use crate::workspace::Workspace;

/// What became of a skill since it was saved.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Same,
    Changed,
    Gone,
}

impl Session {
    pub(crate) async fn resume(
        config: Arc<Config>,
        workspace: Workspace,
        json: &str,
    ) -> Result<Self, Error> {
        let mut saved = Saved::read(json)?;
        let mut session = Self::with_auto_loaded(config, workspace, saved.id.clone())?;
        let fates = session.reload(&saved.skills)?;
        session.relocate(&mut saved, json)?;

        let conversation = &mut session.state.conversation;
        for active in saved.active {
            let fate = fates
                .get(&active.skill)
                .ok_or_else(|| damaged("an active skill is not among its `skills`"))?;
            // The model must be able to ask for the new instructions of a skill that changed.
            let entry = session.config.registry.get(&active.skill).filter(|entry| {
                entry.refusal.is_none() && (*fate == Fate::Same || !entry.is_visible(false))
            });
            if let Some(entry) = entry.cloned() {
                let call = with_arguments(entry.skill.call(), &active.arguments).text(active.text);
                conversation.active.push(Activation { entry, call });
                conversation.places.push(active.message);
            }
        }
        conversation.messages = saved.messages;
        conversation.interrupted = saved.interrupted;
        session.state.halt = saved.halt;
        session.state.note = saved.note;
        session.state.startup_context = saved.context.len();
        conversation.context = saved.context;

        let (terms, mut meter) = session.defaults();
        session.run(&terms, &mut meter).start(0, "resume").await?;
        Ok(session)
    }

    /// Loads the saved skills again, and reports those that are not as they were.
    fn reload(&mut self, skills: &[SavedSkill]) -> Result<BTreeMap<String, Fate>, Error> {
        // Skills that were passed by value may share a name.
        let mut by_name = BTreeMap::<&str, Vec<&SavedSkill>>::new();
        for skill in skills {
            by_name.entry(&skill.name).or_default().push(skill);
        }
        let mut fates = BTreeMap::new();
        // Hooks run in the order in which their skills were loaded.
        for (name, versions) in skills
            .iter()
            .filter_map(|skill| by_name.remove_entry(&*skill.name))
        {
            let fate = self.reload_one(name, &versions)?;
            fates.insert(name.to_owned(), fate);
            let change = match fate {
                Fate::Same => continue,
                Fate::Changed => format!("skill {name:?} has changed since the session was saved"),
                Fate::Gone => format!("skill {name:?} is gone since the session was saved"),
            };
            self.reporter.warn(change.clone());
            self.changes.push(change);
        }
        Ok(fates)
    }

    fn reload_one(&mut self, name: &str, versions: &[&SavedSkill]) -> Result<Fate, Error> {
        let saved_hooks = || versions.iter().flat_map(|skill| &skill.hooks);
        let mut guards =
            saved_hooks().filter(|hook| hook.armed && hook.event == HookEvent::PreToolUse.name());
        let refusal = |why: &str| {
            let message = format!(
                "the session is not resumed: a guard of skill {name:?} was armed in it, and {why}"
            );
            Err(Error::new(ErrorKind::NotAllowed, message))
        };
        let Some(entry) = self.config.registry.get(name) else {
            return guards
                .next()
                .map_or(Ok(Fate::Gone), |_| refusal("that skill is gone"));
        };
        hooks::load(
            &mut self.state.loaded,
            entry,
            false,
            &self.workspace,
            &self.reporter,
        )?;

        let digests = |armed: bool| -> BTreeSet<&String> {
            saved_hooks()
                .filter(|hook| hook.armed == armed)
                .map(|hook| &hook.digest)
                .collect()
        };
        let (were_armed, were_spent) = (digests(true), digests(false));
        let (hooks, mut present) = (entry.skill.hooks(), BTreeSet::new());
        for Loaded { armed, .. } in self
            .state
            .loaded
            .iter_mut()
            .filter(|loaded| loaded.entry == *entry)
        {
            armed.retain(|&index| {
                let digest = hook_digest(&hooks[index]);
                let is_spent = were_spent.contains(&digest) && !were_armed.contains(&digest);
                present.insert(digest);
                !(is_spent && hooks[index].runs_once())
            });
        }
        if guards.any(|guard| !present.contains(&guard.digest)) {
            return refusal("the skill no longer has that guard");
        }
        let digest = skill_digest(&entry.skill);
        let is_same = versions.iter().all(|skill| skill.digest == digest);
        Ok(if is_same { Fate::Same } else { Fate::Changed })
    }

    /// Makes the paths in the history lead to where the skills' files are now.
    fn relocate(&mut self, saved: &mut Saved, json: &str) -> Result<(), Error> {
        let mut folders = Vec::new();
        for Loaded { entry, .. } in &self.state.loaded {
            let mark = folder_mark(entry);
            if entry.is_trusted() && json.contains(&mark) {
                let folder = self.workspace.skill_folder(entry)?;
                folders.push((mark, slashed(&folder)));
            }
        }
        let local = |text: &str| replace_all(text, &folders);
        saved
            .messages
            .iter_mut()
            .for_each(|message| edit_message(message, &local));
        saved
            .context
            .iter_mut()
            .for_each(|text| *text = local(text));
        Ok(())
    }
}
