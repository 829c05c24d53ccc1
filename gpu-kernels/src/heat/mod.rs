//! Heat diffusion: `h ← h + c·((left + right + up + down)/4 − h)`, with 0 outside the grid.

mod pipeline;
pub mod resident;
pub mod spectral;
pub mod spots;
mod stage;
mod strip;
pub mod sums;
pub mod textbook;
pub mod tiled;
pub mod tuned;
pub mod tuning;

use gpu_std::Real;

/// A cell's next temperature, from the sums `left + up` and `right + down`, and `c/4`.
///
/// Every device and kernel uses this one order of operations, which is why their grids agree bit for bit. The
/// neighbours are paired this way because one cell's `right + down` is the `left + up` of the cell diagonally below
/// it: a kernel that keeps the sum does four operations a cell, not five.
#[inline(always)]
pub fn relax<T: Real>(centre: T, left_up: T, right_down: T, quarter_c: T) -> T {
    quarter_c.fma(T::from_f64(-4.0).fma(centre, left_up + right_down), centre)
}
