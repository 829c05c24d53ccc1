#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(abi_ptx, asm_experimental_arch))]

use gpu_std::{Grid, GridMut, Xy, kernel, shared_array, thread};

/// The side of a block of threads, and of its tile.
pub const TILE: u32 = 32;
/// The length of a tile's row in shared memory.
const ROW: u32 = TILE + 1;

/// Transposes a matrix through a tile, so that both global accesses go along rows.
#[kernel]
pub fn transpose(from: Grid<f32>, to: GridMut<f32>) {
    let tile = shared_array![f32; (ROW * TILE) as usize].grid(ROW, TILE);
    let (x, y) = (thread::thread_idx_x(), thread::thread_idx_y());
    let value = from.load_or(thread::index_2d(), 0.0);
    tile.store(Xy::new(x, y), value);
    // The whole tile must be written before any of it is read.
    thread::sync_threads();

    // The tile belongs across the diagonal from where it was read.
    let (left, top) = (thread::block_idx_y() * TILE, thread::block_idx_x() * TILE);
    if let Some(cell) = to.cell(Xy::new(left + x, top + y)) {
        let value = tile.load(Xy::new(y, x));
        cell.store(value);
    }
}
