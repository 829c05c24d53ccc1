//! Image diffusion.

mod batch;
mod cli;
