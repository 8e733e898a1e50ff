//! What a session reports while it works.

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use include_skill_sandbox::{Secrets, edit_strings};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use crate::error::Hint;
use crate::routing::Route;

/// Something that happened in a session. It serializes as one flat object with an `"event"` name.
///
/// ```
/// use include_skill_runtime::{EventKind, Runtime};
///
/// let runtime = Runtime::builder()
///     .on_event(|event| match event.kind() {
///         EventKind::ToolCalled { tool, .. } => println!("{} calls {tool}", event.session()),
///         EventKind::Warning { message, .. } => eprintln!("warning: {message}"),
///         _ => {}
///     })
///     .build()?;
/// # Ok::<(), include_skill_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Event {
    #[serde(flatten)]
    kind: EventKind,
    session: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fork: Option<String>,
    time_ms: u64,
}

impl Event {
    /// What happened.
    pub fn kind(&self) -> &EventKind {
        &self.kind
    }

    /// The [id](crate::Session::id) of the session.
    pub fn session(&self) -> &str {
        &self.session
    }

    /// The name of the fork skill in which it happened, if any.
    pub fn fork(&self) -> Option<&str> {
        self.fork.as_deref()
    }
}

/// The kinds of [`Event`]. Each is serialized under the name that its summary starts with.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event")]
#[non_exhaustive]
pub enum EventKind {
    /// `skills:discovered`: a session started.
    #[serde(rename = "skills:discovered")]
    #[non_exhaustive]
    SkillsDiscovered {
        /// The names of the runtime's skills, sorted.
        skills: Vec<String>,
    },
    /// `skill:loaded`: a skill came into use, and its hooks are armed.
    #[serde(rename = "skill:loaded")]
    #[non_exhaustive]
    SkillLoaded {
        /// Its name.
        skill: String,
        /// Whether `auto_load` did it.
        auto_loaded: bool,
    },
    /// `skill:unloaded`: the session or fork that loaded a skill ended.
    #[serde(rename = "skill:unloaded")]
    #[non_exhaustive]
    SkillUnloaded {
        /// Its name.
        skill: String,
    },
    /// `model:routed`: a model was chosen for a skill.
    #[serde(rename = "model:routed")]
    #[non_exhaustive]
    ModelRouted {
        /// Its name.
        skill: String,
        /// The model, and why. In JSON this is the keys `model`, `level`, `role` and `note`.
        #[serde(flatten)]
        route: Route,
    },
    /// `model:request`: a request goes out.
    #[serde(rename = "model:request")]
    #[non_exhaustive]
    ModelRequest {
        /// The model, as `provider/name`.
        model: String,
        /// The number of the request within its call, from 1.
        turn: u32,
    },
    /// `model:response`: the model answered.
    #[serde(rename = "model:response")]
    #[non_exhaustive]
    ModelResponse {
        /// What it said.
        text: String,
        /// Tokens read.
        input_tokens: u64,
        /// Tokens written.
        output_tokens: u64,
        /// The tokens read that came from the provider's cache.
        cached_tokens: u64,
    },
    /// `tool:called`: the model asked for a tool.
    #[serde(rename = "tool:called")]
    #[non_exhaustive]
    ToolCalled {
        /// The tool's name.
        tool: String,
        /// The call's id.
        id: String,
        /// The arguments; a string if they were not JSON.
        input: Value,
    },
    /// `tool:finished`: a tool call was answered or refused.
    #[serde(rename = "tool:finished")]
    #[non_exhaustive]
    ToolFinished {
        /// The tool's name.
        tool: String,
        /// The call's id.
        id: String,
        /// What the model gets.
        output: String,
        /// Whether it failed or was refused.
        is_error: bool,
    },
    /// `fork:started`: a child session began.
    #[serde(rename = "fork:started")]
    #[non_exhaustive]
    ForkStarted {
        /// The fork skill.
        skill: String,
    },
    /// `fork:finished`: a child session ended.
    #[serde(rename = "fork:finished")]
    #[non_exhaustive]
    ForkFinished {
        /// The fork skill.
        skill: String,
        /// Why it gave no answer, if it gave none: an error's message, or `cancelled`.
        error: Option<String>,
    },
    /// `hook:finished`: a hook ran, or could not start.
    #[serde(rename = "hook:finished")]
    #[non_exhaustive]
    HookFinished {
        /// The skill that it belongs to.
        skill: String,
        /// Its event, such as `PreToolUse`.
        hook: String,
        /// How the process ended.
        status: String,
        /// The reason, if it blocked.
        blocked: Option<String>,
        /// The reason, if it asked for the host's approval. Otherwise the JSON lacks this key.
        #[serde(skip_serializing_if = "Option::is_none")]
        asked: Option<String>,
    },
    /// `workspace:kept`: a session ended, and its temporary workspace stays because it holds files.
    #[serde(rename = "workspace:kept")]
    #[non_exhaustive]
    WorkspaceKept {
        /// The folder.
        path: String,
    },
    /// `files:left`: a session ended with files in its own `/tmp` or `HOME`.
    #[serde(rename = "files:left")]
    #[non_exhaustive]
    FilesLeft {
        /// Up to 20 of them, as in `/tmp/report.md` and `~/notes.md`.
        paths: Vec<String>,
        /// How many there are.
        count: usize,
        /// The folder in which `tmp` and `home` stay, unless they are deleted.
        kept_in: Option<String>,
    },
    /// `call:failed`: a call ended in an error.
    #[serde(rename = "call:failed")]
    #[non_exhaustive]
    CallFailed {
        /// The error's message.
        error: String,
    },
    /// `power:missing`: something failed for want of what the host could grant.
    #[serde(rename = "power:missing")]
    #[non_exhaustive]
    PowerMissing {
        /// What failed.
        problem: String,
        /// What would let it work.
        hint: Hint,
    },
    /// `warning`: something was skipped or has no effect.
    #[serde(rename = "warning")]
    #[non_exhaustive]
    Warning {
        /// What, and why.
        message: String,
    },
}

impl EventKind {
    /// Masks all that a user, a model or a process may have written.
    fn mask(&mut self, secrets: &Secrets) {
        let mask = |text: &str| secrets.mask(text).into_owned();
        let texts = match self {
            Self::ToolCalled { tool, input, .. } => {
                edit_strings(input, &mask);
                vec![tool]
            }
            Self::ToolFinished { tool, output, .. } => vec![tool, output],
            Self::HookFinished { blocked, asked, .. } => blocked.iter_mut().chain(asked).collect(),
            Self::FilesLeft { paths, .. } => Vec::from_iter(paths),
            Self::ForkFinished { error, .. } => Vec::from_iter(error),
            Self::PowerMissing {
                problem,
                hint: Hint::Tool(name) | Hint::Readable(name) | Hint::Writable(name),
            } => vec![problem, name],
            Self::ModelResponse { text, .. }
            | Self::CallFailed { error: text }
            | Self::PowerMissing { problem: text, .. }
            | Self::Warning { message: text } => vec![text],
            _ => Vec::new(),
        };
        texts.into_iter().for_each(|text| *text = mask(text));
    }
}

pub(crate) type Observer = Arc<dyn Fn(&Event) + Send + Sync>;

/// What goes to the reader of a streamed call.
pub(crate) enum Piece {
    Text(String),
    Event(Event),
}

/// Stamps events with their origin and hands them to the observer, to `tracing` and to a stream.
#[derive(Clone)]
pub(crate) struct Reporter {
    pub(crate) observer: Option<Observer>,
    /// Events are often logged, so they pass the masker for what is stored.
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) session: String,
    pub(crate) fork: Option<String>,
    /// To the latest streamed call. It closes when that stream is dropped.
    pub(crate) stream: Option<UnboundedSender<Piece>>,
}

impl Reporter {
    pub(crate) fn emit(&self, mut kind: EventKind) {
        kind.mask(&self.secrets);
        let since_epoch = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let event = Event {
            kind,
            session: self.session.clone(),
            fork: self.fork.clone(),
            time_ms: since_epoch.as_millis().try_into().unwrap_or(u64::MAX),
        };
        let (session, fork) = (event.session(), event.fork());
        match &event.kind {
            EventKind::Warning { message } => tracing::warn!(session, fork, warning = ?message),
            EventKind::PowerMissing { problem, hint } => {
                tracing::warn!(session, fork, warning = ?problem, %hint);
            }
            kind => tracing::debug!(session, fork, event = ?kind),
        }
        if let Some(observer) = &self.observer {
            observer(&event);
        }
        self.send(Piece::Event(event));
    }

    pub(crate) fn is_streamed(&self) -> bool {
        self.stream
            .as_ref()
            .is_some_and(|stream| !stream.is_closed())
    }

    pub(crate) fn text(&self, text: String) {
        if !text.is_empty() {
            self.send(Piece::Text(text));
        }
    }

    fn send(&self, piece: Piece) {
        if let Some(stream) = &self.stream {
            // It fails once the reader has gone, and then nobody misses it.
            let _ = stream.send(piece);
        }
    }

    pub(crate) fn warn(&self, message: String) {
        self.emit(EventKind::Warning { message });
    }

    pub(crate) fn lacks(&self, problem: String, hint: Hint) {
        self.emit(EventKind::PowerMissing { problem, hint });
    }

    /// The reporter of a fork that starts here.
    pub(crate) fn in_fork(&self, name: &str) -> Self {
        Self {
            fork: Some(name.to_owned()),
            ..self.clone()
        }
    }
}
