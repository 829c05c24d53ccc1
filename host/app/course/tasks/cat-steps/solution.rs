//! # The cat map: K steps in one launch

use gpu_std::prelude::*;

#[kernel]
pub fn cat_steps(from: Grid<u32>, to: GridMut<u32>, steps: u32) {
    let (start, n) = (thread::index_2d(), from.width());
    if from.contains(start) {
        let end = (0..steps).fold(start, |at, _| Xy::new((2 * at.x + at.y) % n, (at.x + at.y) % n));
        to.store(end, from.load(start));
    }
}
