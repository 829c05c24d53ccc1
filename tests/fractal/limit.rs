//! The iteration limit that nobody gave.

use warplab::fractal::{Complex, Method, Problem, Set};
use warplab::{Engine, Progress};
use warplab_app::fractal::location::Location;

use super::{counts, problem};
use crate::support::command::Folder;
use crate::support::images::{frames, values};

/// Every point here escapes after about π/0.0003 iterations, where the first guess is 9,565.
const NECK: &str = "--center -0.75,0.0003 --radius 1e-10";
const SMALL: &str = "warplab mandelbrot --device cpu --size 8x6";

fn limit_in(folder: &Folder, name: &str) -> u32 {
    Location::read(folder.path(name)).unwrap().problem.iterations
}

/// The share of the picture that is black, but escapes within 16 times the limit.
fn wrongly_black(problem: &Problem) -> f64 {
    let mut further = problem.clone();
    further.iterations *= 16;
    let counts = counts(&Engine::Cpu, &further, problem.precision(), Method::Tuned).into_samples();
    let late = counts.iter().filter(|count| (problem.iterations..further.iterations).contains(count));
    late.count() as f64 / counts.len() as f64
}

test_on!([sim, cpu, gpu]: every_device_raises_the_limit_alike_and_records_it);

fn every_device_raises_the_limit_alike_and_records_it(engine: &Engine) {
    let folder = Folder::new();
    // The counts here run from 31,414 into the millions, and the first guess is 8,310.
    let view = "--center -0.75,0.0001 --radius 1e-9";
    let ran = folder.run(&format!("warplab mandelbrot {view} --size 4x3 --device {}", engine.kind())).succeeds();
    let location = Location::read(folder.path("mandelbrot.png")).unwrap().problem;
    assert_eq!(location.iterations, 256 * location.usual_iterations());
    assert!(!ran.says(&format!("iterations: {}", location.iterations)).stderr.contains("warning"));
    assert!(values(&folder, "mandelbrot.png").samples().chunks(3).all(|pixel| pixel != [0.0; 3]));
}

#[test]
fn a_settled_picture_barely_changes_with_more_iterations() {
    let julia = |re, im| Set::Julia(Complex::new(re, im));
    let views = [
        (Set::Mandelbrot, ["-0.75", "0.001", "1e-18"]),
        (Set::Mandelbrot, ["-0.7473", "0.0803", "1e-3"]),
        (julia(-0.8, 0.156), ["0", "0", "1.5"]),
        (julia(0.25001, 0.0), ["0", "0", "1.5"]),
    ];
    for (set, view) in views {
        let mut problem = problem(set, view, [44, 33], 256);
        assert!(wrongly_black(&problem) > 0.01 || problem.radius.to_f64() < 1e-8, "{view:?} is too easy");
        assert!(problem.settle(Progress::NONE).unwrap());
        assert!(problem.iterations > 256 && wrongly_black(&problem) < 0.005, "{view:?} at {}", problem.iterations);
    }
}

#[test]
fn a_long_pause_in_a_julia_sets_escapes_is_not_taken_for_their_end() {
    // Just past the cusp, what looks like the inside escapes after π/√(c − ¼) iterations, which is 157,080.
    let mut problem = problem(Set::Julia(Complex::new(0.2500000004, 0.0)), ["0", "0", "4"], [4, 3], 256);
    assert!(problem.settle(Progress::NONE).unwrap() && problem.iterations > 157_080, "{}", problem.iterations);
}

#[test]
fn a_view_where_nothing_escapes_says_so_even_when_quiet() {
    let folder = Folder::new();
    folder.run(&format!("{SMALL} --center -0.1,0 --radius 0.1 -q")).succeeds().says("escapes in 16777216 iterations");
    folder.run(&format!("{SMALL} --center -0.1,0 --zoom-to 1e-3 --frames 3")).succeeds().says("in frame 2, no point");
    assert_eq!(folder.run(&format!("{SMALL} --center -0.1,0 --radius 0.1 --iterations 9 -q")).succeeds().stderr, "");
}

#[test]
fn a_files_limit_holds_for_its_own_view_alone() {
    let kfr = "Re: -0.75\nIm: 0.0003\nZoom: 2e10\n";
    let f3 = "location.real = \"-0.75\"\nlocation.imag = \"0.0003\"\nlocation.zoom = \"2e10\"\n";
    let limit = |text: &str, options: &str| {
        let folder = Folder::with("place", text);
        folder.run(&format!("{SMALL} --location place {options} -o a.png")).succeeds();
        limit_in(&folder, "a.png")
    };
    assert!(limit(kfr, "") > 10_472 && limit(f3, "") > 10_472);
    let limited = format!("{kfr}Iterations: 1000\n");
    assert_eq!(
        ["", "--radius 5e-11", "--radius 5e-11 --iterations 7"].map(|it| limit(&limited, it)),
        [1000, 16_000, 7]
    );
}

#[test]
fn a_zoom_has_the_same_limits_in_and_out() {
    let folder = Folder::new();
    let limits = |from: &str, to: &str| {
        let zoom = format!("--center -0.75,0.0003 --radius {from} --zoom-to {to} --frames 2");
        folder.run(&format!("{SMALL} {zoom} -o z.png")).succeeds();
        ["z-0001.png", "z-0002.png"].map(|name| limit_in(&folder, name))
    };
    let [wide, narrow] = limits("1.5", "1e-10");
    assert!(wide == 256 && narrow > 10_472);
    assert_eq!(limits("1e-10", "1.5"), [narrow, wide]);
}

#[test]
fn an_emerging_picture_runs_to_the_settled_limit() {
    let folder = Folder::new();
    folder.run(&format!("{SMALL} {NECK} --frames 3 -o a.gif")).succeeds();
    let gif = frames(&folder.read("a.gif"));
    assert!(gif.len() == 3 && gif[2].pixels().all(|pixel| pixel.0[..3] != [0; 3]));
}
