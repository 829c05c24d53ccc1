//! Warp operations among some lanes only, like CUDA's `__shfl_sync(mask, …)`.
//!
//! `mask` has a bit for each lane that takes part, lane 0 in the lowest. Each of them that has not returned must make the
//! same call with the same mask, and a shuffle must read one of them. Take the mask from a [`ballot`](super::ballot)
//! before the branch:
//!
//! ```
//! use gpu_std::prelude::*;
//!
//! /// Replaces each positive value by the first positive one of its warp.
//! #[kernel]
//! pub fn first_positive(values: SliceMut<f32>) {
//!     let i = thread::index_1d();
//!     let value = values.load_or(i, 0.0);
//!     let positive = warp::ballot(value > 0.0);
//!     if value > 0.0 {
//!         values.store(i, warp::masked::shuffle_idx(positive, value, positive.trailing_zeros()));
//!     }
//! }
//! ```

use super::{Shuffle, shuffle};
use crate::{Scalar, sys};

/// Waits for these lanes. What any of them wrote before, all of them can read after.
#[inline(always)]
#[track_caller]
pub fn sync_warp(mask: u32) {
    sys::sync_warp(mask);
}

/// [`shuffle_up`](super::shuffle_up) among these lanes.
#[inline(always)]
#[track_caller]
pub fn shuffle_up<T: Scalar>(mask: u32, value: T, delta: u32) -> T {
    shuffle(mask, value, Shuffle::Up(delta))
}

/// [`shuffle_down`](super::shuffle_down) among these lanes.
#[inline(always)]
#[track_caller]
pub fn shuffle_down<T: Scalar>(mask: u32, value: T, delta: u32) -> T {
    shuffle(mask, value, Shuffle::Down(delta))
}

/// [`shuffle_xor`](super::shuffle_xor) among these lanes.
#[inline(always)]
#[track_caller]
pub fn shuffle_xor<T: Scalar>(mask: u32, value: T, bits: u32) -> T {
    shuffle(mask, value, Shuffle::Xor(bits))
}

/// [`shuffle_idx`](super::shuffle_idx) among these lanes.
#[inline(always)]
#[track_caller]
pub fn shuffle_idx<T: Scalar>(mask: u32, value: T, lane: u32) -> T {
    shuffle(mask, value, Shuffle::Lane(lane))
}

/// The votes of these lanes. The other bits are 0.
#[inline(always)]
#[track_caller]
pub fn ballot(mask: u32, vote: bool) -> u32 {
    sys::ballot(mask, vote)
}

/// Whether any of these lanes votes yes.
#[inline(always)]
#[track_caller]
pub fn any(mask: u32, vote: bool) -> bool {
    ballot(mask, vote) != 0
}

/// Whether all of these lanes vote yes.
#[inline(always)]
#[track_caller]
pub fn all(mask: u32, vote: bool) -> bool {
    !any(mask, !vote)
}

/// Those of these lanes that have the same `value` as this one, as a mask.
#[inline(always)]
#[track_caller]
pub fn match_any(mask: u32, value: u32) -> u32 {
    sys::match_any(mask, value)
}
