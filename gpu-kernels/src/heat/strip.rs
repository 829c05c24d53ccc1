//! Prefetching: a warp asks for its strip's next rows an iteration early, and computes while they arrive.

use gpu_std::{Grid, GridMut, Quad, Real, Xy};

use super::stage::Stage;
use super::tuning::{COLUMNS, UNROLL};

/// A lane's part of the rows of one iteration.
pub type Rows<T> = [[T; COLUMNS]; UNROLL];

/// What a lane knows of its strip, whose pipeline has `DEPTH` stages.
pub struct Strip<T: Real, const DEPTH: usize> {
    pub from: Grid<Quad<T>>,
    /// Only the rows that this strip stores.
    pub to: GridMut<Quad<T>>,
    pub quarter_c: [T; COLUMNS],
    /// The lane's column of quads.
    pub quad: u32,
    /// Whether some lanes have no column in the grid.
    pub at_side: bool,
    /// Whether the lane's cells are in the strip's interior, and so are stored.
    pub outside_halo: bool,
    pub steps: u32,
}

impl<T: Real, const DEPTH: usize> Strip<T, DEPTH> {
    /// Walks down the strip, whose first stored row is row `top` of the grid.
    #[inline(always)]
    pub fn walk(&self, top: u32) {
        let depth = DEPTH as u32;
        let mut stages = [Stage::new([T::ZERO; COLUMNS]); DEPTH];
        // So many rows, from row `depth` on, start an iteration that needs no boundary variant.
        let interior =
            if self.steps == depth { self.from.height().saturating_sub(depth + UNROLL as u32 - 1) } else { 0 };
        let mut y = top.wrapping_sub(depth);
        let mut rows = self.load(y);
        for _ in 0..(self.to.height() + 2 * depth).div_ceil(UNROLL as u32) {
            let prefetched = self.load(y.wrapping_add(UNROLL as u32));
            let done = if y.wrapping_sub(depth) < interior {
                self.advance::<false>(&mut stages, rows, y)
            } else {
                self.advance::<true>(&mut stages, rows, y)
            };
            self.store(y.wrapping_sub(top + depth), done);
            (rows, y) = (prefetched, y.wrapping_add(UNROLL as u32));
        }
    }

    /// The rows from `y` on. For a place outside the grid it loads from the edge, which [`Self::advance`] puts
    /// right an iteration later. Doing that here would use the load at once, and make the warp wait for it.
    #[inline(always)]
    fn load(&self, y: u32) -> Rows<T> {
        let mut rows = [[T::ZERO; COLUMNS]; UNROLL];
        for row in 0..UNROLL {
            let y = y.wrapping_add(row as u32).min(self.from.height() - 1);
            let quad = if self.at_side { self.quad.min(self.from.width() - 1) } else { self.quad };
            // SAFETY: the grid is not empty, and a coordinate that could lie outside is clamped to it.
            rows[row] = unsafe { self.from.row(y).load_unchecked(quad as usize) }.0;
        }
        rows
    }

    /// Stores what lies outside the halo of `rows`, which start at row `y` of the strip.
    #[inline(always)]
    fn store(&self, y: u32, rows: Rows<T>) {
        for row in 0..UNROLL {
            self.to.store_if(self.outside_halo, Xy::new(self.quad, y).offset(0, row as i32), Quad(rows[row]));
        }
    }
}
