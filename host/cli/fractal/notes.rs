//! What is said before the work: the precision, and how long the simulator will take.

use super::arguments::Kernel;
use super::job::Job;
use crate::cli::console::{self, Console};
use crate::fractal::{Method, Precision, Render};
use crate::{Engine, Progress, Result};

/// Says which precision runs, and warns if a forced one is too coarse.
pub fn precision(job: &Job, console: Console) {
    let ends = [0, job.frames() - 1].map(|index| job.frame(index).problem);
    let [first, last] = ends.each_ref().map(|problem| job.precision_of(problem));
    let span = |from: String, to: String| if from == to { from } else { format!("{from} to {to}") };
    let [from, to] = ends.each_ref().map(|problem| problem.iterations.to_string());
    console.note(format_args!(
        "precision: {}, iterations: {}",
        span(first.to_string(), last.to_string()),
        span(from, to)
    ));

    let deepest = if ends[0].radius < ends[1].radius { &ends[0] } else { &ends[1] };
    let precision = job.precision_of(deepest);
    if deepest.is_resolved_by(precision) {
        return;
    }
    let effect = match deepest.spare_bits(precision) {
        bits if bits < 1.0 && deepest.c().is_some() => "cannot keep pixels apart where their orbits pass near 0".into(),
        bits if bits < 1.0 => "cannot tell neighbouring pixels apart, so the picture will be blocks".into(),
        bits => format!("has only {bits:.1} bits to spare below a pixel, so fine detail may be wrong"),
    };
    console::warn(format_args!("--precision {precision} {effect}; auto would take {}", deepest.precision()));
}

/// From the simulator's speed on one core of an AMD EPYC, and the counts of a thumbnail.
pub fn simulator_seconds(job: &Job, kernel: Kernel) -> Result<f64> {
    const THUMBNAIL: u32 = 24;
    const PROBED: u32 = 20_000;
    /// Nanoseconds: a pixel's start and end, an iteration, a pixel in a pass, and a pixel's colour.
    const PIXEL: f64 = 300.0;
    const ITERATION: f64 = 16.0;
    const PASS: f64 = 500.0;
    const COLOUR: f64 = 500.0;

    let mut problem = job.frame(job.frames() / 2).problem;
    let (precision, [width, height], limit) = (job.precision_of(&problem), problem.size, problem.iterations);
    let shrink = width.max(height).div_ceil(THUMBNAIL);
    (problem.size, problem.iterations) = (problem.size.map(|side| side.div_ceil(shrink)), limit.min(PROBED));
    let mut render = Render::new(&Engine::Cpu, Method::Tuned, &problem, precision)?;
    render.finish(Progress::NONE)?;
    let counts = render.counts()?.into_samples();

    // The tuned kernels' shortcuts spare most of the work inside the set.
    let inside = f64::from(limit) * if kernel == Kernel::Tuned { 0.2 } else { 1.0 };
    let cost = |&count: &u32| if count < problem.iterations { count.into() } else { inside };
    let (mean, most) =
        (counts.iter().map(cost).sum::<f64>() / counts.len() as f64, counts.iter().map(cost).fold(0.0, f64::max));
    let iteration = if precision == Precision::Deep { 4.0 * ITERATION } else { ITERATION };
    let passes =
        job.passes.map_or(0.0, |it| most / f64::from(it.iterations) * (PASS + COLOUR / f64::from(it.draw_every)));
    let pixel = PIXEL + mean * iteration + passes + if job.colours { COLOUR } else { 0.0 };
    Ok([width.next_multiple_of(32), height, job.frames(), job.countings_each()].map(f64::from).iter().product::<f64>()
        * pixel
        / 1e9)
}
