//! As much of HTTP/1.1 as a browser needs, with a bound on every size, wait and count.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use warplab_exercises::Error;

const MAX_CONNECTIONS: usize = 64;
/// Room for a deep zoom's coordinates, or a long painting.
const MAX_HEAD: usize = 128 << 10;
const MAX_HEADERS: usize = 64;
/// The time for a request's head to arrive, and for a body to pass either way.
const HEAD_TIME: Duration = Duration::from_secs(20);
const BODY_TIME: Duration = Duration::from_secs(120);
/// Closing with unread bytes resets the connection, which can lose the response. They are read for this long first.
const LINGER: Duration = Duration::from_secs(1);

const POLICY: &str = "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'\r\n\
    X-Content-Type-Options: nosniff\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n\
    Cache-Control: no-store\r\n";

pub struct Response {
    pub status: u16,
    pub media_type: &'static str,
    pub body: Cow<'static, [u8]>,
}

impl Response {
    pub fn ok(media_type: &'static str, body: impl Into<Cow<'static, [u8]>>) -> Self {
        Self { status: 200, media_type, body: body.into() }
    }

    pub fn json(value: &serde_json::Value) -> Self {
        Self::ok("application/json", value.to_string().into_bytes())
    }

    pub fn refusal(status: u16, message: impl Into<String>) -> Self {
        Self { status, media_type: "text/plain; charset=utf-8", body: message.into().into_bytes().into() }
    }
}

impl From<Error> for Response {
    fn from(error: Error) -> Self {
        match error {
            Error::Input { .. } | Error::Parameter(_) => Self::refusal(400, error.to_string()),
            Error::Cancelled => Self::refusal(409, "a newer request took this one's place"),
            _ => Self::refusal(500, error.to_string()),
        }
    }
}

pub struct Request<'a> {
    pub method: String,
    pub target: String,
    headers: Vec<(String, String)>,
    /// The bytes of the body that are still to be read.
    unread: u64,
    connection: &'a mut Connection,
}

impl Request<'_> {
    /// Every value of a header.
    pub fn header<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.headers.iter().filter(move |header| header.0.eq_ignore_ascii_case(name)).map(|header| header.1.as_str())
    }

    pub fn body_length(&self) -> u64 {
        self.unread
    }

    /// Reads the body. Look at its length first.
    pub fn body(&mut self) -> Result<Vec<u8>, Response> {
        let (deadline, length) = (Instant::now() + BODY_TIME, self.unread as usize);
        while self.connection.received.len() < length {
            self.connection.receive(deadline).map_err(|_| Response::refusal(400, "the upload was cut off"))?;
        }
        self.unread = 0;
        let rest = self.connection.received.split_off(length);
        Ok(std::mem::replace(&mut self.connection.received, rest))
    }

    /// Whether the client has hung up.
    pub fn is_abandoned(&self) -> bool {
        let stream = &self.connection.stream;
        let peeked = stream.set_nonblocking(true).and_then(|()| stream.peek(&mut [0]));
        let is_open = peeked.map_or_else(|error| error.kind() == ErrorKind::WouldBlock, |count| count > 0);
        stream.set_nonblocking(false).is_err() || !is_open
    }
}

type Handler<'a> = &'a (dyn Fn(&mut Request) -> Response + Sync);

/// Gives each connection a thread, for ever.
pub fn listen(listener: &TcpListener, handler: Handler) {
    /// A connection's place among those allowed.
    struct Place<'a>(&'a AtomicUsize);
    impl Drop for Place<'_> {
        fn drop(&mut self) {
            self.0.fetch_sub(1, Ordering::Relaxed);
        }
    }

    let open = AtomicUsize::new(0);
    thread::scope(|scope| {
        for stream in listener.incoming() {
            let Ok(stream) = stream else {
                // With no file descriptor to spare, the next attempt would fail at once too.
                thread::sleep(Duration::from_millis(100));
                continue;
            };
            let mut connection = Connection { stream, received: Vec::new() };
            let (others, place) = (open.fetch_add(1, Ordering::Relaxed), Place(&open));
            if others >= MAX_CONNECTIONS {
                let message = format!("there are {MAX_CONNECTIONS} connections already; close some tabs");
                connection.close_with(&Response::refusal(503, message), Duration::from_millis(20));
                continue;
            }
            // If there is no thread to be had, the connection is dropped.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                let _place = place;
                connection.converse(handler);
            });
        }
    });
}

struct Connection {
    stream: TcpStream,
    /// What has arrived and is not yet part of a request.
    received: Vec<u8>,
}

impl Connection {
    fn converse(&mut self, handler: Handler) {
        // Without this, the end of a response can wait 40 ms for an acknowledgement.
        let _ = self.stream.set_nodelay(true);
        loop {
            let (response, goes_on) = match self.request() {
                Ok(Some(mut request)) => {
                    let response = handler(&mut request);
                    let closes = request.header("connection").any(|value| value.eq_ignore_ascii_case("close"));
                    // A response to HEAD has no body, so its reader would take ours for the next response.
                    (response, request.unread == 0 && !closes && request.method != "HEAD")
                }
                Ok(None) => return,
                Err(refusal) => (refusal, false),
            };
            if !goes_on {
                return self.close_with(&response, LINGER);
            } else if self.send(&response, "keep-alive").is_err() {
                return;
            }
        }
    }

    /// The next request's head, or none if the client has left or fallen silent.
    fn request(&mut self) -> Result<Option<Request<'_>>, Response> {
        let deadline = Instant::now() + HEAD_TIME;
        loop {
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut head = httparse::Request::new(&mut headers);
            let parsed = head.parse(&self.received[..self.received.len().min(MAX_HEAD)]);
            match parsed.map_err(|error| Response::refusal(400, format!("this is no HTTP request: {error}")))? {
                httparse::Status::Complete(length) => {
                    let text = |it: &httparse::Header| (it.name.into(), String::from_utf8_lossy(it.value).into());
                    let headers = head.headers.iter().map(text).collect();
                    let [method, target] = [head.method, head.path].map(|part| part.unwrap_or_default().to_owned());
                    self.received.drain(..length);
                    let mut request = Request { method, target, headers, unread: 0, connection: self };
                    request.unread = promised_length(&request)?;
                    return Ok(Some(request));
                }
                _ if self.received.len() >= MAX_HEAD => {
                    return Err(Response::refusal(431, format!("the request passes {} KiB", MAX_HEAD >> 10)));
                }
                _ if self.receive(deadline).is_err() => return Ok(None),
                _ => {}
            }
        }
    }

    /// Waits for at least one more byte.
    fn receive(&mut self, deadline: Instant) -> io::Result<()> {
        let mut buffer = [0; 16 << 10];
        self.stream.set_read_timeout(Some(time_left(deadline)?))?;
        match self.stream.read(&mut buffer)? {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            count => self.received.extend(&buffer[..count]),
        }
        Ok(())
    }

    fn send(&mut self, Response { status, media_type, body }: &Response, connection: &str) -> io::Result<()> {
        let head = format!(
            "HTTP/1.1 {status} {}\r\nContent-Type: {media_type}\r\nContent-Length: {}\r\n\
             Connection: {connection}\r\n{POLICY}\r\n",
            if *status == 200 { "OK" } else { "Refused" },
            body.len(),
        );
        let deadline = Instant::now() + BODY_TIME;
        [head.as_bytes()].into_iter().chain(body.chunks(256 << 10)).try_for_each(|part| {
            self.stream.set_write_timeout(Some(time_left(deadline)?))?;
            self.stream.write_all(part)
        })
    }

    fn close_with(&mut self, response: &Response, linger: Duration) {
        if self.send(response, "close").and_then(|()| self.stream.shutdown(Shutdown::Write)).is_ok() {
            let deadline = Instant::now() + linger;
            while self.receive(deadline).is_ok() {
                self.received.clear();
            }
        }
    }
}

fn promised_length(request: &Request) -> Result<u64, Response> {
    let lengths: Vec<_> = request.header("content-length").map(str::parse).collect();
    match (&lengths[..], request.header("transfer-encoding").next()) {
        ([], None) => Ok(0),
        ([Ok(length)], None) => Ok(*length),
        _ => Err(Response::refusal(411, "a body needs one Content-Length, and no Transfer-Encoding")),
    }
}

fn time_left(deadline: Instant) -> io::Result<Duration> {
    let left = deadline.saturating_duration_since(Instant::now());
    if left.is_zero() { Err(ErrorKind::TimedOut.into()) } else { Ok(left) }
}
