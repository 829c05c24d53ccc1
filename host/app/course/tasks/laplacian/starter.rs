//! # Diffusion: the Laplacian
//!
//! Linear diffusion blurs an image u as if its brightness were heat. One step is
//!
//! ```text
//! next = u + τ·(left + right + up + down − 4·u)
//! ```
//!
//! Nothing flows through the border (a *Neumann* boundary): a neighbour that is missing counts as
//! equal to the pixel itself.

use gpu_std::prelude::*;

#[kernel]
pub fn laplacian(u: Grid<f32>, next: GridMut<f32>, tau: f32) {
    // Your code here.
}
