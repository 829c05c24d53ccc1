//! # Two-dimensional grids
//!
//! Blocks and grids can have two dimensions. Here a block is 32×8 threads, and the grid covers an
//! image of width w. Flip the image from left to right:
//!
//! ```text
//! to(x, y) = from(w − 1 − x, y)
//! ```
//!
//! - `thread::index_2d()` is the thread's place in the grid: an `Xy`, whose `x` and `y` are `u32`.
//! - `Xy::new(x, y)` makes another place. Row 0 is at the top.
//! - A `Grid` is a 2-D array, not the grid of threads. It has `width()` and `height()`, both `u32`,
//!   `contains(at)` and `load(at)`. A `GridMut` also has `store(at, value)`.
//!
//! When it passes, `warplab course show flip` runs it on a picture.

use gpu_std::prelude::*;

#[kernel]
pub fn flip(from: Grid<f32>, to: GridMut<f32>) {
    // Your code here.
}
