//! A saved session as JSON. This is stored data: `docs/sessions.md` shows it, and every later
//! release must read what this one writes.

use std::collections::BTreeMap;
use std::ops::Range;

use include_skill_core::{Hook, Skill};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::error::{Error, ErrorKind, Hint};
use crate::model::Message;
use crate::session::Session;

pub(super) const FORMAT: &str = "include-skill-session";
pub(super) const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Saved {
    pub(super) format: String,
    pub(super) version: u64,
    pub(super) id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) note: Option<Value>,
    pub(super) skills: Vec<SavedSkill>,
    pub(super) active: Vec<SavedActivation>,
    /// What `SessionStart` hooks added to the system prompt at the first start.
    pub(super) context: Vec<String>,
    /// Why a hook ended a loop of the host's own, until `take_halt`.
    pub(super) halt: Option<String>,
    /// The messages that opened a call which the provider broke off.
    pub(super) interrupted: Option<Range<usize>>,
    /// The history. `${SKILL_DIR:NAME}` stands for a skill's temporary folder.
    pub(super) messages: Vec<Message>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedSkill {
    pub(super) name: String,
    pub(super) digest: String,
    /// Those that are armed or spent.
    pub(super) hooks: Vec<SavedHook>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedHook {
    pub(super) event: String,
    pub(super) digest: String,
    pub(super) armed: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedActivation {
    pub(super) skill: String,
    pub(super) text: String,
    pub(super) arguments: BTreeMap<String, Value>,
    /// The index of the message with which its instructions came.
    pub(super) message: usize,
}

/// What every version starts with.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

impl Saved {
    pub(super) fn write(&self) -> Result<String, Error> {
        let json = serde_json::to_string(self).map_err(|error| {
            Error::caused(ErrorKind::SavedSession, "cannot save the session", error)
        })?;
        check_size(&json).map_err(|error| error.with_hint(Hint::DropTurns))?;
        Ok(json)
    }

    pub(super) fn read(json: &str) -> Result<Self, Error> {
        check_size(json)?;
        let json = json.trim_start_matches('\u{feff}');
        let unreadable = |error| Error::caused(ErrorKind::SavedSession, DAMAGED, error);
        let Header { format, version } = serde_json::from_str(json).map_err(unreadable)?;
        if format != FORMAT || version == 0 {
            return Err(damaged("its `format` or `version` is not a session's"));
        }
        if version > VERSION {
            let message = format!(
                "the session was saved by a newer release, in version {version} of the format; \
                 this release reads up to version {VERSION}"
            );
            return Err(Error::new(ErrorKind::SavedSession, message));
        }
        let saved: Self = serde_json::from_str(json).map_err(unreadable)?;
        saved.check().map_err(damaged)?;
        Ok(saved)
    }

    fn check(&self) -> Result<(), &'static str> {
        // Hooks read the id, and may well put it in a path.
        let is_plain = self
            .id
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_plain || !(1..=64).contains(&self.id.len()) {
            return Err("its `id` is not 1 to 64 letters, digits, `-` and `_`");
        }
        if let Some(question) = &self.interrupted {
            let messages = self.messages.get(question.clone());
            if !matches!(
                messages,
                Some([Message::User(_)] | [Message::Image(_), .., Message::User(_)])
            ) {
                return Err("`interrupted` is not the place of a user's message");
            }
        }
        if self
            .active
            .iter()
            .any(|active| active.message >= self.messages.len().max(1))
        {
            return Err("an active skill names a message that is not there");
        }
        let mut open = [].iter();
        for message in &self.messages {
            match (message, open.next()) {
                (Message::Assistant(turn), None) => open = turn.tool_calls().iter(),
                (Message::User(_) | Message::Image(_), None) => {}
                (Message::Tool(result), Some(call)) if result.call_id() == call.id() => {}
                _ => return Err(UNPAIRED),
            }
        }
        open.next().map_or(Ok(()), |_| Err(UNPAIRED))
    }
}

const DAMAGED: &str = "the saved session is damaged";
const UNPAIRED: &str = "its tool calls and results do not pair up";

pub(super) fn damaged(why: &str) -> Error {
    Error::new(ErrorKind::SavedSession, format!("{DAMAGED}: {why}"))
}

fn check_size(json: &str) -> Result<(), Error> {
    if json.len() <= Session::MAX_SAVED_BYTES {
        return Ok(());
    }
    let limit = Session::MAX_SAVED_BYTES >> 20;
    let message = format!("the session is larger than the limit of {limit} MiB");
    Err(Error::new(ErrorKind::SavedSession, message))
}

/// Stands for all of a skill's files.
pub(super) fn skill_digest(skill: &Skill) -> String {
    let files = skill.resources().iter();
    let files = files.flat_map(|file| [file.path().as_bytes(), file.bytes()]);
    digest([skill.source().as_bytes()].into_iter().chain(files))
}

/// Stands for when a hook runs and what it runs.
pub(super) fn hook_digest(hook: &Hook<'_>) -> String {
    let when = (
        hook.event(),
        hook.matcher(),
        hook.condition(),
        hook.runs_once(),
    );
    digest([json!([when, hook.command(), hook.args()])
        .to_string()
        .as_bytes()])
}

/// The SHA-256 of the parts, each after its length as eight little-endian bytes.
fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
