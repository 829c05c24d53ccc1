//! # Atomics

use gpu_std::prelude::*;

const BINS: usize = 64;

#[kernel]
pub fn histogram(values: Slice<u32>, counts: SliceMut<u32>) {
    let (own, t, i) = (shared_array![u32; BINS], thread::thread_idx_x() as usize, thread::index_1d());
    if t < BINS {
        own.store(t, 0);
    }
    // Every bin must be clear before any is counted in.
    thread::sync_threads();
    if i < values.len() {
        own.atomic_add(values.load(i) as usize, 1);
    }
    // Every count must be in before a bin is read.
    thread::sync_threads();
    if t < BINS {
        counts.atomic_add(t, own.load(t));
    }
}
