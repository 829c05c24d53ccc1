//! Julia sets by perturbation, against direct iteration in long integers.

use warplab::fractal::{Colouring, Method, Precision, Problem, Render, Set};
use warplab::{Engine, Progress};
use warplab_app::fractal::location::Location;

use super::deep::{assert_both_methods_exact, assert_exact, minibrot};
use super::{counts, finished, problem};
use crate::support::command::Folder;
use crate::support::images::values;

const DEEP: Precision = Precision::Deep;
const I: [&str; 2] = ["0", "1"];
/// √½, to 70 digits. Under `z² + i`, the point `√½·(1 − i)` goes to 0.
const ROOT: &str = "0.7071067811865475244008443621048490392848359376884740365883398689953662";

test_on!([sim, cpu, gpu]:
    the_default_precision_keeps_z_squared_near_0,
    views_around_0_and_its_preimages_are_exact_at_any_depth,
    every_digit_of_c_counts,
    orbits_that_land_on_the_edge_of_the_disc_are_counted_exactly,
    shallow_julia_sets_have_the_counts_of_f64_almost_everywhere,
    a_billion_iterations_inside_a_julia_set_end_at_once,
    orbits_are_not_taken_over_from_another_set,
);
test_on!([sim, gpu]: a_device_draws_the_very_julia_set_of_the_cpu);

fn julia(c: [&str; 2], place: [&str; 3], size: [u32; 2], iterations: u32) -> Problem {
    let mut problem = problem(Set::Mandelbrot, place, size, iterations);
    problem.set_c(c.map(|part| part.parse().unwrap()));
    problem
}

fn the_default_precision_keeps_z_squared_near_0(engine: &Engine) {
    let folder = Folder::new();
    let line = format!("warplab julia --c 0,1 --radius 1e-9 --size 16x12 --check -o n.npy --device {}", engine.kind());
    folder.run(&line).succeeds().says("precision: deep").says("check passed: 0 of 192");
    let counts = values(&folder, "n.npy").into_samples();
    assert!(counts.iter().all(|count| (45.0..80.0).contains(count)), "{counts:?}");
}

fn views_around_0_and_its_preimages_are_exact_at_any_depth(engine: &Engine) {
    let minus_root = format!("-{ROOT}");
    let places = [
        ["0", "0", "1e-6"],
        ["0", "0", "1e-100"],
        ["3e-201", "-1e-200", "1e-200"],
        ["0", "0", "1e-400"],
        [ROOT, &minus_root, "1e-9"],
        [ROOT, &minus_root, "1e-60"],
        // This one never comes near 0: it is on the cycle that i falls into.
        ["-1", "1", "1e-350"],
    ];
    for place in places {
        assert_both_methods_exact(engine, &julia(I, place, [12, 7], 3000));
    }
}

/// Around 0, the Julia set of a point in a minibrot has a small black copy of a whole Julia set.
fn every_digit_of_c_counts(engine: &Engine) {
    let place = minibrot(60, [13, 9]);
    let mut problem = problem(Set::Mandelbrot, ["0", "0", "1e-30"], place.size, place.iterations);
    problem.set_c(place.center);
    assert_both_methods_exact(engine, &problem);
    assert!(counts(engine, &problem, DEEP, Method::Tuned).samples().contains(&problem.iterations));
}

/// Where `|c| ≥ 2`, the orbit of 0 goes straight to the edge of the disc, and `z²` decides on which side a pixel lands.
fn orbits_that_land_on_the_edge_of_the_disc_are_counted_exactly(engine: &Engine) {
    for c in [["-2", "0"], ["-2.2", "0.4"], ["7e8", "-9e8"]] {
        let problem = julia(c, ["1e-32", "3e-32", "1e-30"], [12, 10], 500);
        let counts = counts(engine, &problem, DEEP, Method::Tuned);
        let check = warplab::fractal::check(&counts, &problem, DEEP, Progress::NONE).unwrap();
        assert!(check.to_string().starts_with("0 of "), "{check} for {c:?}");
        assert!(counts.samples().contains(&1) && counts.samples().iter().any(|&count| count > 1), "{c:?}");
    }
}

fn shallow_julia_sets_have_the_counts_of_f64_almost_everywhere(engine: &Engine) {
    let sets = [["-0.8", "0.156"], ["-0.123", "0.745"], ["0", "0"], ["-1", "0"], ["0.25", "0"], ["-2.2", "0.4"]];
    for c in sets {
        for place in [["0", "0", "1.5"], ["0.31", "-0.2", "1"], ["1000", "-3", "1001"]] {
            let problem = julia(c, place, [19, 11], 400);
            let expected = counts(&Engine::Cpu, &problem, Precision::F64, Method::Tuned);
            let deep = counts(engine, &problem, DEEP, Method::Tuned);
            let differing = deep.samples().iter().zip(expected.samples()).filter(|(a, b)| a != b).count();
            assert!(differing <= 1, "{differing} differ for {c:?} at {place:?}");
        }
    }
}

fn a_billion_iterations_inside_a_julia_set_end_at_once(engine: &Engine) {
    for c in [["0", "0"], ["-1", "0"], ["-0.123", "0.745"], ["-0.5", "0.3"]] {
        for re in ["0", "0.1"] {
            let problem = julia(c, [re, "0", "1e-50"], [3, 2], 1_000_000_000);
            assert_eq!(counts(engine, &problem, DEEP, Method::Tuned).samples(), [1_000_000_000; 6], "{c:?}");
        }
    }
}

fn orbits_are_not_taken_over_from_another_set(engine: &Engine) {
    let (place, size) = (["0", "1", "1e-20"], [9, 7]);
    let problems = [
        julia(I, place, size, 300),
        problem(Set::Mandelbrot, place, size, 300),
        julia(I, place, size, 300),
        julia(["2e-21", "1"], place, size, 300),
        julia(I, ["0", "0", "1e-20"], size, 300),
        julia(I, ["1e-20", "0", "1e-20"], size, 300),
        julia(I, ["0", "0", "1e-90"], size, 900),
    ];
    let mut render = Render::new(engine, Method::Tuned, &problems[0], DEEP).unwrap();
    for problem in &problems {
        render.restart(Method::Progressive { pass: 20 }, problem, DEEP).unwrap();
        while render.advance(20, Progress::NONE).unwrap() {}
        assert_exact(problem, &render.counts().unwrap());
    }
}

fn a_device_draws_the_very_julia_set_of_the_cpu(engine: &Engine) {
    let size = if engine.is_simulator() { [9, 17] } else { [333, 187] };
    for problem in
        [julia(I, ["2e-160", "0", "1e-160"], size, 2000), julia(["-0.8", "0.156"], ["0", "0", "1"], size, 900)]
    {
        let [mut device, mut cpu] = [engine, &Engine::Cpu].map(|it| finished(it, &problem, DEEP, Method::Tuned));
        assert!(device.counts().unwrap() == cpu.counts().unwrap(), "at {}", problem.radius);
        assert!(device.image(&Colouring::default()).unwrap() == cpu.image(&Colouring::default()).unwrap());
    }
}

#[test]
fn a_julia_set_takes_f32_only_where_rounding_c_is_harmless() {
    let cases = [
        // 0 escapes early, though chaos makes that 377 iterations in f32 and 252 in f64.
        (["-0.8", "0.156"], 4096, Precision::F32),
        (["-0.4", "0.6"], 1 << 20, Precision::F32),
        // 0 never escapes, but it is followed only so far.
        (["-0.123", "0.745"], 1 << 16, Precision::F32),
        (["-0.123", "0.745"], 1 << 17, Precision::F64),
        // 0 crawls through a bottleneck, which rounding narrows or closes.
        (["0.2500001", "0"], 20_000, Precision::F64),
        (["0.25000001", "0"], 40_000, Precision::F64),
    ];
    for (c, limit, expected) in cases {
        assert_eq!(julia(c, ["0", "0", "1.5"], [640, 480], limit).precision(), expected, "{c:?} to {limit}");
    }
}

#[test]
fn a_long_c_takes_deep_precision_and_is_kept_in_the_png() {
    let (folder, c) = (Folder::new(), ["-0.800000000000000000000000000001", "1.5600000000000000000007e-1"]);
    let line = format!("warplab julia --c {},{} --size 8x6 --device cpu", c[0], c[1]);
    folder.run(&line).succeeds().says("precision: deep");
    let mut problem = Location::read(folder.path("julia.png")).unwrap().problem;
    assert_eq!(problem.c(), Some(c.map(|part| part.parse().unwrap())));

    problem.set = julia(I, ["0", "0", "1"], [1, 1], 1).set;
    assert_eq!((problem.c(), problem.precision()), (Some([0.into(), 1.into()]), Precision::F32));
}
