//! Both passes in one trip through memory, for a small radius.
//!
//! A block walks down a strip, eight rows a turn. It blurs them along the rows in shared memory, and each thread then
//! feeds its columns to a chain of unfinished sums, one for each tap. A multiply-add moves a sum one link on:
//!
//! ```text
//! sample ──┬──────┬──────┬── … ──┐
//!         ×w₀    ×w₁    ×w₂     ×w₂ᵣ
//!          └─ s₀ ─+─ s₁ ─+─ … ───+─→ the result, r rows up
//! ```
//!
//! The radius is a constant, so every weight is an operand straight from the parameters.

use gpu_std::{Grid, GridMut, Quad, Real, Shared, SharedGrid, Xy, kernel, shared, thread};

use super::{block, mirror};

/// The largest radius.
pub const MAX_RADIUS: usize = 16;
/// Rows in a turn.
const ROWS: u32 = 8;
/// Threads that share a row: whole pixels of one to four channels, and four runs at a time for each channel of RGB.
const RUNS: u32 = 24;
/// Threads in a block.
pub const THREADS: u32 = ROWS * RUNS;
/// Blocks on a multiprocessor, which leaves a thread 168 registers.
pub const BLOCKS: u32 = 2;
/// A thread's columns, each with its chain in registers. With three the chains spill.
const COLUMNS: usize = 2;
/// A thread's results in the pass along the rows. It is odd, so that a warp reads 32 different banks.
const RUN: u32 = ROWS * COLUMNS as u32 - 1;
/// The samples across a strip.
pub const WIDTH: u32 = RUNS * RUN;
/// The most quads that a thread loads in a turn.
const MAX_LOADS: usize = 6;

/// Quads in a row of the tile, whose taps `reach` so many samples to each side, and in a row of its blur. Both are odd,
/// which spreads the rows over the banks.
const fn pitches(reach: u32) -> [u32; 2] {
    [((WIDTH + 2 * reach) / 4) | 1, (WIDTH / 4) | 1]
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
    let reach = RADIUS as u32 * CHANNELS;
    let (me, block, [tile_pitch, blur_pitch]) = (thread::thread_idx_x() % THREADS, block(first), pitches(reach));
    let (left, top) = (block.x * WIDTH, block.y * rows);
    let to = to.rows(top, rows.min(to.height() - top));
    let mut memory = shared::dynamic();
    let tile = memory.take::<Quad<f32>>((ROWS * tile_pitch) as usize);
    let blur = memory.take::<f32>((ROWS * 4 * blur_pitch) as usize);
    let weight = |tap: usize| weights[tap.abs_diff(RADIUS)];
    assert!(from.width() > 0 && from.height() > 0, "the grid is empty");

    // A warp has eight rows of four runs, whose starts differ modulo 4.
    let (row, run) = (me % ROWS, me / ROWS);
    let (pixels, channel) = match CHANNELS % 2 {
        0 => (run / CHANNELS, run % CHANNELS),
        _ => (run % (RUNS / CHANNELS), run / (RUNS / CHANNELS)),
    };
    let (start, span) = (pixels * RUN * CHANNELS + channel, (RUN - 1) * CHANNELS + 1);
    let line = tile.cast::<f32>().grid(4 * tile_pitch, ROWS);
    let feed = Feed { from, quads: from.cast(), tile, line, reach, left, row: me / RUNS, quad: me % RUNS };
    let samples = part(tile.cast::<f32>(), row * 4 * tile_pitch + start, span + 2 * reach);
    let results = part(blur, row * 4 * blur_pitch + start, span);

    let mut chains = [[0.0; 2 * MAX_RADIUS]; COLUMNS];
    let mut y = top as i32 - RADIUS as i32;
    let mut ahead = feed.load(y);
    for _ in 0..(to.height() + 2 * RADIUS as u32).div_ceil(ROWS) {
        feed.fill::<CHANNELS>(ahead);
        ahead = feed.load(y + ROWS as i32);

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

        for row in 0..ROWS {
            for column in 0..COLUMNS {
                let (x, chain) = (me + column as u32 * THREADS, &mut chains[column]);
                let sample = blur.load((row * 4 * blur_pitch + x.min(WIDTH - 1)) as usize);
                let at = Xy::new(left + x, row.wrapping_sub(top)).offset(0, y - RADIUS as i32);
                to.store_if(x < WIDTH, at, weight(0).fma(sample, chain[2 * RADIUS - 1]));
                for step in 0..2 * RADIUS {
                    let tap = 2 * RADIUS - 1 - step;
                    chain[tap] = weight(tap).fma(sample, if tap > 0 { chain[tap - 1] } else { 0.0 });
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

/// A thread's part in bringing a turn's rows to the tile: every `RUNS`th quad of one row.
struct Feed {
    from: Grid<f32>,
    quads: Grid<Quad<f32>>,
    tile: Shared<Quad<f32>>,
    /// The tile, as samples.
    line: SharedGrid<f32>,
    reach: u32,
    left: u32,
    row: u32,
    quad: u32,
}

impl Feed {
    #[inline(always)]
    fn loads(&self) -> usize {
        (WIDTH + 2 * self.reach).div_ceil(4 * RUNS) as usize
    }

    /// Its quad number `load`. Past the end of the tile's row it is the one before again.
    #[inline(always)]
    fn place(&self, load: usize) -> u32 {
        let quad = self.quad + load as u32 * RUNS;
        if quad < pitches(self.reach)[0] { quad } else { quad - RUNS }
    }

    /// Its quads of the turn that starts at row `y`. Those beside the image are any others, until `fill` mirrors them.
    #[inline(always)]
    fn load(&self, y: i32) -> [Quad<f32>; MAX_LOADS] {
        let row = self.quads.row(mirror(y + self.row as i32, self.quads.height()).min(self.quads.height() - 1));
        let mut quads = [Quad([0.0; 4]); MAX_LOADS];
        for load in 0..self.loads() {
            let x = (self.left / 4 + self.place(load)).wrapping_sub(self.reach / 4);
            // SAFETY: the grid is not empty, and the index is clamped to its row.
            quads[load] = unsafe { row.load_unchecked(x.min(self.quads.width() - 1) as usize) };
        }
        quads
    }

    /// Puts its quads in the tile, and returns when the tile is whole.
    #[inline(always)]
    fn fill<const CHANNELS: u32>(&self, quads: [Quad<f32>; MAX_LOADS]) {
        let Self { from, tile, line, reach, left, row, .. } = *self;
        let pitch = pitches(reach)[0];
        for load in 0..self.loads() {
            // SAFETY: the tile has `ROWS` rows, of which this is one, and a place is less than the pitch.
            unsafe { tile.store_unchecked((row * pitch + self.place(load)) as usize, quads[load]) };
        }
        // No thread may read the tile before it is full, or overwrite the last turn's blur while another reads it.
        thread::sync_threads();
        if left > 0 && left + WIDTH + reach <= from.width() {
            return;
        }

        let width = from.width() / CHANNELS;
        let in_line = |pixel: u32, channel: u32| {
            Xy::new(pixel.wrapping_mul(CHANNELS).wrapping_add(channel + reach).wrapping_sub(left), row)
        };
        for turn in 0..reach.div_ceil(RUNS) {
            let sample = self.quad + turn * RUNS;
            for pixel in [!(sample / CHANNELS), width + sample / CHANNELS] {
                let [at, image] = [pixel, mirror(pixel as i32, width)].map(|pixel| in_line(pixel, sample % CHANNELS));
                line.store_if(sample < reach, at, line.load_or(image, 0.0));
            }
        }
        // No thread may read the mirrored samples before they are there.
        thread::sync_threads();
    }
}
