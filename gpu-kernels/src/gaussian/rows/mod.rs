//! Shared-memory tiling, for the row filter.
//!
//! A block copies a stretch of one row and its halo to shared memory. Each thread then sums a *run*: `RUN` adjacent
//! pixels of one channel.
//!
//! ```text
//! samples   r g b r g b … r g b r g b r g b …
//! thread    0 1 2 0 1 2 … 0 1 2 3 4 5 3 4 5 …
//!           └─── RUN pixels ──┘
//! ```
//!
//! In order: `load` fills the tile, `swizzle` gives a thread its run, `taps` slides a `window` along it, and `store`
//! writes the sums.

mod load;
mod store;
pub mod swizzle;
mod taps;
mod window;

use gpu_std::{Grid, GridMut, Quad, Slice, Xy, kernel, shared, thread};

use self::taps::{add_from_memory, add_from_parameters};
use self::window::{Run, Window};
use super::block;

/// Taps in one iteration of the inner loop.
pub const CHUNK: usize = 16;
/// Pixels in a run. At one more than a chunk, the window ends each iteration in the registers where it began.
pub const RUN: usize = CHUNK + 1;
/// Taps that are kernel parameters. Their unrolled code is 35 KB, and more would strain the instruction cache.
pub const PARAMETER_TAPS: usize = 128;
/// The most threads in a block.
pub const MAX_THREADS: u32 = 256;
/// Blocks on a multiprocessor, which leaves a thread 64 registers.
pub const BLOCKS: u32 = 4;

/// The quads of shared memory for a block that stores `samples` and takes `chunks` of taps from one tile.
#[inline(always)]
pub const fn tile_quads(samples: u32, channels: u32, chunks: u32) -> u32 {
    // The tile starts on a whole quad, up to three samples early.
    (3 + samples + chunks * CHUNK as u32 * channels).div_ceil(4)
}

/// Blurs along the rows. A block has a multiple of `4·channels` threads, and stores `RUN` samples for each.
///
/// `weights` has the `2·radius + 1` taps, then zeros up to a whole number of chunks. If they are more than
/// `tile_chunks`, the tile is filled several times. `first_weights` repeats the first of them.
#[kernel(max_threads = MAX_THREADS, min_blocks = BLOCKS)]
#[allow(clippy::too_many_arguments)]
pub fn gaussian_tuned_rows(
    from: Grid<f32>,
    to: GridMut<f32>,
    weights: Slice<f32>,
    first_weights: [f32; PARAMETER_TAPS],
    radius: u32,
    channels: u32,
    tile_chunks: u32,
    first: Xy,
) {
    let (me, threads, block) = (thread::thread_idx_x(), thread::block_dim_x(), block(first));
    // The unchecked loads rely on the tile's size, which must not overflow.
    assert!(channels <= MAX_THREADS / 4 && tile_chunks <= u16::MAX.into(), "the tile is too large");
    assert!(threads.is_multiple_of(4 * channels), "a block holds whole pixels and whole quads");
    let samples = threads * RUN as u32;
    let tile = shared::dynamic().take::<Quad<f32>>(tile_quads(samples, channels, tile_chunks) as usize);
    let (row, left) = (from.rows(block.y, 1), block.x * samples);
    let row_quads = row.cast();
    let run = Run { start: swizzle::run_of(me, threads, channels) * channels * RUN as u32 + me % channels, channels };
    let chunks = (weights.len() / CHUNK) as u32;

    let mut sums = [0.0; RUN];
    let mut done = 0;
    while done < chunks {
        let start = left as i32 + (done as i32 * CHUNK as i32 - radius as i32) * channels as i32;
        load::fill(tile, row, row_quads, start >> 2, channels);
        // No thread may read the tile before it is full.
        thread::sync_threads();
        let end = chunks.min(done + tile_chunks);
        let shifted = Run { start: run.start + (start & 3) as u32, ..run };
        // SAFETY: the last sample read is before `3 + samples + tile_chunks·CHUNK·channels`, which the tile holds, and
        // `end` is at most the number of chunks.
        unsafe {
            let in_parameters =
                chunks <= tile_chunks.min((PARAMETER_TAPS / CHUNK) as u32) && 2 * radius < chunks * CHUNK as u32;
            // RGB is compiled apart: with a constant stride, a load needs no instruction for its address.
            let rgb = Run { channels: 3, ..shifted };
            match (in_parameters, channels) {
                (true, 3) => {
                    add_from_parameters(Window::new(rgb, tile.cast()), &mut sums, &first_weights, 2 * radius + 1)
                }
                (true, _) => {
                    add_from_parameters(Window::new(shifted, tile.cast()), &mut sums, &first_weights, 2 * radius + 1)
                }
                (false, 3) => add_from_memory(Window::new(rgb, tile.cast()), &mut sums, weights.cast(), done..end),
                (false, _) => add_from_memory(Window::new(shifted, tile.cast()), &mut sums, weights.cast(), done..end),
            }
        }
        // No thread may overwrite the tile while another reads it.
        thread::sync_threads();
        done = end;
    }
    store::through_tile(sums, run, tile, to, Xy::new(left, block.y), samples);
}
