//! Pictures that are turned and stretched, against upright ones.

use warplab::fractal::{self, Complex, Method, Precision, Problem, Set};
use warplab::{Engine, Progress};

use super::{counts, problem};

test_on!([sim, cpu, gpu]:
    a_quarter_turn_turns_the_counts_clockwise,
    a_stretch_shows_the_points_of_a_wider_picture,
    any_transform_passes_the_check_and_an_upright_picture_fails_it,
);

/// A view for each precision, with a radius of `digit` times a power of ten.
fn views(digit: u32) -> [(Problem, Precision); 4] {
    let [shallow, deep, deeper] = [1, 20, 120].map(|tens| format!("{digit}e-{tens}"));
    let near_i = |set, radius: &str| problem(set, ["0", "1", radius], [24; 2], 600);
    [
        (problem(Set::Mandelbrot, ["-0.75", "0.25", &shallow], [24; 2], 100), Precision::F32),
        (problem(Set::Julia(Complex::new(-0.8, 0.156)), ["0.25", "0", &shallow], [24; 2], 100), Precision::F64),
        (near_i(Set::Mandelbrot, &deep), Precision::Deep),
        (near_i(Set::Mandelbrot, &deeper), Precision::Deep),
    ]
}

fn a_quarter_turn_turns_the_counts_clockwise(engine: &Engine) {
    for (mut problem, precision) in views(7) {
        let upright = counts(engine, &problem, precision, Method::Tuned);
        problem.transform.rotate = 90.0;
        for method in [Method::Tuned, Method::Textbook, Method::Progressive { pass: 37 }] {
            let turned = counts(engine, &problem, precision, method);
            assert!(turned != upright);
            for (x, y) in (0..24 * 24).map(|at| (at % 24, at / 24)) {
                assert_eq!(turned.pixel(23 - y, x), upright.pixel(x, y), "{precision} {method:?} at {x}, {y}");
            }
        }
    }
}

/// A stretch of 3 makes pixels nine times as wide as high, so they are every ninth of a row of square ones.
fn a_stretch_shows_the_points_of_a_wider_picture(engine: &Engine) {
    for ((mut problem, precision), (larger, _)) in views(1).into_iter().zip(views(3)) {
        problem.size = [72, 8];
        let wide = counts(engine, &problem, precision, Method::Tuned);
        (problem.size, problem.radius, problem.transform.stretch) = ([8, 8], larger.radius, 3.0);
        let stretched = counts(engine, &problem, precision, Method::Tuned);
        for (x, y) in (0..8 * 8).map(|at| (at % 8, at / 8)) {
            assert_eq!(stretched.pixel(x, y), wide.pixel(9 * x + 4, y), "{precision} at {x}, {y}");
        }
    }
}

fn any_transform_passes_the_check_and_an_upright_picture_fails_it(engine: &Engine) {
    for (mut problem, precision) in views(7) {
        problem.size = [9, 6];
        let upright = counts(engine, &problem, precision, Method::Tuned);
        let transform = &mut problem.transform;
        (transform.rotate, transform.stretch, transform.stretch_angle) = (-33.0, 0.4, 71.0);
        let passes = |counts| fractal::check(&counts, &problem, precision, Progress::NONE).unwrap().passed();
        assert!(passes(counts(engine, &problem, precision, Method::Tuned)) && !passes(upright), "{precision}");
    }
}

#[test]
fn a_stretch_takes_more_precision() {
    let mut problem = problem(Set::Mandelbrot, ["0", "1", "1e-9"], [640, 480], 600);
    assert_eq!(problem.precision(), Precision::F64);
    problem.transform.stretch = 0.001;
    assert_eq!(problem.precision(), Precision::Deep);
}
