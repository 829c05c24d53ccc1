//! A convolution whose weights are in constant memory. All lanes want the same weight, so one read serves the warp.

use gpu_std::prelude::*;

/// The side of the filter.
pub const SIDE: usize = 5;

constant_array!(
    /// The filter, row by row.
    pub WEIGHTS: [f32; SIDE * SIDE]
);

/// Convolves `from`, which is taken to be 0 outside, with [`WEIGHTS`].
#[kernel]
pub fn convolve(from: Grid<f32>, to: GridMut<f32>) {
    let Some(cell) = to.cell(thread::index_2d()) else { return };
    let (radius, mut sum) = (SIDE as i32 / 2, 0.0);
    for i in 0..SIDE * SIDE {
        let (dx, dy) = (radius - (i % SIDE) as i32, radius - (i / SIDE) as i32);
        sum += WEIGHTS.load(i) * from.load_or(cell.offset(dx, dy), 0.0);
    }
    cell.store(sum);
}
