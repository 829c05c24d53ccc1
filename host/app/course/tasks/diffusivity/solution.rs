//! # Diffusion: the diffusivity

use gpu_std::prelude::*;

#[kernel]
pub fn diffusivity(dx: Grid<f32>, dy: Grid<f32>, g: GridMut<f32>, epsilon: f32) {
    let at = thread::index_2d();
    if g.contains(at) {
        let (dx, dy) = (dx.load(at), dy.load(at));
        g.store(at, 1.0 / (dx * dx + dy * dy).sqrt().max(epsilon));
    }
}
