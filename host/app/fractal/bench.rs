//! The f32 and f64 fractals' part of `warplab bench`.
//!
//! Throughput is in pixels, since the tuned kernels skip most iterations. Only the kernels that do every one are held
//! against the device's limit.

use warplab_exercises::fractal::{self, Complex, Method, Precision, Problem, Render, Set};
use warplab_exercises::{Check, Engine, Progress, Raster, Result};

use crate::cli::bench::{Bench, Work};
use crate::cli::choice::choices;
use crate::cli::failure::Outcome;

/// The least instructions of an iteration: an addition and three fused multiply-adds.
const INSTRUCTIONS: f64 = 4.0;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Kernel {
    #[default]
    Tuned,
    TunedWithoutShortcuts,
    Textbook,
}

choices!(Kernel);

pub fn mandelbrot(bench: &mut Bench) -> Outcome {
    let whole = Problem::new(Set::Mandelbrot);
    let zoom = with!(whole.clone(), center = ["-0.773".parse()?, "0.1175".parse()?], radius = "0.005".parse()?);
    measure(bench, "whole set", whole, Precision::F32)?;
    measure(bench, "zoom", zoom.clone(), Precision::F32)?;
    measure(bench, "zoom, f64", zoom, Precision::F64)?;
    super::bench_deep::run(bench)
}

pub fn julia(bench: &mut Bench) -> Outcome {
    measure(bench, "rabbit", Problem::new(Set::Julia(Complex::new(-0.123, 0.745))), Precision::F32)
}

fn measure(bench: &mut Bench, case: &str, problem: Problem, precision: Precision) -> Outcome {
    let (side, small, iterations) = match bench.engine.kind() {
        "gpu" => (4096, 203, 10_000),
        "cpu" => (1024, 67, 10_000),
        _ => (24, 9, 200),
    };
    let small = with!(problem, size = [small; 2], iterations);
    let problem = with!(small.clone(), size = [side; 2]);
    // The reference would take minutes at full size. There, the kernels must agree with each other.
    let mut first: Option<Raster<u32>> = None;
    for kernel in bench.kernels() {
        let method = match kernel {
            Kernel::Tuned => Method::Tuned,
            Kernel::TunedWithoutShortcuts => Method::Exhaustive,
            Kernel::Textbook => Method::Textbook,
        };
        let (mut render, counts) = count(&bench.engine, &problem, precision, method)?;
        let few = count(&bench.engine, &small, precision, method)?.1;
        let mut check = fractal::check(&few, &small, precision, Progress::NONE)?;
        if let Some(first) = first.as_ref().filter(|_| check.passed()) {
            check = Check::compare(&counts, first, 0.0);
        }

        let total: u64 = counts.samples().iter().map(|&count| u64::from(count)).sum();
        let amount = problem.pixels() as f64 / 1e9;
        let rate = bench.hardware().map(|gpu| if precision == Precision::F32 { gpu.f32_rate } else { gpu.f64_rate });
        let limit = rate.filter(|_| kernel != Kernel::Tuned).map(|rate| rate / INSTRUCTIONS / total as f64 * amount);
        let work = Work {
            case: case.into(),
            description: format!("{precision}, {side}×{side}, N = {iterations}, counts sum to {total}"),
            amount,
            unit: "Gpixel/s",
            limit: limit.map(|limit| (limit, "the arithmetic rate")),
        };
        bench.measure(kernel, check, work, |engine| {
            render.restart(method, &problem, precision)?;
            Ok(engine.time(|| render.finish(Progress::NONE))?.1)
        })?;
        first.get_or_insert(counts);
    }
    Ok(())
}

fn count(engine: &Engine, problem: &Problem, precision: Precision, method: Method) -> Result<(Render, Raster<u32>)> {
    let mut render = Render::new(engine, method, problem, precision)?;
    render.finish(Progress::NONE)?;
    let counts = render.counts()?;
    Ok((render, counts))
}
