//! What the 32 lanes of a warp do together. Every lane must make the same call.

use crate::{Scalar, sys};

/// Lanes in a warp.
pub const WARP_SIZE: u32 = 32;

/// Which lane a shuffle reads.
#[derive(Clone, Copy)]
pub(crate) enum Shuffle {
    Up(u32),
    Down(u32),
    Xor(u32),
    Lane(u32),
}

/// The thread's number in its warp.
#[inline(always)]
pub fn lane_id() -> u32 {
    sys::lane_id()
}

/// Waits for the warp. What any lane wrote before, all can read after.
#[inline(always)]
#[track_caller]
pub fn sync_warp() {
    sys::sync_warp();
}

/// The `value` of the lane `delta` below this one. The lowest `delta` lanes get their own.
#[inline(always)]
#[track_caller]
pub fn shuffle_up<T: Scalar>(value: T, delta: u32) -> T {
    shuffle(value, Shuffle::Up(delta))
}

/// The `value` of the lane `delta` above this one. The highest `delta` lanes get their own.
#[inline(always)]
#[track_caller]
pub fn shuffle_down<T: Scalar>(value: T, delta: u32) -> T {
    shuffle(value, Shuffle::Down(delta))
}

/// The `value` of the lane whose number differs from this one's in `bits`.
#[inline(always)]
#[track_caller]
pub fn shuffle_xor<T: Scalar>(value: T, bits: u32) -> T {
    shuffle(value, Shuffle::Xor(bits))
}

/// The `value` of `lane`.
#[inline(always)]
#[track_caller]
pub fn shuffle_idx<T: Scalar>(value: T, lane: u32) -> T {
    shuffle(value, Shuffle::Lane(lane))
}

/// The hardware moves 32 bits at a time.
#[inline(always)]
#[track_caller]
fn shuffle<T: Scalar>(value: T, how: Shuffle) -> T {
    if size_of::<T>() == 4 {
        bytemuck::cast(sys::shuffle(bytemuck::cast(value), how))
    } else {
        let [low, high]: [u32; 2] = bytemuck::cast(value);
        bytemuck::cast([sys::shuffle(low, how), sys::shuffle(high, how)])
    }
}

/// Every lane's `vote`, lane 0 in the lowest bit.
#[inline(always)]
#[track_caller]
pub fn ballot(vote: bool) -> u32 {
    sys::ballot(vote)
}

/// Whether any lane votes yes.
#[inline(always)]
#[track_caller]
pub fn any(vote: bool) -> bool {
    ballot(vote) != 0
}

/// Whether all lanes vote yes.
#[inline(always)]
#[track_caller]
pub fn all(vote: bool) -> bool {
    !any(!vote)
}
