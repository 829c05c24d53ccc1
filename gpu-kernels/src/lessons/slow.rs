//! Kernels that give the right result slowly. `(1)` marks a line that the profiler points at.

use gpu_std::{Slice, SliceMut, Xy, kernel, shared_array, thread};

use super::BLOCK;

/// The side of the square matrices.
pub const SIDE: u32 = 128;
/// The side of a block that works on a matrix.
pub const TILE: u32 = 32;

/// Doubles a matrix, with the lanes of a warp going down a column.
#[kernel]
pub fn lesson_strided(input: Slice<u32>, output: SliceMut<u32>) {
    let (from, to) = (input.grid(SIDE, SIDE), output.grid(SIDE, SIDE));
    let Xy { x: row, y: column } = thread::index_2d();
    let value = from.load(Xy::new(column, row)); // (1) lanes a row apart
    to.store(Xy::new(column, row), 2 * value);
}

/// The lanes go along a row.
#[kernel]
pub fn lesson_strided_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let (from, to) = (input.grid(SIDE, SIDE), output.grid(SIDE, SIDE));
    let Xy { x: column, y: row } = thread::index_2d();
    let value = from.load(Xy::new(column, row));
    to.store(Xy::new(column, row), 2 * value);
}

/// Transposes a matrix through a tile, so that both global accesses go along rows.
#[kernel]
pub fn lesson_bank_conflicts(input: Slice<u32>, output: SliceMut<u32>) {
    let tile = shared_array![u32; (TILE * TILE) as usize].grid(TILE, TILE);
    let (x, y) = (thread::thread_idx_x(), thread::thread_idx_y());
    tile.store(Xy::new(x, y), input.grid(SIDE, SIDE).load(thread::index_2d()));
    // The whole tile must be written before any of it is read.
    thread::sync_threads();
    let value = tile.load(Xy::new(y, x)); // (1) a column lies in one bank
    output.grid(SIDE, SIDE).store(in_mirrored_block(x, y), value);
}

/// One spare element in each row moves the next row on by one bank.
#[kernel]
pub fn lesson_bank_conflicts_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let tile = shared_array![u32; ((TILE + 1) * TILE) as usize].grid(TILE + 1, TILE);
    let (x, y) = (thread::thread_idx_x(), thread::thread_idx_y());
    tile.store(Xy::new(x, y), input.grid(SIDE, SIDE).load(thread::index_2d()));
    // The whole tile must be written before any of it is read.
    thread::sync_threads();
    let value = tile.load(Xy::new(y, x));
    output.grid(SIDE, SIDE).store(in_mirrored_block(x, y), value);
}

/// The place (`x`, `y`) in the block that lies across the diagonal from this one.
#[inline(always)]
fn in_mirrored_block(x: u32, y: u32) -> Xy {
    Xy::new(thread::block_idx_y() * TILE + x, thread::block_idx_x() * TILE + y)
}

/// Sums each block's part of an array in pairs, with the busy threads spread over all warps.
#[kernel]
pub fn lesson_idle_lanes(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, sums) = (thread::thread_idx_x() as usize, shared_array![u32; BLOCK]);
    sums.store(i, input.load(thread::index_1d()));
    for step in (0..BLOCK.ilog2()).map(|level| 1 << level) {
        // The last round's sums must be written before they are read.
        thread::sync_threads();
        if i.is_multiple_of(2 * step) {
            sums.store(i, sums.load(i) + sums.load(i + step)); // (1) few lanes of each warp
        }
    }
    if i == 0 {
        output.store(thread::block_idx_x() as usize, sums.load(0));
    }
}

/// The busy threads are the first ones, so most warps have nothing to do at all.
#[kernel]
pub fn lesson_idle_lanes_fixed(input: Slice<u32>, output: SliceMut<u32>) {
    let (i, sums) = (thread::thread_idx_x() as usize, shared_array![u32; BLOCK]);
    sums.store(i, input.load(thread::index_1d()));
    for step in (0..BLOCK.ilog2()).rev().map(|level| 1 << level) {
        // The last round's sums must be written before they are read.
        thread::sync_threads();
        if i < step {
            sums.store(i, sums.load(i) + sums.load(i + step));
        }
    }
    if i == 0 {
        output.store(thread::block_idx_x() as usize, sums.load(0));
    }
}
