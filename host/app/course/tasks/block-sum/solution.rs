//! # Reduction

use gpu_std::prelude::*;

const BLOCK: usize = 256;

#[kernel]
pub fn block_sum(values: Slice<u32>, sums: SliceMut<u32>) {
    let (partial, t) = (shared_array![u32; BLOCK], thread::thread_idx_x() as usize);
    partial.store(t, values.load_or(thread::index_1d(), 0));
    let mut half = BLOCK / 2;
    while half > 0 {
        // The upper half was written by other threads.
        thread::sync_threads();
        if t < half {
            partial.store(t, partial.load(t) + partial.load(t + half));
        }
        half /= 2;
    }
    if t == 0 {
        sums.store(thread::block_idx_x() as usize, partial.load(0));
    }
}
