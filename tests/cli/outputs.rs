//! Files, the terminal, and the streams.

use std::io::{self, Cursor};

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, ImageFormat};
use serde_json::Value;

use super::{AVERAGES, HEAT, small};
use crate::support::command::{Folder, Ran};

fn run(folder: &Folder, options: &str) -> Ran {
    folder.run(&format!("{HEAT} --device cpu {options}"))
}

#[test]
fn the_extension_decides_the_format_in_any_letter_case() {
    let folder = small();
    for extension in ["png", "JPG", "jpeg", "Tif", "tiff", "BMP", "WebP", "GIF", "pbm", "PGM", "ppm", "pam", "pnm"] {
        let name = format!("out.{extension}");
        run(&folder, &format!("-o {name}")).succeeds().prints(AVERAGES);
        let bytes = folder.read(&name);
        assert_eq!(image::guess_format(&bytes).ok(), ImageFormat::from_extension(extension), "{name}");
        assert!(image::load_from_memory(&bytes).unwrap().width() > 600, "{name}");
    }
    for (name, start) in [("out.NPY", &b"\x93NUMPY"[..]), ("out.Csv", b"0.0,0.0,0.0\n0.0,1000000.0,0.0\n")] {
        run(&folder, &format!("-n0 -o {name}")).succeeds();
        assert!(folder.read(name).starts_with(start), "{}", String::from_utf8_lossy(&folder.read(name)));
    }
}

#[test]
fn an_output_that_cannot_be_made_is_refused_before_the_work() {
    let folder = small();
    for (options, code, cause) in [
        ("-o out.xyz", 2, "unknown extension"),
        ("-o missing/out.png", 1, "the folder missing does not exist"),
        ("--report missing/report.json", 1, "the folder missing does not exist"),
        ("-o out.png --frames 3", 2, "-o FILE.gif"),
        ("-o out.gif --frames 0", 2, "--frames"),
        ("-o out.npy --report ./out.npy", 2, "the same file"),
        ("--report ./init", 2, "would replace the input"),
    ] {
        run(&folder, &format!("-n 999999999999 {options}")).exits(code).prints("").says(cause);
        assert_eq!(folder.names(), ["init"], "{options}");
    }
}

#[test]
fn a_failed_run_leaves_an_existing_output_as_it_was() {
    let folder = Folder::with("init", "3 3\n1 1 hot\n");
    folder.write("out.png", "old");
    run(&folder, "-o out.png --report report.json").exits(1);
    assert_eq!(folder.read("out.png"), b"old");
    assert_eq!(folder.names(), ["init", "out.png"]);
}

#[test]
fn an_animation_has_the_frames_asked_for_and_ends_at_the_result() {
    let folder = small();
    let frames = |options: &str| {
        run(&folder, &format!("-o out.gif {options}")).succeeds();
        let frames = GifDecoder::new(Cursor::new(folder.read("out.gif"))).unwrap().into_frames();
        frames.map(|frame| frame.unwrap().into_buffer()).collect::<Vec<_>>()
    };
    let animation = frames("-n30 --frames 4");
    assert_eq!(animation.len(), 4);
    assert!(animation.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(animation[0] == frames("-n0")[0] && animation[3] == frames("-n30")[0]);
}

#[test]
fn show_draws_on_stdout_after_the_numbers_and_writes_no_file() {
    let folder = small();
    let show = |no_color| {
        let mut command = folder.command(&format!("{HEAT} --device cpu -q --show"));
        let ran = Ran::from(command.env("NO_COLOR", no_color).env("TERM", "xterm-kitty"), b"").succeeds();
        assert_eq!(ran.stderr, "");
        ran.text().strip_prefix(AVERAGES).unwrap().to_owned()
    };
    // A pipe gets characters, whatever the terminal.
    assert!(show("").contains("\x1b[") && !show("").contains("\x1b_G"));
    let plain = show("1");
    assert!(plain.contains("@@@") && !plain.contains('\x1b'), "{plain}");
    assert_eq!(folder.names(), ["init"]);
}

#[test]
fn the_report_names_the_run_and_its_times() {
    let folder = small();
    for (options, device, kernel, repeats) in
        [("", "cpu", "tuned", 1), ("--device sim --kernel textbook --repeats 3", "sim", "textbook", 3)]
    {
        run(&folder, &format!("--report r.json {options}")).succeeds().prints(AVERAGES).says("time: ");
        let report: Value = serde_json::from_slice(&folder.read("r.json")).unwrap();
        assert!(report["format"] == 1 && report["device"] == device && report["kernel"] == kernel, "{report}");
        assert_eq!(report["repeats"], repeats);
        let [kernel_ms, total_ms] = ["kernel_ms", "total_ms"].map(|key| report[key].as_f64().unwrap());
        assert!(0.0 < kernel_ms && kernel_ms <= total_ms, "{report}");
    }
}

#[test]
fn quiet_drops_notes_and_keeps_warnings() {
    assert_eq!(run(&small(), "-q").succeeds().prints(AVERAGES).stderr, "");
    assert!(run(&small(), "-q -d2").succeeds().stderr.starts_with("warning: "));
}

#[test]
fn a_closed_pipe_is_quiet_and_loses_neither_files_nor_a_failed_check() {
    let folder = small();
    let closed = |line: &str| {
        let (_, writer) = io::pipe().unwrap();
        let output = folder.command(&format!("{line} -q --device cpu")).stdout(writer).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(closed(&format!("{HEAT} --show -o out.npy")), (0, String::new()));
    assert_eq!(closed(&format!("{HEAT} --report r.json")).0, 0);
    assert_eq!(folder.names(), ["init", "out.npy", "r.json"]);
    assert_eq!(closed(&format!("{HEAT} -n999 -d9 --check --report -")).0, 3);
}
