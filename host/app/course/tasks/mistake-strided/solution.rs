//! # Find the mistake: a slow square

use gpu_std::prelude::*;

#[kernel]
pub fn square_matrix(x: Grid<f32>, squares: GridMut<f32>) {
    // The lanes of a warp differ in x, so x must go along a row.
    let Xy { x: column, y: row } = thread::index_2d();
    let at = Xy::new(column, row);
    if x.contains(at) {
        squares.store(at, x.load(at) * x.load(at));
    }
}
