//! # Fractals: the escape loop
//!
//! Draw the Mandelbrot set. The pixel (x, y) stands for the complex number
//!
//! ```text
//! c = (left + x·step) + (top − y·step)i
//! ```
//!
//! Start with z = 0 and n = 0. While |z|² < 4 and n < N, where N is `limit`, do
//!
//! ```text
//! z ← z² + c,   n ← n + 1
//! ```
//!
//! The pixel's grey is `1 − n/N`, so the set is black. Near its edge, rounding decides n. There the
//! check takes any n that rounding can explain, so you may order the arithmetic as you like.
//!
//! - `Complex::new(re, im)` has `+`, `*` and `magnitude_squared()`.

use gpu_std::prelude::*;

#[kernel]
pub fn escape(grey: GridMut<f32>, left: f32, top: f32, step: f32, limit: u32) {
    // Your code here.
}
