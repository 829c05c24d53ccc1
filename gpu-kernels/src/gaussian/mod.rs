//! The Gaussian blur as a separable convolution: a row filter, and then a column filter.
//!
//! Each filter takes a pass through memory, but for a small radius `fused` does both in one. A grid's row holds its
//! pixels' samples side by side. A *tap* is one weight of a filter. All kernels but the `wide` ones add their taps in
//! order, by fused multiply-adds, which is why they agree exactly. Each takes the `first` block of its launch, so that a
//! long pass can be cut into several launches.

pub mod columns;
pub mod fused;
pub mod rows;
pub mod textbook;
pub mod wide;

use gpu_std::{Xy, thread};

/// The place that `at` shows in a line of `len` places with a mirror at each end: `c b a | a b c | c b a`.
///
/// That holds for one length beyond each end, which is as far as folded weights reach. Further out it gives some place
/// in the line.
#[inline(always)]
pub fn mirror(at: i32, len: u32) -> u32 {
    let at = if at < 0 { !at } else { at } as u32;
    at.min((2 * len - 1).saturating_sub(at))
}

/// The block's place in the whole pass.
#[inline(always)]
fn block(first: Xy) -> Xy {
    Xy::new(first.x + thread::block_idx_x(), first.y + thread::block_idx_y())
}

/// The thread's place in the whole pass.
#[inline(always)]
fn place(first: Xy) -> Xy {
    let Xy { x, y } = block(first);
    Xy::new(x * thread::block_dim_x() + thread::thread_idx_x(), y * thread::block_dim_y() + thread::thread_idx_y())
}
