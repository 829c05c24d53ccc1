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
//!
//! A multiply-add is quicker when its weight needs no register. So the first taps are also kernel parameters, which lie
//! in constant memory, and a filter that has no others is unrolled whole.

use gpu_std::{Grid, GridMut, Quad, Real, Shared, Slice, Xy, kernel, shared, thread};

use super::{block, mirror};

/// Taps in one turn of the inner loop.
pub const CHUNK: usize = 16;
/// Taps that are parameters. Their unrolled code is 35 KB, and more would strain the instruction cache.
pub const NEAR: usize = 128;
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
/// `tile_chunks`, the tile is filled several times. `near` repeats the first of them.
#[kernel(instances(<17, 4>), max_threads = MAX_THREADS, min_blocks = BLOCKS)]
#[allow(clippy::too_many_arguments)]
pub fn gaussian_tuned_rows<const RUN: usize, const BLOCKS: u32>(
    from: Grid<f32>,
    to: GridMut<f32>,
    weights: Slice<f32>,
    near: [f32; NEAR],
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
    let run = Run { start: own_run(me, threads, channels) * channels * RUN as u32 + me % channels, channels };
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
            let is_near = chunks <= tile_chunks.min((NEAR / CHUNK) as u32) && 2 * radius < chunks * CHUNK as u32;
            // Where the stride is a constant, a load needs no instruction for its address.
            let rgb = Run { channels: 3, ..shifted };
            match (is_near, channels) {
                (true, 3) => Window::new(rgb, tile.cast()).add_near(&mut sums, &near, 2 * radius + 1),
                (true, _) => Window::new(shifted, tile.cast()).add_near(&mut sums, &near, 2 * radius + 1),
                (false, 3) => Window::new(rgb, tile.cast()).add_chunks(&mut sums, weights.cast(), done..end),
                (false, _) => Window::new(shifted, tile.cast()).add_chunks(&mut sums, weights.cast(), done..end),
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

/// Which of the block's runs of 17 pixels thread `me` takes.
///
/// Taken in order, every other run starts 16 banks further on than a run of one pixel would, and with an odd number of
/// channels meets another lane there. Where the block has whole sets of 32 runs, the odd ones swap with those 16 away,
/// which puts each lane in its own bank.
#[inline(always)]
fn own_run(me: u32, threads: u32, channels: u32) -> u32 {
    let run = me / channels;
    if threads.is_multiple_of(32 * channels) { run ^ (run % 2 * 16) } else { run }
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
}

/// The samples under a run's sums. The run's first sample goes with the first tap of the first sum.
///
/// Its functions are unsafe since the tile must hold the run's first `RUN − 1` pixels, and one more for each tap.
struct Window<const RUN: usize> {
    samples: [f32; RUN],
    tile: Shared<f32>,
    next: usize,
    stride: usize,
}

impl<const RUN: usize> Window<RUN> {
    #[inline(always)]
    unsafe fn new(run: Run, tile: Shared<f32>) -> Self {
        let mut window = Self { samples: [0.0; RUN], tile, next: run.index(0), stride: run.channels as usize };
        for _ in 1..RUN {
            // SAFETY: the caller's promise.
            unsafe { window.slide() };
        }
        window
    }

    #[inline(always)]
    unsafe fn slide(&mut self) {
        for pixel in 1..RUN {
            self.samples[pixel - 1] = self.samples[pixel];
        }
        // SAFETY: the caller's promise.
        self.samples[RUN - 1] = unsafe { self.tile.load_unchecked(self.next) };
        self.next += self.stride;
    }

    #[inline(always)]
    unsafe fn add(&mut self, sums: &mut [f32; RUN], weight: f32) {
        // SAFETY: the caller's promise.
        unsafe { self.slide() };
        for pixel in 0..RUN {
            sums[pixel] = weight.fma(self.samples[pixel], sums[pixel]);
        }
    }

    /// Adds the first `taps` of `weights`, rounded up to a whole quad.
    #[inline(always)]
    unsafe fn add_near(mut self, sums: &mut [f32; RUN], weights: &[f32; NEAR], taps: u32) {
        // The compiler unrolls a loop that may end early only if it has at most eight turns.
        for chunk in 0..NEAR / CHUNK {
            for quad in 0..CHUNK / 4 {
                let first = chunk * CHUNK + 4 * quad;
                if first as u32 >= taps {
                    return;
                }
                for tap in 0..4 {
                    // SAFETY: the caller's promise.
                    unsafe { self.add(sums, weights[first + tap]) };
                }
            }
        }
    }

    /// Adds these `chunks` of `weights`, which must hold them.
    #[inline(always)]
    unsafe fn add_chunks(mut self, sums: &mut [f32; RUN], weights: Slice<Quad<f32>>, chunks: core::ops::Range<u32>) {
        for chunk in chunks {
            for quad in 0..CHUNK / 4 {
                // SAFETY: the caller's promise.
                let Quad(weights) = unsafe { weights.load_unchecked(chunk as usize * (CHUNK / 4) + quad) };
                for tap in 0..4 {
                    // SAFETY: the caller's promise.
                    unsafe { self.add(sums, weights[tap]) };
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
