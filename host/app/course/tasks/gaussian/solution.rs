//! # Diffusion: the separable Gaussian

use gpu_std::prelude::*;

#[kernel]
pub fn gaussian_weights(sigma: f32, weights: SliceMut<f32>) {
    let bell = |tap: usize| {
        let k = tap as f32 - (weights.len() / 2) as f32;
        (-k * k / (2.0 * sigma * sigma)).exp()
    };
    let tap = thread::index_1d();
    if tap < weights.len() {
        weights.store(tap, bell(tap) / (0..weights.len()).map(bell).sum::<f32>());
    }
}

#[kernel]
pub fn gaussian_rows(from: Grid<f32>, to: GridMut<f32>, weights: Slice<f32>) {
    let at = thread::index_2d();
    if to.contains(at) {
        to.store(at, weighted_sum(weights, |k| from.load(Xy::new(mirror(at.x as i32 + k, from.width()), at.y))));
    }
}

#[kernel]
pub fn gaussian_columns(from: Grid<f32>, to: GridMut<f32>, weights: Slice<f32>) {
    let at = thread::index_2d();
    if to.contains(at) {
        to.store(at, weighted_sum(weights, |k| from.load(Xy::new(at.x, mirror(at.y as i32 + k, from.height())))));
    }
}

/// `Σ weight·sample`, where `sample` takes the offset from the middle weight.
fn weighted_sum(weights: Slice<f32>, sample: impl Fn(i32) -> f32) -> f32 {
    let radius = weights.len() as i32 / 2;
    (0..weights.len()).map(|tap| weights.load(tap) * sample(tap as i32 - radius)).sum()
}

/// Given: the index that stands for `i` in a line of `len` pixels with a mirror at each end.
fn mirror(i: i32, len: u32) -> u32 {
    let i = i.rem_euclid(2 * len as i32) as u32;
    i.min(2 * len - 1 - i)
}
