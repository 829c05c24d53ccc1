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
//! - All threads of a block must wait at the same barrier, so keep it out of branches that only some
//!   take. It does not wait for a thread that has ended, so the check may let such a branch pass.

use gpu_std::prelude::*;

const BLOCK: usize = 256;

#[kernel]
pub fn block_sum(values: Slice<u32>, sums: SliceMut<u32>) {
    // Your code here.
}
