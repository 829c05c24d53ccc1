//! # The cat map: K steps in one launch
//!
//! K launches of the last kernel would move every pixel K times. Instead, let a thread follow its
//! pixel through all the steps in registers, and move it once. With the side N, repeat
//!
//! ```text
//! (x, y) ← ((2x + y) mod N, (x + y) mod N)
//! ```
//!
//! `steps` times, which may be 0.
//!
//! Budget: sectors, for one read and one write of each pixel; and no launch but this one.

use gpu_std::prelude::*;

#[kernel]
pub fn cat_steps(from: Grid<u32>, to: GridMut<u32>, steps: u32) {
    // Your code here.
}
