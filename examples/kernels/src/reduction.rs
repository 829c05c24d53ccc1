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
    let mut sum = 0.0;
    for round in 0..TILE / THREADS {
        sum += values.load_or(block * TILE + round * THREADS + rank, 0.0);
    }
    let (sum, is_last) = (block_sum(sum), shared_array![u32; 1]);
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
        let sum = block_sum((rank..partials.len()).step_by(THREADS).map(|block| partials.load(block)).sum());
        if rank == 0 {
            total.store(0, sum);
        }
    }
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
