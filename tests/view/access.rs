//! Only those who have the token are served.

use std::fs;

use super::server::Server;

const FILE: &str = "state/warplab/token";

#[test]
fn nothing_is_served_without_the_token() {
    let server = Server::start("cpu");
    let almost = &server.token[1..];
    for start in ["GET /", "GET /about", "GET /heat/panel.js", "POST /frame", "POST /upload", "POST /input"] {
        for (query, cookie) in
            [("", ""), ("?token=", "warplab="), (&format!("?token={almost}"), &format!("warplab={almost}"))]
        {
            let request = format!("{start}{query} HTTP/1.1\r\nHost: localhost\r\nCookie: {cookie}\r\n\r\n");
            let answer = server.send_bare(request).answer();
            assert!(!answer.head.contains("Set-Cookie") && !String::from_utf8_lossy(&answer.body).contains(almost));
            answer.refuses(403, "that `warplab view` printed");
        }
    }
}

#[test]
fn the_printed_address_sets_a_cookie_for_its_port_and_leaves_the_token_behind() {
    let server = Server::start("cpu");
    let get = |target: &str, cookie: &str| {
        server.send_bare(format!("GET {target} HTTP/1.1\r\nHost: localhost:9000\r\nCookie: {cookie}\r\n\r\n")).answer()
    };
    let (answer, cookie) = (get(&format!("/?token={}", server.token), ""), format!("warplab-9000={}", server.token));
    assert_eq!(answer.status, 303);
    for part in ["Location: /\r\n", &format!("Set-Cookie: {cookie};"), "HttpOnly"] {
        assert!(answer.head.contains(part), "{}", answer.head);
    }
    assert_eq!(get("/about", &format!("other=1; warplab-9001=0; {cookie}")).json()["kind"], "cpu");
}

#[test]
fn the_token_lasts_across_restarts_unless_its_file_is_damaged() {
    let first = Server::start("cpu");
    assert_eq!(Server::start_in(first.folder.clone(), "cpu").token, first.token);
    assert_ne!(Server::start("cpu").token, first.token);
    fs::write(first.folder.path(FILE), "\n").unwrap();
    assert_eq!(Server::start_in(first.folder.clone(), "cpu").token.len(), 32);
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_the_token_and_one_that_others_could_is_replaced() {
    use std::os::unix::fs::PermissionsExt;

    let first = Server::start("cpu");
    let mode = || fs::metadata(first.folder.path(FILE)).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(), 0o600);
    fs::set_permissions(first.folder.path(FILE), PermissionsExt::from_mode(0o644)).unwrap();
    assert_ne!(Server::start_in(first.folder.clone(), "cpu").token, first.token);
    assert_eq!(mode(), 0o600);
}

#[test]
fn with_nowhere_to_keep_a_token_the_server_still_asks_for_one() {
    let folder = crate::support::command::Folder::new();
    folder.write("state", "a file");
    let server = Server::start_in(folder.into(), "cpu");
    server.goes_on();
    server.send_bare(server.head("GET", "/", 0)).answer().refuses(403, "token");
}
