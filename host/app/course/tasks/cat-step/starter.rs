//! # The cat map: one step
//!
//! Arnold's cat map shuffles a square image of side N. The pixel at (x, y) moves to
//!
//! ```text
//! ((2x + y) mod N, (x + y) mod N)
//! ```
//!
//! No two pixels land on one place, so the threads cannot race. Choosing where to write, as here,
//! is a *scatter*; choosing where to read is a *gather*.

use gpu_std::prelude::*;

#[kernel]
pub fn cat_step(from: Grid<u32>, to: GridMut<u32>) {
    // Your code here.
}
