//! Runs that are told to stop.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use super::{AVERAGES, HEAT, small};
use crate::support::command::Folder;

fn send(signal: i32, child: &Child) {
    // SAFETY: `kill` touches no memory, and the child has not been waited for, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

/// Starts `command`, and returns once a line of its stderr contains `awaited`.
fn start(command: &mut Command, awaited: &str) -> Child {
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    assert!(BufReader::new(child.stderr.as_mut().unwrap()).lines().any(|line| line.unwrap().contains(awaited)));
    child
}

#[test]
fn an_interrupt_leaves_the_old_output_and_no_temporary_file() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let folder = small();
        folder.write("out.gif", "old");
        let line = format!("{HEAT} -n 999999999999 --kernel tuned --device cpu -o out.gif --frames 9 --report r.json");
        let mut child = start(&mut folder.command(&line), "device: ");
        let during = folder.names();
        send(signal, &child);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(during.len(), 4, "{during:?}");
        assert_eq!(folder.names(), ["init", "out.gif"]);
        assert_eq!(folder.read("out.gif"), b"old");
    }
}

#[test]
fn a_long_job_on_the_simulator_starts_with_its_time_and_a_quicker_way() {
    let folder = small();
    let mut child = start(
        &mut folder.command("warplab heat --example -n 9000000000 --kernel tuned --device sim"),
        "--device cpu gives",
    );
    send(libc::SIGINT, &child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_run_under_nohup_survives_a_hangup() {
    let folder = small();
    let mut command = folder.command(&format!("{HEAT} - --device cpu"));
    // SAFETY: `signal` may be called between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_IGN);
            Ok(())
        })
    };
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // More than a pipe holds, so each write returns only once the program is reading.
    let (mut input, padding) = (child.stdin.take().unwrap(), "# padding\n".repeat(200_000));
    input.write_all(padding.as_bytes()).unwrap();
    send(libc::SIGHUP, &child);
    input.write_all((padding + "3 3\n1 1 1e6\n").as_bytes()).unwrap();
    drop(input);
    assert_eq!(child.wait_with_output().unwrap().stdout, AVERAGES.as_bytes());
}

#[test]
fn every_endless_run_can_be_interrupted_and_leaves_the_old_output() {
    // No shortcut helps at the cusp, where orbits crawl.
    let cusp = "mandelbrot --center 0.25,0 --iterations 1e9 --size 64x64";
    let shallow = format!("{cusp} --radius 1e-14 --precision f64");
    for (line, awaited) in [
        (&*shallow, "precision: "),
        (&format!("{shallow} --progressive"), "precision: "),
        (&format!("{shallow} --device sim"), "precision: "),
        (&format!("{shallow} --zoom-to 1e-15 --frames 9"), "precision: "),
        // This one is still at its reference orbit.
        (&format!("{cusp} --radius 1e-9000"), "precision: "),
        ("julia --c 0.25,0 --iterations 4e9 --size 999x999 --samples 4096", "precision: "),
        ("raytrace --samples 4096 --frames 9999", "device: "),
        ("diffuse --example --steps 999999999999", "device: "),
        ("gaussian --example --frames 100000", "device: "),
        ("cat-map 999999 --example --frames 100000", "device: "),
    ] {
        let folder = Folder::with("out.gif", "old");
        let mut command = folder.command(&format!("warplab {line} -o out.gif"));
        let mut child = start(command.env("WARPLAB_DEVICE", "cpu"), awaited);
        send(libc::SIGINT, &child);
        assert_eq!(child.wait().unwrap().code(), Some(130), "{line}");
        assert_eq!(folder.names(), ["out.gif"], "{line}");
        assert_eq!(folder.read("out.gif"), b"old", "{line}");
    }
}
