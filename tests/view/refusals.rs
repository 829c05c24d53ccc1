//! What is wrong gets a reason, and the server goes on.

use std::fs;
use std::path::Path;

use super::server::Server;

#[test]
fn the_page_is_served_under_a_strict_policy_and_no_path_names_a_file() {
    let server = Server::start("cpu");
    let page = server.get("/");
    assert!(page.head.contains("Content-Security-Policy: default-src 'none';") && !page.head.contains("unsafe"));
    assert!(page.bytes().starts_with(b"<!doctype html>"));

    server.folder.write("init", "1 1");
    let absolute = server.folder.path("init").display().to_string();
    for path in ["/init", "/./init", "/heat/../init", "/heat/panel.rs", &absolute] {
        server.get(path).refuses(404, "nothing");
    }
    server.post("/input?file=init", b"").refuses(410, "open it again");
    server.ask(&format!("panel=heat&file={absolute}")).answer().refuses(410, "open it again");
}

#[test]
fn every_script_is_served_at_its_path_in_the_source() {
    let (server, app) = (Server::start("cpu"), Path::new(env!("CARGO_MANIFEST_DIR")).join("host/app"));
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = entries(&app).chain([app.join("view/page")]).flat_map(|folder| entries(&folder));
    let scripts: Vec<_> = files.filter(|file| file.extension().is_some_and(|it| it == "js")).collect();
    assert!(scripts.contains(&app.join("heat/panel.js")));
    for script in scripts {
        let url = format!("/{}", script.strip_prefix(&app).unwrap().display()).replace('\\', "/");
        assert!(server.get(&url).body == fs::read(&script).unwrap(), "{url} is not named in SCRIPTS");
    }
}

#[test]
fn only_loopback_names_and_the_pages_own_origin_are_answered() {
    let server = Server::start("cpu");
    let ask =
        |headers: &str| server.send(format!("POST /frame?panel=cat-map&side=2 HTTP/1.1\r\n{headers}\r\n")).answer();
    // An SSH tunnel has a port of its own.
    for host in [&server.host, "localhost:9000", "[::1]:9000", "localhost"] {
        ask(&format!("Host: {host}\r\nOrigin: http://{host}\r\n")).frame();
    }
    for host in ["example.test", "localhost.example.test", "127.0.0.1:80@example.test", "", "localhost\r\nHost: a.test"]
    {
        ask(&format!("Host: {host}\r\n")).refuses(403, "Host");
    }
    ask("").refuses(403, "Host");
    for origin in ["http://example.test", "null", "http://localhost:9001", "https://localhost:9000"] {
        ask(&format!("Host: localhost:9000\r\nOrigin: {origin}\r\n")).refuses(403, "Origin");
    }
    // Another site's <img> would send no Origin.
    server.get("/frame?panel=cat-map").refuses(404, "nothing");
}

#[test]
fn an_absurd_or_malformed_parameter_is_named() {
    let server = Server::start("cpu");
    for (query, reason) in [
        ("fractal&width=100000", "width must be a number from 1 to 8192, not \"100000\""),
        ("fractal&width=8192&height=8192", "up to 8388608 pixels"),
        ("fractal&height=0", "height must"),
        ("fractal&iterations=4000000000", "iterations must"),
        ("fractal&radius=-1", "radius must be above 0"),
        ("fractal&re=1e999999999", "passes the limit"),
        ("fractal&palette=%3Cb%3E", "palette must be one of dawn, "),
        ("diffuse&epsilon=0", "epsilon = 0.0 is out of range"),
        ("diffuse&rate=NaN", "rate must"),
        ("heat&steps=99999999999999999999", "steps must"),
        ("heat&strokes=1_2_3", "stroke"),
        ("cat-map&side=1000000", "side must"),
        ("raytrace&scatter=2", "scatter must"),
        ("raytrace&kernel=fast", "kernel must"),
        ("nothing", "panel must"),
    ] {
        server.ask(&format!("panel={query}")).answer().refuses(400, reason);
    }
    server.goes_on();
}

#[test]
fn a_bad_upload_is_refused_by_its_name() {
    let server = Server::start("cpu");
    let upload = |panel: &str, bytes: &[u8]| server.post(&format!("/upload?panel={panel}&name=../a/%3Cb%3E%1B"), bytes);
    upload("diffuse", b"").refuses(400, "<b>_: the input is empty");
    upload("diffuse", b"some text").refuses(400, "<b>_: this is not a PNG");
    upload("cat-map", b"P5 100 100 255 abc").refuses(400, "<b>_");
    upload("cat-map", b"P5 90000 90000 255 abc").refuses(400, "50 megapixels");
    upload("fractal", b"colour = 1").refuses(400, "<b>_: there is no location in it");
    upload("heat", b"3 3\n3 0 1").refuses(400, "<b>_:2: x = 3");
    upload("heat", b"\xFF\xFE3\0 \x003").refuses(400, "<b>_:1: height");
    upload("heat", b"100000 100000").refuses(400, "up to 16777216 cells");
    server
        .send(server.head("POST", "/upload?name=huge", 1 << 40))
        .answer()
        .refuses(413, "huge: the page takes up to 256");

    let grid = server.upload("panel=heat&name=init", b"3 3");
    server.ask(&format!("panel=diffuse&file={grid}")).answer().refuses(400, "init: this panel needs a picture");
    server.goes_on();
}

#[test]
fn a_busy_port_is_an_error_that_names_port_0() {
    let server = Server::start("cpu");
    let port = server.host.rsplit(':').next().unwrap();
    let second = server.folder.run(&format!("warplab view --device cpu --port {port}"));
    second.exits(1).prints("").says(&format!("port {port}: it is in use")).says("--port 0");
    server.goes_on();
}
