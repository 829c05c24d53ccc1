//! # Reduction
//!
//! Each block of 256 threads adds up its piece of the array. The last piece may be shorter.
//!
//! ```text
//! sums[b] = values[256·b] + … + values[256·b + 255]
//! ```
//!
//! Use a *tree reduction* in shared memory: in each round, half of the threads that are still at
//! work add two partial sums, so 8 rounds do it.
//!
//! Budget: sectors, so one thread cannot read the piece alone; and no atomics on global memory.
//!
//! - `values.load_or(i, 0)` gives 0 where `i` is out of bounds.
//! - A barrier must not stand in a branch that only some of the block's threads take.

use gpu_std::prelude::*;

const BLOCK: usize = 256;

#[kernel]
pub fn block_sum(values: Slice<u32>, sums: SliceMut<u32>) {
    // Your code here.
}
