//! Many steps for one trip through memory.
//!
//! One step a pass can go no faster than memory. Here a warp walks down a strip of the grid and sends each row
//! through a chain of stages, one for each time step, all in registers:
//!
//! ```text
//! load row y → step 1 → row y−1 → step 2 → row y−2 → … → step DEPTH → store row y−DEPTH
//! ```
//!
//! Each step spoils one more cell at every edge of a strip, so strips overlap by `DEPTH` cells and store only their
//! middles. There is no shared memory and no barrier.

use gpu_std::warp::WARP_SIZE;
use gpu_std::{Grid, GridMut, Quad, Real, Xy, kernel, thread};

use super::stage::{Stage, coefficients};

/// The columns that a strip stores, when each lane holds `columns` and the chain has `depth` stages.
pub const fn strip_width(columns: usize, depth: usize) -> u32 {
    WARP_SIZE * columns as u32 - 2 * depth as u32
}

/// `steps ≤ DEPTH` heat steps. A block is one warp, and stores `rows` rows of [`strip_width`] columns.
///
/// `COLUMNS` and `DEPTH` are multiples of 4. The padding of `from`'s rows must hold 0, as that of `to` then will.
#[kernel(instances(<f32, 4, 12, 12>, <f32, 4, 16, 12>, <f32, 4, 16, 8>, <f32, 8, 12, 8>, <f64, 4, 8, 8>), max_threads = WARP_SIZE, min_blocks = WARPS)]
pub fn heat_tuned<T: Real, const COLUMNS: usize, const DEPTH: usize, const WARPS: u32>(
    from: Grid<T>,
    to: GridMut<T>,
    quarter_c: T,
    steps: u32,
    rows: u32,
) {
    let (lane, depth) = (thread::thread_idx_x(), DEPTH as u32);
    let left = (thread::block_idx_x() * strip_width(COLUMNS, DEPTH)).wrapping_sub(depth);
    let x = left.wrapping_add(lane * COLUMNS as u32);
    let top = thread::block_idx_y() * rows;
    let strip = Strip::<T, COLUMNS, DEPTH> {
        from: from.cast(),
        to: to.cast().rows(top, rows.min(to.height() - top)),
        quarter_c: [quarter_c; COLUMNS],
        first_quad: (x as i32 >> 2) as u32,
        lane,
        steps,
    };
    // The walk is compiled twice. Away from the sides every column has the same coefficient, which an instruction can
    // take straight from the parameters, and that matters: the register file yields only two operands a cycle.
    if left < from.width() && left + WARP_SIZE * COLUMNS as u32 <= from.width() {
        strip.walk(top);
    } else {
        Strip { quarter_c: coefficients(quarter_c, x, from.width()), ..strip }.walk(top);
    }
}

/// A lane's part of two adjacent rows.
type Pair<T, const COLUMNS: usize> = [[T; COLUMNS]; 2];

/// What a lane knows of its strip.
struct Strip<T: Real, const COLUMNS: usize, const DEPTH: usize> {
    from: Grid<Quad<T>>,
    /// Only the rows that this strip stores.
    to: GridMut<Quad<T>>,
    quarter_c: [T; COLUMNS],
    first_quad: u32,
    lane: u32,
    steps: u32,
}

impl<T: Real, const COLUMNS: usize, const DEPTH: usize> Strip<T, COLUMNS, DEPTH> {
    /// Walks down the strip, whose first stored row is row `top` of the grid.
    #[inline(always)]
    fn walk(&self, top: u32) {
        let depth = DEPTH as u32;
        let mut stages = [Stage::new([T::ZERO; COLUMNS]); DEPTH];
        // The number of rows, from row `depth` on, at which every stage is wanted and works inside the grid.
        let easy = if self.steps == depth { self.from.height().saturating_sub(depth) } else { 0 };
        let mut y = top.wrapping_sub(depth);
        let mut pair = self.load(y);
        for _ in 0..(self.to.height() + 2 * depth).div_ceil(2) {
            // These rows are on their way from memory while the last two go through the chain.
            let ahead = self.load(y.wrapping_add(2));
            let done = if y.wrapping_sub(depth) < easy {
                self.advance::<false>(&mut stages, pair, y)
            } else {
                self.advance::<true>(&mut stages, pair, y)
            };
            self.store(y.wrapping_sub(top + depth), done);
            (pair, y) = (ahead, y.wrapping_add(2));
        }
    }

    /// Rows `y` and `y + 1`, with 0 outside the grid.
    #[inline(always)]
    fn load(&self, y: u32) -> Pair<T, COLUMNS> {
        let mut pair = [[T::ZERO; COLUMNS]; 2];
        for row in 0..2 {
            for quad in 0..COLUMNS / 4 {
                let at = Xy::new(self.first_quad, y).offset(quad as i32, row as i32);
                pair[row].as_chunks_mut().0[quad] = self.from.load_or(at, Quad([T::ZERO; 4])).0;
            }
        }
        pair
    }

    /// Stores what is unspoilt of rows `y` and `y + 1` of the strip.
    #[inline(always)]
    fn store(&self, y: u32, pair: Pair<T, COLUMNS>) {
        for row in 0..2 {
            for quad in 0..COLUMNS / 4 {
                let column = self.lane * COLUMNS as u32 + 4 * quad as u32;
                let unspoilt = column.wrapping_sub(DEPTH as u32) < strip_width(COLUMNS, DEPTH);
                let at = Xy::new(self.first_quad, y).offset(quad as i32, row as i32);
                self.to.store_if(unspoilt, at, Quad(pair[row].as_chunks().0[quad]));
            }
        }
    }

    /// Feeds rows `y` and `y + 1` to the chain, and returns the two that come out.
    ///
    /// The lower row follows one stage behind the upper. In that order each stage's registers are free just when the
    /// stage before needs somewhere to put its result, so the loop needs no moves.
    #[inline(always)]
    fn advance<const CAREFUL: bool>(
        &self,
        stages: &mut [Stage<T, COLUMNS>; DEPTH],
        [mut upper, mut lower]: Pair<T, COLUMNS>,
        y: u32,
    ) -> Pair<T, COLUMNS> {
        upper = self.feed::<CAREFUL>(stages, 0, upper, y);
        for step in 1..DEPTH {
            upper = self.feed::<CAREFUL>(stages, step, upper, y);
            lower = self.feed::<CAREFUL>(stages, step - 1, lower, y.wrapping_add(1));
        }
        [upper, self.feed::<CAREFUL>(stages, DEPTH - 1, lower, y.wrapping_add(1))]
    }

    /// One stage's turn with what was row `y` at the start of the chain.
    ///
    /// Near the top and bottom of the grid, and in a last pass of fewer steps, it must be `CAREFUL`: a row outside the
    /// grid, and any row in a stage that is not wanted, passes through unchanged.
    #[inline(always)]
    fn feed<const CAREFUL: bool>(
        &self,
        stages: &mut [Stage<T, COLUMNS>; DEPTH],
        step: usize,
        row: [T; COLUMNS],
        y: u32,
    ) -> [T; COLUMNS] {
        let unchanged = stages[step].middle;
        let next = stages[step].feed(row, self.quarter_c);
        let wanted = ((step as u32) < self.steps) & (y.wrapping_sub(step as u32 + 1) < self.from.height());
        if !CAREFUL || wanted { next } else { unchanged }
    }
}
