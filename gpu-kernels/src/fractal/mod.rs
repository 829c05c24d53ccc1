//! The Mandelbrot and Julia sets: how many times `z ← z² + c` runs before `z` leaves a disc.

mod escape;

pub use escape::Escape;
