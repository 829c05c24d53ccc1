//! Any power of the map in one pass, with whole runs read and whole runs written.
//!
//! The host raises the matrix to the power, which gives `M = [[a, b], [c, d]]`. Going right in the input is going by
//! `(a, c)` in the output, so for any pixel `p`
//!
//! ```text
//! output at  p + i·(1, 0) + j·(a, c)   =   input at  M⁻¹p + i·M⁻¹(1, 0) + j·(1, 0)
//! ```
//!
//! A tile of `(i, j)` is therefore runs along `j` in the input, and runs along `i` in the output. A block transposes
//! it through shared memory, as it would a matrix, except that each run starts at a place of its own.
//!
//! `i` goes up to `n`. `j` goes up to `n / gcd(c, n)`, where the rows `j·c` repeat, and `p = (0, k)` for each `k` below
//! that gcd reaches the rows in between.

use bytemuck::{Pod, Zeroable};
use gpu_std::warp::WARP_SIZE;
use gpu_std::{Grid, GridMut, Shared, Xy, kernel, shared_array, thread};

use super::Map;

/// The threads of a block: one for the start of each run of the largest tile.
pub const THREADS: u32 = 256;
const WARPS: u32 = THREADS / WARP_SIZE;
/// Shared memory for the largest tile, which is 128 runs of 128 bytes and their padding.
const TILE_BYTES: usize = 128 * 132;
/// The start of a run that the image does not have.
const NOWHERE: Xy = Xy { x: 0, y: u32::MAX };

/// How the image is cut into tiles.
///
/// Tiles that are neighbours in `i` or `j` share the sectors at the ends of their runs, so they should run together.
/// Blocks count along `i` within a narrow band in x, along `j` and then `k` in y, and the bands in z.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tiling {
    /// From `(i, k)` to the input's place for `j = 0`: `M⁻¹`.
    pub input: Map,
    /// From `(j, k)` to the output's place for `i = 0`: `[[a, 0], [c, 1]]`.
    pub output: Map,
    /// How many values `j` takes.
    pub cycle: u32,
    /// Tiles along `j`.
    pub tiles: u32,
    /// Pixels on a tile's side.
    pub side: u32,
    /// Words in a pixel.
    pub words: u32,
    /// `⌈2¹⁶ / words⌉`, to divide by multiplying.
    pub reciprocal: u32,
}

/// Words from a row of the shared tile to the next. An odd number of banks spreads a column over all of them.
const fn pitch<T>(run: u32) -> u32 {
    run + 4u32.div_ceil(size_of::<T>() as u32)
}

/// Any number of steps of the cat map, as a transpose of skewed tiles.
///
/// A run has at most `RUN` words, and a warp has `BATCH` runs on their way from memory at once.
#[kernel(
    instances(<u8, 128, 4>, <u16, 64, 4>, <u32, 64, 4>, <u64, 32, 4>),
    max_threads = THREADS
)]
pub fn cat_map_tuned<T: Pod, const RUN: u32, const BATCH: usize>(from: Grid<u8>, to: GridMut<u8>, tiling: Tiling) {
    const { assert!(RUN.is_power_of_two() && 2 * RUN <= THREADS && RUN.is_multiple_of(WARPS * BATCH as u32)) };
    const { assert!((RUN * pitch::<T>(RUN)) as usize * size_of::<T>() <= TILE_BYTES) };
    let Tiling { cycle, tiles, side, words, .. } = tiling;
    let (n, id) = (tiling.input.n, thread::thread_idx_x() % THREADS);
    let i = (thread::block_idx_z() * thread::grid_dim_x() + thread::block_idx_x()) * side;
    let (k, j) = (thread::block_idx_y() / tiles, thread::block_idx_y() % tiles * side);
    if i >= n {
        return;
    }
    let tile = Tile::<T, RUN, BATCH> {
        words: shared_array![u64; TILE_BYTES / 8].cast(),
        starts: shared_array![u64; THREADS as usize],
        inputs: side.min(n - i).min(RUN),
        outputs: side.min(cycle - j).min(RUN),
        warp: id / WARP_SIZE,
        lane: id % WARP_SIZE,
    };

    // The only divisions by `n`: one start for each thread.
    let (map, first, along, runs) =
        if id < RUN { (tiling.input, i, j, tile.inputs) } else { (tiling.output, j, i, tile.outputs) };
    let start = map.apply(Xy::new(first + id % RUN, k));
    let start = Xy::new(wrap(start.x + along, n) * words, start.y);
    tile.starts.store(id as usize, bytemuck::cast(if id % RUN < runs { start } else { NOWHERE }));
    // A warp reads starts that others wrote.
    thread::sync_threads();
    tile.read(from.cast());
    // A column of the tile holds what every warp has read.
    thread::sync_threads();
    tile.write(to.cast(), tiling);
}

/// `x mod n`, for `x < 2n`.
#[inline(always)]
fn wrap(x: u32, n: u32) -> u32 {
    x.min(x.wrapping_sub(n))
}

/// What a thread knows of its block's tile.
struct Tile<T, const RUN: u32, const BATCH: usize> {
    /// A row for each run of the input.
    words: Shared<T>,
    /// Where `RUN` runs of the input start, and then as many of the output. As a `u64`, a place takes one access.
    starts: Shared<u64>,
    /// The runs of the input, which is the pixels in a run of the output.
    inputs: u32,
    outputs: u32,
    warp: u32,
    lane: u32,
}

impl<T: Pod, const RUN: u32, const BATCH: usize> Tile<T, RUN, BATCH> {
    #[inline(always)]
    fn start(&self, run: u32) -> Xy {
        bytemuck::cast(self.starts.load_or(run as usize, bytemuck::cast(NOWHERE)))
    }

    /// The warp's runs in batch number `batch`.
    #[inline(always)]
    fn runs(&self, batch: u32) -> [u32; BATCH] {
        let first = (batch * WARPS + self.warp) * BATCH as u32 % RUN;
        core::array::from_fn(|run| first + run as u32)
    }

    /// Fills the rows of the tile. What lies past the end of a short run is read too, and never written.
    #[inline(always)]
    fn read(&self, from: Grid<T>) {
        const MOST_PARTS: usize = (THREADS / 2 / WARP_SIZE) as usize;
        for batch in 0..self.inputs.div_ceil(WARPS * BATCH as u32) {
            let (runs, mut values) = (self.runs(batch), [[T::zeroed(); MOST_PARTS]; BATCH]);
            for run in 0..BATCH {
                let start = self.start(runs[run]);
                for part in 0..RUN / WARP_SIZE {
                    let x = wrap(start.x + part * WARP_SIZE + self.lane, from.width());
                    values[run][part as usize] = from.load_or(Xy::new(x, start.y), T::zeroed());
                }
            }
            for run in 0..BATCH {
                let row = (runs[run] * pitch::<T>(RUN) + self.lane) as usize;
                for part in 0..(RUN / WARP_SIZE) as usize {
                    // SAFETY: the row and the column are both below `RUN`, and the kernel asserts that such a tile fits.
                    unsafe { self.words.store_unchecked(row + part * WARP_SIZE as usize, values[run][part]) };
                }
            }
        }
    }

    /// Writes the columns of the tile.
    #[inline(always)]
    fn write(&self, to: GridMut<T>, Tiling { words, reciprocal, .. }: Tiling) {
        let (length, skip) = (self.inputs * words, pitch::<T>(RUN).wrapping_sub(words));
        for batch in 0..self.outputs.div_ceil(WARPS * BATCH as u32) {
            for run in self.runs(batch) {
                let start = self.start(RUN + run);
                let column = run.min(self.outputs - 1) * words;
                for part in 0..RUN / WARP_SIZE {
                    // The lanes are rotated along the run so that each store fills whole sectors, but for the one
                    // that has both ends.
                    let word = (part * WARP_SIZE + self.lane).wrapping_sub(start.x) % RUN;
                    let held = word.min(length - 1);
                    let pixel = (held * reciprocal) >> 16;
                    let value = self.words.load((pixel * skip + held + column).min(RUN * pitch::<T>(RUN) - 1) as usize);
                    to.store_if(word < length, Xy::new(wrap(start.x + word, to.width()), start.y), value);
                }
            }
        }
    }
}
