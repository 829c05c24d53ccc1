//! # Diffusion: divergence and update

use gpu_std::prelude::*;

#[kernel]
pub fn divergence(u: GridMut<f32>, dx: Grid<f32>, dy: Grid<f32>, g: Grid<f32>, tau: f32) {
    let at = thread::index_2d();
    if u.contains(at) {
        let flux = |difference: Grid<f32>, place| g.load_or(place, 0.0) * difference.load_or(place, 0.0);
        let across = flux(dx, at) - flux(dx, at.offset(-1, 0));
        let down = flux(dy, at) - flux(dy, at.offset(0, -1));
        u.store(at, u.load(at) + tau * (across + down));
    }
}
