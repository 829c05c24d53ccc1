//! # Find the mistake: idle lanes

use gpu_std::prelude::*;

const BLOCK: usize = 256;

#[kernel]
pub fn tree_sum(values: Slice<u32>, sums: SliceMut<u32>) {
    let (partial, t) = (shared_array![u32; BLOCK], thread::thread_idx_x() as usize);
    partial.store(t, values.load_or(thread::index_1d(), 0));
    // The busy threads are the first ones, so most warps have nothing to do at all.
    for step in [128, 64, 32, 16, 8, 4, 2, 1] {
        thread::sync_threads();
        if t < step {
            partial.store(t, partial.load(t) + partial.load(t + step));
        }
    }
    if t == 0 {
        sums.store(thread::block_idx_x() as usize, partial.load(0));
    }
}
