//! HTTP as clients other than the page speak it.

use super::server::Server;

#[test]
fn head_gives_the_length_and_no_body() {
    let server = Server::start("cpu");
    let length = server.get("/").bytes().len();
    let mut pending = server.send(server.head("HEAD", "/", 0));
    let head = pending.head();
    assert!(head.starts_with("HTTP/1.1 200") && head.contains(&format!("Content-Length: {length}\r\n")), "{head}");
    pending.send(format!("GET /about HTTP/1.1\r\nHost: localhost\r\n{}\r\n", server.cookie()));
    assert_eq!(pending.answer().json()["kind"], "cpu");
}

#[test]
fn a_client_that_expects_100_is_told_to_continue_unless_it_is_refused() {
    let server = Server::start("cpu");
    let expecting = |length: u64| {
        let headers = format!("Host: localhost\r\nExpect: 100-continue\r\nContent-Length: {length}");
        server.send(format!("POST /upload?panel=heat HTTP/1.1\r\n{headers}\r\n\r\n"))
    };
    let mut pending = expecting(3);
    assert_eq!(pending.head(), "HTTP/1.1 100 Continue\r\n\r\n");
    pending.send("3 3");
    assert!(pending.answer().json()["parameters"]["file"].is_string());
    expecting(1 << 30).answer().refuses(413, "256 MiB");
}

#[test]
fn http_1_0_is_answered_in_kind_and_closed() {
    let server = Server::start("cpu");
    // Were the connection kept, the second request would be answered too.
    let all = server.send("GET /about HTTP/1.0\r\nHost: localhost\r\n\r\n".repeat(2)).rest();
    assert!(all.starts_with("HTTP/1.0 200 OK\r\n") && all.matches("200 OK").count() == 1, "{all}");
}

#[test]
fn a_body_in_chunks_has_the_same_limit() {
    let server = Server::start("cpu");
    let chunked = |target: &str, body: &str| {
        let head = format!("POST {target} HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n");
        server.send(format!("{head}{:x}\r\n{body}\r\n0\r\n\r\n", body.len())).answer()
    };
    assert!(chunked("/upload?panel=heat", "3 3").json()["parameters"]["file"].is_string());
    chunked("/frame", &"a".repeat(140_000)).refuses(413, "128 KiB");
}

#[test]
fn a_form_holds_more_paint_than_a_url() {
    let server = Server::start("cpu");
    let painted = |dabs: usize| {
        let form = format!("panel=heat&steps=0&blank=1&strokes={}7_1_9_9", "7_1_0_0*".repeat(dabs));
        server.post("/frame", form.as_bytes())
    };
    assert!(painted(16_000).frame().picture == painted(1).frame().picture);
    painted(17_000).refuses(413, "undo some paint");
}

#[test]
fn what_is_not_bounded_http_is_refused() {
    let server = Server::start("cpu");
    let with = |header: &str| server.send(format!("POST /upload HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n"));
    for (mut pending, status) in [
        (server.send([0x16, 3, 1, 0, 0]), "400"),
        (with(&format!("Cookie: {}", "a".repeat(200_000))), "431"),
        (with(&["A: b"; 200].join("\r\n")), "431"),
        (with("Content-Length: -1"), "400"),
        (with("Content-Length: 1\r\nContent-Length: 2"), "400"),
    ] {
        assert_eq!(&pending.head()[9..12], status);
    }
    server.send(server.head("DELETE", "/", 0)).answer().refuses(405, "GET, HEAD and POST");
    server.goes_on();
}
