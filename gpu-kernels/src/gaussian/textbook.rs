//! One thread a sample.

use gpu_std::{Grid, GridMut, Real, Slice, Xy, kernel};

use super::{mirror, place};

/// Blurs along the rows.
#[kernel]
pub fn gaussian_rows(from: Grid<f32>, to: GridMut<f32>, weights: Slice<f32>, channels: u32, first: Xy) {
    let Some(cell) = to.cell(place(first)) else { return };
    let Xy { x, y } = cell.xy();
    let (pixel, channel, width) = ((x / channels) as i32, x % channels, from.width() / channels);
    cell.store(weighted_sum(weights, |dx| from.load(Xy::new(mirror(pixel + dx, width) * channels + channel, y))));
}

/// Blurs down the columns.
#[kernel]
pub fn gaussian_columns(from: Grid<f32>, to: GridMut<f32>, weights: Slice<f32>, first: Xy) {
    let Some(cell) = to.cell(place(first)) else { return };
    let Xy { x, y } = cell.xy();
    cell.store(weighted_sum(weights, |dy| from.load(Xy::new(x, mirror(y as i32 + dy, from.height())))));
}

/// `Σ weight·sample`, where `sample` takes the offset from the middle weight.
#[inline(always)]
fn weighted_sum(weights: Slice<f32>, sample: impl Fn(i32) -> f32) -> f32 {
    let radius = weights.len() as i32 / 2;
    (0..weights.len()).fold(0.0, |sum, tap| weights.load(tap).fma(sample(tap as i32 - radius), sum))
}
