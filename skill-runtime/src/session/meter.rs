//! Counts what a call has spent.

use std::time::Duration;

use tokio::time::Instant;

use crate::error::{Error, ErrorKind, Hint};
use crate::limits::Limits;
use crate::model::Usage;

/// One for each call, shared with its forks.
pub(super) struct Meter {
    limits: Limits,
    started: Instant,
    turns: u32,
    pub(super) usage: Usage,
}

impl Meter {
    pub(super) fn start(limits: Limits) -> Self {
        Self {
            limits,
            started: Instant::now(),
            turns: 0,
            usage: Usage::default(),
        }
    }

    /// Counts a turn and returns its number, if the limits leave room for one.
    pub(super) fn begin_turn(&mut self) -> Result<u32, Error> {
        let Limits { turns, tokens, .. } = self.limits;
        if self.time_left().is_zero() {
            return Err(self.out_of_time());
        }
        if self.turns >= turns {
            return Err(reached(&format!("{turns} turns"), Hint::Turns));
        }
        if self.usage.total_tokens() >= tokens {
            return Err(reached(&format!("{tokens} tokens"), Hint::Tokens));
        }
        self.turns += 1;
        Ok(self.turns)
    }

    pub(super) fn time_left(&self) -> Duration {
        self.limits.time.saturating_sub(self.started.elapsed())
    }

    pub(super) fn out_of_time(&self) -> Error {
        reached(&format!("{:?}", self.limits.time), Hint::Time)
    }
}

fn reached(limit: &str, hint: Hint) -> Error {
    let message = format!("the call reached its limit of {limit}");
    Error::new(ErrorKind::Limit, message).with_hint(hint)
}
