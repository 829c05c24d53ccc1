//! # Heat: a step
//!
//! Heat flows between neighbouring cells. In one step, a cell of temperature h becomes
//!
//! ```text
//! h + c·((left + right + up + down)/4 − h)
//! ```
//!
//! where everything outside the grid is 0. Such a rule is a *stencil*. The step reads `from` and
//! writes `to`, since a cell must not change while its neighbours still need it.
//!
//! As in `flip`, a 2-D grid of threads covers the cells, and may overhang them. That holds for the
//! later tasks on a `Grid` too.
//!
//! - With `at = thread::index_2d()`, `at.offset(-1, 0)` is the place to the left. Past the edge it
//!   wraps round to a huge number, which is outside any grid.
//! - `from.load_or(place, 0.0)` gives 0 for a place outside.

use gpu_std::prelude::*;

#[kernel]
pub fn heat_step(from: Grid<f32>, to: GridMut<f32>, c: f32) {
    // Your code here.
}
