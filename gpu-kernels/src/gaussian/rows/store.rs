//! Coalescing through shared memory: a thread's sums lie far from the next lane's, so they are regrouped in the tile,
//! and a warp stores adjacent quads.

use gpu_std::{GridMut, Quad, Shared, Xy, thread};

use super::RUN;
use super::window::Run;

/// Stores the block's `samples` from `start` on. Every thread must call it, with the `sums` of its `run`.
#[inline(always)]
pub fn through_tile(sums: [f32; RUN], run: Run, tile: Shared<Quad<f32>>, to: GridMut<f32>, start: Xy, samples: u32) {
    let (me, threads) = (thread::thread_idx_x(), thread::block_dim_x());
    for pixel in 0..RUN {
        tile.cast().store(run.index(pixel as u32), sums[pixel]);
    }
    // No thread may store a quad before its four sums are there.
    thread::sync_threads();
    for i in 0..RUN.div_ceil(4) as u32 {
        let quad = me + i * threads;
        let sums = tile.slice(0..samples as usize / 4).load_or(quad as usize, Quad([0.0; 4]));
        to.cast().store_if(quad < samples / 4, Xy::new(start.x / 4 + quad, start.y), sums);
    }
}
