//! The Gaussian blur, as people meet it.

mod bench;
pub(crate) mod command;
