//! # Heat: a step

use gpu_std::prelude::*;

#[kernel]
pub fn heat_step(from: Grid<f32>, to: GridMut<f32>, c: f32) {
    let at = thread::index_2d();
    if to.contains(at) {
        let h = |dx, dy| from.load_or(at.offset(dx, dy), 0.0);
        let mean = (h(-1, 0) + h(1, 0) + h(0, -1) + h(0, 1)) / 4.0;
        to.store(at, h(0, 0) + c * (mean - h(0, 0)));
    }
}
