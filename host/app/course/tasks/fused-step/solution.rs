//! # Diffusion: the fused step

use gpu_std::prelude::*;

#[kernel]
pub fn fused_step(u: Grid<f32>, next: GridMut<f32>, epsilon: f32, tau: f32) {
    let flux = |at: Xy| {
        if !u.contains(at) {
            return (0.0, 0.0);
        }
        let centre = u.load(at);
        let dx = u.load_or(at.offset(1, 0), centre) - centre;
        let dy = u.load_or(at.offset(0, 1), centre) - centre;
        let g = 1.0 / (dx * dx + dy * dy).sqrt().max(epsilon);
        (g * dx, g * dy)
    };
    let at = thread::index_2d();
    if u.contains(at) {
        let ((p, q), (p_left, _), (_, q_up)) = (flux(at), flux(at.offset(-1, 0)), flux(at.offset(0, -1)));
        next.store(at, u.load(at) + tau * (p - p_left + q - q_up));
    }
}
