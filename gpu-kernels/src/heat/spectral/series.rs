//! Clenshaw's recurrence: sums a Chebyshev series in the neighbours' mean, one stencil pass a term.
//!
//! It runs in f64 in either precision, since its terms cancel. It works on a *window*: a tile of the grid, with a halo
//! as wide as the series' degree.

use bytemuck::{Pod, Zeroable};
use gpu_std::{Grid, GridMut, Real, Xy, kernel, thread};

/// One pass of the recurrence.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Term {
    /// The series' coefficient.
    pub weight: f64,
    /// The factor on the sum of the four neighbours.
    pub gain: f64,
}

impl Term {
    /// A cell's next value, from its `start`, its value two passes ago, and its neighbours' one pass ago.
    #[inline(always)]
    pub fn next(self, start: f64, older: f64, [left, right, up, down]: [f64; 4]) -> f64 {
        self.gain.fma((left + right) + (up + down), self.weight.fma(start, -older))
    }
}

/// One term, on the window whose top left cell is `corner` of `start`. The result replaces `older`.
#[kernel(instances(<f32>, <f64>))]
pub fn heat_term<T: Real>(start: Grid<T>, corner: Xy, term: Term, newer: Grid<f64>, older: GridMut<f64>) {
    let Some(cell) = older.cell(thread::index_2d()) else { return };
    let at = |dx, dy| newer.load_or(cell.offset(dx, dy), 0.0);
    let start = start.load(cell.offset(corner.x as i32, corner.y as i32));
    cell.store(term.next(start.into(), cell.load(), [at(-1, 0), at(1, 0), at(0, -1), at(0, 1)]));
}

/// Stores the tile of `size` at `corner` of `to`, as `root²` times the `window`'s cells from `inset` on.
#[kernel(instances(<f32>, <f64>))]
pub fn heat_interior<T: Real>(window: Grid<f64>, inset: Xy, size: Xy, root: f64, corner: Xy, to: GridMut<T>) {
    let Xy { x, y } = thread::index_2d();
    if x < size.x && y < size.y {
        let sum = window.load(Xy::new(inset.x + x, inset.y + y));
        to.store(Xy::new(corner.x + x, corner.y + y), T::from_f64(sum * root * root));
    }
}
