//! The cat map's part of `warplab bench`.

use warplab_device::Buffer;
use warplab_exercises::cat_map::{self, Matrix, Method, Simulation};
use warplab_exercises::engine::memory;
use warplab_exercises::{Check, Progress, Raster, Result};

use crate::cli::bench::{Bench, Work};
use crate::cli::choice::choices;
use crate::cli::failure::Outcome;

const STEPS: i64 = 100;
/// The case that every kernel runs, and the peers too.
const COMMON: &str = "K = 100";

/// What no kernel can beat, as a row of the table.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Limit {
    #[default]
    DeviceCopy,
}

choices!(Limit);

pub fn run(bench: &mut Bench) -> Outcome {
    // A power of two, the prime below it, and a side of many small factors.
    let [even, prime, smooth] = match bench.engine.kind() {
        "gpu" => [16_384, 16_381, 15_015],
        "cpu" => [4096, 4093, 3003],
        _ => [64, 61, 105],
    };
    let image = random(even, 1)?;
    for kernel in bench.kernels() {
        measure(bench, kernel, COMMON, &image, STEPS)?;
    }
    copy(bench, &image)?;

    // The tuned kernel's cost depends on K only through gcd(c, N). After K steps c is the Fibonacci number F(2K), so
    // for N = 2ᵐ the gcd is 1 unless 3 divides K, and then 8K/3 for K = 3·2ᵏ.
    let period = |n| cat_map::period(Matrix::CAT, n as u64).map(|period| period as i64);
    let half = period(even)? / 2;
    let cases = [(1, "K = 1"), (10i64.pow(18), "K = 1e18"), (6, "gcd 16"), (48, "gcd 128"), (96, "gcd 256")];
    for (steps, case) in cases.into_iter().chain([(192, "gcd 512"), (half, "c = 0")]) {
        measure(bench, Method::Tuned, case, &image, steps)?;
    }
    let image = random(prime, 1)?;
    measure(bench, Method::Tuned, "prime N", &image, STEPS)?;
    measure(bench, Method::Tuned, "prime N, c = 0", &image, period(prime)?)?;
    measure(bench, Method::Tuned, "N of small factors", &random(smooth, 1)?, 20)?;
    measure(bench, Method::Tuned, "RGB", &random(even / 2, 3)?, STEPS)?;
    measure(bench, Method::Tuned, "RGBA", &random(even / 2, 4)?, STEPS)
}

fn measure(bench: &mut Bench, kernel: Method, case: &str, image: &Raster<u8>, steps: i64) -> Outcome {
    // Several tiles each way, and a whole number of none.
    let small = random(image.width().min(8 * 67), image.channels())?;
    let mut torus = Simulation::new(&bench.engine, kernel, &small, Matrix::CAT)?;
    torus.advance(steps, Progress::NONE)?;
    let check = cat_map::check(&torus.image()?, &small, Matrix::CAT, steps, Progress::NONE)?;

    let mut torus = Simulation::new(&bench.engine, kernel, image, Matrix::CAT)?;
    let work =
        work(bench, case, image, &if case.starts_with("K =") { String::new() } else { format!(", K = {steps}") });
    bench.measure(kernel, check, work, |engine| Ok(engine.time(|| torus.advance(steps, Progress::NONE))?.1))
}

fn copy(bench: &mut Bench, image: &Raster<u8>) -> Outcome {
    let Some(device) = bench.engine.device() else { return Ok(()) };
    let from = Buffer::from_slice(device, image.samples())?;
    let mut to = Buffer::zeroed(device, from.len())?;
    to.copy_from(&from)?;
    let check = Check::compare(&Raster::new(image.width(), image.height(), 1, to.to_vec()?)?, image, 0.0);
    let work = work(bench, COMMON, image, "");
    bench.measure(Limit::DeviceCopy, check, work, |engine| Ok(engine.time(|| Ok(to.copy_from(&from)?))?.1))
}

fn work(bench: &Bench, case: &str, image: &Raster<u8>, more: &str) -> Work {
    let [side, _, bytes] = image.shape();
    Work {
        case: case.into(),
        description: format!("{}-bit {side}×{side}{more}", 8 * bytes),
        amount: (side * side) as f64 / 1e9,
        unit: "Gpixel/s",
        limit: bench.hardware().map(|gpu| (gpu.bandwidth / (2 * bytes) as f64 / 1e9, "memory bandwidth")),
    }
}

fn random(side: usize, bytes: usize) -> Result<Raster<u8>> {
    let mut samples = memory::zeroed(side * side * bytes, "the benchmark's image")?;
    fastrand::Rng::with_seed(1).fill(&mut samples);
    Raster::new(side, side, bytes, samples)
}
