//! The deep zoom's part of `warplab bench`.

use warplab_exercises::fractal::{self, Method, Precision, Problem, Render, Set};
use warplab_exercises::{Progress, Variant};

use crate::cli::bench::{Bench, Work};
use crate::cli::failure::Outcome;

/// A minibrot of period 13,541 in Seahorse Valley. It is 1e-131 across, and the picture shows what lies around it.
const CENTER: [&str; 2] = [
    "-0.74895644192539614777077190421790399521687316998942003753145773614780211489691984578338177637026508506628759699",
    "0.06518571366076088702229619830086584002398309253209826456188892373145486658541457669433244611310542838512407932",
];
const RADIUS: &str = "1e-100";
const ITERATIONS: u32 = 200_000;

pub fn run(bench: &mut Bench) -> Outcome {
    let size = match bench.engine.kind() {
        "gpu" => [1920, 1080],
        "cpu" => [64, 36],
        _ => [4, 2],
    };
    let center = [CENTER[0].parse()?, CENTER[1].parse()?];
    let problem = with!(Problem::new(Set::Mandelbrot), center, radius = RADIUS.parse()?, size, iterations = ITERATIONS);
    for kernel in bench.kernels::<Variant>() {
        let method = Method::from(kernel);
        let mut render = Render::new(&bench.engine, method, &problem, Precision::Deep)?;
        render.finish(Progress::NONE)?;
        let counts = render.counts()?;
        let check = fractal::check(&counts, &problem, Precision::Deep, Progress::NONE)?;
        let work = |case: &str| Work {
            case: case.into(),
            description: format!("radius {RADIUS}, {}×{}, N = {ITERATIONS}", size[0], size[1]),
            amount: problem.pixels() as f64 / 1e9,
            unit: "Gpixel/s",
            limit: None,
        };
        bench.measure(kernel, check, work("deep"), |engine| {
            render.restart(method, &problem, Precision::Deep)?;
            Ok(engine.time(|| render.finish(Progress::NONE))?.1)
        })?;
        if kernel == Variant::Tuned {
            bench.measure(kernel, check, work("deep, with its orbit"), |engine| {
                let mut fresh = Render::new(engine, method, &problem, Precision::Deep)?;
                Ok(engine.time(|| fresh.finish(Progress::NONE))?.1)
            })?;
        }
    }
    Ok(())
}
