//! # Diffusion: forward differences

use gpu_std::prelude::*;

#[kernel]
pub fn gradient(u: Grid<f32>, dx: GridMut<f32>, dy: GridMut<f32>) {
    let at = thread::index_2d();
    if u.contains(at) {
        let centre = u.load(at);
        dx.store(at, u.load_or(at.offset(1, 0), centre) - centre);
        dy.store(at, u.load_or(at.offset(0, 1), centre) - centre);
    }
}
