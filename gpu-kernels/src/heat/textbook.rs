//! One step a launch, one thread a cell.

use gpu_std::{Grid, GridMut, Real, kernel, thread};

use super::relax;

/// One heat step.
#[kernel(instances(<f32>, <f64>))]
pub fn heat_textbook<T: Real>(from: Grid<T>, to: GridMut<T>, quarter_c: T) {
    let Some(cell) = to.cell(thread::index_2d()) else { return };
    let at = |dx, dy| from.load_or(cell.offset(dx, dy), T::ZERO);
    cell.store(relax(at(0, 0), at(-1, 0) + at(0, -1), at(1, 0) + at(0, 1), quarter_c));
}
