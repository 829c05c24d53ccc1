//! # Shared memory and barriers
//!
//! Each block of 256 threads has a piece of the array: 256 elements, or what is left for the last
//! block. Reverse each piece in place. If a piece starts at s and has m elements:
//!
//! ```text
//! values[s + t] ← values[s + m − 1 − t],   for t < m
//! ```
//!
//! Threads run in any order. If one reads what another writes, and nothing makes one of them wait,
//! that is a *data race*, even when the result happens to be right.
//!
//! - `let tile = shared_array![u32; BLOCK];` is fast memory that the threads of one block share. It
//!   has `load` and `store`, and starts uninitialised.
//! - `thread::sync_threads()` is a *barrier*: it waits for all threads of the block.
//! - `thread::thread_idx_x()` is t, and `thread::block_idx_x()` is the block's number. Both are `u32`.

use gpu_std::prelude::*;

const BLOCK: usize = 256;

#[kernel]
pub fn reverse(values: SliceMut<u32>) {
    // Your code here.
}
