//! Meetings that only some threads come to.

use gpu_std::{Slice, SliceMut, kernel, shared_array, thread, warp};

use super::BLOCK;

/// Reverses an array that is shorter than the block.
#[kernel]
pub fn lesson_divergent_barrier(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, tile) = (thread::index_1d(), shared_array![u32; BLOCK]);
    if i < input.len() {
        tile.store(i, input.load(i));
        thread::sync_threads(); // (1) the spare threads skip this barrier
        output.store(i, tile.load(input.len() - 1 - i));
    }
    thread::sync_threads(); // (2) and wait at this one, which frees the tile for reuse
}

/// The accesses are guarded, and the barrier is not.
#[kernel]
pub fn lesson_guarded_barrier(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, tile) = (thread::index_1d(), shared_array![u32; BLOCK]);
    let inside = i < input.len();
    if inside {
        tile.store(i, input.load(i));
    }
    // The whole tile must be written before any of it is read.
    thread::sync_threads();
    if inside {
        output.store(i, tile.load(input.len() - 1 - i));
    }
    thread::sync_threads();
}

/// Gives both elements of each pair their sum, in an array of odd length.
#[kernel]
pub fn lesson_divergent_shuffle(input: Slice<u32>, output: SliceMut<u32>) {
    let i = thread::index_1d();
    if i >= input.len() {
        return;
    }
    let value = input.load(i);
    let partner = warp::shuffle_xor(value, 1); // (1) the last one's partner has left
    output.store(i, value + partner);
}

/// The spare lanes stay, and offer 0.
#[kernel]
pub fn lesson_guarded_shuffle(input: Slice<u32>, output: SliceMut<u32>) {
    let i = thread::index_1d();
    let inside = i < input.len();
    let value = if inside { input.load(i) } else { 0 };
    let partner = warp::shuffle_xor(value, 1);
    if inside {
        output.store(i, value + partner);
    }
}
