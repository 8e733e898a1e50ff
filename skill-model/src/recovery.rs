//! Failures that a change to the conversation may get past.
//!
//! A recording keeps no error's message, so nothing here may depend on one.

use std::mem::{replace, take};

use crate::error::{ModelError, ModelErrorKind, is_slip};
use crate::message::{Message, replace_output};

/// How many slips in a row get another turn.
const SLIPS: u32 = 2;

const SLIPPED: &str = "Your last reply was discarded: it was malformed, or did not fit the tools \
                       and schemas that you were given. Try again, and keep to them.";

const NO_IMAGE: &str = "[An image was left out here, because you cannot be shown it.]";

/// What has been tried since the model last answered.
#[derive(Debug, Default)]
pub struct Recovery {
    slips: u32,
    /// The messages whose images were left out, with their places.
    pictured: Vec<(usize, Message)>,
}

impl Recovery {
    /// Changes `history` so that the next request may escape `error`, and says how, for a warning.
    ///
    /// If nothing is left to try, it takes its changes back, since they did not help.
    pub fn mend(&mut self, error: &ModelError, history: &mut Vec<Message>) -> Option<String> {
        if is_slip(error) && self.slips < SLIPS {
            history.extend((self.slips == 0).then(|| Message::User(SLIPPED.to_owned())));
            self.slips += 1;
            return Some(format!("{error}; asking the model to try again"));
        }
        // Providers have no common code or words for an image that they refuse, so this finds out.
        if error.kind() == ModelErrorKind::Rejected && self.pictured.is_empty() {
            self.pictured = leave_out_images(history);
            if !self.pictured.is_empty() {
                return Some(format!("{error}; asking again without images"));
            }
        }
        let Self { slips, pictured } = take(self);
        for (place, message) in pictured {
            history[place] = message;
        }
        history.truncate(history.len() - usize::from(slips > 0));
        None
    }

    /// Lets the changes stand, now that the model has answered.
    pub fn answered(&mut self) {
        *self = Self::default();
    }
}

/// Takes out the images that came since the model's last turn. If there are none, it takes the
/// earlier ones, which another model may have seen. It returns the messages as they were.
fn leave_out_images(history: &mut [Message]) -> Vec<(usize, Message)> {
    let is_turn = |message: &Message| matches!(message, Message::Assistant(_));
    let news = history.iter().rposition(is_turn).map_or(0, |turn| turn + 1);
    let is_users = |message: &Message| matches!(message, Message::Image(_));
    // To answer a question without its picture would mislead. It fails, and leaves the history.
    if history[news..].iter().any(is_users) {
        return Vec::new();
    }
    let has_news = history[news..]
        .iter()
        .any(|new| without_images(new).is_some());
    let suspects = history.iter_mut().enumerate();
    suspects
        .skip(if has_news { news } else { 0 })
        .filter_map(|(place, message)| {
            let plain = without_images(message)?;
            Some((place, replace(message, plain)))
        })
        .collect()
}

fn without_images(message: &Message) -> Option<Message> {
    match message {
        Message::Image(_) => Some(Message::User(NO_IMAGE.to_owned())),
        Message::Tool(result) if !result.images().is_empty() => {
            let mut plain = result.clone();
            replace_output(&mut plain, &format!("{}\n{NO_IMAGE}", result.content()));
            Some(Message::Tool(plain))
        }
        _ => None,
    }
}
