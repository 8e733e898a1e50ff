//! The model that records another, or stands in for it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use include_skill_format::places::paths::slashed;
use include_skill_runtime::model::{
    Model, ModelError, ModelErrorKind, ModelFuture, Request, Response, Usage,
};

use super::difference;
use super::essence::{self, Times};
use super::file::{self, Recording, Stored};
use super::format::{Entry, Exchange, FAILURES, Failure, Stop, Terms};
use super::scrub::{Rules, Scrubber};
use super::tape::{EXCHANGES, Tape};
use crate::error::{Error, ErrorKind};
use crate::text::for_terminal;

/// The variable that turns recording on in tests.
pub(crate) const RECORD_VARIABLE: &str = "INCLUDE_SKILL_RECORD";

/// The value of that variable, if it asks for recording.
pub(crate) fn requested() -> Option<String> {
    let value = std::env::var(RECORD_VARIABLE).ok();
    value.filter(|value| !matches!(&**value, "" | "0" | "false"))
}

/// A [`Model`] that saves what another answers, or answers from what was saved.
///
/// Clones share the recording: hand one to the runtime, and keep one to [`finish`](Self::finish).
/// A request is answered by the first unused exchange that equals it, so sessions may run at the
/// same time.
///
/// ```
/// use include_skill_eval::Recorder;
/// use include_skill_runtime::Runtime;
/// use include_skill_runtime::testing::{ScriptedModel, Turn};
///
/// async fn greet(model: Recorder) -> Result<String, Box<dyn std::error::Error>> {
///     let runtime = Runtime::builder().model("test/scripted").provider(model.clone()).build()?;
///     let reply = runtime.session().await?.prompt("Say hello.").await?;
///     model.finish()?;
///     Ok(reply.into_value())
/// }
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("greet.recording.json");
/// greet(Recorder::record(&path, ScriptedModel::new([Turn::text("Hello.")]))).await?;
///
/// assert_eq!(greet(Recorder::replay(&path)?).await?, "Hello.");
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Recorder {
    path: PathBuf,
    /// The model to record, or `None` in a replay.
    live: Option<Arc<dyn Model>>,
    state: Arc<Mutex<State>>,
}

struct State {
    rules: Rules,
    tape: Tape,
    /// What a replay compares of `tape`, from its first request on.
    essence: Tape,
    /// Which exchanges a replay has used.
    used: Vec<bool>,
    /// Whether the model and its unset options count as those that were recorded.
    assumes_model: bool,
    /// What the first request that was not recorded had changed.
    difference: Option<String>,
    /// The tools that this request lacked.
    lost_tools: Vec<String>,
    /// What the `<secret-N>` of the last answer stand for.
    credentials: Vec<String>,
}

impl Recorder {
    /// Records `model` if the variable `INCLUDE_SKILL_RECORD` is set, and otherwise replays.
    ///
    /// # Errors
    ///
    /// As [`replay`](Self::replay).
    pub fn new(path: impl AsRef<Path>, model: impl Model) -> Result<Self, Error> {
        match requested() {
            Some(_) => Ok(Self::record(path, model)),
            None => Self::replay(path)
                .inspect(|replay| replay.state().rules = Rules::new(Some(&model)))
                .map_err(|error| match error.kind() {
                    ErrorKind::Missing => Error::new(error.kind(), with_advice(error)),
                    _ => error,
                }),
        }
    }

    /// Passes each request to `model`. [`finish`](Self::finish) writes the file.
    pub fn record(path: impl AsRef<Path>, model: impl Model) -> Self {
        let rules = Rules::new(Some(&model));
        Self {
            path: path.as_ref().to_owned(),
            ..Self::live(Arc::new(model), rules)
        }
    }

    /// Answers from the file at `path`, and fails a request that is not in it.
    ///
    /// # Errors
    ///
    /// If the file is missing, damaged, or from a later release.
    pub fn replay(path: impl AsRef<Path>) -> Result<Self, Error> {
        let recording = file::load(path.as_ref())?;
        Ok(Self {
            path: path.as_ref().to_owned(),
            ..Self::of(recording.exchanges, Rules::new(None), false)
        })
    }

    /// Keeps `secret` out of the recording. The model's keys and the environment's always are, and so
    /// is what looks like a token or a private key.
    #[must_use]
    pub fn secret(self, secret: impl AsRef<str>) -> Self {
        self.state().rules.add_secret(secret.as_ref());
        self
    }

    /// Lets text that matches a regular expression, such as an id, differ from run to run.
    /// Times and durations in a tool's output always may.
    ///
    /// # Errors
    ///
    /// If the pattern is invalid.
    pub fn volatile(self, pattern: &str) -> Result<Self, Error> {
        self.state().rules.add_volatile(pattern)?;
        Ok(self)
    }

    /// Writes the recording, or checks that the replay made exactly the recorded requests.
    ///
    /// # Errors
    ///
    /// [`Stale`](ErrorKind::Stale) with what changed, or [`Io`](ErrorKind::Io).
    pub fn finish(&self) -> Result<(), Error> {
        let stale = |error: Error| {
            let message = format!("the recording {:?} is stale: {error}", slashed(&self.path));
            Error::new(ErrorKind::Stale, with_advice(for_terminal(&message)))
        };
        let tape = self.tape().map_err(stale)?;
        if self.live.is_none() {
            return Ok(());
        }
        let model = tape.first_terms().map(|terms| terms.model.clone());
        Stored::open(&self.path)?.save(&Recording::new(&model.unwrap_or_default(), tape))
    }

    pub(crate) fn live(model: Arc<dyn Model>, rules: Rules) -> Self {
        Self {
            live: Some(model),
            ..Self::of(Tape::default(), rules, false)
        }
    }

    pub(crate) fn of(tape: Tape, rules: Rules, assumes_model: bool) -> Self {
        let state = State {
            rules,
            used: vec![false; tape.0.len()],
            tape,
            assumes_model,
            difference: None,
            lost_tools: Vec::new(),
            credentials: Vec::new(),
            essence: Tape::default(),
        };
        Self {
            path: PathBuf::new(),
            live: None,
            state: Arc::new(Mutex::new(state)),
        }
    }

    /// What was recorded or replayed, unless the replay was stale.
    pub(crate) fn tape(&self) -> Result<Tape, Error> {
        let state = self.state();
        let unused = state.used.iter().filter(|used| !**used).count();
        let difference = match &state.difference {
            Some(difference) => difference.clone(),
            None if unused == 0 => return Ok(state.tape.clone()),
            None => {
                let recorded = state.used.len();
                let made = recorded - unused;
                format!("the run now ends after {made} of the {recorded} recorded requests")
            }
        };
        let mut error = Error::new(ErrorKind::Stale, difference);
        error.lost_tools.clone_from(&state.lost_tools);
        Err(error)
    }

    /// Whether a replay was asked for something that it does not hold.
    pub(crate) fn has_differed(&self) -> bool {
        self.state().difference.is_some()
    }

    pub(crate) fn credentials(&self) -> Vec<String> {
        self.state().credentials.clone()
    }

    /// Whether it is a replay with no answer left.
    pub(crate) fn is_used_up(&self) -> bool {
        self.live.is_none() && !self.state().used.contains(&false)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn record(&mut self, request: &Request, outcome: &Result<Response, ModelError>) {
        let mut scrubber = Scrubber::new(&self.rules);
        let (terms, mut messages) = scrubber.request(request);
        let response = outcome.as_ref().ok();
        messages.extend(response.map(|response| scrubber.answer(response)));
        self.credentials = scrubber.credentials;
        let usage = response.map(Response::usage).unwrap_or_default();
        let failure = |error: &ModelError| {
            let named = FAILURES.iter().find(|(_, kind)| *kind == error.kind());
            Failure {
                kind: named.map_or("rejected", |(name, _)| name).to_owned(),
                status: error.status(),
                slip: include_skill_model::is_slip(error),
            }
        };
        self.tape.push(Exchange {
            continues: None,
            request: Some(terms),
            messages,
            input_tokens: usage.input_tokens(),
            output_tokens: usage.output_tokens(),
            stop: response.and_then(|response| Stop::of(response.stop_reason())),
            error: outcome.as_ref().err().map(failure),
        });
    }

    fn replay(&mut self, request: &Request) -> Result<Response, ModelError> {
        let mut scrubber = Scrubber::new(&self.rules);
        let (terms, sent) = scrubber.request(request);
        let terms = essence::of_terms(&terms, &self.rules);
        let of_entry = |entry: &Entry| essence::of_entry(entry, &self.rules);
        let messages: Vec<_> = sent.iter().map(of_entry).collect();
        if self.essence.is_empty() {
            self.essence = self.tape.clone();
            for exchange in &mut self.essence.0 {
                let terms = exchange.request.as_ref();
                exchange.request = terms.map(|terms| essence::of_terms(terms, &self.rules));
                exchange.messages = exchange.messages.iter().map(of_entry).collect();
            }
        }
        let unused = || (0..self.used.len()).filter(|&index| !self.used[index]);
        let Some(index) = unused().find(|&index| self.holds(index, &terms, &messages)) else {
            let next = unused().next();
            let difference = next
                .and_then(|index| self.compare(index, &terms, &messages))
                .unwrap_or_else(|| "the run now makes a request that was not recorded".to_owned());
            let message = format!("the recording is stale: {}", for_terminal(&difference));
            if self.difference.is_none() {
                let recorded = next.and_then(|index| self.essence.terms(index));
                let lost = recorded.map(|recorded| difference::lost_tools(recorded, &terms));
                (self.difference, self.lost_tools) = (Some(difference), lost.unwrap_or_default());
            }
            return Err(ModelError::new(ModelErrorKind::Rejected, message));
        };
        self.used[index] = true;
        self.credentials.clone_from(&scrubber.credentials);
        let exchange = &self.tape.0[index];
        let times = Times::of(self.tape.sent(index).zip(sent.iter().rev()));
        match (&exchange.error, exchange.messages.last()) {
            (None, Some(Entry::Assistant { text, calls })) => Ok(scrubber
                .restore(text, calls, &format!("call_{}", index + 1), |text| {
                    times.update(text)
                })
                .with_usage(Usage::new(exchange.input_tokens, exchange.output_tokens))
                .with_stop_reason(exchange.stop.map(Stop::reason).unwrap_or_default())),
            (failure, _) => Err(replayed(failure.as_ref())),
        }
    }

    fn holds(&self, index: usize, terms: &Terms, messages: &[Entry]) -> bool {
        let mut recorded = self.essence.sent(index);
        let is_next = |now| (recorded.next()).is_some_and(|entry| difference::is_same(entry, now));
        messages.iter().rev().all(is_next)
            && recorded.next().is_none()
            && self.compare_terms(index, terms).is_none()
    }

    fn compare(&self, index: usize, terms: &Terms, messages: &[Entry]) -> Option<String> {
        let mut recorded: Vec<_> = self.essence.sent(index).collect();
        recorded.reverse();
        let of_messages = difference::of_messages(&recorded, messages);
        let all: Vec<_> = self
            .compare_terms(index, terms)
            .into_iter()
            .chain(of_messages)
            .collect();
        (!all.is_empty()).then(|| all.join("\n"))
    }

    fn compare_terms(&self, index: usize, now: &Terms) -> Option<String> {
        let recorded = self.essence.terms(index)?;
        let mut now = now.clone();
        if self.assumes_model {
            now.model.clone_from(&recorded.model);
            now.temperature = now.temperature.or(recorded.temperature);
            now.max_tokens = now.max_tokens.or(recorded.max_tokens);
        }
        difference::of_terms(recorded, &now)
    }
}

fn replayed(failure: Option<&Failure>) -> ModelError {
    let mut kinds = FAILURES.iter();
    let named = kinds.find(|(name, _)| failure.is_some_and(|failure| failure.kind == *name));
    let (name, kind) = named.unwrap_or(&("rejected", ModelErrorKind::Rejected));
    let error = ModelError::new(*kind, format!("the recorded request failed: {name}"));
    let error = include_skill_model::with_slip(error, failure.is_some_and(|failure| failure.slip));
    let status = failure.and_then(|failure| failure.status);
    status.into_iter().fold(error, ModelError::with_status)
}

fn with_advice(message: impl fmt::Display) -> String {
    format!("{message}\nto record it, run the test with {RECORD_VARIABLE}=1")
}

impl Model for Recorder {
    fn complete<'a>(&'a self, request: &'a Request) -> ModelFuture<'a> {
        Box::pin(async move {
            let Some(model) = &self.live else {
                return self.state().replay(request);
            };
            if self.state().tape.0.len() >= EXCHANGES {
                let message = "a recording holds at most 5,000 requests";
                return Err(ModelError::new(ModelErrorKind::Configuration, message));
            }
            let outcome = model.complete(request).await;
            self.state().record(request, &outcome);
            outcome
        })
    }

    fn is_configured(&self, provider: &str) -> bool {
        match &self.live {
            Some(model) => model.is_configured(provider),
            None => self.state().tape.uses_provider(provider),
        }
    }

    fn keys(&self) -> Vec<String> {
        self.live.iter().flat_map(Model::keys).collect()
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("path", &self.path)
            .field("is_recording", &self.live.is_some())
            .finish_non_exhaustive()
    }
}
