//! The events whose hooks are run.

/// An occasion on which hooks run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookEvent {
    /// Before a tool call. Such a hook is a guard.
    PreToolUse,
    /// After a tool call.
    PostToolUse,
    /// Before a prompt is sent.
    UserPromptSubmit,
    /// When a session or a fork starts.
    SessionStart,
    /// When it ends.
    SessionEnd,
    /// When the model has answered.
    Stop,
}

impl HookEvent {
    /// Every event.
    pub const ALL: [Self; 6] = [
        Self::PreToolUse,
        Self::PostToolUse,
        Self::UserPromptSubmit,
        Self::SessionStart,
        Self::SessionEnd,
        Self::Stop,
    ];

    /// Its key under `hooks`.
    #[inline]
    pub fn name(self) -> &'static str {
        match self {
            Self::PreToolUse => "PreToolUse",
            Self::PostToolUse => "PostToolUse",
            Self::UserPromptSubmit => "UserPromptSubmit",
            Self::SessionStart => "SessionStart",
            Self::SessionEnd => "SessionEnd",
            Self::Stop => "Stop",
        }
    }

    /// The event with exactly this name.
    #[inline]
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|event| event.name() == name)
    }
}
