//! Register blocking, for the column filter: one load serves many rows.
//!
//! A thread keeps the sums of `ROWS` rows of four columns in registers. It walks down the rows that they reach, and
//! adds each to every sum, with the weights shifted by one from sum to sum:
//!
//! ```text
//! row read   0  1  2  3  4  5  6
//! sum 0      a  b  c  b  a  0  0
//! sum 1      0  a  b  c  b  a  0
//! sum 2      0  0  a  b  c  b  a
//! ```
//!
//! A block's warps lie one below the other, so each finds in the L1 cache what the one below has just read. There is
//! no shared memory and no barrier.

use gpu_std::warp::WARP_SIZE;
use gpu_std::{Grid, GridMut, Quad, Real, Slice, Xy, kernel};

use super::{mirror, place};

/// Rows that a thread sums at once, which take 64 of its registers.
pub const ROWS: usize = 16;
/// Rows that are loaded together: enough to hide the latency of memory, in 32 registers.
pub const CHUNK: usize = 8;
/// Warps in a block.
pub const WARPS: u32 = 4;
/// Blocks on a multiprocessor, which leaves a thread 128 registers.
pub const BLOCKS: u32 = 4;

/// Blurs down the columns. A block is `WARP_SIZE × WARPS` threads.
///
/// `weights` has `ROWS − 1` zeros before the `2·radius + 1` taps, and `ROWS + CHUNK` after them. The padding of
/// `from`'s rows must have been written.
#[kernel(max_threads = WARP_SIZE * WARPS, min_blocks = BLOCKS)]
pub fn gaussian_tuned_columns(from: Grid<f32>, to: GridMut<f32>, weights: Slice<f32>, radius: u32, first: Xy) {
    let (from, to) = (from.cast::<Quad<f32>>(), to.cast::<Quad<f32>>());
    let Xy { x, y: band } = place(first);
    let top = band * ROWS as u32;
    if !from.contains(Xy::new(x, top)) {
        return;
    }
    let chunks = (2 * radius + ROWS as u32).div_ceil(CHUNK as u32);
    let weights = weights.cast::<Quad<f32>>().slice(0..(chunks as usize * CHUNK + ROWS) / 4);

    let mut sums = [[0.0; 4]; ROWS];
    for chunk in 0..chunks {
        let rows = load_rows(from, x, (top + chunk * CHUNK as u32) as i32 - radius as i32);
        let mut taps = [[0.0; 4]; 8];
        for quad in 0..(CHUNK + ROWS) / 4 {
            // SAFETY: `weights` was cut to end with the last chunk's last quad.
            taps[quad] = unsafe { weights.load_unchecked(chunk as usize * (CHUNK / 4) + quad) }.0;
        }
        for row in 0..CHUNK {
            for sum in 0..ROWS {
                let weight = taps.as_flattened()[row + ROWS - 1 - sum];
                for column in 0..4 {
                    sums[sum][column] = weight.fma(rows[row][column], sums[sum][column]);
                }
            }
        }
    }
    for sum in 0..ROWS {
        to.store_if(true, Xy::new(x, top + sum as u32), Quad(sums[sum]));
    }
}

/// Quad `x`, which must exist, of the rows from `y` on.
#[inline(always)]
fn load_rows(from: Grid<Quad<f32>>, x: u32, y: i32) -> [[f32; 4]; CHUNK] {
    let mut rows = [[0.0; 4]; CHUNK];
    let outside = Quad([0.0; 4]);
    // The second branch is the boundary variant. It would do for both, but the first needs no mirror and no checks.
    if (0..CHUNK as i32).fold(true, |inside, row| inside & from.contains(Xy::new(x, (y + row) as u32))) {
        for row in 0..CHUNK {
            rows[row] = from.load_or(Xy::new(x, (y + row as i32) as u32), outside).0;
        }
    } else {
        for row in 0..CHUNK {
            rows[row] = from.load_or(Xy::new(x, mirror(y + row as i32, from.height())), outside).0;
        }
    }
    rows
}
