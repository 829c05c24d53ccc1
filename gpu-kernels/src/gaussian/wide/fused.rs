//! Kernel fusion, for the shortest runs. Their moments are nearly half as large as the image, so they stay in shared
//! memory, and a filter is one pass.
//!
//! A block copies a strip one warp wide, with its halo, to a tile. Its warps sum the moments of the tile's runs, and
//! then each sums one run of the result.

use gpu_std::warp::WARP_SIZE;
use gpu_std::{Grid, GridMut, Quad, Xy, kernel, shared, thread};

use super::window::{CHUNK, TERMS, Translation, Window, translate};
use super::{Transposer, mirror_twice};
use crate::gaussian::block;

/// Pixels in a run.
pub const RUN: u32 = CHUNK;
/// Warps in a block, and so the runs that it stores.
pub const WARPS: u32 = 8;
/// Threads in a block.
pub const THREADS: u32 = WARPS * WARP_SIZE;
/// Quads in a row of the tile.
const QUADS: u32 = WARP_SIZE / 4;
/// The most quads that a thread loads. With this tile and its moments, a block fits Turing's 64 KiB.
const LOADS: u32 = 11;
/// The most whole runs of a window whose halo fits that.
pub const WHOLE_RUNS: usize = ((LOADS * THREADS / QUADS - WARPS * RUN) / RUN - 1) as usize;

/// The rows of the tile, and those of the moments.
#[inline(always)]
const fn rows(window: &Window) -> [u32; 2] {
    let halo = window.rest_end.abs_diff(window.first);
    [WARPS * RUN + halo, (WARPS - 1 + window.whole_runs) * TERMS as u32]
}

/// The shared memory of a block.
pub const fn shared_bytes(window: &Window) -> usize {
    let [tile, moments] = rows(window);
    (4 * WARP_SIZE * (tile + moments)) as usize
}

/// Does the work of the other three kernels. The rows' padding must be initialised.
///
/// The `translations` are parameters, so that the multiply-adds read them from constant memory. Loading them from global
/// memory takes longer than all the arithmetic.
#[kernel(max_threads = THREADS, min_blocks = 4)]
pub fn gaussian_tuned_short_runs(
    from: Grid<f32>,
    stride: u32,
    window: Window,
    translations: [Translation; WHOLE_RUNS],
    to: GridMut<f32>,
    add: bool,
    first: Xy,
) {
    let (me, Xy { x: down, y: across }) = (thread::thread_idx_x() % THREADS, block(first));
    let (lane, warp, channel, top) = (me % WARP_SIZE, me / WARP_SIZE, down % stride, down / stride * WARPS * RUN);
    let window = Window { run: RUN, ..window };
    // The unchecked accesses rely on these.
    assert!(window.is_consistent() && window.rest_end.abs_diff(window.first) <= LOADS * THREADS / QUADS - WARPS * RUN);
    let ([tile_rows, moment_rows], mut memory) = (rows(&window), shared::dynamic());
    let quads = memory.take::<Quad<f32>>((tile_rows * QUADS) as usize);
    let (tile, moments) = (quads.cast::<f32>(), memory.take::<f32>((moment_rows * WARP_SIZE) as usize));

    let (len, from) = (from.height() / stride, from.cast::<Quad<f32>>());
    let row = |load: u32| me / QUADS + load * (THREADS / QUADS);
    let mut batch = [Quad([0.0; 4]); LOADS as usize];
    let (x, start) = (across * QUADS + me % QUADS, top as i32 + window.first);
    // The second branch is the boundary variant. It would do for both, but the first needs no mirror and no checks.
    if x < from.width() && start >= 0 && start as u32 + tile_rows <= len {
        for load in 0..LOADS {
            if row(load) < tile_rows {
                let y = (start as u32 + row(load)) * stride + channel;
                // SAFETY: the grid has this column, and `stride` rows for each of the line's `len` pixels.
                batch[load as usize] = unsafe { from.load_unchecked(Xy::new(x, y)) };
            }
        }
    } else {
        for load in 0..LOADS {
            let y = mirror_twice(start + row(load) as i32, len) * stride + channel;
            // A predicated load: past the tile's end it asks for a row that the grid lacks.
            let at = Xy::new(x, if row(load) < tile_rows { y } else { u32::MAX });
            batch[load as usize] = from.load_or(at, Quad([0.0; 4]));
        }
    }
    for load in 0..LOADS {
        if row(load) < tile_rows {
            // SAFETY: that is a quad of this row.
            unsafe { quads.store_unchecked((me + load * THREADS) as usize, batch[load as usize]) };
        }
    }
    // No thread may read the tile before it is full.
    thread::sync_threads();

    let line = |start: i32| {
        let (first, mut samples) =
            (((start - window.first) as u32 * WARP_SIZE + lane) as usize, [[0.0]; CHUNK as usize]);
        for i in 0..CHUNK as usize {
            // SAFETY: for `WARPS` runs, a consistent window reads nothing before their first head or after the halo.
            samples[i] = [unsafe { tile.load_unchecked(first + i * WARP_SIZE as usize) }];
        }
        samples
    };
    let place = |run: u32, term: usize| (run * TERMS as u32 * WARP_SIZE + lane) as usize + term * WARP_SIZE as usize;
    let mut run = warp;
    while run < WARPS - 1 + window.whole_runs {
        let sums = window.moments(run, line);
        for term in 0..TERMS {
            // SAFETY: `moments` has room for this many runs.
            unsafe { moments.store_unchecked(place(run, term), sums[term][0]) };
        }
        run += WARPS;
    }
    // Nor the moments before they are there.
    thread::sync_threads();

    let moments = |run: u32| {
        let mut terms = [[0.0]; TERMS];
        for term in 0..TERMS {
            // SAFETY: the loop below asks for `whole_runs` runs from the warp's own on.
            terms[term] = [unsafe { moments.load_unchecked(place(run, term)) }];
        }
        terms
    };
    let mut whole = [[0.0]; TERMS];
    // Unrolled, so that each matrix has a fixed address.
    for run in 0..WHOLE_RUNS {
        if (run as u32) < window.whole_runs {
            whole = translate(&translations[run], &moments(warp + run as u32), whole);
        }
    }
    let middle = window.middle(warp, whole, line);
    let mut sums = [0.0; RUN as usize];
    window.head(warp, line, |pixel, [sum]| sums[pixel as usize] = sum);
    window.tail(warp, middle, line, |pixel, [sum]| sums[pixel as usize] += sum);
    // The sums take the samples' place, once all threads have read those.
    thread::sync_threads();

    let tile = tile.grid(WARPS * RUN + 1, WARP_SIZE);
    for pixel in 0..RUN {
        tile.store(Xy::new(warp * RUN + pixel, lane), sums[pixel as usize]);
    }
    let corner = Xy::new(top * stride + channel, across * WARP_SIZE);
    Transposer { to, corner, stride, add }.store(tile, THREADS);
}
