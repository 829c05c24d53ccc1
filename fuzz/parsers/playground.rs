//! The playground, through a server that this process starts for itself on loopback.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::LazyLock;
use std::thread;

use warplab_app::view;
use warplab_exercises::Engine;

static SERVER: LazyLock<SocketAddr> = LazyLock::new(|| {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback has a free port");
    let address = listener.local_addr().expect("a listener has an address");
    thread::spawn(move || view::serve(listener, &Engine::Cpu, "cpu"));
    address
});

/// All that a client sends on one connection. It then hangs up, which cancels a long frame.
pub fn http(bytes: &[u8]) -> bool {
    let mut stream = TcpStream::connect(*SERVER).expect("the server still listens");
    let mut response = Vec::new();
    // The server may close a connection before it has read all.
    let _ = stream.write_all(bytes).and_then(|()| stream.shutdown(Shutdown::Write));
    let _ = stream.read_to_end(&mut response);
    assert!(response.is_empty() || response.starts_with(b"HTTP/1.1 "));
    assert!(!response.starts_with(b"HTTP/1.1 500"), "{}", String::from_utf8_lossy(&response));
    response.starts_with(b"HTTP/1.1 200") || response.starts_with(b"HTTP/1.1 409")
}

/// The parameters of a frame, which is then drawn at a tiny size.
pub fn query(bytes: &[u8]) -> bool {
    http(&[b"POST /frame?", bytes, b"&width=2&height=2 HTTP/1.1\r\nHost: localhost\r\n\r\n"].concat())
}
