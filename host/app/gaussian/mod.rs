//! The Gaussian blur, as people meet it.

mod bench;
mod command;
mod parameters;

pub use parameters::Parameters;
