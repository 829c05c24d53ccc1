//! # The ray tracer: counting notable rays
//!
//! A pixel's reflection is *notable*, and so worth tracing, if its reflectivity is above the
//! threshold. To put those rays in a list with no gaps (*stream compaction*), a block numbers them
//! by an *exclusive scan* of ones and zeros:
//!
//! ```text
//! slots(x, y)    = the number of notable rays among this block's threads of lower rank
//! counts(bx, by) = the number of notable rays of block (bx, by)
//! ```
//!
//! Every pixel gets a slot, notable or not. A thread outside the image has no notable ray.
//!
//! The blocks are squares of several sizes, so the launch supplies *dynamic* shared memory: two
//! `u32` for each thread. Do without `shared_array!` and `block::exclusive_sum`.
//!
//! Budget: sectors, so read each reflectivity once.
//!
//! - `block::rank()` numbers a block's threads row by row, and `block::size()` counts them. Both are
//!   `usize`.
//! - After `let mut memory = shared::dynamic();`, each `memory.take::<u32>(len)` is another array.

use gpu_std::prelude::*;

#[kernel]
pub fn count_notable(reflectivity: Grid<f32>, threshold: f32, slots: GridMut<u32>, counts: GridMut<u32>) {
    // Your code here.
}
