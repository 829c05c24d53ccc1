//! Tiled matrix multiplication, with register tiling.
//!
//! A block computes 128 × 128 elements of the product, and each thread keeps 8 × 8 of them in registers. So a number
//! that is read from global memory is used 128 times, and one that is read from shared memory 8 times.

use gpu_std::prelude::*;

/// The side of a block's part of the product.
pub const TILE: u32 = 128;
/// The terms of each sum that are in shared memory at once.
const DEPTH: u32 = 64;
/// Threads in a block.
pub const THREADS: u32 = 256;
/// Two tiles take 64 KiB, which is more than static arrays may have.
pub const SHARED_BYTES: usize = 2 * (TILE * DEPTH) as usize * size_of::<f32>();

/// `c = a·b`. The padding of `a`'s rows must be zero, as `GridBuffer::from_slice` leaves it.
#[kernel(max_threads = THREADS)]
pub fn multiply(a: Grid<f32>, b: Grid<f32>, c: GridMut<f32>) {
    // Columns count in quads from here on.
    let (a, b, c) = (a.cast::<Quad<f32>>(), b.cast::<Quad<f32>>(), c.cast::<Quad<f32>>());
    let (mut memory, quads) = (shared::dynamic(), TILE * DEPTH / 4);
    let a_tile = memory.take::<Quad<f32>>(quads as usize).grid(DEPTH / 4, TILE);
    let b_tile = memory.take::<Quad<f32>>(quads as usize).grid(TILE / 4, DEPTH);
    let (left, top) = (thread::block_idx_x() * (TILE / 4), thread::block_idx_y() * TILE);
    // The remainder shows the compiler that no index leaves a tile, so it drops those bounds checks.
    let rank = thread::thread_idx_x() % THREADS;
    let (x, y) = (rank % 16, rank / 16);

    let mut sums = [[Quad([0.0f32; 4]); 2]; 8];
    for first in (0..b.height()).step_by(DEPTH as usize) {
        for round in 0..quads / THREADS {
            let (i, zero) = (round * THREADS + rank, Quad([0.0; 4]));
            let (in_a, in_b) = (Xy::new(i % (DEPTH / 4), i / (DEPTH / 4)), Xy::new(i % (TILE / 4), i / (TILE / 4)));
            a_tile.store(in_a, a.load_or(Xy::new(first / 4 + in_a.x, top + in_a.y), zero));
            b_tile.store(in_b, b.load_or(Xy::new(left + in_b.x, first + in_b.y), zero));
        }
        // The tiles must be whole before they are read.
        thread::sync_threads();
        for k in 0..DEPTH / 4 {
            for half in 0..2 {
                let mut column = [Quad([0.0; 4]); 4];
                for term in 0..4 {
                    column[term] = b_tile.load(Xy::new(x + 16 * half as u32, 4 * k + term as u32));
                }
                for row in 0..8 {
                    sums[row][half] =
                        add_product(sums[row][half], a_tile.load(Xy::new(k, y + 16 * row as u32)), column);
                }
            }
        }
        // All must have read them before they are overwritten.
        thread::sync_threads();
    }
    for row in 0..8 {
        for half in 0..2 {
            c.store_if(true, Xy::new(left + x + 16 * half as u32, top + y + 16 * row as u32), sums[row][half]);
        }
    }
}

/// `sums` plus the product of a row of 4 and a matrix of 4 × 4.
#[inline(always)]
fn add_product(Quad(mut sums): Quad<f32>, Quad(row): Quad<f32>, matrix: [Quad<f32>; 4]) -> Quad<f32> {
    for term in 0..4 {
        for i in 0..4 {
            sums[i] = row[term].fma(matrix[term].0[i], sums[i]);
        }
    }
    Quad(sums)
}
