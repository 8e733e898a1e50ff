//! A list of exchanges, each of which may continue an earlier one.

use std::iter;

use include_skill_runtime::ResultMode;
use include_skill_runtime::model::Usage;
use serde::{Deserialize, Serialize};

use super::essence;
use super::format::{Call, Choice, Entry, Exchange, FAILURES, Stop, Terms};
use super::tools::SUBMIT;

/// The most requests in one recording.
pub(super) const EXCHANGES: usize = 5000;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Tape(pub(super) Vec<Exchange>);

impl Tape {
    /// A whole conversation as one exchange, which is all that an agent shows of its requests.
    pub(crate) fn whole(model: &str, mut messages: Vec<Entry>, usage: Usage) -> Self {
        if !matches!(messages.last(), Some(Entry::Assistant { .. })) {
            let (text, calls) = Default::default();
            messages.push(Entry::Assistant { text, calls });
        }
        Self(vec![Exchange {
            continues: None,
            request: Some(Terms {
                model: model.to_owned(),
                ..Terms::default()
            }),
            messages,
            input_tokens: usage.input_tokens(),
            output_tokens: usage.output_tokens(),
            stop: None,
            error: None,
        }])
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Says what the other methods rely on and a stored tape lacks, if anything.
    pub(super) fn check(&self) -> Result<(), String> {
        if self.0.len() > EXCHANGES {
            return Err("it has more than 5,000 exchanges, which is the limit".to_owned());
        }
        for (index, exchange) in self.0.iter().enumerate() {
            let is_answered = matches!(exchange.messages.last(), Some(Entry::Assistant { .. }));
            let fault = match &exchange.error {
                _ if index == 0 && exchange.request.is_none() => "has no `request`",
                _ if exchange.continues >= Some(index) => "continues one that is not before it",
                None if !is_answered => "ends with no answer",
                Some(error) if !FAILURES.iter().any(|(kind, _)| *kind == error.kind) => {
                    "has an unknown kind of error"
                }
                _ => continue,
            };
            return Err(format!("exchange {index} {fault}"));
        }
        Ok(())
    }

    pub(super) fn terms(&self, index: usize) -> Option<&Terms> {
        let so_far = self.0.get(..=index)?.iter();
        so_far.rev().find_map(|exchange| exchange.request.as_ref())
    }

    pub(crate) fn first_terms(&self) -> Option<&Terms> {
        self.terms(0)
    }

    /// The skills that the model could choose from at the start.
    pub(crate) fn catalog(&self) -> impl Iterator<Item = &str> {
        let first = self.first_terms().into_iter();
        first.flat_map(|terms| essence::catalog(&terms.system))
    }

    pub(super) fn starts_as(&self, other: &Self) -> bool {
        !self.is_empty()
            && self.first_terms() == other.first_terms()
            && self.sent(0).eq(other.sent(0))
    }

    /// The model's last words, or the result that it handed in.
    pub(crate) fn answer(&self) -> Option<String> {
        let last = self.0.last().filter(|last| last.stop.is_none())?;
        let Entry::Assistant { text, calls } = last.messages.last()? else {
            return None;
        };
        let result = calls.iter().find(|call| call.name == SUBMIT);
        let result = result.map(|call| call.arguments.to_string());
        result.or_else(|| calls.is_empty().then(|| text.clone()))
    }

    /// The conversation up to the end of an exchange, from its last message to its first.
    fn backwards(&self, index: usize) -> impl Iterator<Item = &Entry> {
        iter::successors(self.0.get(index), |exchange| {
            self.0.get(exchange.continues?)
        })
        .flat_map(|exchange| exchange.messages.iter().rev())
    }

    /// The messages that an exchange sent, from the last to the first.
    pub(super) fn sent(&self, index: usize) -> impl Iterator<Item = &Entry> {
        let answers = usize::from(self.0[index].error.is_none());
        self.backwards(index).skip(answers)
    }

    /// Adds an exchange that has its terms and its whole conversation, and drops what it repeats.
    pub(super) fn push(&mut self, mut exchange: Exchange) {
        let last = self.0.len().checked_sub(1);
        if last.and_then(|last| self.terms(last)) == exchange.request.as_ref() {
            exchange.request = None;
        }
        let earlier = (0..self.0.len()).rev().find_map(|index| {
            let length = self.backwards(index).count();
            let start = exchange.messages.get(..length)?;
            let is_start =
                length < exchange.messages.len() && self.backwards(index).eq(start.iter().rev());
            is_start.then_some((index, length))
        });
        if let Some((index, length)) = earlier {
            exchange.continues = Some(index);
            exchange.messages.drain(..length);
        }
        self.0.push(exchange);
    }

    /// Every message once, in the order of time.
    pub(crate) fn transcript(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().flat_map(|exchange| &exchange.messages)
    }

    /// Every tool call, those of forks too.
    pub(crate) fn calls(&self) -> impl Iterator<Item = &Call> {
        self.transcript().flat_map(|entry| match entry {
            Entry::Assistant { calls, .. } => calls.as_slice(),
            _ => &[],
        })
    }

    pub(crate) fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        for exchange in &self.0 {
            usage += Usage::new(exchange.input_tokens, exchange.output_tokens);
        }
        usage
    }

    /// Whether a token limit cut off the last answer before it said anything.
    pub(crate) fn ends_cut_off(&self) -> bool {
        self.0.last().is_some_and(|exchange| {
            matches!(exchange.stop, Some(Stop::Truncated))
                && matches!(
                    exchange.messages.last(),
                    Some(Entry::Assistant { text, calls }) if text.is_empty() && calls.is_empty()
                )
        })
    }

    /// How the first request asked for a typed result.
    pub(crate) fn result_mode(&self) -> ResultMode {
        match self.first_terms() {
            Some(terms) if terms.output_schema.is_some() => ResultMode::Native,
            Some(terms) if terms.tool_choice == Some(Choice::Required) => ResultMode::Forced,
            _ => ResultMode::Tool,
        }
    }

    pub(super) fn uses_provider(&self, provider: &str) -> bool {
        let mut all = self.0.iter().flat_map(|exchange| &exchange.request);
        all.any(|terms| terms.model.split('/').next() == Some(provider))
    }
}
