//! The Gaussian blur.

mod kernels;
