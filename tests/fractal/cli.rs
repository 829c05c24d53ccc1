//! `warplab mandelbrot` and `warplab julia`.

use serde_json::Value;
use warplab::Engine;
use warplab::fractal::{Complex, Method, Palette, Set};
use warplab_app::fractal::location::Location;

use super::{counts, problem};
use crate::support::command::Folder;
use crate::support::images::{frames, values};

const SMALL: &str = "warplab mandelbrot --device cpu --size 24x16";

test_on!([sim, cpu, gpu]: every_way_of_counting_writes_the_same_checked_counts, a_zoom_is_checked_across_the_precisions);

fn every_way_of_counting_writes_the_same_checked_counts(engine: &Engine) {
    let folder = Folder::new();
    let textbook = if engine.device().is_some() { "--kernel textbook" } else { "" };
    let sets = [("mandelbrot", Set::Mandelbrot), ("julia --c -0.8,0.156", Set::Julia(Complex::new(-0.8, 0.156)))];
    for (command, set) in sets {
        let problem = problem(set, ["-0.7", "-0.2", "0.3"], [19, 11], 90);
        let expected = counts(&Engine::Cpu, &problem, problem.precision(), Method::Tuned).map(|&count| count as f32);
        let view = format!("--center -0.7,-0.2 --radius 0.3 --size 19x11 --iterations 90 --device {}", engine.kind());
        for way in ["", textbook, "--progressive --pass-iterations 7 --draw-every 3", "--samples 3 --show"] {
            let ran = folder.run(&format!("warplab {command} {view} {way} --check -o n.npy"));
            ran.succeeds().says(&format!("precision: {}", problem.precision())).says("check passed");
            assert_eq!(values(&folder, "n.npy"), expected, "{command} {way}");
        }
    }
}

fn a_zoom_is_checked_across_the_precisions(engine: &Engine) {
    let folder = Folder::new();
    let zoom = "--center 0,1 --radius 1 --zoom-to 1e-24 --frames 4 --size 8x6 --check -o z.png";
    let ran = folder.run(&format!("warplab mandelbrot {zoom} --device {}", engine.kind()));
    ran.succeeds().says("precision: f32 to deep").says("check passed: in every frame");
    assert_eq!(folder.names(), ["z-0001.png", "z-0002.png", "z-0003.png", "z-0004.png"]);
    let problems: Vec<_> =
        folder.names().iter().map(|name| Location::read(folder.path(name)).unwrap().problem).collect();
    assert_eq!(problems.iter().map(|it| it.radius.to_string()).collect::<Vec<_>>(), ["1", "1e-8", "1e-16", "1e-24"]);
    assert!(problems.iter().all(|it| it.iterations >= it.usual_iterations()));
    assert!(problems.is_sorted_by_key(|it| it.iterations));
}

#[test]
fn a_shorter_zoom_refuses_to_mix_with_older_frames() {
    let folder = Folder::new();
    let zoom = |frames: u32, to: &str| folder.run(&format!("{SMALL} --zoom-to {to} --frames {frames} -o z.png"));
    for unrelated in ["z-9.png", "z-0009.npy", "zz-0009.png", "z-a-0009.png"] {
        folder.write(unrelated, "");
    }
    zoom(4, "1").succeeds();
    let second = folder.read("z-0002.png");
    zoom(2, "0.5").exits(2).says("mix with z-0003.png to z-0004.png");
    // Names of five digits would replace none of the four.
    zoom(10_000, "0.5").exits(2).says("mix with z-0001.png to z-0004.png");
    assert_eq!(folder.read("z-0002.png"), second);
    zoom(4, "0.5").succeeds();
    assert_ne!(folder.read("z-0002.png"), second);
}

#[test]
fn the_picture_goes_to_a_png_of_the_commands_name_unless_it_is_shown() {
    let folder = Folder::new();
    assert!(folder.run(&format!("{SMALL} --show")).succeeds().text().contains('\n'));
    assert!(folder.names().is_empty());
    folder.run("warplab mandelbrot --device cpu").succeeds().prints("").says("iterations: 256");
    folder.run("warplab julia --example --size 9x9 --device cpu").succeeds().says("wrote julia.png");
    assert_eq!(values(&folder, "mandelbrot.png").shape(), [640, 480, 3]);
    assert_eq!(folder.names(), ["julia.png", "mandelbrot.png"]);
}

#[test]
fn a_pgm_is_one_less_the_share_of_the_limit() {
    let folder = Folder::new();
    for output in ["n.csv", "n.PGM", "n.png --palette gray"] {
        folder.run(&format!("{SMALL} --iterations 51 -o {output}")).succeeds();
    }
    let text = String::from_utf8(folder.read("n.csv")).unwrap();
    let greys: Vec<u8> = text.trim().split([',', '\n']).map(|count| 255 - 5 * count.parse::<u8>().unwrap()).collect();
    assert!(folder.read("n.PGM").starts_with(b"P5") && folder.read("n.PGM").ends_with(&greys));
    assert_eq!(values(&folder, "n.png"), values(&folder, "n.PGM"));
}

#[test]
fn a_precision_that_is_too_coarse_is_warned_of_even_when_quiet() {
    let run =
        |line: &str| Folder::new().run(&format!("warplab {line} --size 8x8 --iterations 9 --device cpu")).succeeds();
    assert!(!run("mandelbrot --radius 1e-9").says("precision: f64").stderr.contains("warning"));
    run("mandelbrot --radius 1e-9 --precision f32 -q").says("warning: --precision f32 cannot").says("would take f64");
    run("julia --c 0,1 --radius 1e-9 --precision f64 -q").says("warning: --precision f64").says("would take deep");
}

#[test]
fn a_progressive_gif_fills_in_and_ends_on_the_finished_picture() {
    let folder = Folder::new();
    let gif = |options: &str| {
        folder.run(&format!("{SMALL} --palette gray {options} -o a.gif")).succeeds();
        frames(&folder.read("a.gif"))
    };
    let emerging = gif("--progressive --pass-iterations 4 --draw-every 2 --iterations 40");
    let black = |frame: &image::RgbaImage| frame.pixels().filter(|pixel| pixel[0] == 0).count();
    assert_eq!(emerging.len(), 5);
    assert!(emerging.is_sorted_by(|a, b| black(a) >= black(b)) && black(&emerging[0]) > black(&emerging[4]));
    assert_eq!(emerging[4..], gif("--iterations 40"));
    assert_eq!(gif("--pass-iterations 1 --iterations 900").len(), 100);
    assert_eq!(gif("--frames 7").len(), 7);
    assert_eq!(gif("--frames 7 --center 9,9").len(), 7);
    assert_eq!(gif("--frames 3 --zoom-to 0.5").len(), 3);
}

#[test]
fn a_progressive_run_colours_at_its_frequency_though_no_picture_is_wanted() {
    let stores = |every: u32| {
        let line = format!(
            "warplab mandelbrot --size 8x8 --iterations 256 --draw-every {every} --profile -o n.npy --report -"
        );
        let ran = Folder::new().run(&line).succeeds();
        assert_eq!(serde_json::from_slice::<Value>(&ran.stdout).unwrap()["kernel"], "progressive");
        let mut profile = ran.stderr.lines().skip_while(|line| *line != "profile of fractal_colour");
        profile.find_map(|line| line.strip_prefix("total global store: ")?.split(' ').next()?.parse::<u32>().ok())
    };
    // A drawing stores each of the 8 rows once.
    assert_eq!([stores(1), stores(4)], [Some(8 * 8), Some(2 * 8)]);
}

#[test]
fn a_png_draws_itself_again_and_options_override_it() {
    let folder = Folder::new();
    let look = "--palette ember --density 1.7 --shift 0.1 --relief 0.3 --samples 2";
    let run = |line: &str| folder.run(&format!("warplab {line} --device cpu"));
    run(&format!("julia --c -0.4,0.6 --center 0.1,-0.2 --radius 0.7 --size 20x9 --iterations 77 {look}")).succeeds();
    run("julia --location julia.png -o again.png").succeeds();
    assert_eq!(folder.read("again.png"), folder.read("julia.png"));

    run("julia --location julia.png --radius 0.2 --c 0,1 --iterations 77 --palette lagoon -o other.png").succeeds();
    let mut expected = Location::read(folder.path("julia.png")).unwrap();
    (expected.problem.radius, expected.problem.set) = ("0.2".parse().unwrap(), Set::Julia(Complex::new(0.0, 1.0)));
    expected.colouring.palette = Palette::Lagoon;
    assert_eq!(Location::read(folder.path("other.png")).unwrap(), expected);

    run("mandelbrot --location julia.png").exits(2).says("use warplab julia");
    run("julia --location ./julia.png --size 3x3").exits(2).says("would replace the input ./julia.png");
    run("julia --location julia.png -o a.png --report julia.png").exits(2).says("--report");
    assert_eq!(folder.read("again.png"), folder.read("julia.png"));
}

#[test]
fn a_kfr_gives_the_picture_of_its_centre_with_the_rows_flipped() {
    let folder = Folder::with("a.kfr", "Re: -0.75\r\nIm: 0.25\r\nZoom: 8\r\nIterations: 300\r\nRotate: 0.0\r\n");
    folder.run(&format!("{SMALL} --location a.kfr -q -o a.npy")).succeeds();
    folder.run(&format!("{SMALL} --center -0.75,0.25 --radius 0.25 --iterations 300 -o b.npy")).succeeds();
    let [theirs, ours] = ["a.npy", "b.npy"].map(|name| values(&folder, name).into_samples());
    assert!(theirs != ours && theirs.chunks(24).rev().eq(ours.chunks(24)));
}

#[test]
fn a_rotation_holds_in_a_png_in_samples_and_in_every_frame_of_a_zoom() {
    let folder = Folder::with("a.kfr", "Re: 0\nIm: -1\nZoom: 100\nIterations: 200\nRotateAngle: 45\n");
    let run = |options: &str| folder.run(&format!("{SMALL} {options}")).succeeds();
    run("--location a.kfr --samples 2 -o kfr.png");
    run("--location kfr.png -o again.png");
    run("--center 0,1 --radius 0.02 --iterations 200 --samples 2 --rotate -45 -o options.png");
    run("--location kfr.png --rotate 0 -o upright.png");
    let picture = |name| image::load_from_memory(&folder.read(name)).unwrap().into_rgb8();
    assert!(picture("kfr.png") == picture("again.png") && picture("kfr.png") == picture("options.png"));
    assert!(picture("kfr.png") != picture("upright.png"));

    run("--location a.kfr --zoom-to 1e-20 --frames 3 --check -o zoom.png");
    assert_eq!(Location::read(folder.path("zoom-0003.png")).unwrap().problem.transform.rotate, -45.0);
}

#[test]
fn bad_options_are_refused_with_their_cause_and_leave_no_file() {
    let folder = Folder::new();
    let cases = [
        ("mandelbrot --radius 0", 2, "above 0"),
        ("mandelbrot --radius -1e-3", 2, "above 0"),
        ("mandelbrot --radius 1e10", 2, "within"),
        ("mandelbrot --rotate nan", 2, "finite"),
        ("mandelbrot --stretch -2", 2, "the stretch must be from"),
        ("mandelbrot --size 0x9", 2, "WIDTHxHEIGHT"),
        ("mandelbrot --size 99999999x1", 2, "on each side"),
        ("mandelbrot --size 16000000x16000000", 1, "is free"),
        ("mandelbrot --size 70000x1 -o a.gif", 2, "65535"),
        ("mandelbrot --center 1", 2, "2 numbers"),
        ("mandelbrot --center 1,nan", 2, "not a number"),
        ("mandelbrot --iterations 0", 2, "whole number"),
        ("mandelbrot --relief 2", 2, "relief"),
        ("mandelbrot --zoom-to 1e-3", 2, "--frames"),
        ("mandelbrot --zoom-to 1e-100001 --frames 9 -o z.png", 2, "goes down to"),
        ("mandelbrot --frames 9 -o a.png", 2, ".gif"),
        ("mandelbrot --location none.kfr", 1, "none.kfr"),
        ("julia", 2, "--c"),
        ("julia --c 0,inf", 2, "not a number"),
    ];
    for (line, code, cause) in cases {
        folder.run(&format!("warplab {line} --device cpu")).exits(code).says(cause);
    }
    assert!(folder.names().is_empty());
}
