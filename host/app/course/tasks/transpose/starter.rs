//! # Coalescing
//!
//! Swap the rows and columns of a matrix. Blocks of 32×32 threads cover `from`.
//!
//! ```text
//! to(y, x) = from(x, y)
//! ```
//!
//! A warp is one row of a block. Written directly, it reads along a row but writes down a column,
//! where each lane has a sector to itself. Try that first, and see what it costs.
//!
//! Budget: sectors. Go through a tile of shared memory, so that reads and writes both follow rows.
//!
//! - `shared_array![f32; 32 * 32].grid(32, 32)` is a shared array that is indexed by `Xy`.
//! - `from.load_or(at, 0.0)` gives 0 for a place outside.
//! - `thread::thread_idx_y()` and `thread::block_idx_y()` are like their `x` forms.

use gpu_std::prelude::*;

#[kernel]
pub fn transpose(from: Grid<f32>, to: GridMut<f32>) {
    // Your code here.
}
