//! # A grid-stride loop
//!
//! This grid has a fixed size, whatever the length of the arrays, so a thread may have to take
//! many elements, or none.
//!
//! ```text
//! squares[i] = x[i]²
//! ```
//!
//! Threads run in *warps* of 32 *lanes*, and memory moves in *sectors* of 32 bytes. When the lanes
//! of a warp touch neighbouring elements, they share sectors: the access is *coalesced*.
//!
//! Budget: sectors. The check counts those that each access of a warp touches, and limits the total.
//! So at each turn of the loop, neighbouring threads must take neighbouring elements.
//!
//! - `thread::grid_dim_x()` blocks have `thread::block_dim_x()` threads each. Both are `u32`, and
//!   an index is a `usize`.

use gpu_std::prelude::*;

#[kernel]
pub fn square(x: Slice<f32>, squares: SliceMut<f32>) {
    // Your code here.
}
