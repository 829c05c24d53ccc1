//! # Diffusion: the fused step
//!
//! The last three kernels pass dx, dy and g through global memory. *Kernel fusion* does all in one
//! launch, and computes again what it would otherwise have to store:
//!
//! ```text
//! dx = u(x + 1, y) − u(x, y),   dy = u(x, y + 1) − u(x, y),   each 0 where that pixel is missing
//! (p, q) = (dx, dy) / max(ε, √(dx² + dy²)),                   and (0, 0) outside the image
//! next(x, y) = u(x, y) + τ·(p(x, y) − p(x − 1, y) + q(x, y) − q(x, y − 1))
//! ```

use gpu_std::prelude::*;

#[kernel]
pub fn fused_step(u: Grid<f32>, next: GridMut<f32>, epsilon: f32, tau: f32) {
    // Your code here.
}
