//! # Fractals: a progressive pass
//!
//! A picture can be drawn while it emerges, if each launch does only a few iterations. A pixel's z
//! and n then wait in memory. A pass reads one pair of buffers and writes another, and the next
//! pass swaps them (*ping-pong*, or *double buffering*).
//!
//! Take the pixel's z and n from `old_z` and `old_n`. At most `iterations` times, and only while
//! |z|² < 4, do
//!
//! ```text
//! z ← z² + c,   n ← n + 1,      where c = (left + x·step) + (top − y·step)i
//! ```
//!
//! Leave z and n in `new_z` and `new_n`. The check runs three passes, from a random z and n, and
//! looks at the last n. The buffers are `z_a`, `n_a`, `z_b` and `n_b` in its messages.

use gpu_std::prelude::*;

#[kernel]
pub fn pass(
    old_z: Grid<Complex<f32>>,
    old_n: Grid<u32>,
    new_z: GridMut<Complex<f32>>,
    new_n: GridMut<u32>,
    left: f32,
    top: f32,
    step: f32,
    iterations: u32,
) {
    // Your code here.
}
