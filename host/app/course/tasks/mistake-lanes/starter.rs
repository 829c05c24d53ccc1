//! # Find the mistake: idle lanes
//!
//! Each block of 256 threads sums its piece of the array, by a tree in shared memory:
//!
//! ```text
//! sums[b] = values[256·b] + … + values[256·b + 255]
//! ```
//!
//! It is right. But a warp takes as long for one lane as for 32, and here all warps stay busy with
//! ever fewer lanes (*warp divergence*).
//!
//! Budget: idle lanes, which are counted at each access to memory; bank conflicts; and no atomics
//! on global memory.

use gpu_std::prelude::*;

const BLOCK: usize = 256;

#[kernel]
pub fn tree_sum(values: Slice<u32>, sums: SliceMut<u32>) {
    let (partial, t) = (shared_array![u32; BLOCK], thread::thread_idx_x() as usize);
    partial.store(t, values.load_or(thread::index_1d(), 0));
    for step in [1, 2, 4, 8, 16, 32, 64, 128] {
        thread::sync_threads();
        if t % (2 * step) == 0 {
            partial.store(t, partial.load(t) + partial.load(t + step));
        }
    }
    if t == 0 {
        sums.store(thread::block_idx_x() as usize, partial.load(0));
    }
}
