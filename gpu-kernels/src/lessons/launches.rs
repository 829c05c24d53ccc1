//! A correct kernel, for launches that no device takes.

use gpu_std::{Slice, SliceMut, kernel, shared, thread};

/// Reverses each block's part of an array through dynamic shared memory.
#[kernel]
pub fn lesson_dynamic_tile(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, local, len) = (thread::index_1d(), thread::thread_idx_x() as usize, thread::block_dim_x() as usize);
    let tile = shared::dynamic().take::<u32>(len);
    tile.store(local, input.load(i));
    // The whole tile must be written before any of it is read.
    thread::sync_threads();
    output.store(i, tile.load(len - 1 - local));
}
