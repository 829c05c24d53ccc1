//! # Diffusion: divergence and update
//!
//! The *flux* is (p, q) = (g·dx, g·dy), and 0 outside the image. Its divergence is taken by
//! backward differences, and updates the image in place:
//!
//! ```text
//! u(x, y) ← u(x, y) + τ·(p(x, y) − p(x − 1, y) + q(x, y) − q(x, y − 1))
//! ```
//!
//! In place is safe here, since no thread reads another's pixel of u.

use gpu_std::prelude::*;

#[kernel]
pub fn divergence(u: GridMut<f32>, dx: Grid<f32>, dy: Grid<f32>, g: Grid<f32>, tau: f32) {
    // Your code here.
}
