//! The pass along the rows: a window that slides through registers.
//!
//! A block copies a stretch of one row to shared memory, as it is. A thread keeps the sums of a run of `RUN` pixels in
//! one channel, and a window of the samples under them. Each tap moves the window on by one sample, so one load from
//! shared memory serves `RUN` multiply-adds.
//!
//! ```text
//! samples   r g b r g b … r g b r g b r g b …
//! thread    0 1 2 0 1 2 … 0 1 2 3 4 5 3 4 5 …
//!           └─── RUN pixels ──┘
//! ```
//!
//! A run is one pixel longer than a chunk of taps, so the window ends each chunk in the registers where it began.

use gpu_std::{Grid, GridMut, Quad, Real, Shared, Slice, Xy, kernel, shared, thread};

use super::{block, mirror};

/// Taps in one turn of the inner loop.
pub const CHUNK: usize = 16;
/// The most threads in a block.
pub const MAX_THREADS: u32 = 256;
/// Quads that a thread asks memory for before it waits: all of its share of the tile, unless the radius is large.
const BATCH: usize = 5;

/// The quads of shared memory for a block that stores `samples` and takes `chunks` of taps from one tile.
#[inline(always)]
pub const fn tile_quads(samples: u32, channels: u32, chunks: u32) -> u32 {
    // The tile starts on a whole quad, up to three samples early.
    (3 + samples + chunks * CHUNK as u32 * channels).div_ceil(4)
}

/// Blurs along the rows. A block has a multiple of `4·channels` threads, and stores `RUN` samples for each.
///
/// `weights` has the `2·radius + 1` taps, then zeros up to a whole number of chunks. If they are more than
/// `tile_chunks`, the tile is filled several times.
#[kernel(instances(<17, 4>), max_threads = MAX_THREADS, min_blocks = BLOCKS)]
pub fn gaussian_tuned_rows<const RUN: usize, const BLOCKS: u32>(
    from: Grid<f32>,
    to: GridMut<f32>,
    weights: Slice<f32>,
    radius: u32,
    channels: u32,
    tile_chunks: u32,
    first: Xy,
) {
    let (me, threads, block) = (thread::thread_idx_x(), thread::block_dim_x(), block(first));
    assert!(threads.is_multiple_of(4 * channels), "a block holds whole pixels and whole quads");
    let samples = threads * RUN as u32;
    let tile = shared::dynamic().take::<Quad<f32>>(tile_quads(samples, channels, tile_chunks) as usize);
    let (row, left) = (from.rows(block.y, 1), block.x * samples);
    let row_quads = row.cast();
    let run = Run { start: me / channels * channels * RUN as u32 + me % channels, channels };
    let chunks = (weights.len() / CHUNK) as u32;

    let mut sums = [0.0; RUN];
    let mut done = 0;
    while done < chunks {
        let start = left as i32 + (done as i32 * CHUNK as i32 - radius as i32) * channels as i32;
        fill(tile, row, row_quads, start >> 2, channels);
        // No thread may read the tile before it is full.
        thread::sync_threads();
        let end = chunks.min(done + tile_chunks);
        let shifted = Run { start: run.start + (start & 3) as u32, ..run };
        // SAFETY: the last sample read is before `3 + samples + tile_chunks·CHUNK·channels`, which the tile holds, and
        // `end` is at most the number of chunks.
        unsafe {
            // Where the stride is a constant, a load needs no instruction for its address.
            match channels {
                3 => Run { channels: 3, ..shifted }.add_taps(&mut sums, tile.cast(), weights.cast(), done..end),
                _ => shifted.add_taps(&mut sums, tile.cast(), weights.cast(), done..end),
            }
        }
        // No thread may overwrite the tile while another reads it.
        thread::sync_threads();
        done = end;
    }

    // The sums go through the tile, so that a warp stores adjacent quads.
    for pixel in 0..RUN {
        tile.cast().store(run.index(pixel as u32), sums[pixel]);
    }
    // No thread may store a quad before its four sums are there.
    thread::sync_threads();
    for turn in 0..RUN.div_ceil(4) as u32 {
        let quad = me + turn * threads;
        let sums = tile.slice(0..samples as usize / 4).load_or(quad as usize, Quad([0.0; 4]));
        to.cast().store_if(quad < samples / 4, Xy::new(left / 4 + quad, block.y), sums);
    }
}

/// Where a thread's samples lie in the tile.
#[derive(Clone, Copy)]
struct Run {
    start: u32,
    channels: u32,
}

impl Run {
    #[inline(always)]
    fn index(self, pixel: u32) -> usize {
        (self.start + pixel * self.channels) as usize
    }

    /// Adds these `chunks` of taps to `sums`. The run's first sample goes with the first tap of the first sum.
    ///
    /// # Safety
    /// `weights` must hold the chunks, and `tile` the run's first `RUN − 1 + CHUNK·chunks.len()` pixels.
    #[inline(always)]
    unsafe fn add_taps<const RUN: usize>(
        self,
        sums: &mut [f32; RUN],
        tile: Shared<f32>,
        weights: Slice<Quad<f32>>,
        chunks: core::ops::Range<u32>,
    ) {
        let mut at = self.index(0);
        let mut next = || {
            // SAFETY: this is called once for each of the pixels that the caller promised.
            let sample = unsafe { tile.load_unchecked(at) };
            at += self.channels as usize;
            sample
        };
        let mut window = [0.0; RUN];
        for pixel in 1..RUN {
            window[pixel] = next();
        }
        for chunk in chunks {
            for quad in 0..CHUNK / 4 {
                // SAFETY: the caller's promise.
                let Quad(weights) = unsafe { weights.load_unchecked(chunk as usize * (CHUNK / 4) + quad) };
                for tap in 0..4 {
                    for pixel in 0..RUN {
                        window[pixel] = if pixel + 1 < RUN { window[pixel + 1] } else { next() };
                        sums[pixel] = weights[tap].fma(window[pixel], sums[pixel]);
                    }
                }
            }
        }
    }
}

/// Fills `tile` from quad `start` on of the mirrored `row`, which is a grid of one row.
#[inline(always)]
fn fill(tile: Shared<Quad<f32>>, row: Grid<f32>, row_quads: Grid<Quad<f32>>, start: i32, channels: u32) {
    let (me, threads, quads) = (thread::thread_idx_x(), thread::block_dim_x(), tile.len() as u32);
    let in_row = |quad: u32| quad.wrapping_add_signed(start);

    let mut first = me;
    while first < quads {
        let mut batch = [Quad([0.0; 4]); BATCH];
        for turn in 0..BATCH {
            let quad = first + turn as u32 * threads;
            // Past the tile's end it asks for row 1, which loads nothing.
            batch[turn] = row_quads.load_or(Xy::new(in_row(quad), u32::from(quad >= quads)), batch[turn]);
        }
        for turn in 0..BATCH {
            let quad = (first + turn as u32 * threads) as usize;
            if quad < tile.len() {
                tile.store(quad, batch[turn]);
            }
        }
        first += BATCH as u32 * threads;
    }

    // At the ends of the row, each thread puts right those of its own quads that are not wholly inside.
    let whole = row.width() / 4;
    if start >= 0 && in_row(quads) <= whole {
        return;
    }
    let (mut quad, width) = (me as usize, row.width() / channels);
    while quad < tile.len() {
        if in_row(quad as u32) >= whole {
            let mut mirrored = [0.0; 4];
            for sample in 0..4 {
                mirrored[sample] = mirrored_sample(row, 4 * (start + quad as i32) + sample as i32, width, channels);
            }
            tile.store(quad, Quad(mirrored));
        }
        quad += threads as usize;
    }
}

/// Sample `x` of a mirrored row of `width` pixels.
#[inline(always)]
fn mirrored_sample(row: Grid<f32>, x: i32, width: u32, channels: u32) -> f32 {
    // Division rounds towards 0, and this must round down.
    let pixel = if x < 0 { !((!x as u32 / channels) as i32) } else { (x as u32 / channels) as i32 };
    let channel = (x - pixel * channels as i32) as u32;
    row.load_or(Xy::new(mirror(pixel, width) * channels + channel, 0), 0.0)
}
