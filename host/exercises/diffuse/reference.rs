//! The formula as it is written, in f64. It shares no code with the kernels.

use rayon::prelude::*;

use super::{Diffusivity, Layout, Model, Schedule};
use crate::engine::check::Extent;
use crate::engine::{holes, memory};
use crate::{Check, Error, Progress, Raster, Result};

/// The most that one stable step errs, as a share of the largest value: four sums that each round by half an f32 ε,
/// and four fluxes of up to a quarter of that value, each with up to six ε from `s²`, `g` and τ.
const STEP_ERROR: f64 = 8.0 * f32::EPSILON as f64;
/// How many disturbed runs measure the sensitivity. One alone may by chance miss the direction that grows.
const DISTURBED_RUNS: usize = 2;
/// How many times further than a disturbed run a result may stray.
const MARGIN: f64 = 4.0;
/// The sensitivity is the largest in a square of this side and the eight around it.
const PATCH: usize = 4;

/// Compares `result` with the reference's result from `input`. Steps are the unit of `progress`.
///
/// No sample may be off by 1/256 of its channel's range, or by more than rounding can do.
///
/// That is `8·(steps + 1)·ε·L`, with f32's ε and the largest magnitude `L`. That suffices where errors do not
/// grow. They do grow at edges under `exp` and `perona-malik`, and in any step above the stable length. For such runs
/// the reference is run twice more, with noise of up to `8·ε·L` added in each step, and a sample is also allowed four
/// times as much as those runs stray near it.
pub fn check(
    result: &Raster<f32>,
    input: &Raster<f32>,
    model: Model,
    schedule: &Schedule,
    progress: Progress,
) -> Result<Check> {
    let layout = Layout::of(input)?;
    if result.shape() != input.shape() {
        return Err(Error::Parameter(format!("the result to check is not {}", layout.subject())));
    }
    let runs = runs(model, schedule);
    let what = format!("the reference for {}", layout.subject());
    memory::ensure(check_bytes(model, schedule) * layout.samples() as u128, &what)?;

    let mut images: Vec<Vec<f64>> = (0..runs).map(|_| input.map(|&value| value.into()).into_samples()).collect();
    let mut next = memory::zeroed(layout.samples(), &what)?;
    let mut g = memory::zeroed(layout.width * layout.height, &what)?;
    let (start, mut random) = (largest(&images[0]), fastrand::Rng::with_seed(1));
    for tau in schedule.taus() {
        for (run, image) in images.iter_mut().enumerate() {
            step(layout, model, tau, image, &mut g, &mut next);
            std::mem::swap(image, &mut next);
            if run > 0 {
                image.iter_mut().for_each(|u| *u += (2.0 * random.f64() - 1.0) * STEP_ERROR * start.max(u.abs()));
            }
        }
        progress.add(1)?;
    }

    let mut expected = Raster::new(layout.width, layout.height, layout.channels, images.swap_remove(0))?;
    let plain = (schedule.len() as f64 + 1.0) * STEP_ERROR * start.max(largest(expected.samples()));
    let strays = sensitivity(&images, &expected);
    let rounding = |x, y| plain + MARGIN * strays(x, y);
    let result = holes::cover(result, &mut expected, input);
    let input = Extent::of_channels(input.samples(), layout.channels);
    let remedy = "f32 holds seven digits, so subtract any offset from the values, or take fewer steps";
    Ok(Check::compare_rounded(&result, &expected, &input, rounding, remedy))
}

fn runs(model: Model, schedule: &Schedule) -> usize {
    let sharpens = matches!(model.diffusivity(), Diffusivity::Exp | Diffusivity::PeronaMalik);
    if sharpens || schedule.longest_tau() > model.stable_tau() { 1 + DISTURBED_RUNS } else { 1 }
}

/// The most memory that [`check`] takes for each sample: an f64 for each run, for the next step, and for `g`.
pub fn check_bytes(model: Model, schedule: &Schedule) -> u128 {
    8 * (runs(model, schedule) as u128 + 2)
}

/// Below the smallest normal number, rounding errors stop shrinking.
fn largest(samples: &[f64]) -> f64 {
    samples.iter().fold(f32::MIN_POSITIVE.into(), |largest: f64, value| largest.max(value.abs()))
}

/// Gives how far the `disturbed` runs stray from `expected` near a column and row.
fn sensitivity(disturbed: &[Vec<f64>], expected: &Raster<f64>) -> impl Fn(usize, usize) -> f64 + use<> {
    let [width, height, channels] = expected.shape();
    let across = width.div_ceil(PATCH) + 2;
    let mut strays = vec![0.0; across * (height.div_ceil(PATCH) + 2)];
    for image in disturbed {
        for (at, (value, expected)) in image.iter().zip(expected.samples()).enumerate() {
            let (x, y) = (at / channels % width, at / channels / width);
            let stray: &mut f64 = &mut strays[(y / PATCH + 1) * across + x / PATCH + 1];
            *stray = stray.max((value - expected).abs());
        }
    }
    move |x, y| (0..9).map(|i| strays[(y / PATCH + i / 3) * across + x / PATCH + i % 3]).fold(0.0, f64::max)
}

fn diffusivity(model: Model, s: f64) -> f64 {
    let epsilon = model.epsilon();
    match model.diffusivity() {
        Diffusivity::Linear | Diffusivity::One => 1.0,
        Diffusivity::Huber => 1.0 / epsilon.max(s),
        Diffusivity::Exp => (-s * s / epsilon).exp() / epsilon,
        Diffusivity::PeronaMalik => 1.0 / (1.0 + s * s / (epsilon * epsilon)),
    }
}

/// `next ← u + τ·div(g·∇u)`, with `g` as room for each pixel's diffusivity.
fn step(layout: Layout, model: Model, tau: f64, u: &[f64], g: &mut [f64], next: &mut [f64]) {
    let Layout { width, height, channels } = layout;
    let at = |x: usize, y: usize, c: usize| u[(y * width + x) * channels + c];
    // Nothing flows across the border, or the rim of a hole.
    let open = |difference: f64| if difference.is_nan() { 0.0 } else { difference };
    let dx = |x, y, c| if x + 1 < width { open(at(x + 1, y, c) - at(x, y, c)) } else { 0.0 };
    let dy = |x, y, c| if y + 1 < height { open(at(x, y + 1, c) - at(x, y, c)) } else { 0.0 };
    let rows_a_task = 1 + (1 << 14) / (width * channels);

    g.par_chunks_mut(width).with_min_len(rows_a_task).enumerate().for_each(|(y, row)| {
        for (x, g) in row.iter_mut().enumerate() {
            let s_squared: f64 = (0..channels).map(|c| dx(x, y, c).powi(2) + dy(x, y, c).powi(2)).sum();
            *g = diffusivity(model, s_squared.sqrt());
        }
    });
    let g = |x: usize, y: usize| g[y * width + x];
    next.par_chunks_mut(width * channels).with_min_len(rows_a_task).enumerate().for_each(|(y, row)| {
        for (x, pixel) in row.chunks_mut(channels).enumerate() {
            for (c, sample) in pixel.iter_mut().enumerate() {
                let left = if x > 0 { g(x - 1, y) * dx(x - 1, y, c) } else { 0.0 };
                let above = if y > 0 { g(x, y - 1) * dy(x, y - 1, c) } else { 0.0 };
                *sample = at(x, y, c) + tau * (g(x, y) * dx(x, y, c) - left + g(x, y) * dy(x, y, c) - above);
            }
        }
    });
}
