//! The heat exercise's part of `warplab bench`.

use warplab_exercises::heat::{self, Initial, Method};
use warplab_exercises::{Progress, Real};

use super::command::timed;
use crate::cli::bench::{Bench, Work, random};
use crate::cli::failure::Outcome;

const CONSTANT: f64 = 0.02;
/// Arithmetic instructions that the tuned kernel spends on a cell in a step.
const OPERATIONS: f64 = 4.0;

pub fn run(bench: &mut Bench) -> Outcome {
    let (side, steps) = match bench.engine.kind() {
        "gpu" => (10_000, 960),
        "cpu" => (4096, 96),
        _ => (160, 16),
    };
    let initial = Initial::Dense(random(side, side, 1)?);
    measure::<f32>(bench, &initial, steps)?;
    measure::<f64>(bench, &initial, steps)?;
    if !bench.engine.is_simulator() {
        measure_spectral::<f32>(bench, &initial)?;
        measure_spectral::<f64>(bench, &initial)?;
    }
    Ok(())
}

/// A shortcut: its rate counts steps that it does not take, so it has a case of its own, and no limit.
fn measure_spectral<T: Real>(bench: &mut Bench, initial: &Initial) -> Outcome {
    let (kernel, (width, height), c, steps) = (Method::Spectral, initial.size(), 0.6, 100_000);
    let small = Initial::Dense(random(333, 150, 1)?);
    let grid = heat::run::<T>(&bench.engine, kernel, &small, c, steps, Progress::NONE)?;
    let check = heat::check_spectral(&grid, &small, c, steps, Progress::NONE)?;
    let work = Work {
        case: format!("{}, shortcut", T::NAME),
        description: format!("{width}×{height}, {steps} steps skipped"),
        amount: initial.cells() as f64 * steps as f64 / 1e9,
        unit: "Gcell/s",
        limit: None,
    };
    bench.measure(kernel, check, work, |engine| timed::<T>(engine, kernel, initial, steps, c))
}

fn measure<T: Real>(bench: &mut Bench, initial: &Initial, steps: u64) -> Outcome {
    let (width, height) = initial.size();
    for kernel in bench.kernels().into_iter().filter(|&kernel| kernel != Method::Spectral) {
        // A large constant and several passes over several strips, so that a mistake at any seam shows.
        let (small, few, c) = (Initial::Dense(random(333, 150, 1)?), 37, 0.9);
        let grid = heat::run::<T>(&bench.engine, kernel, &small, c, few, Progress::NONE)?;
        let check = heat::check(&grid, &small, c, few, Progress::NONE)?;

        let steps = if kernel == Method::Tuned { steps } else { steps.min(96) };
        let limit = bench.hardware().map(|gpu| match (kernel, size_of::<T>()) {
            (Method::Tuned | Method::Tiled, 4) => (gpu.f32_rate / OPERATIONS / 1e9, "FP32 rate"),
            (Method::Tuned | Method::Tiled, _) => (gpu.f64_rate / OPERATIONS / 1e9, "FP64 rate"),
            (_, bytes) => (gpu.bandwidth / (2 * bytes) as f64 / 1e9, "memory bandwidth"),
        });
        let work = Work {
            case: T::NAME.into(),
            description: format!("{width}×{height}, {steps} steps"),
            amount: initial.cells() as f64 * steps as f64 / 1e9,
            unit: "Gcell/s",
            limit,
        };
        bench.measure(kernel, check, work, |engine| timed::<T>(engine, kernel, initial, steps, CONSTANT))?;
    }
    Ok(())
}
