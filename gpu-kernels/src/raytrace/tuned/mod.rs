//! Wavefront ray tracing: each stage is a kernel of its own, with a work queue between them.
//!
//! ```text
//! first.rs, a thread a pixel ─→ queue of notable rays ─→ children.rs, a block for 32 rays
//! ```
//!
//! Only some pixels scatter. In one kernel, the other pixels' lanes would wait while those traced 256 rays each. The
//! queue's order varies from run to run, but no ray's sum depends on it, so the picture does not.

mod children;
mod first;

pub use children::*;
pub use first::*;
use gpu_std::Xy;
use gpu_std::warp::WARP_SIZE;

use super::Frame;

/// The pixels of a warp. A patch of children has the same shape.
pub const TILE: Xy = Xy::new(8, 4);
/// Threads in a block of either kernel. The warps of a block share the children of 32 rays among them, so that blocks
/// are short and few multiprocessors idle at the end of a launch (the tail effect).
pub const THREADS: u32 = 128;
/// The occupancy of the second kernel, in blocks on a multiprocessor. It spills a few registers for this, but hides the
/// latency of loading nodes better.
pub const BLOCKS: u32 = 8;
/// A tile is coherent if its mirror directions differ by less than this times the scatter. The directions in a patch
/// of one ray's children differ by about twice that, but those start from one point.
const MAX_SPREAD: f32 = 0.25;

/// The counter of the rays of coherent tiles, at the front of the queue.
const COHERENT: usize = 0;
/// The counter of the other queued rays, at its back.
const INCOHERENT: usize = 1;
/// The counter of notable rays that the first kernel resolves itself: mirrors, and those that see only the background.
pub const RESOLVED: usize = 2;
/// Counters that a batch needs, zeroed. Their sum is its notable rays.
pub const COUNTERS: usize = 3;

/// Pixel number `place` of the batch that starts at `first_tile`.
#[inline(always)]
fn pixel(frame: &Frame, first_tile: u32, place: u32) -> Xy {
    let (tile, lane, across) = (first_tile + place / WARP_SIZE, place % WARP_SIZE, frame.size.x.div_ceil(TILE.x));
    Xy::new(tile % across * TILE.x + lane % TILE.x, tile / across * TILE.y + lane / TILE.x)
}
