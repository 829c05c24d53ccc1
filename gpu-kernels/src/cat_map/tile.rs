//! Coalescing through shared memory: warps read runs into the rows of a padded tile, and write its columns as runs.

use bytemuck::Pod;
use gpu_std::warp::WARP_SIZE;
use gpu_std::{Grid, GridMut, Shared, Xy};

use super::tuning::{BATCH, THREADS, max_run};

pub const WARPS: u32 = THREADS / WARP_SIZE;
/// The start of a run that the image does not have.
pub const NOWHERE: Xy = Xy { x: 0, y: u32::MAX };

/// `x mod n`, for `x < 2n`.
#[inline(always)]
pub fn wrap(x: u32, n: u32) -> u32 {
    x.min(x.wrapping_sub(n))
}

/// What a thread knows of its block's tile.
pub struct Tile<T> {
    /// A row for each run of the input.
    pub words: Shared<T>,
    /// Where `RUN` runs of the input start, and then as many of the output. As a `u64`, a place takes one access.
    pub starts: Shared<u64>,
    /// How many runs of the input there are, and so how many pixels in a run of the output.
    pub inputs: u32,
    /// The same the other way round.
    pub outputs: u32,
    pub warp: u32,
    pub lane: u32,
}

impl<T: Pod> Tile<T> {
    const RUN: u32 = max_run::<T>();
    /// Words from one row to the next. Padding to an odd number of banks spreads a column over all of them.
    pub const PITCH: u32 = Self::RUN + 4u32.div_ceil(size_of::<T>() as u32);

    #[inline(always)]
    fn start(&self, run: u32) -> Xy {
        bytemuck::cast(self.starts.load_or(run as usize, bytemuck::cast(NOWHERE)))
    }

    /// The warp's runs in batch number `batch`.
    #[inline(always)]
    fn runs(&self, batch: u32) -> [u32; BATCH] {
        let first = (batch * WARPS + self.warp) * BATCH as u32 % Self::RUN;
        core::array::from_fn(|run| first + run as u32)
    }

    /// Fills the rows of the tile. What lies past the end of a short run is read too, but never stored in the output.
    #[inline(always)]
    pub fn read(&self, from: Grid<T>) {
        const MOST_PARTS: usize = (THREADS / 2 / WARP_SIZE) as usize;
        for batch in 0..self.inputs.div_ceil(WARPS * BATCH as u32) {
            let (runs, mut values) = (self.runs(batch), [[T::zeroed(); MOST_PARTS]; BATCH]);
            for run in 0..BATCH {
                let start = self.start(runs[run]);
                for part in 0..Self::RUN / WARP_SIZE {
                    let x = wrap(start.x + part * WARP_SIZE + self.lane, from.width());
                    values[run][part as usize] = from.load_or(Xy::new(x, start.y), T::zeroed());
                }
            }
            for run in 0..BATCH {
                let row = (runs[run] * Self::PITCH + self.lane) as usize;
                for part in 0..(Self::RUN / WARP_SIZE) as usize {
                    // SAFETY: the row and the column are below `RUN`, and the kernel asserts that such a tile fits.
                    unsafe { self.words.store_unchecked(row + part * WARP_SIZE as usize, values[run][part]) };
                }
            }
        }
    }

    /// Writes the columns of the tile. A pixel has `words`, and `reciprocal` is `⌈2¹⁶ / words⌉`.
    #[inline(always)]
    pub fn write(&self, to: GridMut<T>, words: u32, reciprocal: u32) {
        let (length, skip) = (self.inputs * words, Self::PITCH.wrapping_sub(words));
        for batch in 0..self.outputs.div_ceil(WARPS * BATCH as u32) {
            for run in self.runs(batch) {
                let start = self.start(Self::RUN + run);
                let column = run.min(self.outputs - 1) * words;
                for part in 0..Self::RUN / WARP_SIZE {
                    // A run may start anywhere in a sector. Rotating the lanes by its start aligns the warp's stores,
                    // so that only the one that holds both ends of the run writes partial sectors.
                    let word = (part * WARP_SIZE + self.lane).wrapping_sub(start.x) % Self::RUN;
                    let held = word.min(length - 1);
                    let pixel = (held * reciprocal) >> 16;
                    let value =
                        self.words.load((pixel * skip + held + column).min(Self::RUN * Self::PITCH - 1) as usize);
                    to.store_if(word < length, Xy::new(wrap(start.x + word, to.width()), start.y), value);
                }
            }
        }
    }
}
