//! # Diffusion: the diffusivity
//!
//! The *diffusivity* g says how freely a pixel's value flows. Huber's is small on an edge, where
//! the gradient (dx, dy) is long, and at most 1/ε where the image is flat:
//!
//! ```text
//! g = 1 / max(ε, √(dx² + dy²))
//! ```
//!
//! - The prelude gives floats their usual methods, such as `sqrt` and `max`.

use gpu_std::prelude::*;

#[kernel]
pub fn diffusivity(dx: Grid<f32>, dy: Grid<f32>, g: GridMut<f32>, epsilon: f32) {
    // Your code here.
}
