mod accuracy;
mod cli;
mod deep;
mod julia;
mod kernels;
mod limit;
mod locations;
mod pictures;
mod transform;

use warplab::fractal::{Method, Precision, Problem, Render, Set};
use warplab::{Engine, Progress, Raster};

/// The picture of `set` around `re + im·i`.
fn problem(set: Set, [re, im, radius]: [&str; 3], size: [u32; 2], iterations: u32) -> Problem {
    let mut problem = Problem::new(set);
    (problem.center, problem.radius) = ([re.parse().unwrap(), im.parse().unwrap()], radius.parse().unwrap());
    (problem.size, problem.iterations) = (size, iterations);
    problem
}

fn finished(engine: &Engine, problem: &Problem, precision: Precision, method: Method) -> Render {
    let mut render = Render::new(engine, method, problem, precision).unwrap();
    render.finish(Progress::NONE).unwrap();
    render
}

fn counts(engine: &Engine, problem: &Problem, precision: Precision, method: Method) -> Raster<u32> {
    finished(engine, problem, precision, method).counts().unwrap()
}
