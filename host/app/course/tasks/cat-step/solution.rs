//! # The cat map: one step

use gpu_std::prelude::*;

#[kernel]
pub fn cat_step(from: Grid<u32>, to: GridMut<u32>) {
    let (at, n) = (thread::index_2d(), from.width());
    if from.contains(at) {
        to.store(Xy::new((2 * at.x + at.y) % n, (at.x + at.y) % n), from.load(at));
    }
}
