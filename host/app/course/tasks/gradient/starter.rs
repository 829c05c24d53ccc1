//! # Diffusion: forward differences
//!
//! Nonlinear diffusion removes noise but keeps edges, since it lets little flow where the image is
//! steep: `u ← u + τ·div(g·∇u)`. This task and the next two are its parts. First the gradient ∇u:
//!
//! ```text
//! dx(x, y) = u(x + 1, y) − u(x, y),   and 0 in the last column
//! dy(x, y) = u(x, y + 1) − u(x, y),   and 0 in the last row
//! ```

use gpu_std::prelude::*;

#[kernel]
pub fn gradient(u: Grid<f32>, dx: GridMut<f32>, dy: GridMut<f32>) {
    // Your code here.
}
