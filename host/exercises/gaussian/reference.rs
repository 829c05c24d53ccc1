//! The formula as it is written, in f64 and with no folding of the weights. It shares no code with the kernels.

use rayon::prelude::*;

use crate::engine::check::Extent;
use crate::engine::{holes, memory};
use crate::{Check, Error, Progress, Raster, Result};

/// The memory that [`check`] takes for each sample: an f64 after each filter.
pub const CHECK_BYTES: u128 = 16;

/// Compares `result` with the reference's blur of `input`. It reports as much `progress` as
/// [`run`](super::run).
///
/// No sample may be off by 1/256 of its channel's range, or by more than rounding can do.
///
/// That is `(n + 4)·ε/2·L`, where `n` counts the taps of both filters and `L` is the largest magnitude in `input`.
/// The weights are positive and add up to 1, so no partial sum exceeds `L`, and each tap rounds one by at most `ε/2·L`.
/// Rounding the weights costs as much again once a filter, and the last two cover the errors of the errors. Around holes
/// a result is the quotient of two such sums, and the bound is doubled.
pub fn check(result: &Raster<f32>, input: &Raster<f32>, sigma: f64, progress: Progress) -> Result<Check> {
    super::validate(input, sigma)?;
    let [width, height, channels] = input.shape();
    if result.shape() != input.shape() {
        return Err(Error::Parameter(format!("the result to check is not {width}×{height} pixels of {channels}")));
    }
    let has_holes = holes::any(input.samples());
    let mut expected = blur(input, |sample| if sample.is_nan() { 0.0 } else { sample }, sigma, progress)?;
    if has_holes {
        let weights = blur(input, |sample| f32::from(!sample.is_nan()), sigma, progress)?;
        expected.samples_mut().iter_mut().zip(weights.samples()).for_each(|(sum, weight)| *sum /= weight);
    }
    let result = holes::cover(result, &mut expected, input);

    // Below the smallest normal number, rounding errors stop shrinking.
    let largest = input.samples().iter().fold(f32::MIN_POSITIVE, |largest, sample| largest.max(sample.abs()));
    let taps = 2 * (3.0 * sigma).ceil() as usize + 1;
    let roundings = (taps.min(2 * width) + taps.min(2 * height) + 4) * (1 + usize::from(has_holes));
    let rounding = roundings as f64 * f64::from(f32::EPSILON) / 2.0 * f64::from(largest);
    let input = Extent::of_channels(input.samples(), channels);
    let remedy = "f32 holds seven digits, so subtract any offset from the values";
    Ok(Check::compare_rounded(&result, &expected, &input, |_, _| rounding, remedy))
}

/// The blur of the `value` of each sample.
fn blur(input: &Raster<f32>, value: fn(f32) -> f32, sigma: f64, progress: Progress) -> Result<Raster<f64>> {
    let [width, height, channels] = input.shape();
    let (what, len) = (format!("the reference for a {width}×{height} image"), width * channels);
    memory::ensure(input.samples().len() as u128 * CHECK_BYTES, &what)?;

    let radius = (3.0 * sigma).ceil() as i64;
    let bell = |offset: i64| if radius == 0 { 1.0 } else { (-(offset as f64 / sigma).powi(2) / 2.0).exp() };
    let total: f64 = (-radius..=radius).map(bell).sum();
    let taps: Vec<_> = (-radius..=radius).map(|offset| (offset, bell(offset) / total)).collect();

    let mut between = memory::zeroed::<f64>(len * height, &what)?;
    between.par_chunks_mut(len).zip(input.samples().par_chunks(len)).try_for_each(|(sums, row)| {
        let pixel = |x| &row[reflect(x, width) * channels..][..channels];
        let mirrored: Vec<f32> = (-radius..width as i64 + radius).flat_map(pixel).copied().map(value).collect();
        for &(offset, weight) in &taps {
            add(sums, weight, &mirrored[(offset + radius) as usize * channels..]);
        }
        progress.add(len as u64)
    })?;
    let mut expected = memory::zeroed::<f64>(len * height, &what)?;
    expected.par_chunks_mut(len).enumerate().try_for_each(|(y, sums)| {
        for &(offset, weight) in &taps {
            add(sums, weight, &between[reflect(y as i64 + offset, height) * len..]);
        }
        progress.add(len as u64)
    })?;
    Raster::new(width, height, channels, expected)
}

fn add<T: Copy + Into<f64>>(sums: &mut [f64], weight: f64, samples: &[T]) {
    sums.iter_mut().zip(samples).for_each(|(sum, &sample)| *sum += weight * sample.into());
}

/// The pixel that shows at `at` between two mirrors that are `len` apart.
fn reflect(at: i64, len: usize) -> usize {
    let at = at.rem_euclid(2 * len as i64) as usize;
    if at < len { at } else { 2 * len - 1 - at }
}
