//! # Shared memory and barriers

use gpu_std::prelude::*;

const BLOCK: usize = 256;

#[kernel]
pub fn reverse(values: SliceMut<u32>) {
    let tile = shared_array![u32; BLOCK];
    let (start, t) = (thread::block_idx_x() as usize * BLOCK, thread::thread_idx_x() as usize);
    let len = BLOCK.min(values.len() - start);
    if t < len {
        tile.store(t, values.load(start + t));
    }
    // The whole tile must be written before any of it is read.
    thread::sync_threads();
    if t < len {
        values.store(start + t, tile.load(len - 1 - t));
    }
}
