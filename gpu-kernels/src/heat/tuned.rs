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

/// Cells of a row that a lane holds: one vector. Two would waste less on overlap, but spill much at any useful depth.
const COLUMNS: usize = 4;

/// The columns that a strip stores when the chain has `depth` stages.
pub const fn strip_width(depth: usize) -> u32 {
    WARP_SIZE * COLUMNS as u32 - 2 * depth as u32
}

/// `steps ≤ DEPTH` heat steps. A block is one warp, and stores `rows` rows of [`strip_width`] columns.
///
/// `DEPTH` is a multiple of 4. A deeper chain asks less of memory, but spoils more of each strip and takes more
/// registers. A turn of the loop takes `TURN` rows, which share the cost of its bookkeeping.
/// `WARPS` fit on a multiprocessor at once: more hide each other's waits, but leave each fewer registers.
///
/// The padding of `from`'s rows must hold 0, as that of `to` then will.
#[kernel(instances(<f32, 16, 2, 12>, <f64, 8, 2, 8>), max_threads = WARP_SIZE, min_blocks = WARPS)]
pub fn heat_tuned<T: Real, const DEPTH: usize, const TURN: usize, const WARPS: u32>(
    from: Grid<T>,
    to: GridMut<T>,
    quarter_c: T,
    steps: u32,
    rows: u32,
) {
    let (lane, depth) = (thread::thread_idx_x(), DEPTH as u32);
    let left = (thread::block_idx_x() * strip_width(DEPTH)).wrapping_sub(depth);
    let x = left.wrapping_add(lane * COLUMNS as u32);
    let top = thread::block_idx_y() * rows;
    assert!(from.width() > 0 && from.height() > 0, "the grid is empty");
    let strip = Strip::<T, DEPTH, TURN> {
        from: from.cast(),
        to: to.cast().rows(top, rows.min(to.height() - top)),
        quarter_c: [quarter_c; COLUMNS],
        quad: (x as i32 >> 2) as u32,
        at_side: false,
        unspoilt: (lane * COLUMNS as u32).wrapping_sub(depth) < strip_width(DEPTH),
        steps,
    };
    // The walk is compiled twice. Away from the sides every column has the same coefficient, which an instruction can
    // take straight from the parameters, and that matters: the register file yields only two operands a cycle.
    if left < from.width() && left + WARP_SIZE * COLUMNS as u32 <= from.width() {
        strip.walk(top);
    } else {
        Strip { quarter_c: coefficients(quarter_c, x, from.width()), at_side: true, ..strip }.walk(top);
    }
}

/// A lane's part of the rows of one turn.
type Rows<T, const TURN: usize> = [[T; COLUMNS]; TURN];

/// What a lane knows of its strip.
struct Strip<T: Real, const DEPTH: usize, const TURN: usize> {
    from: Grid<Quad<T>>,
    /// Only the rows that this strip stores.
    to: GridMut<Quad<T>>,
    quarter_c: [T; COLUMNS],
    quad: u32,
    /// Whether some lanes have no column in the grid.
    at_side: bool,
    /// Whether the lane is far enough from the strip's edges to store.
    unspoilt: bool,
    steps: u32,
}

impl<T: Real, const DEPTH: usize, const TURN: usize> Strip<T, DEPTH, TURN> {
    /// Walks down the strip, whose first stored row is row `top` of the grid.
    #[inline(always)]
    fn walk(&self, top: u32) {
        let depth = DEPTH as u32;
        let mut stages = [Stage::new([T::ZERO; COLUMNS]); DEPTH];
        // A turn that starts in this many rows from row `depth` on has every stage wanted and inside the grid.
        let easy = if self.steps == depth { self.from.height().saturating_sub(depth + TURN as u32 - 1) } else { 0 };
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

    /// A turn's rows from row `y` on. Outside the grid it loads from the edge, and leaves [`Self::advance`] to put 0
    /// there: choosing here would make the warp wait for memory at once, not a turn later.
    #[inline(always)]
    fn load(&self, y: u32) -> Rows<T, TURN> {
        let mut rows = [[T::ZERO; COLUMNS]; TURN];
        for row in 0..TURN {
            let y = y.wrapping_add(row as u32).min(self.from.height() - 1);
            let quad = if self.at_side { self.quad.min(self.from.width() - 1) } else { self.quad };
            // SAFETY: the grid is not empty, and a coordinate that could lie outside is clamped to it.
            rows[row] = unsafe { self.from.row(y).load_unchecked(quad as usize) }.0;
        }
        rows
    }

    /// Stores what is unspoilt of a turn's rows, from row `y` of the strip on.
    #[inline(always)]
    fn store(&self, y: u32, rows: Rows<T, TURN>) {
        for row in 0..TURN {
            self.to.store_if(self.unspoilt, Xy::new(self.quad, y).offset(0, row as i32), Quad(rows[row]));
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
        mut rows: Rows<T, TURN>,
        y: u32,
    ) -> Rows<T, TURN> {
        let outside = self.at_side && self.quad >= self.from.width();
        for row in 0..TURN {
            if outside || CAREFUL && y.wrapping_add(row as u32) >= self.from.height() {
                rows[row] = [T::ZERO; COLUMNS];
            }
        }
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
