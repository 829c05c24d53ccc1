//! A server of the test's own, and a client that can also misbehave.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use warplab_app::picture::Picture;

use crate::support::command::Folder;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Server {
    pub process: Child,
    /// `127.0.0.1:PORT`.
    pub host: String,
    pub token: String,
    /// It keeps its token under this.
    pub folder: Rc<Folder>,
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Server {
    pub fn start(device: &str) -> Self {
        Self::start_in(Folder::new().into(), device)
    }

    pub fn start_in(folder: Rc<Folder>, device: &str) -> Self {
        let mut command = folder.command(&format!("warplab view -q --port 0 --device {device}"));
        let mut process = command.env("XDG_STATE_HOME", folder.path("state")).stdout(Stdio::piped()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let parts = url.trim_end().strip_prefix("http://127.0.0.1:").and_then(|rest| rest.split_once("/?token="));
        let (port, token) = parts.expect("stdout has the URL");
        Self { process, host: format!("127.0.0.1:{port}"), token: token.into(), folder }
    }

    /// Sends `bytes` on a new connection, with the token's cookie after each request's first line.
    pub fn send(&self, bytes: impl AsRef<[u8]>) -> Pending {
        let lines = bytes.as_ref().split_inclusive(|&byte| byte == b'\n').map(|line| {
            let is_first = line.ends_with(b" HTTP/1.1\r\n") || line.ends_with(b" HTTP/1.0\r\n");
            [line, if is_first { self.cookie() } else { String::new() }.as_bytes()].concat()
        });
        self.send_bare(lines.collect::<Vec<_>>().concat())
    }

    pub fn cookie(&self) -> String {
        format!("Cookie: warplab={}\r\n", self.token)
    }

    /// Sends `bytes` as they are, on a new connection.
    pub fn send_bare(&self, bytes: impl AsRef<[u8]>) -> Pending {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(bytes.as_ref()).unwrap();
        Pending(BufReader::new(stream))
    }

    pub fn head(&self, method: &str, target: &str, length: usize) -> String {
        format!("{method} {target} HTTP/1.1\r\nHost: {}\r\nContent-Length: {length}\r\n\r\n", self.host)
    }

    pub fn get(&self, target: &str) -> Answer {
        self.send(self.head("GET", target, 0)).answer()
    }

    pub fn post(&self, target: &str, body: &[u8]) -> Answer {
        self.send([self.head("POST", target, body.len()).as_bytes(), body].concat()).answer()
    }

    pub fn ask(&self, query: &str) -> Pending {
        self.send(self.head("POST", &format!("/frame?{query}"), 0))
    }

    #[track_caller]
    pub fn frame(&self, query: &str) -> Frame {
        self.ask(query).answer().frame()
    }

    /// Gives the file's id.
    #[track_caller]
    pub fn upload(&self, query: &str, bytes: &[u8]) -> String {
        self.post(&format!("/upload?{query}"), bytes).json()["parameters"]["file"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn goes_on(&self) {
        assert_eq!(self.frame("panel=fractal&width=8&height=6").picture.dimensions(), (8, 6));
    }
}

/// A connection whose answer is still to be read.
pub struct Pending(BufReader<TcpStream>);

impl Pending {
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    /// All that comes until the server closes the connection.
    pub fn rest(&mut self) -> String {
        std::io::read_to_string(&mut self.0).unwrap()
    }

    pub fn head(&mut self) -> String {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(self.0.read_line(&mut head).unwrap() > 0, "the connection ended after {head:?}");
        }
        head
    }

    pub fn answer(&mut self) -> Answer {
        let head = self.head();
        let length = head.lines().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        self.0.read_exact(&mut body).unwrap();
        Answer { status: head[9..12].parse().unwrap(), head, body }
    }
}

pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

pub struct Frame {
    pub header: Value,
    /// The first picture, as it came and decoded.
    pub file: Vec<u8>,
    pub picture: Picture,
}

impl Answer {
    #[track_caller]
    pub fn bytes(self) -> Vec<u8> {
        assert_eq!(self.status, 200, "{}", String::from_utf8_lossy(&self.body));
        self.body
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_slice(&self.bytes()).unwrap()
    }

    #[track_caller]
    pub fn frame(self) -> Frame {
        let bytes = self.bytes();
        let (length, rest) = bytes.split_first_chunk().unwrap();
        let (header, rest) = rest.split_at(u32::from_le_bytes(*length) as usize);
        let header: Value = serde_json::from_slice(header).unwrap();
        let file = rest[..header["lengths"][0].as_u64().unwrap() as usize].to_vec();
        Frame { header, picture: image::load_from_memory(&file).unwrap().into_rgb8(), file }
    }

    /// It has this status, and is plain text that contains `part`.
    #[track_caller]
    pub fn refuses(self, status: u16, part: &str) {
        let text = String::from_utf8_lossy(&self.body);
        assert!(self.status == status && text.contains(part), "{}: {text}", self.status);
        assert!(self.head.contains("Content-Type: text/plain") && self.head.contains("nosniff"), "{}", self.head);
    }
}
