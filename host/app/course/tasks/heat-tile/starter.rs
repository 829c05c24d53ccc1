//! # Heat: a tile with a halo
//!
//! The same step as before, with 0 outside the grid:
//!
//! ```text
//! h + c·((left + right + up + down)/4 − h)
//! ```
//!
//! There each cell was read five times. Now let a block of 32×8 threads first copy its cells to
//! shared memory, with the ring of cells around them, the *halo*. Then compute from that tile.
//!
//! Budget: sectors. It allows for each cell of a tile to be read from global memory once.
//!
//! - `block::rank()` numbers the threads of a block from 0 to 255, row by row. It is a `usize`,
//!   while an `Xy` holds `u32` and `offset` takes `i32`.

use gpu_std::prelude::*;

/// The size of a block, and of its tile with the halo.
const BLOCK: Xy = Xy::new(32, 8);
const TILE: Xy = Xy::new(BLOCK.x + 2, BLOCK.y + 2);

#[kernel]
pub fn heat_tile(from: Grid<f32>, to: GridMut<f32>, c: f32) {
    let tile = shared_array![f32; (TILE.x * TILE.y) as usize].grid(TILE.x, TILE.y);
    // Your code here.
}
