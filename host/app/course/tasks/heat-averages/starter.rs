//! # Heat: the two averages
//!
//! Over the N cells of a grid, each with its temperature h, find
//!
//! ```text
//! average[0]    = Σ h / N
//! difference[0] = Σ |h − average[0]| / N
//! ```
//!
//! Both start as 0. The second needs the whole of the first, and only the end of a launch waits
//! for all blocks. So these are two kernels, each with a thread for each cell, in blocks of 32×8.
//!
//! Budget: one atomic on global memory for each warp, in each kernel.
//!
//! - `warp::reduce_sum(value)` gives every lane the sum over its warp. All 32 must call it.
//! - A helper function that does so must be `#[inline(always)]`.

use gpu_std::prelude::*;

#[kernel]
pub fn heat_average(grid: Grid<f32>, average: SliceMut<f32>) {
    // Your code here.
}

#[kernel]
pub fn heat_difference(grid: Grid<f32>, average: Slice<f32>, difference: SliceMut<f32>) {
    // Your code here.
}
