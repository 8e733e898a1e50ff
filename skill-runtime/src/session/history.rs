//! Keeping the history fit to send again: after a call that failed, and when it has grown too long.

use std::ops::Range;

use super::Session;
use super::run::Run;
use super::state::Conversation;
use crate::model::{Message, ToolResult};
use crate::skills::Activation;
use crate::tools::activate::ACTIVATE;

const DROPPED: &str = "[This output was dropped to save room.]";

/// A call's question in the history. If the model never answers it, dropping this takes it out
/// again, whether the call failed or was cancelled.
pub(super) struct Question<'a, 'b> {
    pub(super) run: &'a mut Run<'b>,
    /// The length of the history before the call.
    start: usize,
    /// Its length once the question was asked.
    asked: Option<usize>,
    /// Where the question stands.
    place: Range<usize>,
    active_before: (Vec<Activation>, Vec<usize>),
}

impl<'a, 'b> Question<'a, 'b> {
    pub(super) fn new(run: &'a mut Run<'b>) -> Self {
        let conversation = &run.conversation;
        Self {
            start: conversation.messages.len(),
            asked: None,
            place: 0..0,
            active_before: (conversation.active.clone(), conversation.places.clone()),
            run,
        }
    }

    /// Takes note of the messages that opened the call. If they repeat those of a call that the
    /// provider broke off, that call goes on instead, and its tools need not run again.
    pub(super) fn asked(&mut self) {
        let Conversation {
            messages,
            interrupted,
            ..
        } = &*self.run.conversation;
        self.place = self.start..messages.len();
        let is_repeated =
            |earlier: &Range<usize>| messages.get(earlier.clone()) == messages.get(self.start..);
        if let Some(earlier) = interrupted.clone().filter(is_repeated) {
            self.place = earlier;
            self.withdraw();
        }
        self.asked = Some(self.run.conversation.messages.len());
    }

    /// Ends a call that the provider failed.
    pub(super) fn interrupt(mut self) {
        if self.is_answered() {
            self.run.conversation.interrupted = Some(self.place.clone());
            self.asked = None;
        }
    }

    fn is_answered(&self) -> bool {
        self.asked
            .is_some_and(|asked| self.run.conversation.messages.len() > asked)
    }

    fn withdraw(&mut self) {
        let conversation = &mut *self.run.conversation;
        conversation.messages.truncate(self.start);
        (conversation.active, conversation.places) = self.active_before.clone();
    }
}

impl Drop for Question<'_, '_> {
    fn drop(&mut self) {
        if self.is_answered() {
            self.run.conversation.interrupted = None;
        } else if self.asked.is_some() {
            self.withdraw();
        }
    }
}

/// For a conversation that no longer fits the model. Guards stay armed, whatever is dropped.
///
/// ```
/// use include_skill_runtime::model::{ModelError, ModelErrorKind};
/// use include_skill_runtime::testing::{ScriptedModel, Turn};
/// use include_skill_runtime::{ErrorKind, Runtime};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), include_skill_runtime::Error> {
/// let full = ModelError::new(ModelErrorKind::ContextOverflow, "prompt is too long");
/// let model = ScriptedModel::new([Turn::text("One."), full.into(), Turn::text("Two.")]);
/// let runtime = Runtime::builder().model("test/model").provider(model).build()?;
/// let mut session = runtime.session().await?;
/// session.prompt("First.").await?;
///
/// let error = session.prompt("Second.").await.unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Model(ModelErrorKind::ContextOverflow));
/// assert_eq!(session.drop_tool_output(2) + session.drop_turns(0), 2);
/// assert_eq!(session.prompt("Second.").await?.text(), "Two.");
/// # Ok(()) }
/// ```
impl Session {
    /// Puts a short note in place of each tool result but the latest `keep`, and returns how many
    /// that shortened. The instructions of skills stay.
    pub fn drop_tool_output(&mut self, keep: usize) -> usize {
        let messages = self.state.conversation.messages.iter_mut().rev();
        let results = messages.filter_map(|message| match message {
            Message::Tool(result) if result.name() != ACTIVATE => Some(result),
            _ => None,
        });
        let is_long = |result: &&mut ToolResult| {
            result.content().len() > DROPPED.len() || !result.images().is_empty()
        };
        let mut dropped = 0;
        for result in results.skip(keep).filter(is_long) {
            include_skill_model::replace_output(result, DROPPED);
            dropped += 1;
        }
        dropped
    }

    /// Has `activate_skill` give a skill's instructions again, although it has given them before.
    #[cfg(feature = "rig")]
    pub(crate) fn forget_instructions(&mut self) {
        let Conversation { active, places, .. } = &mut self.state.conversation;
        // The files of a hidden skill can be read only while it is active.
        let all = active.drain(..).zip(places.drain(..));
        (*active, *places) = all
            .filter(|(skill, _)| !skill.entry.is_visible(false))
            .unzip();
    }

    /// Removes all but the latest `keep` turns, and returns how many messages that removed. A turn
    /// is a user's message with all that answered it.
    ///
    /// A skill whose instructions are removed can be activated again.
    pub fn drop_turns(&mut self, keep: usize) -> usize {
        let Conversation {
            messages,
            active,
            places,
            interrupted,
            ..
        } = &mut self.state.conversation;
        let starts_turn = |&index: &usize| {
            let follows_image = matches!(messages[..index].last(), Some(Message::Image(_)));
            matches!(messages[index], Message::User(_) | Message::Image(_)) && !follows_image
        };
        let cut = match keep.checked_sub(1) {
            None => messages.len(),
            Some(newer) => {
                let cut = (0..messages.len())
                    .rev()
                    .filter(starts_turn)
                    .nth(newer)
                    .unwrap_or(0);
                // What a hook or a rejected result added must not outlive the open question.
                interrupted
                    .as_ref()
                    .map_or(cut, |question| cut.min(question.start))
            }
        };
        if cut == 0 {
            return 0;
        }
        messages.drain(..cut);
        *interrupted = interrupted
            .take()
            .and_then(|question| Some(question.start.checked_sub(cut)?..question.end - cut));
        let kept = active.drain(..).zip(places.drain(..));
        (*active, *places) = kept
            .filter_map(|(skill, place)| Some((skill, place.checked_sub(cut)?)))
            .unzip();
        cut
    }
}
