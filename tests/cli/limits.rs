//! The manual's limits, and the system's. Where a refusal must come before the work, the work would never end.

use crate::support::command::{Folder, Ran};

/// Room for the program and a small run, in KiB.
const CAP: &str = "-v 200000";
const FOR_EVER: &str = "--steps 999999999999";

/// A folder with a black image.
fn image([width, height, channels]: [usize; 3]) -> Folder {
    let header = format!("P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {channels}\nMAXVAL 255\nENDHDR\n");
    Folder::with("in", [header.into_bytes(), vec![0; width * height * channels]].concat())
}

#[track_caller]
fn refuses(folder: &Folder, line: &str, code: i32, cause: &str) {
    let before = folder.names();
    folder.run_within(CAP, &format!("warplab {line}")).exits(code).says(cause);
    assert_eq!(folder.names(), before, "{line}");
}

#[test]
fn an_option_past_its_limit_is_refused_with_the_limit() {
    for (line, limit) in [
        ("heat --example -o a.gif --frames 100001", "100000"),
        ("heat --example --repeats 1000001", "1000000"),
        ("diffuse --example --epsilon 1e13", "1e12"),
        ("diffuse --example --epsilon 1e-19", "1e-18"),
        ("gaussian --example --sigma 10001", "10000"),
        ("cat-map 9223372036854775808 --example", "2^63"),
        ("cat-map 1000001 --example --kernel textbook --device sim", "1000000"),
        ("cat-map --period 4294967297", "4294967296"),
        ("cat-map --plot-periods 100001", "100000"),
        ("mandelbrot --size 16777217x1", "16777216"),
        ("mandelbrot --iterations 4000000001", "4000000000"),
        ("mandelbrot --samples 4097", "4096"),
        ("mandelbrot --center 2e9,0", "1e9"),
        ("mandelbrot --radius 1e-110001", "110000"),
        ("mandelbrot --radius 1e-100001", "1e-100000"),
        ("julia --c 0,2e9", "1e9"),
        ("mandelbrot --size 65501x60000 -o a.jpg", "65500"),
        ("mandelbrot --size 65536x60000 -o a.gif", "65535"),
        ("mandelbrot --size 40000x40000 -o a.bmp", "4 GiB"),
        ("raytrace --size 16384x16000 -o a.webp", "16383"),
        ("raytrace --size 8190x16000 --scatter 0,1 -o a.webp", "16383"),
        ("raytrace --size 8388609x1", "8388608"),
        ("raytrace --samples 4097", "4096"),
        ("raytrace --depth 65", "64"),
    ] {
        refuses(&Folder::new(), line, 2, limit);
    }
}

#[test]
fn a_file_past_its_limit_is_refused_with_the_limit() {
    let scene = |table: &str, count| {
        format!("camera = {{ position = [0, 0, 5], look_at = [0, 0, 0] }}\n{}", table.repeat(count))
    };
    let zigzag: String = (0..4097).map(|at| format!("v {at} {} 0\n", at % 2 + 1)).collect();
    let corners: String = (1..=4098).map(|at| format!(" {at}")).collect();
    for (line, content, limit) in [
        ("heat -n1 -d0", "2000000001 1".into(), "2000000000"),
        ("heat -n1 -d0", "1 1\n0 0 3e307".into(), "2.25e307"),
        ("heat -n1 -d0 --precision f32", "1 1\n0 0 5e37".into(), "--precision f64"),
        ("heat -n1 -d0", "1".repeat(17 << 20), "16 MiB"),
        ("mandelbrot --location", "# note\n".repeat(400_000), "2 MiB"),
        ("mandelbrot --location", format!("Re: 0.{}\nIm: 0\nZoom: 1", "1".repeat(109_996)), "digits"),
        ("raytrace", scene("[[light]]\n", 257), "256"),
        ("raytrace", scene("[[plane]]\n", 65), "64"),
        ("raytrace", scene("ambient = [2e12, 0, 0]", 1), "1e12"),
        ("raytrace", scene("[[sphere]]\n", 1_600_000), "16 MiB"),
        ("raytrace", format!("{zigzag}v 9 -9 0\nf{corners}"), "4096"),
        ("raytrace", (0..257).map(|at| format!("mtllib {at}\n")).collect(), "256"),
    ] {
        refuses(&Folder::with("in", content), &format!("{line} in"), 1, limit);
    }
}

#[test]
fn work_that_cannot_fit_is_refused_with_both_figures() {
    let folder = image([2000, 1000, 3]);
    folder.write("init", "100000 100000");
    folder.write("small", "3000 3000");
    for line in [
        "heat -n1 -d0".into(),
        "heat -n1 -d0 --device sim".into(),
        format!("heat small -d0.1 {FOR_EVER} --check"),
        format!("diffuse in {FOR_EVER} --check"),
        "gaussian in --sigma 10000 --frames 100000 -o a.gif --check --device sim".into(),
        "cat-map 1 --example --size 100000 -o a.png".into(),
        "mandelbrot --size 100000x100000".into(),
        "mandelbrot --size 100000x100000 --radius 1e-400".into(),
        "julia --example --size 100000x100000 --progressive".into(),
        "raytrace --size 100000x100000".into(),
    ] {
        refuses(&folder, &line, 1, " of memory, but ");
    }
}

#[test]
fn a_comparison_that_cannot_be_written_is_refused_before_the_work() {
    let compare = |file| format!("diffuse in {FOR_EVER} --tau 1e-12 --compare-gaussian={file}");
    refuses(&image([2, 2, 3]), &compare("a.csv"), 2, "CSV holds one channel");
    refuses(&image([5460, 1, 1]), &compare("a.webp"), 2, "16383");
    refuses(&image([3000, 2500, 1]), &compare("a.png"), 1, "the result and its comparison needs");
}

#[test]
fn under_any_memory_cap_a_run_ends_whole_or_with_an_error() {
    for line in ["gaussian in --sigma 1 -o out.webp", "cat-map 1 in -o out.gif", "heat --example -o out.png"] {
        let mut codes = Vec::new();
        for mebibytes in (24..120).step_by(4) {
            let folder = image([1000, 1000, 3]);
            let ran = folder.run_within(&format!("-v {}", mebibytes << 10), &format!("warplab {line}"));
            let files = folder.names().len();
            // Below some cap the system cannot load the program.
            if ran.code == Some(0) || !codes.is_empty() || ran.stderr.starts_with("error: ") {
                let is_refused = ran.code == Some(1) && ran.stderr.contains(" of memory") && files == 1;
                assert!(is_refused || (ran.code, files) == (Some(0), 2), "{line}, {mebibytes} MiB: {}", ran.stderr);
                codes.push(ran.code);
            }
        }
        assert_eq!([codes.first(), codes.last()], [Some(&Some(1)), Some(&Some(0))], "{line}");
    }
}

#[test]
fn a_thread_that_cannot_start_is_an_error() {
    let folder = Folder::new();
    let mut command = folder.command("warplab heat --example -o out.png");
    // No address space has room for this stack.
    Ran::from(command.env("RUST_MIN_STACK", (1_u64 << 60).to_string()), b"").exits(1).says("cannot start a thread");
    assert!(folder.names().is_empty());
}
