//! # Diffusion: the separable Gaussian
//!
//! N steps of linear diffusion are close to one Gaussian blur, of σ = √(2τN). That blur is
//! *separable*: one along the rows and then one down the columns give the 2-D result. With the
//! radius r, and k from −r to r:
//!
//! ```text
//! weights[r + k] = exp(−k²/(2σ²)) / (the sum of those 2r + 1 exponentials)
//! rows:      to(x, y) = Σ weights[r + k]·from(mirror(x + k, width), y)
//! columns:   to(x, y) = Σ weights[r + k]·from(x, mirror(y + k, height))
//! ```
//!
//! The three kernels run in that order. `weights.len()` is 2r + 1. The first kernel has at least a
//! thread for each weight, and the others one for each pixel. In the check's messages, `rows` is
//! the second kernel's result, and `blurred` the third's.

use gpu_std::prelude::*;

#[kernel]
pub fn gaussian_weights(sigma: f32, weights: SliceMut<f32>) {
    // Your code here.
}

#[kernel]
pub fn gaussian_rows(from: Grid<f32>, to: GridMut<f32>, weights: Slice<f32>) {
    // Your code here.
}

#[kernel]
pub fn gaussian_columns(from: Grid<f32>, to: GridMut<f32>, weights: Slice<f32>) {
    // Your code here.
}

/// Given: the index that stands for `i` in a line of `len` pixels with a mirror at each end.
fn mirror(i: i32, len: u32) -> u32 {
    let i = i.rem_euclid(2 * len as i32) as u32;
    i.min(2 * len - 1 - i)
}
