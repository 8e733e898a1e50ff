//! What a session remembers from call to call. It is plain data: no handle, closure or destructor.

use std::ops::Range;

use crate::model::Message;
use crate::policy::hooks::Loaded;
use crate::skills::Activation;

#[derive(Clone, Default)]
pub(super) struct State {
    pub(super) conversation: Conversation,
    /// The skills whose hooks are armed. While a fork runs, its own follow the session's.
    pub(super) loaded: Vec<Loaded>,
    /// How many of the conversation's `context` texts date from its first start.
    pub(super) startup_context: usize,
    /// Why a hook ended the loop that the host runs itself, until the host has taken note.
    pub(super) halt: Option<String>,
    /// What the host wants saved with the session.
    pub(super) note: Option<serde_json::Value>,
}

/// What one model has been told. A fork has its own.
#[derive(Clone, Default)]
pub(super) struct Conversation {
    pub(super) messages: Vec<Message>,
    /// The skills whose instructions are among the messages, latest last.
    pub(super) active: Vec<Activation>,
    /// For each of those, the index of the message with which it came.
    pub(super) places: Vec<usize>,
    /// The question of the last call, if the provider failed after the model had begun on it.
    pub(super) interrupted: Option<Range<usize>>,
    /// What `SessionStart` hooks added to the system prompt.
    pub(super) context: Vec<String>,
}

impl Conversation {
    /// Notes that the latest messages hold the instructions of `activation`.
    pub(super) fn activate(&mut self, activation: Activation) {
        if let Some(index) = self
            .active
            .iter()
            .position(|earlier| *earlier == activation)
        {
            self.active.remove(index);
            self.places.remove(index);
        }
        self.active.push(activation);
        self.places.push(self.messages.len().saturating_sub(1));
    }
}
