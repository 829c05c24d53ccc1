//! The formula as it is written, in f64 and with no folding of the weights. It shares no code with the kernels.

use rayon::prelude::*;

use crate::engine::check::Extent;
use crate::engine::memory;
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
/// Rounding the weights costs as much again once a filter, and the last two cover the errors of the errors.
pub fn check(result: &Raster<f32>, input: &Raster<f32>, sigma: f64, progress: Progress) -> Result<Check> {
    super::validate(input, sigma)?;
    let [width, height, channels] = input.shape();
    if result.shape() != input.shape() {
        return Err(Error::Parameter(format!("the result to check is not {width}×{height} pixels of {channels}")));
    }
    let (what, len) = (format!("the reference for a {width}×{height} image"), width * channels);
    memory::ensure(input.samples().len() as u128 * CHECK_BYTES, &what)?;

    let radius = (3.0 * sigma).ceil() as i64;
    let bell = |offset: i64| if radius == 0 { 1.0 } else { (-(offset as f64 / sigma).powi(2) / 2.0).exp() };
    let total: f64 = (-radius..=radius).map(bell).sum();
    let taps: Vec<_> = (-radius..=radius).map(|offset| (offset, bell(offset) / total)).collect();

    let mut between = memory::zeroed::<f64>(len * height, &what)?;
    between.par_chunks_mut(len).zip(input.samples().par_chunks(len)).try_for_each(|(sums, row)| {
        let pixel = |x| &row[reflect(x, width) * channels..][..channels];
        let mirrored: Vec<f32> = (-radius..width as i64 + radius).flat_map(pixel).copied().collect();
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

    // Below the smallest normal number, rounding errors stop shrinking.
    let largest = input.samples().iter().fold(f32::MIN_POSITIVE, |largest, sample| largest.max(sample.abs()));
    let roundings = taps.len().min(2 * width) + taps.len().min(2 * height) + 4;
    let rounding = roundings as f64 * f64::from(f32::EPSILON) / 2.0 * f64::from(largest);
    let (expected, input) =
        (Raster::new(width, height, channels, expected)?, Extent::of_channels(input.samples(), channels));
    let remedy = "f32 holds seven digits, so subtract any offset from the values";
    Ok(Check::compare_rounded(result, &expected, &input, |_, _| rounding, remedy))
}

fn add<T: Copy + Into<f64>>(sums: &mut [f64], weight: f64, samples: &[T]) {
    sums.iter_mut().zip(samples).for_each(|(sum, &sample)| *sum += weight * sample.into());
}

/// The pixel that shows at `at` between two mirrors that are `len` apart.
fn reflect(at: i64, len: usize) -> usize {
    let at = at.rem_euclid(2 * len as i64) as usize;
    if at < len { at } else { 2 * len - 1 - at }
}
