//! # Indices and guards
//!
//! A *kernel* is a function that many threads run at once. They come in *blocks*, here of 256, and
//! the blocks make up a *grid*. Let each thread update one element:
//!
//! ```text
//! y[i] ← a·x[i] + y[i]
//! ```
//!
//! The grid is a whole number of blocks, so it may have more threads than there are elements.
//!
//! - `thread::index_1d()` is the thread's number in the grid, a `usize`: block × 256 + thread.
//! - There is no `x[i]`: `x.load(i)` reads, `y.store(i, value)` writes, and `y.len()` is the length.
//!   An index out of bounds ends the launch, which is called a *trap*.
//! - `gpu_std::println!("thread {i}")` prints, and a check that fails shows the first lines.

use gpu_std::prelude::*;

#[kernel]
pub fn saxpy(a: f32, x: Slice<f32>, y: SliceMut<f32>) {
    // Your code here.
}
