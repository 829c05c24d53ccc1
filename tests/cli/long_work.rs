//! Work that would run for years says so, though stderr is no terminal.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::command::Folder;

#[test]
fn endless_work_gets_a_note_on_any_device() {
    let cases = [
        ("heat --example -n 1000000000000000 --kernel tuned --device sim", "note: heat ", true),
        ("mandelbrot --center -0.75,1e-9 --radius 1e-9 --iterations 4e9 --device cpu", "note: mandelbrot ", false),
    ];
    for (line, start, is_simulator) in cases {
        let folder = Folder::new();
        let mut command = folder.command(&format!("warplab {line}"));
        let mut child = command.env("RAYON_NUM_THREADS", "1").stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let note = lines.find(|line| line.starts_with(start));
        child.kill().unwrap();
        child.wait().unwrap();
        let note = note.unwrap_or_else(|| panic!("{line} ended with no note"));
        // Which of the two it is depends on the machine's speed.
        assert!(note.contains("will take about") || note.contains("may take long"), "{note}");
        assert_eq!(note.contains("--device cpu"), is_simulator, "{note}");
    }
}
