//! Kernel fusion: both filters in one pass through memory, for a small radius.
//!
//! A block walks down a strip, eight rows an iteration. It filters them along the rows in shared memory. Each thread
//! then filters its columns in registers, as a FIR filter in *transposed form*: it keeps a partial sum for each tap,
//! and a multiply-add moves each sum one place on.
//!
//! ```text
//! sample ──┬──────┬──────┬── … ──┐
//!         ×w₀    ×w₁    ×w₂     ×w₂ᵣ
//!          └─ s₀ ─+─ s₁ ─+─ … ───+─→ the result, r rows up
//! ```
//!
//! The radius is a constant, so every weight is an operand straight from the parameters.

mod prefetch;

use gpu_std::{Grid, GridMut, Quad, Real, Shared, Xy, kernel, shared, thread};

use self::prefetch::Loader;
use super::block;

/// The largest radius.
pub const MAX_RADIUS: usize = 16;
/// Rows in an iteration.
const ROWS: u32 = 8;
/// Threads that share a row, each with a run of pixels in one channel. With one, three or four channels they make whole
/// pixels, and with RGB each channel has a multiple of the four runs that a warp takes.
const RUNS: u32 = 24;
/// Threads in a block.
pub const THREADS: u32 = ROWS * RUNS;
/// Blocks on a multiprocessor, which leaves a thread 168 registers.
pub const BLOCKS: u32 = 2;
/// A thread's columns, each with its partial sums in registers. With three they spill.
const COLUMNS: usize = 2;
/// Pixels in a run of the row filter. It is odd, so that a warp reads 32 different banks.
const RUN: u32 = ROWS * COLUMNS as u32 - 1;
/// The samples across a strip.
pub const WIDTH: u32 = RUNS * RUN;

/// Quads in a row of the input tile, with its `halo` of samples on each side, and in a row of the row filter's results.
/// Both are padded to an odd number, which spreads the rows over the banks.
const fn pitches(halo: u32) -> [u32; 2] {
    [((WIDTH + 2 * halo) / 4) | 1, (WIDTH / 4) | 1]
}

/// The shared memory of a block.
pub const fn shared_bytes(radius: usize, channels: u32) -> usize {
    let [tile, blur] = pitches(radius as u32 * channels);
    (16 * ROWS * (tile + blur)) as usize
}

/// Blurs along the rows and down the columns. A block stores `rows` rows of a strip.
///
/// `weights` go from the centre outwards, and end in zeros if the blur's radius is less than `RADIUS`.
#[kernel(instances(<8, 1>, <8, 3>, <8, 4>, <16, 1>, <16, 3>, <16, 4>), max_threads = THREADS, min_blocks = BLOCKS)]
pub fn gaussian_tuned_fused<const RADIUS: usize, const CHANNELS: u32>(
    from: Grid<f32>,
    to: GridMut<f32>,
    weights: [f32; MAX_RADIUS + 1],
    rows: u32,
    first: Xy,
) {
    let halo = RADIUS as u32 * CHANNELS;
    let (me, block, [tile_pitch, blur_pitch]) = (thread::thread_idx_x() % THREADS, block(first), pitches(halo));
    let (left, top) = (block.x * WIDTH, block.y * rows);
    let to = to.rows(top, rows.min(to.height() - top));
    let mut memory = shared::dynamic();
    let tile = memory.take::<Quad<f32>>((ROWS * tile_pitch) as usize);
    let blur = memory.take::<f32>((ROWS * 4 * blur_pitch) as usize);
    let weight = |tap: usize| weights[tap.abs_diff(RADIUS)];
    assert!(from.width() > 0 && from.height() > 0, "the grid is empty");

    // No bank conflicts: a warp takes four runs in each of eight rows. The rows start in different quads of banks, and
    // the runs at different places within a quad.
    let (row, run) = (me % ROWS, me / ROWS);
    let (pixels, channel) = match CHANNELS % 2 {
        0 => (run / CHANNELS, run % CHANNELS),
        _ => (run % (RUNS / CHANNELS), run / (RUNS / CHANNELS)),
    };
    let (start, span) = (pixels * RUN * CHANNELS + channel, (RUN - 1) * CHANNELS + 1);
    let line = tile.cast::<f32>().grid(4 * tile_pitch, ROWS);
    let loader = Loader { from, quads: from.cast(), tile, line, halo, left, row: me / RUNS, quad: me % RUNS };
    let samples = part(tile.cast::<f32>(), row * 4 * tile_pitch + start, span + 2 * halo);
    let results = part(blur, row * 4 * blur_pitch + start, span);

    let mut partial_sums = [[0.0; 2 * MAX_RADIUS]; COLUMNS];
    let mut y = top as i32 - RADIUS as i32;
    let mut prefetched = loader.load(y);
    for _ in 0..(to.height() + 2 * RADIUS as u32).div_ceil(ROWS) {
        loader.fill::<CHANNELS>(prefetched);
        prefetched = loader.load(y + ROWS as i32);

        // The row filter.
        let mut sums = [0.0; RUN as usize];
        for pixel in 0..RUN as usize + 2 * RADIUS {
            let sample = samples.load(pixel * CHANNELS as usize);
            for sum in 0..RUN as usize {
                if pixel.wrapping_sub(sum) <= 2 * RADIUS {
                    sums[sum] = weight(pixel - sum).fma(sample, sums[sum]);
                }
            }
        }
        for sum in 0..RUN as usize {
            results.store(sum * CHANNELS as usize, sums[sum]);
        }
        // No thread may read its columns before they are there, or refill the tile while another reads it.
        thread::sync_threads();

        // The column filter.
        for row in 0..ROWS {
            for column in 0..COLUMNS {
                let (x, partial) = (me + column as u32 * THREADS, &mut partial_sums[column]);
                let sample = blur.load((row * 4 * blur_pitch + x.min(WIDTH - 1)) as usize);
                let at = Xy::new(left + x, row.wrapping_sub(top)).offset(0, y - RADIUS as i32);
                to.store_if(x < WIDTH, at, weight(0).fma(sample, partial[2 * RADIUS - 1]));
                for step in 0..2 * RADIUS {
                    let tap = 2 * RADIUS - 1 - step;
                    partial[tap] = weight(tap).fma(sample, if tap > 0 { partial[tap - 1] } else { 0.0 });
                }
            }
        }
        y += ROWS as i32;
    }
}

#[inline(always)]
fn part(all: Shared<f32>, start: u32, len: u32) -> Shared<f32> {
    all.slice(start as usize..start as usize + len as usize)
}
