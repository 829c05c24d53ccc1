//! Prefetching: the next rows are loaded into registers while the block filters these, and only then put in the tile.

use gpu_std::{Grid, Quad, Shared, SharedGrid, Xy, thread};

use super::{RUNS, WIDTH, pitches};
use crate::gaussian::mirror;

/// The most quads that a thread loads in an iteration.
const MAX_LOADS: usize = 6;

/// A thread's part in bringing an iteration's rows to the tile: every `RUNS`th quad of one row.
pub struct Loader {
    pub from: Grid<f32>,
    pub quads: Grid<Quad<f32>>,
    pub tile: Shared<Quad<f32>>,
    /// The tile, as samples.
    pub line: SharedGrid<f32>,
    pub halo: u32,
    pub left: u32,
    pub row: u32,
    pub quad: u32,
}

impl Loader {
    #[inline(always)]
    fn loads(&self) -> usize {
        (WIDTH + 2 * self.halo).div_ceil(4 * RUNS) as usize
    }

    /// Where in the tile's row the thread's quad number `load` goes. Past the end it repeats one, to save a branch.
    #[inline(always)]
    fn place(&self, load: usize) -> u32 {
        let quad = self.quad + load as u32 * RUNS;
        if quad < pitches(self.halo)[0] { quad } else { quad - RUNS }
    }

    /// The thread's quads of the rows from `y` on. Those beside the image are placeholders, until `fill` mirrors them.
    #[inline(always)]
    pub fn load(&self, y: i32) -> [Quad<f32>; MAX_LOADS] {
        let row = self.quads.row(mirror(y + self.row as i32, self.quads.height()).min(self.quads.height() - 1));
        let mut quads = [Quad([0.0; 4]); MAX_LOADS];
        for load in 0..self.loads() {
            let x = (self.left / 4 + self.place(load)).wrapping_sub(self.halo / 4);
            // SAFETY: the grid is not empty, and the index is clamped to its row.
            quads[load] = unsafe { row.load_unchecked(x.min(self.quads.width() - 1) as usize) };
        }
        quads
    }

    /// Puts the thread's quads in the tile, and returns when the tile is whole.
    #[inline(always)]
    pub fn fill<const CHANNELS: u32>(&self, quads: [Quad<f32>; MAX_LOADS]) {
        let Self { from, tile, line, halo, left, row, .. } = *self;
        let pitch = pitches(halo)[0];
        for load in 0..self.loads() {
            // SAFETY: the tile has `ROWS` rows, of which this is one, and a place is less than the pitch.
            unsafe { tile.store_unchecked((row * pitch + self.place(load)) as usize, quads[load]) };
        }
        // No thread may read the tile before it is full, or overwrite the last results while another reads it.
        thread::sync_threads();
        if left > 0 && left + WIDTH + halo <= from.width() {
            return;
        }

        // The boundary case: at the image's sides, the halo is the mirror image of samples in the tile.
        let width = from.width() / CHANNELS;
        let in_line = |pixel: u32, channel: u32| {
            Xy::new(pixel.wrapping_mul(CHANNELS).wrapping_add(channel + halo).wrapping_sub(left), row)
        };
        for i in 0..halo.div_ceil(RUNS) {
            let sample = self.quad + i * RUNS;
            // The pixels as far beyond each side: `!n` is `−1 − n`.
            for pixel in [!(sample / CHANNELS), width + sample / CHANNELS] {
                let [at, image] = [pixel, mirror(pixel as i32, width)].map(|pixel| in_line(pixel, sample % CHANNELS));
                line.store_if(sample < halo, at, line.load_or(image, 0.0));
            }
        }
        // No thread may read the mirrored samples before they are there.
        thread::sync_threads();
    }
}
