//! # Heat: the two averages

use gpu_std::prelude::*;

#[kernel]
pub fn heat_average(grid: Grid<f32>, average: SliceMut<f32>) {
    add_mean(grid, average, |h| h);
}

#[kernel]
pub fn heat_difference(grid: Grid<f32>, average: Slice<f32>, difference: SliceMut<f32>) {
    let average = average.load(0);
    add_mean(grid, difference, |h| (h - average).abs());
}

/// Adds this warp's share of the mean of `term` to `mean[0]`.
#[inline(always)]
fn add_mean(grid: Grid<f32>, mean: SliceMut<f32>, term: impl Fn(f32) -> f32) {
    let at = thread::index_2d();
    let sum = warp::reduce_sum(if grid.contains(at) { term(grid.load(at)) } else { 0.0 });
    if warp::lane_id() == 0 {
        mean.atomic_add(0, sum / (grid.width() as f32 * grid.height() as f32));
    }
}
