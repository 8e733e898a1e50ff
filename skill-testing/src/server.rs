//! An HTTP server on the loopback, which takes JSON and lets the test write each byte of the reply.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::Value;

/// Serves one request at a time, until it is dropped.
pub struct Server {
    address: SocketAddr,
    url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

/// A request, as it arrived.
#[derive(Clone)]
pub struct Received {
    /// The request line and the headers.
    pub head: String,
    /// The body.
    pub body: Value,
    /// When it had been read.
    pub at: Instant,
}

/// A request and its connection. The reply ends when this is dropped.
pub struct Exchange {
    /// What the client sent.
    pub request: Received,
    stream: TcpStream,
}

/// What a dropped server sends to itself, since nothing else ends an `accept`.
const STOP: &str = "STOP\r\n\r\n";

impl Server {
    /// Hands each request to `answer`, on a thread of its own.
    pub fn start(mut answer: impl FnMut(Exchange) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let received = Arc::<Mutex<Vec<_>>>::default();
        let log = Arc::clone(&received);
        std::thread::spawn(move || {
            for stream in listener.incoming().map(Result::unwrap) {
                match read(&stream) {
                    Some(request) if request.head == STOP => return,
                    Some(request) => {
                        log.lock().unwrap().push(request.clone());
                        answer(Exchange { request, stream });
                    }
                    None => {}
                }
            }
        });
        Self {
            address,
            url: format!("http://{address}/v1"),
            received,
        }
    }

    /// The base URL.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The requests so far.
    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = TcpStream::connect(self.address).and_then(|mut own| own.write_all(STOP.as_bytes()));
    }
}

impl Exchange {
    /// Sends the status and `headers`, each of which ends in CRLF. The body is then written to this.
    pub fn begin(&mut self, status: u16, headers: &str) -> io::Result<()> {
        let head = format!("HTTP/1.1 {status} Scripted\r\n{headers}connection: close\r\n\r\n");
        self.write_all(head.as_bytes())
    }

    /// Sends a whole reply of JSON, unless the client has left.
    pub fn json(mut self, status: u16, headers: &str, body: &Value) {
        let headers = format!("{headers}content-type: application/json\r\n");
        let begun = self.begin(status, &headers);
        let _ = begun.and_then(|()| self.write_all(body.to_string().as_bytes()));
    }
}

impl Write for Exchange {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// `None` if the client left halfway, as one that a test kills may.
fn read(stream: &TcpStream) -> Option<Received> {
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") {
        stream.read_line(&mut head).ok().filter(|&size| size > 0)?;
    }
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    stream.read_exact(&mut body).ok()?;
    Some(Received {
        head,
        body: serde_json::from_slice(&body).unwrap_or_default(),
        at: Instant::now(),
    })
}
