//! The Gaussian's part of `warplab bench`.

use warplab_exercises::gaussian::{self, Blur};
use warplab_exercises::{Progress, Variant};

use crate::cli::bench::{Bench, Work, random};
use crate::cli::failure::Outcome;

const CHANNELS: usize = 3;

pub fn run(bench: &mut Bench) -> Outcome {
    let side = if bench.engine.is_simulator() { 48 } else { 4096 };
    // Elsewhere than on the simulator, it has several blocks and tiles each way, so that a mistake at any seam shows.
    let (width, height) = if bench.engine.is_simulator() { (71, 35) } else { (3001, 531) };
    let small = random(width, height, CHANNELS)?;
    let image = random(side, side, CHANNELS)?;
    for sigma in [5.0, 20.0, 100.0, 400.0] {
        for kernel in bench.kernels::<Variant>() {
            if sigma > 20.0 && (kernel == Variant::Textbook || bench.engine.is_simulator()) {
                continue;
            }
            let result = gaussian::run(&bench.engine, kernel, &small, sigma, Progress::NONE)?;
            let check = gaussian::check(&result, &small, sigma, Progress::NONE)?;

            // A sample is read and written at least once. Each of two filters does a multiply-add for each tap, unless
            // the blur is wide.
            let is_wide = kernel == Variant::Tuned && sigma >= gaussian::WIDE_SIGMA;
            let (samples, taps) = (CHANNELS as f64, 6.0 * sigma + 1.0);
            let limit = bench.hardware().map(|gpu| {
                let memory = gpu.bandwidth / (samples * 2.0 * size_of::<f32>() as f64) / 1e9;
                let arithmetic = gpu.f32_rate / (2.0 * samples * taps) / 1e9;
                if memory < arithmetic || is_wide { (memory, "memory bandwidth") } else { (arithmetic, "FP32 rate") }
            });
            let work = Work {
                case: format!("sigma {sigma}"),
                description: format!("RGB {side}×{side}"),
                amount: (side * side) as f64 / 1e9,
                unit: "Gpixel/s",
                limit,
            };
            bench.measure(kernel, check, work, |engine| {
                let mut blur = Blur::new(engine, kernel, &image, sigma)?;
                Ok(engine.time(|| blur.run(Progress::NONE))?.1)
            })?;
        }
    }
    Ok(())
}
