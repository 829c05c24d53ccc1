//! Many whole steps for one trip through memory.
//!
//! The textbook kernels move each sample thirteen times a step. Here a warp walks down a strip of the image and sends
//! each row through a chain of stages, one for each time step, all in registers:
//!
//! ```text
//! load row y → step 1 → row y−1 → step 2 → row y−2 → … → step DEPTH → store row y−DEPTH
//! ```
//!
//! Each step spoils one more pixel at every edge of a strip, so strips overlap and store only their middles. There is
//! no shared memory and no barrier.

use gpu_std::warp::WARP_SIZE;
use gpu_std::{Grid, GridMut, Quad, Xy, kernel, thread};

use super::stage::{Columns, Row, Stage, weight};
use super::{Diffusivity, Exp, Huber, One, PeronaMalik};

/// The columns that a strip stores when the chain has `depth` stages: all but the lanes that they spoil.
pub const fn strip_width(depth: usize) -> u32 {
    4 * (WARP_SIZE - 2 * depth.div_ceil(4) as u32)
}

/// One diffusion step for each of `rates`. A block is one warp, and stores `rows` rows of [`strip_width`] columns.
///
/// A rate of 0 changes nothing. A block takes `CHANNELS` of the image's `channels`, and the launch has a layer of
/// blocks for each such group. The padding of `from`'s rows must hold 0, as that of `to` then will.
#[kernel(
    instances(
        <One, 1, 12, 12>,
        <Huber, 1, 8, 12>, <Huber, 2, 8, 8>, <Huber, 3, 6, 8>, <Huber, 4, 4, 8>,
        <Exp, 1, 8, 12>, <Exp, 2, 8, 8>, <Exp, 3, 6, 8>, <Exp, 4, 4, 8>,
        <PeronaMalik, 1, 8, 12>, <PeronaMalik, 2, 8, 8>, <PeronaMalik, 3, 6, 8>, <PeronaMalik, 4, 4, 8>,
    ),
    max_threads = WARP_SIZE,
    min_blocks = WARPS
)]
pub fn diffuse_tuned_chain<G: Diffusivity, const CHANNELS: usize, const DEPTH: usize, const WARPS: u32>(
    from: Grid<f32>,
    to: GridMut<f32>,
    channels: u32,
    constant: f32,
    rates: [f32; DEPTH],
    rows: u32,
) {
    let (lane, depth, halo) = (thread::thread_idx_x(), DEPTH as u32, DEPTH.div_ceil(4) as u32);
    let channels = if G::UNIFORM { channels } else { CHANNELS as u32 };
    let quad = (thread::block_idx_x() * strip_width(DEPTH) / 4 + lane).wrapping_sub(halo);
    let (top, height) = (thread::block_idx_y() * rows, from.height() / channels);
    let rows = rows.min(height - top);
    let strip = Strip {
        from: from.cast(),
        to: to.cast().rows(top * channels, rows * channels),
        first: Xy::new(quad, if G::UNIFORM { thread::block_idx_z() } else { 0 }),
        channels,
        unspoilt: (halo..WARP_SIZE - halo).contains(&lane),
    };
    let columns = Columns::new(lane, quad.wrapping_mul(4), from.width());
    let mut chain = Chain { stages: [Stage::<CHANNELS>::EMPTY; DEPTH], columns, height, constant, rates };

    let mut y = top.wrapping_sub(depth);
    let zeros = [[[0.0; 4]; CHANNELS]; 2];
    let (mut pair, mut done) = (strip.load(y), zeros);
    for turns_left in (0..(rows + 2 * depth).div_ceil(2)).rev() {
        // Storing a turn late keeps the compiler from moving the chain's arithmetic into the stores' branches.
        strip.store(y.wrapping_sub(top + depth + 2), done);
        // These rows are on their way from memory while the last two go through the chain. Without the branch, the
        // assembler would put off loading them until they are nearly due.
        let ahead = if turns_left > 0 { strip.load(y.wrapping_add(2)) } else { zeros };
        done = chain.advance::<G>(pair, y);
        (pair, y) = (ahead, y.wrapping_add(2));
    }
    strip.store(y.wrapping_sub(top + depth + 2), done);
}

/// A lane's part of two adjacent rows.
type Pair<const CHANNELS: usize> = [Row<CHANNELS>; 2];

/// Where a lane's samples lie in memory.
struct Strip {
    from: Grid<Quad<f32>>,
    /// Only the rows that this strip stores.
    to: GridMut<Quad<f32>>,
    /// The lane's quad, and its first channel.
    first: Xy,
    channels: u32,
    unspoilt: bool,
}

impl Strip {
    #[inline(always)]
    fn place(&self, y: u32, row: usize, channel: usize) -> Xy {
        self.first.offset(0, y.wrapping_add(row as u32).wrapping_mul(self.channels) as i32).offset(0, channel as i32)
    }

    /// Rows `y` and `y + 1`, with 0 outside the image.
    #[inline(always)]
    fn load<const CHANNELS: usize>(&self, y: u32) -> Pair<CHANNELS> {
        let mut pair = [[[0.0; 4]; CHANNELS]; 2];
        for row in 0..2 {
            for channel in 0..CHANNELS {
                pair[row][channel] = self.from.load_or(self.place(y, row, channel), Quad([0.0; 4])).0;
            }
        }
        pair
    }

    /// Stores what is unspoilt of rows `y` and `y + 1` of the strip.
    #[inline(always)]
    fn store<const CHANNELS: usize>(&self, y: u32, pair: Pair<CHANNELS>) {
        for row in 0..2 {
            for channel in 0..CHANNELS {
                self.to.store_if(self.unspoilt, self.place(y, row, channel), Quad(pair[row][channel]));
            }
        }
    }
}

/// A lane's part of the stages.
struct Chain<const CHANNELS: usize, const DEPTH: usize> {
    stages: [Stage<CHANNELS>; DEPTH],
    columns: Columns,
    height: u32,
    constant: f32,
    rates: [f32; DEPTH],
}

impl<const CHANNELS: usize, const DEPTH: usize> Chain<CHANNELS, DEPTH> {
    /// Takes rows `y` and `y + 1`, and returns the two that come out.
    ///
    /// The lower row follows one stage behind the upper. In that order each stage's registers are free just when the
    /// stage before needs somewhere to put its result, so the loop needs no moves.
    #[inline(always)]
    fn advance<G: Diffusivity>(&mut self, [mut upper, mut lower]: Pair<CHANNELS>, y: u32) -> Pair<CHANNELS> {
        upper = self.feed::<G>(0, upper, y);
        for step in 1..DEPTH {
            upper = self.feed::<G>(step, upper, y);
            lower = self.feed::<G>(step - 1, lower, y.wrapping_add(1));
        }
        [upper, self.feed::<G>(DEPTH - 1, lower, y.wrapping_add(1))]
    }

    /// One stage's turn with what was row `y` at the start of the chain. Nothing flows to a row above the image.
    #[inline(always)]
    fn feed<G: Diffusivity>(&mut self, step: usize, row: Row<CHANNELS>, y: u32) -> Row<CHANNELS> {
        let below = y.wrapping_sub(step as u32);
        let rate = if below.wrapping_sub(1) < self.height { self.rates[step] } else { 0.0 };
        self.stages[step].feed::<G>((row, weight(below, self.height)), &self.columns, self.constant, rate)
    }
}
