//! The Mandelbrot and Julia sets.
