//! A histogram by privatisation: each block counts in shared memory, and adds its counts to the global ones once.

use gpu_std::prelude::*;

/// One bin for each value of a byte, and one thread of a block for each bin.
pub const BINS: usize = 256;

/// Adds to `counts` how often each byte occurs.
#[kernel]
pub fn histogram(bytes: Slice<u8>, counts: SliceMut<u32>) {
    let (bin, own) = (thread::thread_idx_x() as usize, shared_array![u32; BINS]);
    own.store(bin, 0);
    thread::sync_threads();
    // A grid-stride loop.
    for i in (thread::index_1d()..bytes.len()).step_by(thread::grid_dim_x() as usize * BINS) {
        own.atomic_add(bytes.load(i).into(), 1);
    }
    thread::sync_threads();
    counts.atomic_add(bin, own.load(bin));
}
