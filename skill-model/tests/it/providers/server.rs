//! A loopback HTTP server that plays a script in one provider's protocol.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use include_skill_model::Providers;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

use super::protocol::{Protocol, Turn};

pub(super) const KEY: &str = "sk-test-4711";

/// What the server does with one request.
#[derive(Clone)]
pub(super) enum Step {
    Answer(Turn),
    /// A status, extra header lines, and the error's message.
    Fail(u16, String, &'static str),
    /// A 200 with this content type and body.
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

#[derive(Clone)]
pub(super) struct Received {
    pub(super) head: String,
    pub(super) body: Value,
    pub(super) at: Instant,
}

impl Received {
    pub(super) fn is_streamed(&self) -> bool {
        self.body["stream"] == true || self.head.contains("alt=sse")
    }
}

pub(super) struct Server {
    protocol: Protocol,
    pub(super) url: String,
    received: Arc<Mutex<Vec<Received>>>,
    task: JoinHandle<()>,
}

impl Server {
    pub(super) async fn start(protocol: Protocol, steps: impl IntoIterator<Item = Step>) -> Self {
        Self::new(protocol, true, steps.into_iter().collect()).await
    }

    /// A server that does not look at what it is sent.
    pub(super) async fn at_any_path(steps: impl IntoIterator<Item = Step>) -> Self {
        Self::new(
            Protocol::ChatCompletions,
            false,
            steps.into_iter().collect(),
        )
        .await
    }

    async fn new(protocol: Protocol, is_strict: bool, steps: VecDeque<Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let received = Arc::default();
        let task = tokio::spawn(serve(
            listener,
            protocol,
            is_strict,
            steps,
            Arc::clone(&received),
        ));
        Self {
            protocol,
            url,
            received,
            task,
        }
    }

    pub(super) fn providers(&self) -> Providers {
        let provider = self.protocol.provider();
        Providers::new()
            .base_url(provider, &self.url)
            .api_key(provider, KEY)
    }

    pub(super) fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    /// The results of tool calls in the latest request, by the calls' ids.
    pub(super) fn results(&self) -> Vec<(String, String)> {
        self.protocol
            .results(&self.received().last().unwrap().body)
            .unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(
    listener: TcpListener,
    protocol: Protocol,
    is_strict: bool,
    mut steps: VecDeque<Step>,
    log: Arc<Mutex<Vec<Received>>>,
) {
    let mut stalled = Vec::new();
    loop {
        let mut stream = BufReader::new(listener.accept().await.unwrap().0);
        let request = read(&mut stream).await;
        log.lock().unwrap().push(request.clone());
        let error = |status, headers: &str, message: &str| {
            let body = json!({"type": "error", "error": {"type": "api_error", "message": message}});
            http(status, headers, "application/json", &body.to_string())
        };
        let checked = if is_strict {
            protocol.check(&request)
        } else {
            Ok(())
        };
        let step = checked.map(|()| match steps.pop_front() {
            Some(Step::Answer(turn)) if request.is_streamed() => {
                Some(Step::Events(protocol.events(&turn), Duration::ZERO))
            }
            step => step,
        });
        let reply = match step {
            Ok(Some(Step::Json(status, body))) => {
                http(status, "", "application/json", &body.to_string())
            }
            Ok(Some(Step::Events(events, pause))) => {
                send(
                    &mut stream,
                    200,
                    protocol.stream_type(),
                    events.iter(),
                    pause,
                )
                .await;
                continue;
            }
            Ok(Some(Step::Stuck(events))) => {
                send(
                    &mut stream,
                    200,
                    protocol.stream_type(),
                    events.iter(),
                    Duration::ZERO,
                )
                .await;
                stalled.push(stream);
                continue;
            }
            Ok(Some(Step::Endless(status, content_type, piece))) => {
                send(
                    &mut stream,
                    status,
                    content_type,
                    std::iter::repeat(&piece),
                    Duration::ZERO,
                )
                .await;
                continue;
            }
            Err(problem) => error(400, "", &problem),
            Ok(None) => error(404, "", "the script has run out"),
            Ok(Some(Step::Fail(status, headers, message))) => error(status, &headers, message),
            Ok(Some(Step::Raw(content_type, body))) => http(200, "", content_type, body),
            Ok(Some(Step::Answer(turn))) => http(
                200,
                "",
                "application/json",
                &protocol.body(&turn).to_string(),
            ),
            Ok(Some(Step::HangUp)) => {
                http(200, "", "application/json", r#"{"id": "rest"}"#).replace(r#"rest"}"#, "")
            }
            Ok(Some(Step::Stall)) => {
                stalled.push(stream);
                continue;
            }
        };
        stream.write_all(reply.as_bytes()).await.unwrap();
    }
}

/// Writes a body of no announced length, for as long as the client listens.
async fn send(
    stream: &mut BufReader<TcpStream>,
    status: u16,
    content_type: &str,
    pieces: impl Iterator<Item = &String>,
    pause: Duration,
) {
    let head = format!(
        "HTTP/1.1 {status} Scripted\r\ncontent-type: {content_type}\r\nconnection: close\r\n\r\n"
    );
    stream.write_all(head.as_bytes()).await.unwrap();
    for piece in pieces {
        if !pause.is_zero() {
            tokio::time::sleep(pause).await;
        }
        if stream.write_all(piece.as_bytes()).await.is_err() {
            return;
        }
    }
}

async fn read(stream: &mut BufReader<TcpStream>) -> Received {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        assert_ne!(stream.read_line(&mut head).await.unwrap(), 0);
    }
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "))
        .unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    stream.read_exact(&mut body).await.unwrap();
    Received {
        head,
        body: serde_json::from_slice(&body).unwrap(),
        at: Instant::now(),
    }
}

fn http(status: u16, headers: &str, content_type: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {status} Scripted\r\n{headers}content-type: {content_type}\r\n\
         content-length: {length}\r\nconnection: close\r\n\r\n{body}"
    )
}
