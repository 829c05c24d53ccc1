//! Two threads at one place, with nothing to say which comes first.

use gpu_std::{Slice, SliceMut, kernel, shared_array, thread};

use super::BLOCK;

/// Reverses an array through shared memory.
#[kernel]
pub fn lesson_read_after_write(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, tile) = (thread::index_1d(), shared_array![u32; BLOCK]);
    tile.store(i, input.load(i)); // (2) may come too late
    output.store(i, tile.load(BLOCK - 1 - i)); // (1) another thread's element
}

/// A barrier separates the writes from the reads.
#[kernel]
pub fn lesson_read_after_write_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, tile) = (thread::index_1d(), shared_array![u32; BLOCK]);
    tile.store(i, input.load(i));
    // The whole tile must be written before any of it is read.
    thread::sync_threads();
    output.store(i, tile.load(BLOCK - 1 - i));
}

/// Reverses each of four rows through one tile.
#[kernel]
pub fn lesson_write_after_read(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, tile) = (thread::index_1d(), shared_array![u32; BLOCK]);
    for row in 0..4 {
        tile.store(i, input.load(row * BLOCK + i)); // (1) the next row may come too soon
        thread::sync_threads();
        output.store(row * BLOCK + i, tile.load(BLOCK - 1 - i)); // (2)
    }
}

/// A tile that is used again needs two barriers a round.
#[kernel]
pub fn lesson_write_after_read_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, tile) = (thread::index_1d(), shared_array![u32; BLOCK]);
    for row in 0..4 {
        tile.store(i, input.load(row * BLOCK + i));
        // The whole tile must be written before any of it is read.
        thread::sync_threads();
        output.store(row * BLOCK + i, tile.load(BLOCK - 1 - i));
        // The whole tile must be read before the next row replaces it.
        thread::sync_threads();
    }
}

/// Copies an array, then reverses the copy in place.
#[kernel]
pub fn lesson_in_place(input: Slice<u32>, output: SliceMut<u32>) {
    let i = thread::index_1d();
    output.store(i, input.load(i));
    thread::sync_threads();
    let opposite = output.load(BLOCK - 1 - i); // (2) may be replaced already
    output.store(i, opposite); // (1)
}

/// A barrier orders a block's accesses to global memory too.
#[kernel]
pub fn lesson_in_place_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let i = thread::index_1d();
    output.store(i, input.load(i));
    // The copy must be whole before it is read.
    thread::sync_threads();
    let opposite = output.load(BLOCK - 1 - i);
    // Every element must be read before any is replaced.
    thread::sync_threads();
    output.store(i, opposite);
}

/// The first thread of each block adds the block's number from `input` to a total.
#[kernel]
pub fn lesson_between_blocks(input: Slice<u32>, output: SliceMut<u32>) {
    if thread::thread_idx_x() == 0 {
        let total = output.load(0); // (2) another block may be between these two lines
        output.store(0, total + input.load(thread::block_idx_x() as usize)); // (1)
    }
}

/// No barrier reaches across blocks, but an atomic needs none.
#[kernel]
pub fn lesson_between_blocks_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    if thread::thread_idx_x() == 0 {
        output.atomic_add(0, input.load(thread::block_idx_x() as usize));
    }
}

/// Sums an array with atomics, and reads the total while others still add to it.
#[kernel]
pub fn lesson_early_total(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, total) = (thread::index_1d(), shared_array![u32; 1]);
    if i == 0 {
        total.store(0, 0);
    }
    thread::sync_threads();
    total.atomic_add(0, input.load(i)); // (2) safe only among other atomics
    if i == 0 {
        output.store(0, total.load(0)); // (1)
    }
}

/// The plain read waits for the atomics.
#[kernel]
pub fn lesson_early_total_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, total) = (thread::index_1d(), shared_array![u32; 1]);
    if i == 0 {
        total.store(0, 0);
    }
    // The total must be clear before anything is added.
    thread::sync_threads();
    total.atomic_add(0, input.load(i));
    // Everything must be added before the total is read.
    thread::sync_threads();
    if i == 0 {
        output.store(0, total.load(0));
    }
}
