//! A script, played in one provider's protocol.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::time::Duration;

use include_skill_model::Providers;
use include_skill_testing::{Exchange, Received};
use serde_json::{Value, json};

use super::protocol::{Protocol, Turn, is_streamed};

pub(super) const KEY: &str = "sk-test-4711";

/// What the server does with one request.
#[derive(Clone)]
pub(super) enum Step {
    Answer(Turn),
    /// A status, extra header lines, and the error's message.
    Fail(u16, String, &'static str),
    /// A 200 with this content type, unless that is empty, and this body.
    Raw(&'static str, &'static str),
    /// A status and its body.
    Json(u16, Value),
    /// A stream of these events, with a pause before each.
    Events(Vec<String>, Duration),
    /// These events, and then silence.
    Stuck(Vec<String>),
    /// A status, a content type, and a piece of the body that repeats until the client leaves.
    Endless(u16, &'static str, String),
    Stall,
    /// Closes the connection halfway through a body.
    HangUp,
}

impl Step {
    pub(super) fn status(status: u16) -> Self {
        Self::Fail(status, "retry-after: 0\r\n".into(), "scripted failure")
    }
}

impl From<Turn> for Step {
    fn from(turn: Turn) -> Self {
        Self::Answer(turn)
    }
}

pub(super) struct Server {
    protocol: Protocol,
    pub(super) url: String,
    http: include_skill_testing::Server,
}

impl Server {
    pub(super) fn start(protocol: Protocol, steps: impl IntoIterator<Item = Step>) -> Self {
        Self::new(protocol, true, steps.into_iter().collect())
    }

    /// A server that does not look at what it is sent.
    pub(super) fn at_any_path(steps: impl IntoIterator<Item = Step>) -> Self {
        Self::new(
            Protocol::ChatCompletions,
            false,
            steps.into_iter().collect(),
        )
    }

    fn new(protocol: Protocol, is_strict: bool, mut steps: VecDeque<Step>) -> Self {
        let mut stalled = Vec::new();
        let http = include_skill_testing::Server::start(move |exchange| {
            let step = match is_strict.then(|| protocol.check(&exchange.request)) {
                Some(Err(problem)) => Step::Json(400, error(&problem)),
                _ => steps
                    .pop_front()
                    .unwrap_or_else(|| Step::Json(404, error("the script has run out"))),
            };
            // It fails when the client leaves, as it should from an endless reply.
            let _ = play(step, protocol, exchange, &mut stalled);
        });
        Self {
            protocol,
            url: http.url().to_owned(),
            http,
        }
    }

    pub(super) fn providers(&self) -> Providers {
        let provider = self.protocol.provider();
        Providers::new()
            .base_url(provider, &self.url)
            .api_key(provider, KEY)
    }

    pub(super) fn received(&self) -> Vec<Received> {
        self.http.received()
    }

    /// The results of tool calls in the latest request, by the calls' ids.
    pub(super) fn results(&self) -> Vec<(String, String)> {
        self.protocol
            .results(&self.received().last().unwrap().body)
            .unwrap()
    }
}

fn error(message: &str) -> Value {
    json!({"type": "error", "error": {"type": "api_error", "message": message}})
}

fn play(
    step: Step,
    protocol: Protocol,
    mut exchange: Exchange,
    stalled: &mut Vec<Exchange>,
) -> io::Result<()> {
    let of_type = |content_type: &str| match content_type {
        "" => String::new(),
        _ => format!("content-type: {content_type}\r\n"),
    };
    match step {
        Step::Answer(turn) if is_streamed(&exchange.request) => {
            let events = Step::Events(protocol.events(&turn), Duration::ZERO);
            play(events, protocol, exchange, stalled)?;
        }
        Step::Answer(turn) => exchange.json(200, "", &protocol.body(&turn)),
        Step::Fail(status, headers, message) => exchange.json(status, &headers, &error(message)),
        Step::Json(status, body) => exchange.json(status, "", &body),
        Step::Raw(content_type, body) => {
            exchange.begin(200, &of_type(content_type))?;
            exchange.write_all(body.as_bytes())?;
        }
        Step::Events(events, pause) => {
            exchange.begin(200, &of_type(protocol.stream_type()))?;
            for event in events {
                std::thread::sleep(pause);
                exchange.write_all(event.as_bytes())?;
            }
        }
        Step::Stuck(events) => {
            exchange.begin(200, &of_type(protocol.stream_type()))?;
            exchange.write_all(events.concat().as_bytes())?;
            stalled.push(exchange);
        }
        Step::Endless(status, content_type, piece) => {
            exchange.begin(status, &of_type(content_type))?;
            loop {
                exchange.write_all(piece.as_bytes())?;
            }
        }
        Step::Stall => stalled.push(exchange),
        Step::HangUp => {
            exchange.begin(200, "content-length: 14\r\n")?;
            exchange.write_all(br#"{"id": ""#)?;
        }
    }
    Ok(())
}
