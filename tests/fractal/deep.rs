//! Deep zoom, against direct iteration in long integers.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use dashu_int::IBig;
use warplab::fractal::{self, Colouring, Method, Precision, Problem, Render, Set};
use warplab::{Check, Engine, Error, Progress, Raster};
use warplab_app::fractal::location::Location;

use super::{counts, finished, problem};
use crate::support;

const DEEP: Precision = Precision::Deep;

test_on!([sim, cpu, gpu]:
    minibrots_at_1e_20_and_1e_100_agree_with_direct_iteration,
    a_minibrot_at_1e_400_agrees_with_direct_iteration,
    a_reference_that_passes_nearer_to_0_than_f64_can_hold_is_followed,
    a_reference_that_escapes_before_the_pixels_is_enough,
    the_tip_of_the_needle_is_counted_exactly,
    shallow_views_have_the_counts_of_f64_almost_everywhere,
    passes_end_with_the_counts_of_one_and_can_be_drawn,
    an_orbit_taken_over_from_another_picture_gives_right_counts,
    a_billion_iterations_inside_the_set_end_at_once,
    a_billion_iterations_stop_when_asked,
);
test_on!([sim, gpu]: a_device_has_the_very_counts_of_the_cpu);

/// A picture of radius `10^-depth` around a minibrot of about that size, which Newton's method finds near i.
pub fn minibrot(depth: usize, size: [u32; 2]) -> Problem {
    // Each iteration near i magnifies by 2^1.25, and a minibrot's size is about the square of its distance.
    let (period, bits) = ((depth as f64 / 0.7526) as u32 + 2, 4 * depth + 64);
    let one = IBig::ONE << bits;
    let times = |[a, b]: &[IBig; 2], [c, d]: &[IBig; 2]| [(a * c - b * d) >> bits, (a * d + b * c) >> bits];
    let mut c = [IBig::ZERO, one.clone()];
    for _ in 0..16 {
        let (mut z, mut slope) = ([IBig::ZERO; 2], [IBig::ZERO; 2]);
        for _ in 0..period {
            let ([u, v], [x, y]) = (times(&z, &slope), times(&z, &z));
            (z, slope) = ([x + &c[0], y + &c[1]], [2 * u + &one, 2 * v]);
        }
        let conjugate = [slope[0].clone(), -&slope[1]];
        let (step, [norm, _]) = (times(&z, &conjugate), times(&slope, &conjugate));
        c = [0, 1].map(|axis| &c[axis] - (&step[axis] << bits) / &norm);
    }
    let [re, im] = c.map(|part| format!("{}e-{}", (part * IBig::from(10).pow(depth + 10)) >> bits, depth + 10));
    problem(Set::Mandelbrot, [&re, &im, &format!("1e-{depth}")], size, 16 * period)
}

fn check(problem: &Problem, counts: &Raster<u32>) -> Check {
    fractal::check(counts, problem, DEEP, Progress::NONE).unwrap()
}

/// Asserts that the counts vary, and that all the sampled ones are those of direct iteration.
#[track_caller]
pub fn assert_exact(problem: &Problem, counts: &Raster<u32>) {
    let kinds: BTreeSet<_> = counts.samples().iter().collect();
    assert!(kinds.len() >= 5, "{kinds:?} at {}", problem.radius);
    let check = check(problem, counts);
    assert!(check.passed() && check.to_string().starts_with("0 of "), "{check} at {}", problem.radius);
}

#[track_caller]
pub fn assert_both_methods_exact(engine: &Engine, problem: &Problem) {
    let tuned = counts(engine, problem, DEEP, Method::Tuned);
    assert_exact(problem, &tuned);
    assert!(counts(engine, problem, DEEP, Method::Textbook) == tuned, "at {}", problem.radius);
}

fn minibrots_at_1e_20_and_1e_100_agree_with_direct_iteration(engine: &Engine) {
    assert_both_methods_exact(engine, &minibrot(20, [19, 13]));
    assert_both_methods_exact(engine, &minibrot(100, [13, 9]));
}

fn a_minibrot_at_1e_400_agrees_with_direct_iteration(engine: &Engine) {
    assert_both_methods_exact(engine, &minibrot(400, [7, 5]));
}

fn a_reference_that_passes_nearer_to_0_than_f64_can_hold_is_followed(engine: &Engine) {
    // From 1e-700 away, a minibrot's period brings the orbit to about 1e-350.
    let mut problem = minibrot(700, [4, 3]);
    problem.pan([2.0, 1.0]).unwrap();
    assert_both_methods_exact(engine, &problem);
}

fn a_reference_that_escapes_before_the_pixels_is_enough(engine: &Engine) {
    let mut problem = minibrot(50, [31, 7]);
    problem.pan([12.0, 0.0]).unwrap();
    let counts = counts(engine, &problem, DEEP, Method::Tuned);
    assert!(counts.samples()[3 * 31 + 15] < problem.iterations && counts.samples().contains(&problem.iterations));
    assert_exact(&problem, &counts);
}

/// There `|z|` differs from 2 by less than `f64` can tell, for most of the orbit.
fn the_tip_of_the_needle_is_counted_exactly(engine: &Engine) {
    let inside = format!("-1.{}", "9".repeat(40));
    for place in [["-2", "0", "1e-40"], ["-2", "4e-402", "1e-400"], [&inside, "0", "2.1e-40"]] {
        assert_both_methods_exact(engine, &problem(Set::Mandelbrot, place, [14, 10], 900));
    }
}

fn shallow_views_have_the_counts_of_f64_almost_everywhere(engine: &Engine) {
    let views = [
        (["-0.5", "0", "1.5"], 100),
        (["0", "0", "3"], 50),
        (["1000", "-3", "1001"], 20),
        (["1.5", "1", "2"], 100),
        (["-0.773", "0.1175", "0.005"], 500),
        // The centre's orbit repeats, and the pixels in the neck go round it more than once.
        (["-0.749", "0", "1e-3"], if engine.is_simulator() { 3000 } else { 100_000 }),
        (["0.2499", "0", "1.001e-4"], 60_000),
    ];
    for (place, limit) in views {
        let size = if limit > 1000 { [9, 5] } else { [37, 21] };
        let problem = problem(Set::Mandelbrot, place, size, limit);
        let expected = counts(&Engine::Cpu, &problem, Precision::F64, Method::Tuned);
        let deep = counts(engine, &problem, DEEP, Method::Tuned);
        let differing = deep.samples().iter().zip(expected.samples()).filter(|(a, b)| a != b).count();
        assert!(differing * 200 <= deep.samples().len(), "{differing} differ at {place:?}");
    }
}

fn passes_end_with_the_counts_of_one_and_can_be_drawn(engine: &Engine) {
    let problem = minibrot(30, [21, 17]);
    let whole = counts(engine, &problem, DEEP, Method::Tuned);
    let mut render = Render::new(engine, Method::Progressive { pass: 20 }, &problem, DEEP).unwrap();
    let (mut done, mut waiting) = (0, BTreeSet::new());
    while render.advance(20, Progress::NONE).unwrap() {
        done += 20;
        let counts = render.counts().unwrap();
        for (&so_far, &last) in counts.samples().iter().zip(whole.samples()) {
            assert!(so_far == last || (so_far == problem.iterations && last > done));
        }
        waiting.insert(counts.samples().iter().filter(|&&count| count == problem.iterations).count());
        render.image(&Colouring::default()).unwrap();
    }
    assert!(waiting.len() > 3, "{waiting:?}");
    assert!(render.counts().unwrap() == whole);
}

fn an_orbit_taken_over_from_another_picture_gives_right_counts(engine: &Engine) {
    let mut problem = minibrot(60, [9, 7]);
    let mut render = finished(engine, &problem, DEEP, Method::Tuned);
    let changes =
        [("1e-60", [2.5, -1.0], 11), ("3e-55", [0.0; 2], 11), ("1e-20", [1.0, 0.5], 8), ("1e-21", [0.0; 2], 9)];
    for (radius, pan, side) in changes {
        (problem.radius, problem.size) = (radius.parse().unwrap(), [side; 2]);
        problem.pan(pan).unwrap();
        render.restart(Method::Tuned, &problem, DEEP).unwrap();
        render.finish(Progress::NONE).unwrap();
        let counts = render.counts().unwrap();
        assert!(counts == super::counts(engine, &problem, DEEP, Method::Textbook), "at {radius}");
        assert!(check(&problem, &counts).passed(), "at {radius}");
    }
}

fn a_billion_iterations_inside_the_set_end_at_once(engine: &Engine) {
    let mut inside = minibrot(40, [3, 2]);
    (inside.radius, inside.iterations) = ("1e-43".parse().unwrap(), 1_000_000_000);
    for problem in [inside, problem(Set::Mandelbrot, ["-0.6", "0.1", "1e-500"], [3, 2], 1_000_000_000)] {
        assert_eq!(counts(engine, &problem, DEEP, Method::Tuned).samples(), [1_000_000_000; 6]);
    }
}

fn a_billion_iterations_stop_when_asked(engine: &Engine) {
    // The first is stopped in its reference orbit, which creeps into the cusp for ever, and the second in its pixels.
    for (re, has_orbit) in [("0.25", false), ("0.1", true)] {
        let mut problem = problem(Set::Mandelbrot, [re, "0", "1e-30"], [5, 3], 1_000_000_000);
        let mut render = Render::new(engine, Method::Textbook, &problem, DEEP).unwrap();
        let (done, asked) = (AtomicU64::new(0), AtomicU64::new(0));
        let watcher = |work| {
            done.fetch_add(work, Ordering::Relaxed);
            if asked.fetch_add(1, Ordering::Relaxed) < 20 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        assert!(matches!(render.finish(Progress::new(&watcher)), Err(Error::Cancelled)));
        assert_eq!(done.into_inner() >= Render::WORK / 5, has_orbit);

        problem.iterations = 100;
        render.restart(Method::Textbook, &problem, DEEP).unwrap();
        render.finish(Progress::NONE).unwrap();
        assert_eq!(render.counts().unwrap().samples(), [100; 15]);
    }
}

fn a_device_has_the_very_counts_of_the_cpu(engine: &Engine) {
    let size = if engine.is_simulator() { [9, 17] } else { [333, 187] };
    for depth in [25, 320] {
        let mut problem = minibrot(depth, size);
        problem.iterations *= if engine.is_simulator() { 1 } else { 10 };
        let [mut device, mut cpu] = [engine, &Engine::Cpu].map(|it| finished(it, &problem, DEEP, Method::Tuned));
        assert!(device.counts().unwrap() == cpu.counts().unwrap(), "at 1e-{depth}");
        let picture = |render: &mut Render| render.antialiased(&Colouring::default(), 2, Progress::NONE).unwrap();
        assert!(picture(&mut device) == picture(&mut cpu), "at 1e-{depth}");
    }
}

#[test]
fn the_orbit_is_kept_across_sizes_and_for_nearby_centres() {
    // Only a new orbit reports progress within the first fifth.
    let makes_an_orbit = |render: &mut Render, problem: &Problem| {
        let first = AtomicU64::new(0);
        let watcher = |work| {
            let _ = first.compare_exchange(0, work, Ordering::Relaxed, Ordering::Relaxed);
            ControlFlow::Continue(())
        };
        render.restart(Method::Tuned, problem, DEEP).unwrap();
        render.finish(Progress::new(&watcher)).unwrap();
        first.into_inner() < Render::WORK / 5
    };
    let mut problem = problem(Set::Mandelbrot, ["0.25", "0", "1e-40"], [4, 4], 30_000);
    let mut render = Render::new(&Engine::Cpu, Method::Tuned, &problem, DEEP).unwrap();
    assert!(makes_an_orbit(&mut render, &problem));
    (problem.size, problem.radius) = ([8, 6], "2e-41".parse().unwrap());
    problem.pan([5.0, 2.0]).unwrap();
    assert!(!makes_an_orbit(&mut render, &problem));
    problem.pan([500.0, 0.0]).unwrap();
    assert!(makes_an_orbit(&mut render, &problem));
    problem.radius = "1e-80".parse().unwrap();
    assert!(makes_an_orbit(&mut render, &problem));
}

#[test]
fn the_check_fails_one_wrong_count_and_the_blocks_of_f64() {
    let problem = minibrot(20, [12, 9]);
    let mut samples = counts(&Engine::Cpu, &problem, DEEP, Method::Tuned).samples().to_vec();
    samples[14] -= 1;
    let wrong = check(&problem, &Raster::new(12, 9, 1, samples).unwrap());
    assert!(!wrong.passed());
    assert!(wrong.to_string().starts_with("1 of 108 ") && wrong.to_string().contains("(2, 1) is off by 1,"), "{wrong}");
    assert!(!check(&problem, &counts(&Engine::Cpu, &problem, Precision::F64, Method::Tuned)).passed());
}

#[test]
fn the_smallest_radius_is_drawn() {
    // Each iteration near i magnifies by 2^1.25.
    let deepest = problem(Set::Mandelbrot, ["0", "1", "1e-100000"], [2, 2], 300_000);
    let [tuned, textbook] =
        [Method::Tuned, Method::Textbook].map(|method| counts(&Engine::Cpu, &deepest, DEEP, method));
    let expected = 100_000.0 * std::f64::consts::LOG2_10 / 1.25;
    assert!(tuned.samples().iter().all(|&count| (f64::from(count) - expected).abs() < 30.0), "{:?}", tuned.samples());
    assert!(tuned == textbook);
}

#[test]
fn a_radius_past_the_limit_is_refused() {
    let too_deep = problem(Set::Mandelbrot, ["0", "1", "9e-100001"], [2, 2], 10);
    let error = Render::new(&Engine::Cpu, Method::Tuned, &too_deep, DEEP).err().unwrap().to_string();
    assert!(error.contains("1e-100000"), "{error}");
}

fn assert_locations_agree(engine: &Engine, size: [u32; 2]) {
    for name in ["1e14", "1e50", "5e113", "5e227", "4e533", "1e1086"] {
        let mut problem = Location::read(support::data(&format!("fractals/{name}.kfr"))).unwrap().problem;
        problem.size = size;
        let counts = counts(engine, &problem, DEEP, Method::Tuned);
        let (check, kinds) = (check(&problem, &counts), counts.samples().iter().collect::<BTreeSet<_>>().len());
        println!("{name}: {check}");
        assert!(check.passed() && kinds >= 5, "{name}: {kinds} different counts; {check}");
    }
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA"]
fn data_deep_locations_agree_with_direct_iteration() {
    assert_locations_agree(&Engine::Cpu, [5, 3]);
}

#[test]
#[ignore = "needs WARPLAB_TEST_DATA and a GPU"]
fn data_deep_locations_agree_with_direct_iteration_on_the_gpu() {
    assert_locations_agree(&support::gpu(), [1920, 1080]);
}
