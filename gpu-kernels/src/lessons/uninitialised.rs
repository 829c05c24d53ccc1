//! Reads of memory that nothing has written. It often holds zeros, so these can pass for a long time.

use gpu_std::{Slice, SliceMut, kernel, shared_array, thread};

use super::BLOCK;

/// Counts how often each value occurs, in bins that were never cleared.
#[kernel]
pub fn lesson_stale_shared(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, bins) = (thread::index_1d(), shared_array![u32; BLOCK]);
    bins.atomic_add(input.load(i) as usize % BLOCK, 1); // (1) adds to whatever was there
    thread::sync_threads();
    output.store(i, bins.load(i));
}

/// Each thread clears one bin first.
#[kernel]
pub fn lesson_stale_shared_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, bins) = (thread::index_1d(), shared_array![u32; BLOCK]);
    bins.store(i, 0);
    // Every bin must be clear before any is counted in.
    thread::sync_threads();
    bins.atomic_add(input.load(i) as usize % BLOCK, 1);
    // Every count must be in before a bin is read.
    thread::sync_threads();
    output.store(i, bins.load(i));
}

/// Sums each column of four rows into a buffer that was never cleared.
#[kernel]
pub fn lesson_stale_global(input: Slice<u32>, output: SliceMut<u32>) {
    let i = thread::index_1d();
    for row in 0..4 {
        output.store(i, output.load(i).wrapping_add(input.load(row * BLOCK + i))); // (1) adds to whatever was there
    }
}

/// The sum starts at 0, in a register.
#[kernel]
pub fn lesson_stale_global_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let i = thread::index_1d();
    output.store(i, (0..4).map(|row| input.load(row * BLOCK + i)).sum());
}
