//! The counts in f32 and f64, against the reference and against what is known of the sets.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use gpu_kernels::fractal::Orbit;
use gpu_kernels::fractal::tuned::is_in_main_body;
use warplab::fractal::{self, Complex, MAX_SIDE, Method, Precision, Problem, Render, Set};
use warplab::{Engine, Error, Progress, Real};

use super::{counts, problem};

const WHOLE: [&str; 3] = ["-0.5", "0", "1.5"];
const ZOOM: [&str; 3] = ["-0.773", "0.1175", "0.005"];
const CENTRED: [&str; 3] = ["0", "0", "1.5"];
const METHODS: [Method; 4] = [Method::Tuned, Method::Exhaustive, Method::Textbook, Method::Progressive { pass: 37 }];

test_on!([sim, cpu, gpu]:
    every_method_equals_the_reference,
    orbits_that_graze_the_disc_are_counted_exactly,
    any_size_and_limit_works,
    the_julia_set_of_zero_is_a_round_disc_at_any_aspect_ratio,
    known_points_have_known_counts,
    passes_show_the_pixels_that_have_escaped_so_far,
    a_billion_iterations_stop_when_asked_and_can_start_again,
    what_cannot_be_drawn_is_refused,
);
test_on!([cpu, gpu]: a_very_tall_picture_and_a_very_wide_one_work);
test_on!([gpu]: large_pictures_and_long_orbits_have_the_counts_of_the_cpu);

fn julia(re: f64, im: f64) -> Set {
    Set::Julia(Complex::new(re, im))
}

#[track_caller]
fn assert_exact(engine: &Engine, problem: &Problem) {
    for precision in [Precision::F32, Precision::F64] {
        let first = counts(engine, problem, precision, METHODS[0]);
        let check = fractal::check(&first, problem, precision, Progress::NONE).unwrap();
        assert!(check.passed(), "{precision} {problem:?}: {check}");
        for method in &METHODS[1..] {
            assert!(counts(engine, problem, precision, *method) == first, "{precision} {method:?} {problem:?}");
        }
    }
}

fn every_method_equals_the_reference(engine: &Engine) {
    let (size, limit) = if engine.is_simulator() { ([45, 29], 700) } else { ([203, 131], 3000) };
    assert_exact(engine, &problem(Set::Mandelbrot, WHOLE, size, limit / 4));
    assert_exact(engine, &problem(Set::Mandelbrot, ZOOM, size, limit));
    assert_exact(engine, &problem(julia(-0.123, 0.745), CENTRED, size, limit / 4));
    assert_exact(engine, &problem(julia(-2.2, 0.4), ["0", "0", "3"], size, 50));
}

fn orbits_that_graze_the_disc_are_counted_exactly(engine: &Engine) {
    for radius in ["1e-3", "4e-6", "1e-14"] {
        assert_exact(engine, &problem(Set::Mandelbrot, ["-2", "0", radius], [65, 3], 150));
    }
    for c in [-2.0, -1.999_999_9, -2.000_000_2] {
        assert_exact(engine, &problem(julia(c, 0.0), ["0", "0", "0.01"], [201, 1], 150));
    }
}

fn any_size_and_limit_works(engine: &Engine) {
    for (size, limit) in [([1, 1], 1), ([1, 70], 15), ([33, 5], 16), ([7, 9], 17), ([130, 2], 33), ([9, 1], 9000)] {
        assert_exact(engine, &problem(Set::Mandelbrot, ["-0.75", "0.02", "0.1"], size, limit));
    }
    assert_exact(engine, &problem(julia(1e9, 1e9), ["1e9", "0", "1e9"], [9, 9], 40));
}

fn a_very_tall_picture_and_a_very_wide_one_work(engine: &Engine) {
    let sizes = if engine.device().is_some() { [[3, 2_100_000], [MAX_SIDE, 5]] } else { [[3, 70_000], [70_000, 2]] };
    for size in sizes {
        assert_exact(engine, &problem(Set::Mandelbrot, ["-0.75", "0.2", "2e-6"], size, 20));
    }
}

fn large_pictures_and_long_orbits_have_the_counts_of_the_cpu(engine: &Engine) {
    let long = problem(Set::Mandelbrot, ["-0.75", "0", "1e-6"], [8, 8], 30_000_000);
    for problem in
        [problem(Set::Mandelbrot, WHOLE, [5003, 4099], 10_000), problem(Set::Mandelbrot, ZOOM, [2048; 2], 10_000), long]
    {
        for precision in [Precision::F32, Precision::F64] {
            let expected = counts(&Engine::Cpu, &problem, precision, Method::Tuned);
            for method in [Method::Tuned, Method::Textbook, Method::Progressive { pass: 5000 }] {
                assert!(counts(engine, &problem, precision, method) == expected, "{precision} {method:?} {problem:?}");
            }
        }
    }
}

fn the_julia_set_of_zero_is_a_round_disc_at_any_aspect_ratio(engine: &Engine) {
    for size in [[40, 40], [91, 30], [24, 67]] {
        let counts = counts(engine, &problem(julia(0.0, 0.0), CENTRED, size, 64), Precision::F32, Method::Tuned);
        let [width, height] = size.map(f64::from);
        for (index, &count) in counts.samples().iter().enumerate() {
            let (x, y) =
                (index as f64 % width + 0.5 - width / 2.0, (index as f64 / width).floor() + 0.5 - height / 2.0);
            assert_eq!(count == 64, x.hypot(y) * 3.0 / width.min(height) < 1.0, "{size:?} at ({x}, {y})");
        }
    }
}

fn known_points_have_known_counts(engine: &Engine) {
    // The points are −2 to 1 across, and i and 0 down: c = i cycles, −2 starts on the circle, and 1 goes to 2.
    let grid = problem(Set::Mandelbrot, ["-0.5", "0.5", "1"], [4, 2], 100);
    for method in METHODS {
        assert_eq!(counts(engine, &grid, Precision::F32, method).samples(), [0, 2, 100, 1, 0, 100, 100, 1]);
    }
}

fn passes_show_the_pixels_that_have_escaped_so_far(engine: &Engine) {
    let problem = problem(Set::Mandelbrot, ZOOM, [21, 13], 200);
    let all = counts(engine, &problem, Precision::F64, Method::Tuned);
    let mut render = Render::new(engine, Method::Progressive { pass: 16 }, &problem, Precision::F64).unwrap();
    assert!(render.counts().is_err());
    for done in [48, 96, 144, 192, 200] {
        assert_eq!(render.advance(48, Progress::NONE).unwrap(), done < 200);
        assert_eq!(render.counts().unwrap(), all.map(|&count| if count <= done { count } else { 200 }));
    }
}

fn a_billion_iterations_stop_when_asked_and_can_start_again(engine: &Engine) {
    // Orbits near the cusp take millions of iterations to get anywhere.
    let endless = problem(Set::Mandelbrot, ["0.25", "0", "1e-18"], [2, 2], 1_000_000_000);
    let quick = problem(Set::Mandelbrot, WHOLE, [2, 2], 100);
    for method in METHODS {
        let (asked, work) = (AtomicU64::new(0), AtomicU64::new(0));
        let third = |_| {
            if asked.fetch_add(1, Ordering::Relaxed) < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let mut render = Render::new(engine, method, &endless, Precision::F64).unwrap();
        assert!(matches!(render.finish(Progress::new(&third)), Err(Error::Cancelled)), "{method:?}");

        render.restart(method, &quick, Precision::F64).unwrap();
        let tally = |more| {
            work.fetch_add(more, Ordering::Relaxed);
            ControlFlow::Continue(())
        };
        render.finish(Progress::new(&tally)).unwrap();
        assert_eq!(render.counts().unwrap(), counts(&Engine::Cpu, &quick, Precision::F64, Method::Tuned));
        assert_eq!(work.into_inner(), Render::WORK);
    }
}

fn what_cannot_be_drawn_is_refused(engine: &Engine) {
    let cases = [
        (problem(Set::Mandelbrot, ["0", "0", "0"], [4, 4], 9), "radius must be above 0"),
        (problem(Set::Mandelbrot, ["0", "0", "-1e-500"], [4, 4], 9), "radius must be above 0"),
        (problem(Set::Mandelbrot, ["1e400", "0", "1"], [4, 4], 9), "within"),
        (problem(julia(f64::NAN, 0.0), WHOLE, [4, 4], 9), "within"),
        (problem(Set::Mandelbrot, WHOLE, [0, 4], 9), "not 0×4"),
        (problem(Set::Mandelbrot, WHOLE, [4, 4], 0), "iterations"),
        (problem(Set::Mandelbrot, WHOLE, [MAX_SIDE; 2], 9), "memory"),
    ];
    for (problem, cause) in cases {
        let error = Render::new(engine, Method::Tuned, &problem, Precision::F32).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_check_fails_on_one_wrong_count() {
    let problem = problem(Set::Mandelbrot, ZOOM, [20, 10], 300);
    let mut counts = counts(&Engine::Cpu, &problem, Precision::F32, Method::Tuned);
    counts.samples_mut()[57] += 1;
    assert!(!fractal::check(&counts, &problem, Precision::F32, Progress::NONE).unwrap().passed());
}

#[test]
fn no_orbit_escapes_from_the_very_edge_of_the_skipped_body() {
    fn probe<T: Real>() {
        // The cardioid and the bulb as images of the unit disc. Bulbs are attached at the rational angles.
        let shapes: [fn(Complex<f64>) -> Complex<f64>; 2] =
            [|w| w * 0.5 - w * w * 0.25, |w| w * 0.25 - Complex::new(1.0, 0.0)];
        for (shape, turn) in shapes.iter().flat_map(|shape| (0..=30).map(move |turn| (shape, turn))) {
            let (sin, cos) = (f64::from(turn) / 60.0 * std::f64::consts::TAU).sin_cos();
            let point = |radius: f64| shape(Complex::new(cos, sin) * radius).cast::<T>();
            let bisect = |radius: f64, bit| {
                if is_in_main_body(point(radius + 0.5f64.powi(bit))) { radius + 0.5f64.powi(bit) } else { radius }
            };
            let radius = (1..50).fold(0.0, bisect);
            let mut orbit = Orbit { z: point(radius), c: point(radius), bound: T::from_f64(4.0), count: 0 };
            orbit.run_to(50_000);
            assert!(radius > 0.4 && orbit.count == 50_000, "{} at {radius}, {turn}/60 of a turn", T::NAME);
        }
    }
    probe::<f32>();
    probe::<f64>();
}

#[test]
fn precision_and_iterations_grow_with_depth() {
    let at = |set, radius| problem(set, ["-0.5", "0", radius], [640, 480], 1);
    let chosen =
        ["1.5", "0.03", "0.029", "6e-11", "5e-11", "1e-1000"].map(|radius| at(Set::Mandelbrot, radius).precision());
    assert_eq!(
        chosen,
        [Precision::F32, Precision::F32, Precision::F64, Precision::F64, Precision::Deep, Precision::Deep]
    );
    let chosen = ["0.18", "0.17", "8e-6", "7e-6", "1e-1000"].map(|radius| at(julia(0.3, 0.5), radius).precision());
    assert_eq!(chosen, [Precision::F32, Precision::F64, Precision::F64, Precision::Deep, Precision::Deep]);
    assert_eq!(
        ["9", "1.5", "1.5e-3", "1.5e-99"].map(|radius| at(Set::Mandelbrot, radius).usual_iterations()),
        [256, 256, 2048, 256_000]
    );
}

#[test]
fn panning_keeps_the_digits_of_a_deep_centre() {
    let mut deep = problem(Set::Mandelbrot, ["-1", "0", "1e-400"], [300, 200], 1);
    deep.pan([50.0, 25.0]).unwrap();
    assert_eq!(deep.center.map(|part| part.to_string()), [format!("-0.{}5", "9".repeat(400)), "-2.5e-401".into()]);
}
