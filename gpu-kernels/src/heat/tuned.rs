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
/// Each lane holds `COLUMNS` cells of a row, and the chain has `DEPTH` stages; both are multiples of 4. A deeper chain
/// needs less of memory, but spoils more of each strip and takes more registers, of which there must be enough for
/// `WARPS` warps on a multiprocessor. A turn of the loop takes `TURN` rows, which share the cost of its bookkeeping.
///
/// The padding of `from`'s rows must hold 0, as that of `to` then will.
#[kernel(instances(<f32, 4, 16, 8, 4>, <f32, 4, 16, 12, 2>, <f32, 4, 16, 8, 2>, <f32, 4, 12, 12, 4>, <f32, 8, 12, 8, 2>, <f64, 4, 8, 8, 2>), max_threads = WARP_SIZE, min_blocks = WARPS)]
pub fn heat_tuned<T: Real, const COLUMNS: usize, const DEPTH: usize, const WARPS: u32, const TURN: usize>(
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
    let strip = Strip::<T, COLUMNS, DEPTH, TURN> {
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

/// A lane's part of the rows of one turn.
type Rows<T, const COLUMNS: usize, const TURN: usize> = [[T; COLUMNS]; TURN];

/// What a lane knows of its strip.
struct Strip<T: Real, const COLUMNS: usize, const DEPTH: usize, const TURN: usize> {
    from: Grid<Quad<T>>,
    /// Only the rows that this strip stores.
    to: GridMut<Quad<T>>,
    quarter_c: [T; COLUMNS],
    first_quad: u32,
    lane: u32,
    steps: u32,
}

impl<T: Real, const COLUMNS: usize, const DEPTH: usize, const TURN: usize> Strip<T, COLUMNS, DEPTH, TURN> {
    /// Walks down the strip, whose first stored row is row `top` of the grid.
    #[inline(always)]
    fn walk(&self, top: u32) {
        let depth = DEPTH as u32;
        let mut stages = [Stage::new([T::ZERO; COLUMNS]); DEPTH];
        // The number of rows, from row `depth` on, that start a turn in which every stage is wanted and works inside the grid.
        let easy = if self.steps == depth { self.from.height().saturating_sub(depth + TURN as u32 - 2) } else { 0 };
        let mut y = top.wrapping_sub(depth);
        let mut rows = self.load(y);
        for _ in 0..(self.to.height() + 2 * depth).div_ceil(TURN as u32) {
            // These rows are on their way from memory while the last turn's go through the chain.
            let ahead = self.load(y.wrapping_add(TURN as u32));
            let done = if y.wrapping_sub(depth) < easy {
                self.advance::<false>(&mut stages, rows, y)
            } else {
                self.advance::<true>(&mut stages, rows, y)
            };
            self.store(y.wrapping_sub(top + depth), done);
            (rows, y) = (ahead, y.wrapping_add(TURN as u32));
        }
    }

    /// A turn's rows from row `y` on, with 0 outside the grid.
    #[inline(always)]
    fn load(&self, y: u32) -> Rows<T, COLUMNS, TURN> {
        let mut rows = [[T::ZERO; COLUMNS]; TURN];
        for row in 0..TURN {
            for quad in 0..COLUMNS / 4 {
                let at = Xy::new(self.first_quad, y).offset(quad as i32, row as i32);
                rows[row].as_chunks_mut().0[quad] = self.from.load_or(at, Quad([T::ZERO; 4])).0;
            }
        }
        rows
    }

    /// Stores what is unspoilt of a turn's rows, from row `y` of the strip on.
    #[inline(always)]
    fn store(&self, y: u32, rows: Rows<T, COLUMNS, TURN>) {
        for row in 0..TURN {
            for quad in 0..COLUMNS / 4 {
                let column = self.lane * COLUMNS as u32 + 4 * quad as u32;
                let unspoilt = column.wrapping_sub(DEPTH as u32) < strip_width(COLUMNS, DEPTH);
                let at = Xy::new(self.first_quad, y).offset(quad as i32, row as i32);
                self.to.store_if(unspoilt, at, Quad(rows[row].as_chunks().0[quad]));
            }
        }
    }

    /// Feeds a turn's rows, from row `y` on, to the chain, and returns those that come out.
    ///
    /// Each row follows one stage behind the row above. In that order each stage's registers are free just when the
    /// stage before needs somewhere to put its result, so the loop needs no moves.
    #[inline(always)]
    fn advance<const CAREFUL: bool>(
        &self,
        stages: &mut [Stage<T, COLUMNS>; DEPTH],
        mut rows: Rows<T, COLUMNS, TURN>,
        y: u32,
    ) -> Rows<T, COLUMNS, TURN> {
        for wave in 0..DEPTH + TURN - 1 {
            for row in 0..TURN {
                if wave >= row && wave - row < DEPTH {
                    rows[row] = self.feed::<CAREFUL>(stages, wave - row, rows[row], y.wrapping_add(row as u32));
                }
            }
        }
        rows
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
