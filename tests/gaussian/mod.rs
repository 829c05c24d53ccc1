//! The Gaussian blur.

mod cli;
mod kernels;
mod wide;
