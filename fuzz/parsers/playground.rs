//! The playground, through a server that this process starts for itself on loopback.

use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use warplab_app::view::{self, Token};
use warplab_exercises::Engine;

/// Its address and its token.
static SERVER: LazyLock<(SocketAddr, String)> = LazyLock::new(|| {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback has a free port");
    let address = listener.local_addr().expect("a listener has an address");
    let token = Token::random().expect("the system gives random bytes");
    let text = token.to_string();
    thread::spawn(move || view::serve(listener, &Engine::Cpu, token));
    (address, text)
});

/// A request's head, a blank line and its body. Framing is hyper's work, so the right length is filled in,
/// and so is the token.
pub fn http(bytes: &[u8]) -> bool {
    let (head, body) = find(bytes, b"\r\n\r\n").map_or((bytes, &[][..]), |at| (&bytes[..at], &bytes[at + 4..]));
    let (address, token) = &*SERVER;
    let framing = format!("\r\nCookie: warplab={token}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
    // A frame may rightly take a minute. Hanging up cancels it.
    let patience = Duration::from_millis(if find(bytes, b"panel=").is_some() { 100 } else { 5000 });
    let mut stream = TcpStream::connect(address).expect("the server still listens");
    stream.set_read_timeout(Some(patience)).expect("the time is not zero");
    let mut response = Vec::new();
    // The server may close a connection before it has read all.
    let _ = stream.write_all(&[head, framing.as_bytes(), body].concat());
    let read = stream.read_to_end(&mut response);
    let is_at_work = read.is_err_and(|error| matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut));
    assert!(response.is_empty() || response.starts_with(b"HTTP/1."));
    let status = response.get(9..12);
    assert!(status != Some(b"500"), "{}", String::from_utf8_lossy(&response));
    status.map_or(is_at_work, |status| status == b"200")
}

/// The parameters of a frame, which is then drawn at a tiny size.
pub fn query(bytes: &[u8]) -> bool {
    http(&[b"POST /frame HTTP/1.1\r\nHost: localhost\r\n\r\n", bytes, b"&width=2&height=2"].concat())
}

fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window == part)
}
