//! Saving a session, so that another process can go on with it.

mod format;
mod resume;

use include_skill_format::places::paths::slashed;
use include_skill_sandbox::edit_strings;
use serde_json::Value;

use self::format::{
    FORMAT, Saved, SavedActivation, SavedHook, SavedSkill, VERSION, hook_digest, skill_digest,
};
use super::Session;
use crate::error::Error;
use crate::model::Message;
use crate::policy::hooks::Loaded;
use crate::skills::{self, Entry};

impl Session {
    /// The size of the largest saved session, 128 MiB.
    pub const MAX_SAVED_BYTES: usize = 128 << 20;

    /// The session as versioned JSON, for [`Runtime::resume`](crate::Runtime::resume): its history,
    /// its loaded skills and their armed hooks. Secrets are masked in it.
    ///
    /// ```
    /// use include_skill_runtime::Runtime;
    /// use include_skill_runtime::testing::{ScriptedModel, Turn};
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), include_skill_runtime::Error> {
    /// let model = ScriptedModel::new([Turn::text("Hello, Ada.")]);
    /// let runtime = Runtime::builder().model("test/model").provider(model).build()?;
    /// let mut session = runtime.session().await?;
    /// session.prompt("I am Ada.").await?;
    /// let json = session.save()?;
    ///
    /// let resumed = runtime.resume(&json).await?;
    /// assert_eq!(resumed.transcript(), session.transcript());
    /// assert!(resumed.changes().is_empty());
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`SavedSession`](crate::ErrorKind::SavedSession) if it is larger than
    /// [`MAX_SAVED_BYTES`](Self::MAX_SAVED_BYTES).
    pub fn save(&self) -> Result<String, Error> {
        let (state, conversation) = (&self.state, &self.state.conversation);
        let folders = state.loaded.iter().filter_map(|Loaded { entry, .. }| {
            let folder = self.workspace.written_folder(entry)?;
            Some((slashed(&folder), folder_mark(entry)))
        });
        let folders = Vec::from_iter(folders);
        let portable = |text: &str| replace_all(text, &folders);
        let mask = |text: &str| self.config.stored.mask(&self.__mask(text)).into_owned();

        let messages = conversation.messages.iter().map(|message| {
            let mut message = message.clone();
            edit_message(&mut message, &portable);
            let unmasked = message.clone();
            edit_message(&mut message, &mask);
            // Masking would spoil a signature, and the turn is whole without it.
            if let (true, Message::Assistant(turn)) = (message != unmasked, &mut message) {
                include_skill_model::forget_state(turn);
            }
            message
        });
        let active = conversation.active.iter().zip(&conversation.places);
        let active = active.map(|(activation, &message)| {
            let (text, mut arguments) = skills::arguments_of(&activation.call);
            arguments
                .values_mut()
                .for_each(|value| edit_strings(value, &mask));
            SavedActivation {
                skill: activation.entry.name().to_owned(),
                text: mask(text),
                arguments,
                message,
            }
        });
        let context = conversation.context.iter().take(state.startup_context);
        let mut note = state.note.clone();
        note.iter_mut().for_each(|note| edit_strings(note, &mask));
        Saved {
            format: FORMAT.to_owned(),
            version: VERSION,
            id: self.id().to_owned(),
            note,
            skills: state.loaded.iter().map(saved_skill).collect(),
            active: active.collect(),
            context: context.map(|text| mask(&portable(text))).collect(),
            halt: state.halt.as_deref().map(mask),
            interrupted: conversation.interrupted.clone(),
            messages: messages.collect(),
        }
        .write()
    }

    /// Sets a value of the host's that is saved with the session, under the key `note`. It means
    /// nothing to the runtime, and a resumed session keeps it until another is set.
    pub fn set_note(&mut self, note: Option<Value>) {
        self.state.note = note;
    }

    /// A line for each skill that changed or went away between saving this session and resuming it.
    /// Each was also sent as a `warning` event.
    pub fn changes(&self) -> &[String] {
        &self.changes
    }
}

fn saved_skill(Loaded { entry, armed }: &Loaded) -> SavedSkill {
    let hooks = entry.skill.hooks();
    // A hook that is unarmed for any reason but having run once gets a new chance.
    let hooks = hooks
        .iter()
        .enumerate()
        .filter(|(index, hook)| armed.contains(index) || hook.runs_once());
    let hooks = hooks.map(|(index, hook)| SavedHook {
        event: hook.event().to_owned(),
        digest: hook_digest(hook),
        armed: armed.contains(&index),
    });
    SavedSkill {
        name: entry.name().to_owned(),
        digest: skill_digest(&entry.skill),
        hooks: hooks.collect(),
    }
}

/// Stands for the temporary folder of a skill, which the next process will have elsewhere.
fn folder_mark(entry: &Entry) -> String {
    format!("${{SKILL_DIR:{}}}", entry.name())
}

fn replace_all(text: &str, pairs: &[(String, String)]) -> String {
    pairs
        .iter()
        .fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
}

/// Applies `edit` to what a user, a model or a tool wrote in the message.
fn edit_message(message: &mut Message, edit: &dyn Fn(&str) -> String) {
    let (texts, values) = include_skill_model::written_mut(message);
    texts.into_iter().for_each(|text| *text = edit(text));
    values
        .into_iter()
        .for_each(|value| edit_strings(value, edit));
}
