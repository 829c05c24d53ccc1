//! HTTP by `hyper`, with a bound on every size, wait and count.

use std::borrow::Cow;
use std::cell::Cell;
use std::convert::Infallible;
use std::io::{self, ErrorKind};
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::{self, LocalSet};
use tokio::time::{sleep, timeout};
use warplab_exercises::Error;

const MAX_CONNECTIONS: usize = 64;
/// This many more are accepted, only to be told so.
const MAX_TURNED_AWAY: usize = 64;
const MAX_HEAD: usize = 128 << 10;
/// The time for a request's head to arrive, and for a body to pass either way.
const HEAD_TIME: Duration = Duration::from_secs(20);
const BODY_TIME: Duration = Duration::from_secs(120);
/// Closing with unread bytes resets the connection, which can lose the response. They are read for this long first.
const LINGER: Duration = Duration::from_secs(1);

const HEADERS: [(&str, &str); 5] = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cache-Control", "no-store"),
    ("Allow", "GET, HEAD, POST"),
];

pub type Request = hyper::Request<Incoming>;

pub struct Response {
    status: u16,
    media_type: &'static str,
    body: Cow<'static, [u8]>,
    /// To set, on the way to the page.
    cookie: Option<String>,
}

impl Response {
    pub fn ok(media_type: &'static str, body: impl Into<Cow<'static, [u8]>>) -> Self {
        Self { status: 200, media_type, body: body.into(), cookie: None }
    }

    /// Sets a cookie, and sends the browser on to the page. It keeps its fragment, and loses its query.
    pub fn home(cookie: String) -> Self {
        Self { cookie: Some(cookie), ..Self::refusal(303, "") }
    }

    pub fn json(value: &serde_json::Value) -> Self {
        Self::ok("application/json", value.to_string().into_bytes())
    }

    pub fn refusal(status: u16, message: impl Into<String>) -> Self {
        Self { status, ..Self::ok("text/plain; charset=utf-8", message.into().into_bytes()) }
    }

    fn with_headers(self) -> hyper::Response<Full<Bytes>> {
        let head = hyper::Response::builder().status(self.status).header("Content-Type", self.media_type);
        let head = HEADERS.into_iter().fold(head, |head, (name, value)| head.header(name, value));
        let head =
            self.cookie.iter().fold(head, |head, cookie| head.header("Set-Cookie", cookie).header("Location", "/"));
        head.body(Full::from(self.body)).expect("the status and the headers are the server's own")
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

/// Reads a body of up to `limit` bytes. One that promises more is refused unread, with the message `too_long`.
pub async fn body(request: Request, limit: usize, too_long: String) -> Result<Vec<u8>, Response> {
    if request.body().size_hint().lower() > limit as u64 {
        return Err(Response::refusal(413, too_long));
    }
    match timeout(BODY_TIME, Limited::new(request.into_body(), limit).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes().into()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(Response::refusal(413, too_long)),
        _ => Err(Response::refusal(400, "the upload was cut off")),
    }
}

/// Does slow `work` on another thread, since all connections share this one.
pub async fn blocking(
    work: impl FnOnce() -> Result<Response, Response> + Send + 'static,
) -> Result<Response, Response> {
    let bug = |_| Response::refusal(500, "warplab has a bug; the server's terminal says where");
    task::spawn_blocking(work).await.map_err(bug)?
}

/// Starts a thread that answers on `listener` for ever. When a client leaves, its handler's future is dropped.
pub fn listen(
    listener: std::net::TcpListener,
    handler: impl AsyncFn(Request) -> Response + Clone + Send + 'static,
) -> io::Result<()> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(MAX_CONNECTIONS).build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
    std::thread::Builder::new().spawn(move || LocalSet::new().block_on(&runtime, accept(listener, handler)))?;
    Ok(())
}

async fn accept(listener: TcpListener, handler: impl AsyncFn(Request) -> Response + Clone + 'static) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS + MAX_TURNED_AWAY));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let Ok((mut stream, _)) = listener.accept().await else {
            // With no file descriptor to spare, the next attempt would fail at once too.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let (handler, has_room) = (handler.clone(), places.available_permits() >= MAX_TURNED_AWAY);
        task::spawn_local(async move {
            converse(&mut stream, handler, has_room).await;
            let _ = timeout(LINGER, drain(&stream)).await;
            drop(place);
        });
    }
}

async fn converse(stream: &mut TcpStream, handler: impl AsyncFn(Request) -> Response, has_room: bool) {
    // Without this, the end of a response can wait 40 ms for an acknowledgement.
    let _ = stream.set_nodelay(true);
    let answered_at = Cell::new(None);
    let service = service_fn(|request| async {
        answered_at.set(None);
        let response = match has_room {
            true => handler(request).await,
            false => {
                Response::refusal(503, format!("there are {MAX_CONNECTIONS} connections already; close some tabs"))
            }
        };
        answered_at.set(Some(Instant::now()));
        Ok::<_, Infallible>(response.with_headers())
    });
    let mut options = http1::Builder::new();
    options.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_header_size(MAX_HEAD);
    options.keep_alive(has_room).title_case_headers(true);
    let mut connection = pin!(options.serve_connection(TokioIo::new(stream), service));
    // hyper would wait for ever on a client that does not read its response.
    let is_stalled = || answered_at.get().is_some_and(|time: Instant| time.elapsed() > BODY_TIME);
    while timeout(HEAD_TIME, &mut connection).await.is_err() && !is_stalled() {}
}

/// Discards what the client still sends, until it closes.
async fn drain(stream: &TcpStream) {
    while stream.readable().await.is_ok() {
        match stream.try_read(&mut [0; 16 << 10]) {
            Ok(1..) => task::yield_now().await,
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            _ => return,
        }
    }
}
