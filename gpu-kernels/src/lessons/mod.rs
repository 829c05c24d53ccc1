//! Small kernels with one planted mistake each, beside their corrected twins.
//!
//! The comments `(1)` and `(2)` mark the lines that the simulator reports, in its order. No mistake can hang a GPU:
//! nothing spins, a stray access stays just past its buffer, and threads that miss a meeting have exited.

pub mod bounds;
pub mod divergence;
pub mod launches;
pub mod races;
pub mod slow;
pub mod uninitialised;

/// Threads in a block.
pub const BLOCK: usize = 256;
