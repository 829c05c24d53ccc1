//! # Diffusion: the Laplacian

use gpu_std::prelude::*;

#[kernel]
pub fn laplacian(u: Grid<f32>, next: GridMut<f32>, tau: f32) {
    let at = thread::index_2d();
    if u.contains(at) {
        let centre = u.load(at);
        let towards = |dx, dy| u.load_or(at.offset(dx, dy), centre) - centre;
        next.store(at, centre + tau * (towards(-1, 0) + towards(1, 0) + towards(0, -1) + towards(0, 1)));
    }
}
