//! Image diffusion's part of `warplab bench`.

use warplab_exercises::diffuse::{self, Diffusivity, Model, Schedule, Simulation};
use warplab_exercises::{Progress, Raster, Variant};

use crate::cli::bench::{Bench, Work, random};
use crate::cli::failure::Outcome;

const EPSILON: f64 = 0.01;
const CHANNELS: usize = 3;

/// What a step costs for an RGB pixel.
struct Case {
    name: &'static str,
    diffusivity: Diffusivity,
    /// Arithmetic instructions in the tuned kernel.
    operations: f64,
    /// How often the textbook kernels read or write each sample.
    moves: usize,
}

const CASES: [Case; 2] = [
    Case { name: "huber", diffusivity: Diffusivity::Huber, operations: 27.0, moves: 13 },
    Case { name: "linear", diffusivity: Diffusivity::Linear, operations: 18.0, moves: 2 },
];

pub fn run(bench: &mut Bench) -> Outcome {
    let (side, steps) = match bench.engine.kind() {
        "gpu" => (4096, 420),
        "cpu" => (4096, 16),
        _ => (64, 12),
    };
    let image = random(side, side, CHANNELS)?;
    CASES.iter().try_for_each(|case| measure(bench, case, &image, steps))
}

fn measure(bench: &mut Bench, case: &Case, image: &Raster<f32>, steps: u64) -> Outcome {
    let model = Model::new(case.diffusivity, EPSILON)?;
    for kernel in bench.kernels::<Variant>() {
        // Several passes over several strips, so that a mistake at any seam shows.
        let (small, few) = (random(250, 40, CHANNELS)?, Schedule::steps(15, model.default_tau())?);
        let mut simulation = Simulation::new(&bench.engine, kernel, &small, model)?;
        simulation.advance(&few, Progress::NONE)?;
        let check = diffuse::check(&simulation.image()?, &small, model, &few, Progress::NONE)?;

        let steps = if kernel == Variant::Tuned { steps } else { steps.min(24) };
        let schedule = Schedule::steps(steps, model.default_tau())?;
        let limit = bench.hardware().map(|gpu| match kernel {
            Variant::Tuned => (gpu.f32_rate / case.operations / 1e9, "FP32 rate"),
            _ => (gpu.bandwidth / (4 * CHANNELS * case.moves) as f64 / 1e9, "memory bandwidth"),
        });
        let work = Work {
            case: case.name.into(),
            description: format!("RGB {}×{}, {steps} steps", image.width(), image.height()),
            amount: (image.width() * image.height()) as f64 * steps as f64 / 1e9,
            unit: "Gpixel/s",
            limit,
        };
        bench.measure(kernel, check, work, |engine| {
            let mut simulation = Simulation::new(engine, kernel, image, model)?;
            Ok(engine.time(|| simulation.advance(&schedule, Progress::NONE))?.1)
        })?;
    }
    Ok(())
}
