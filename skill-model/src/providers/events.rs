//! Cuts a stream of bytes into JSON events, in linear time and bounded memory.

use std::mem::take;

use serde_json::Value;

use super::failure::Failure;

/// The size of the largest reply, and of the largest event in a stream.
pub(super) const LARGEST_REPLY: usize = 16 << 20;

/// The one event that is not JSON. It ends a stream, and is passed on as a string.
pub(super) const DONE: &str = "[DONE]";

/// Whether a body that starts so is made of server-sent events.
pub(super) fn are_server_sent(start: &[u8]) -> bool {
    let fields = ["data:", "event:", "id:", "retry:", ":"];
    let start = start.trim_ascii_start();
    fields
        .iter()
        .any(|field| start.starts_with(field.as_bytes()))
}

#[derive(Default)]
pub(super) struct Events {
    is_server_sent: bool,
    /// The line that has not ended yet.
    line: Vec<u8>,
    /// The data of the event that has not ended yet.
    data: Vec<u8>,
    have_ended: bool,
}

impl Events {
    pub(super) fn server_sent() -> Self {
        Self {
            is_server_sent: true,
            ..Self::default()
        }
    }

    pub(super) fn one_a_line() -> Self {
        Self::default()
    }

    pub(super) fn have_ended(&self) -> bool {
        self.have_ended
    }

    /// The events that `bytes` complete.
    pub(super) fn push(&mut self, bytes: &[u8]) -> Vec<Result<Value, Failure>> {
        let mut events = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if self.line.len() + self.data.len() > LARGEST_REPLY {
                events.push(Err(Failure::too_large(LARGEST_REPLY)));
                break;
            }
            if piece.ends_with(b"\n") {
                events.extend(self.end_line());
            }
        }
        events
    }

    /// The last event, if only its line break is missing.
    pub(super) fn end(&mut self) -> Vec<Result<Value, Failure>> {
        self.have_ended = true;
        self.push(b"\n\n")
    }

    fn end_line(&mut self) -> Option<Result<Value, Failure>> {
        let line = take(&mut self.line);
        let data = if !self.is_server_sent {
            line
        } else if line.trim_ascii().is_empty() {
            take(&mut self.data)
        } else {
            // The other fields, and comments, say nothing that the data does not.
            self.data.extend_from_slice(line.strip_prefix(b"data:")?);
            return None;
        };
        match data.trim_ascii() {
            b"" => None,
            done if done == DONE.as_bytes() => {
                self.have_ended = true;
                Some(Ok(DONE.into()))
            }
            json => match serde_json::from_slice(json) {
                // Half an event at the very end is a cut, which is worth another try.
                Err(error) if self.have_ended && error.is_eof() => None,
                event => Some(event.map_err(|error| Failure::not_json("in a stream", error))),
            },
        }
    }
}
