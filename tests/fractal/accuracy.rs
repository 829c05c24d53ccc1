//! The check against more precision than was used.

use warplab::fractal::{self, Complex, Method, Problem, Set};
use warplab::{Check, Engine, Progress, Raster};

use super::deep::minibrot;
use super::{counts, problem};
use crate::support::command::Folder;

const SIZE: [u32; 2] = [40, 30];

fn julia(re: f64, im: f64) -> Set {
    Set::Julia(Complex::new(re, im))
}

fn check(problem: &Problem, counts: &Raster<u32>) -> Check {
    fractal::check_accuracy(counts, problem, problem.precision(), Progress::NONE).unwrap()
}

/// Among them are pictures at the last radius that `auto` gives to f32 or to f64.
fn pictures() -> [Problem; 8] {
    [
        problem(Set::Mandelbrot, ["-0.5", "0", "1.5"], SIZE, 256),
        problem(Set::Mandelbrot, ["-0.7453", "0.1127", "0.002"], SIZE, 1000),
        problem(Set::Mandelbrot, ["-0.743643887037151", "0.13182590420533", "4e-12"], [20, 30], 4000),
        problem(julia(-0.79, 0.15), ["0", "0", "1.18"], SIZE, 600),
        problem(julia(0.2501, 0.0), ["0", "0", "1"], SIZE, 1000),
        problem(julia(-0.8, 0.156), ["0", "0", "2e-6"], SIZE, 1000),
        problem(julia(0.0, 1.0), ["0", "0", "1e-30"], SIZE, 1000),
        minibrot(30, SIZE),
    ]
}

#[test]
fn right_pictures_pass_and_an_error_of_one_percent_fails() {
    for problem in pictures() {
        let right = counts(&Engine::Cpu, &problem, problem.precision(), Method::Tuned);
        let found = check(&problem, &right);
        assert!(found.passed(), "{found} for {problem:?}");

        let planted = right.map(|&count| if count < problem.iterations { count + count / 100 } else { count });
        let found = check(&problem, &planted);
        assert!(!found.passed(), "{found} for {problem:?}");
        assert!(!found.blames_precision() && found.to_string().contains("not the likely cause"), "{found}");
    }
}

#[test]
fn a_precision_that_is_not_enough_fails_the_check_and_is_named() {
    let lines = [
        "julia --c 0,1 --radius 1e-9 --precision f64 --iterations 500",
        "julia --c 0,1 --radius 1e-4 --precision f32 --iterations 500",
        "julia --c 0.2500001,0 --precision f32 --iterations 20000",
        "mandelbrot --center 0,1 --radius 1e-20 --precision f64 --iterations 500",
        "mandelbrot --center -0.743643887,0.131825904 --radius 1e-7 --precision f32 --iterations 3000",
    ];
    for line in lines {
        let ran = Folder::new().run(&format!("warplab {line} --size 12x9 --device cpu --check -o n.npy"));
        assert!(ran.stderr.contains("precision is the likely cause"), "{line}: {}", ran.stderr);
        ran.exits(3);
    }
}
