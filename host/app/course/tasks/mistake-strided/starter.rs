//! # Find the mistake: a slow square
//!
//! Blocks of 32×8 threads cover a square matrix, and square each of its elements:
//!
//! ```text
//! squares(column, row) = x(column, row)²
//! ```
//!
//! It is right, but it moves eight times the memory that it needs.
//!
//! Budget: sectors.

use gpu_std::prelude::*;

#[kernel]
pub fn square_matrix(x: Grid<f32>, squares: GridMut<f32>) {
    let Xy { x: row, y: column } = thread::index_2d();
    let at = Xy::new(column, row);
    if x.contains(at) {
        squares.store(at, x.load(at) * x.load(at));
    }
}
