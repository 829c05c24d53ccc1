//! Software pipelining: the rows of an iteration go through the time steps together, each a stage behind the last.
//!
//! ```text
//! slot      0        1        2        …
//! row y     stage 0  stage 1  stage 2
//! row y+1            stage 0  stage 1
//! ```
//!
//! In that order a stage's registers come free just when the stage before needs somewhere to put its result, so the
//! loop needs no moves between registers.

use gpu_std::Real;

use super::stage::Stage;
use super::strip::{Rows, Strip};
use super::tuning::{COLUMNS, UNROLL};

/// A lane's part of the stages, one for each time step.
type Stages<T, const DEPTH: usize> = [Stage<T, COLUMNS>; DEPTH];

impl<T: Real, const DEPTH: usize> Strip<T, DEPTH> {
    /// Takes the rows from `y` on, as 0 outside the grid, and returns those that come out, `DEPTH` rows higher.
    ///
    /// The `BOUNDARY` variant is for the top and bottom of the grid, and for a last pass of fewer than `DEPTH` steps.
    /// It leaves a row unchanged outside the grid, and in the stages that are not wanted.
    #[inline(always)]
    pub fn advance<const BOUNDARY: bool>(&self, stages: &mut Stages<T, DEPTH>, mut rows: Rows<T>, y: u32) -> Rows<T> {
        let beside_grid = self.at_side && self.quad >= self.from.width();
        for row in 0..UNROLL {
            if beside_grid || BOUNDARY && y.wrapping_add(row as u32) >= self.from.height() {
                rows[row] = [T::ZERO; COLUMNS];
            }
        }
        for slot in 0..DEPTH + UNROLL - 1 {
            for row in 0..UNROLL {
                if slot >= row && slot - row < DEPTH {
                    rows[row] = self.feed::<BOUNDARY>(stages, slot - row, rows[row], y.wrapping_add(row as u32));
                }
            }
        }
        rows
    }

    /// Feeds stage `step` with `row`, which has come from feeding the first stage with row `y`.
    #[inline(always)]
    fn feed<const BOUNDARY: bool>(
        &self,
        stages: &mut Stages<T, DEPTH>,
        step: usize,
        row: [T; COLUMNS],
        y: u32,
    ) -> [T; COLUMNS] {
        let unchanged = stages[step].middle;
        let next = stages[step].feed(row, self.quarter_c);
        let wanted = ((step as u32) < self.steps) & (y.wrapping_sub(step as u32 + 1) < self.from.height());
        if !BOUNDARY || wanted { next } else { unchanged }
    }
}
