//! # Two-dimensional grids

use gpu_std::prelude::*;

#[kernel]
pub fn flip(from: Grid<f32>, to: GridMut<f32>) {
    let at = thread::index_2d();
    if to.contains(at) {
        to.store(at, from.load(Xy::new(from.width() - 1 - at.x, at.y)));
    }
}
