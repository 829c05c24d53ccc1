//! A sum in one launch, by last-block reduction.
//!
//! Each block stores its partial sum and takes a ticket. The one with the last ticket adds them all up, always in the
//! same order, so the result never varies as that of `atomic_add` on floats does.

use gpu_std::prelude::*;

/// Threads in a block.
pub const THREADS: usize = 256;
/// Values that a block adds up.
pub const TILE: usize = 32 * THREADS;

/// `total[0]` becomes the sum of `values`. `partials` has an element for each block, and `tickets[0]` starts as 0.
#[kernel(max_threads = THREADS as u32)]
pub fn reduce(values: Slice<f32>, partials: SliceMut<f32>, tickets: SliceMut<u32>, total: SliceMut<f32>) {
    let (rank, block) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let own_sum = thread_sum(|index| values.load_or(block * TILE + index, 0.0));
    let (sum, is_last) = (block_sum(own_sum), shared_array![u32; 1]);
    if rank == 0 {
        partials.store(block, sum);
        // Whoever sees this ticket must see the partial sum too.
        thread::fence();
        is_last.store(0, u32::from(tickets.atomic_add(0, 1) == thread::grid_dim_x() - 1));
        // The other half of that: the partial sums are read only after the tickets.
        thread::fence();
    }
    thread::sync_threads();
    if is_last.load(0) == 1 {
        let tiles = (0..partials.len()).step_by(TILE);
        let sum = block_sum(tiles.map(|first| thread_sum(|index| partials.load_or(first + index, 0.0))).sum());
        if rank == 0 {
            total.store(0, sum);
        }
    }
}

/// This thread's share of a tile. The loop's length is constant, so it is unrolled and its loads overlap.
#[inline(always)]
fn thread_sum(tile: impl Fn(usize) -> f32) -> f32 {
    (0..TILE / THREADS).map(|round| tile(round * THREADS + thread::thread_idx_x() as usize)).sum()
}

/// The sum of every thread's `value`. A barrier must stand between two calls.
#[inline(always)]
fn block_sum(value: f32) -> f32 {
    let (sum, of_warps) = (warp::reduce_sum(value), shared_array![f32; THREADS / 32]);
    if warp::lane_id() == 0 {
        of_warps.store(thread::thread_idx_x() as usize / 32, sum);
    }
    thread::sync_threads();
    warp::reduce_sum(of_warps.load_or(warp::lane_id() as usize, 0.0))
}
