//! Register streaming: one heat step as a stage that rows flow through. Lanes get their neighbours by warp shuffles.

use gpu_std::{Real, warp};

use super::relax;

/// Takes rows of one time step from the top down, and gives the rows of the next, one row behind.
///
/// Each lane holds `COLUMNS` adjacent cells of a row. The warp's outermost cells lack a neighbour, so their
/// results are wrong, and must lie in the halo.
#[derive(Clone, Copy)]
pub struct Stage<T, const COLUMNS: usize> {
    /// The row that the next `feed` will advance.
    pub middle: [T; COLUMNS],
    /// `left + up` for each cell of that row.
    left_up: [T; COLUMNS],
}

impl<T: Real, const COLUMNS: usize> Stage<T, COLUMNS> {
    /// A stage that has been fed `row`. What the first `feed` gives is meaningless, for want of the row above.
    #[inline(always)]
    pub fn new(row: [T; COLUMNS]) -> Self {
        Self { middle: row, left_up: [T::ZERO; COLUMNS] }
    }

    /// Takes the row below the middle one, and returns the middle one a step later.
    #[inline(always)]
    pub fn feed(&mut self, below: [T; COLUMNS], quarter_c: [T; COLUMNS]) -> [T; COLUMNS] {
        let (mut next, mut right_down) = (below, below);
        let from_right = warp::shuffle_down(self.middle[0], 1);
        for i in 0..COLUMNS {
            right_down[i] = if i + 1 < COLUMNS { self.middle[i + 1] } else { from_right } + below[i];
            next[i] = relax(self.middle[i], self.left_up[i], right_down[i], quarter_c[i]);
        }
        let from_left = warp::shuffle_up(right_down[COLUMNS - 1], 1);
        for i in 0..COLUMNS {
            self.left_up[i] = if i > 0 { right_down[i - 1] } else { from_left };
        }
        self.middle = below;
        next
    }
}

/// `quarter_c` for each of a lane's columns, the first being `x`. A column outside the grid gets 0, so it stays 0.
///
/// Beside an infinite cell it becomes 0·∞, which is NaN. That changes no result: the infinite cell becomes NaN in the
/// same step, and its NaN reaches every cell of the grid first.
#[inline(always)]
pub fn coefficients<T: Real, const COLUMNS: usize>(quarter_c: T, x: u32, width: u32) -> [T; COLUMNS] {
    let mut coefficients = [T::ZERO; COLUMNS];
    for i in 0..COLUMNS {
        if x.wrapping_add(i as u32) < width {
            coefficients[i] = quarter_c;
        }
    }
    coefficients
}
