//! Many requests, stale ones and abandoned ones.

use super::server::Server;

/// Hours of work, near a cusp where orbits neither escape nor close.
const ENDLESS: &str = "panel=fractal&re=-0.75&im=1e-7&radius=1e-9&iterations=10000000&width=2000&height=2000";

#[test]
fn twenty_requests_at_once_each_get_their_own_picture() {
    let server = Server::start("cpu");
    let query = |index: usize| format!("panel={}&side=30&steps={index}", ["heat", "cat-map", "diffuse"][index % 3]);
    let pending: Vec<_> = (0..20).map(|index| server.ask(&format!("{}&lane={index}", query(index)))).collect();
    for (index, mut pending) in pending.into_iter().enumerate() {
        assert!(pending.answer().frame().picture == server.frame(&query(index)).picture, "{index}");
    }
}

#[test]
fn one_connection_serves_requests_in_their_order() {
    let server = Server::start("cpu");
    let upload = server.head("POST", "/upload?panel=heat", 3) + "3 3";
    let mut pending = server.send(upload + &server.head("GET", "/about", 0));
    assert!(pending.answer().json()["parameters"]["file"].is_string());
    assert_eq!(pending.answer().json()["kind"], "cpu");
}

#[test]
fn another_lane_gets_its_turn_and_a_newer_request_cancels_the_stale_one() {
    let server = Server::start("cpu");
    let mut stale = server.ask(&format!("{ENDLESS}&lane=one"));
    // By the second of these, the endless job has certainly arrived.
    for _ in 0..2 {
        server.frame("panel=cat-map&side=5&lane=other");
    }
    server.frame("panel=cat-map&side=5&lane=one");
    stale.answer().refuses(409, "newer request");
}

#[test]
fn connections_past_the_limit_are_turned_away_until_others_close() {
    let server = Server::start("cpu");
    let idle: Vec<_> = (0..64).map(|_| server.send("GET / HT")).collect();
    server.get("/").refuses(503, "64 connections");
    drop(idle);
    assert!((0..1000).any(|_| server.get("/").status == 200));
}

#[cfg(target_os = "linux")]
mod resources {
    use std::time::Duration;
    use std::{fs, thread};

    use super::{ENDLESS, Server};

    fn read(server: &Server, file: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{file}", server.process.id())).unwrap()
    }

    /// The clock ticks that it has computed for.
    fn ticks(server: &Server) -> u64 {
        read(server, "stat").split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// Whether `is_met` holds within some 20 seconds.
    fn eventually(mut is_met: impl FnMut() -> bool) -> bool {
        (0..100).any(|_| {
            thread::sleep(Duration::from_millis(200));
            is_met()
        })
    }

    #[test]
    fn a_dropped_connection_stops_its_work() {
        let server = Server::start("cpu");
        let cut_off = server.send(server.head("POST", "/upload", 1000) + "P5");
        let (before, endless) = (ticks(&server), server.ask(ENDLESS));
        assert!(eventually(|| ticks(&server) > before + 5));
        drop((cut_off, endless));
        let mut last = 0;
        assert!(eventually(|| std::mem::replace(&mut last, ticks(&server)) == last));
        server.upload("panel=heat", b"3 3");
        server.goes_on();
    }

    #[test]
    fn new_tabs_sizes_and_uploads_do_not_make_the_memory_grow() {
        let server = Server::start("cpu");
        // A round leaves 2 MB of file and 4 MB of buffers, for as long as they are kept.
        let round = |index: usize| {
            let image =
                [format!("P5 1000 {} 255 ", 1000 + index).into_bytes(), vec![7; 1000 * (1000 + index)]].concat();
            server.upload("panel=cat-map", &image);
            server.post("/upload", &image[..500_000]).refuses(400, "upload");
            let query =
                format!("panel=fractal&iterations=1&palette=gray&width=600&height={}&lane={index}", 600 + index);
            drop(server.ask(&query));
            server.ask(&format!("{query}b")).answer().bytes();
        };
        let megabytes = || {
            let status = read(&server, "status");
            let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
            resident.trim_end_matches("kB").trim().parse::<u64>().unwrap() >> 10
        };
        (0..24).for_each(round);
        let before = megabytes();
        (24..64).for_each(round);
        assert!(megabytes() < before + 40, "from {before} MB to {} MB", megabytes());
    }
}
