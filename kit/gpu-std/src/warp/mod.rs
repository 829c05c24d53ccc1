//! What the 32 lanes of a warp do together: shuffles, votes, reductions and appends. Every lane that has not returned must
//! make the same call, and a shuffle must read one of those. In a branch, use [`masked`].

pub mod masked;

use core::ops::Add;

use crate::access::Writable;
use crate::{Scalar, View, sys};

/// Lanes in a warp.
pub const WARP_SIZE: u32 = 32;

/// The mask of a whole warp.
pub const FULL_MASK: u32 = u32::MAX;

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

/// The lanes that happen to be running this call together. That need not be all that take the same branch.
#[inline(always)]
#[track_caller]
pub fn activemask() -> u32 {
    sys::activemask()
}

/// Waits for the warp. What any lane wrote before, all can read after.
#[inline(always)]
#[track_caller]
pub fn sync_warp() {
    sys::sync_warp(FULL_MASK);
}

/// The `value` of the lane `delta` below this one. The lowest `delta` lanes get their own.
#[inline(always)]
#[track_caller]
pub fn shuffle_up<T: Scalar>(value: T, delta: u32) -> T {
    shuffle(FULL_MASK, value, Shuffle::Up(delta))
}

/// The `value` of the lane `delta` above this one. The highest `delta` lanes get their own.
#[inline(always)]
#[track_caller]
pub fn shuffle_down<T: Scalar>(value: T, delta: u32) -> T {
    shuffle(FULL_MASK, value, Shuffle::Down(delta))
}

/// The `value` of the lane whose number differs from this one's in `bits`.
#[inline(always)]
#[track_caller]
pub fn shuffle_xor<T: Scalar>(value: T, bits: u32) -> T {
    shuffle(FULL_MASK, value, Shuffle::Xor(bits))
}

/// The `value` of `lane`.
#[inline(always)]
#[track_caller]
pub fn shuffle_idx<T: Scalar>(value: T, lane: u32) -> T {
    shuffle(FULL_MASK, value, Shuffle::Lane(lane))
}

/// The hardware moves 32 bits at a time.
#[inline(always)]
#[track_caller]
fn shuffle<T: Scalar>(mask: u32, value: T, how: Shuffle) -> T {
    if size_of::<T>() == 4 {
        bytemuck::cast(sys::shuffle(mask, bytemuck::cast(value), how))
    } else {
        let [low, high]: [u32; 2] = bytemuck::cast(value);
        bytemuck::cast([sys::shuffle(mask, low, how), sys::shuffle(mask, high, how)])
    }
}

/// Every lane's `vote`, lane 0 in the lowest bit. One that has returned has a 0.
#[inline(always)]
#[track_caller]
pub fn ballot(vote: bool) -> u32 {
    sys::ballot(FULL_MASK, vote)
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

/// A warp reduction: every lane gets all 32 `value`s, combined. The warp must be full.
///
/// It is a butterfly. Each lane combines its value with that of the lane 16 away, then 8, 4, 2 and 1 away. The order
/// never varies, so neither does the rounding. If `combine` is commutative, all lanes get the same result.
///
/// ```
/// use gpu_std::{Slice, SliceMut, kernel, thread, warp};
///
/// /// Writes the largest value of each warp.
/// #[kernel]
/// pub fn largest(values: Slice<f32>, results: SliceMut<f32>) {
///     let i = thread::index_1d();
///     let largest = warp::reduce(values.load_or(i, f32::NEG_INFINITY), f32::max);
///     if warp::lane_id() == 0 {
///         results.store(i / 32, largest);
///     }
/// }
/// ```
#[inline(always)]
#[track_caller]
pub fn reduce<T: Scalar>(value: T, combine: impl Fn(T, T) -> T) -> T {
    reduce_each([value], combine)[0]
}

/// [`reduce`] for several values at once. Their shuffles are interleaved, so that their latencies overlap.
#[inline(always)]
#[track_caller]
pub fn reduce_each<T: Scalar, const N: usize>(mut values: [T; N], combine: impl Fn(T, T) -> T) -> [T; N] {
    for bits in [16, 8, 4, 2, 1] {
        let mut others = values;
        // Loops by index are unrolled into registers, where iterators would leave the arrays in local memory.
        for i in 0..N {
            others[i] = shuffle_xor(values[i], bits);
        }
        for i in 0..N {
            values[i] = combine(values[i], others[i]);
        }
    }
    values
}

/// The sum of every lane's `value`, by [`reduce`].
#[inline(always)]
#[track_caller]
pub fn reduce_sum<T: Scalar + Add<Output = T>>(value: T) -> T {
    reduce(value, T::add)
}

/// The least of every lane's integer `value`. For floats, give [`reduce`] `f32::min`.
#[inline(always)]
#[track_caller]
pub fn reduce_min<T: Scalar + Ord>(value: T) -> T {
    reduce(value, T::min)
}

/// The greatest of every lane's integer `value`. For floats, give [`reduce`] `f32::max`.
#[inline(always)]
#[track_caller]
pub fn reduce_max<T: Scalar + Ord>(value: T) -> T {
    reduce(value, T::max)
}

/// A warp-aggregated append: each lane that `has_item` gets a slot of its own in a list whose length is
/// `lengths[index]`.
///
/// Lane 0 adds the whole warp's items to the length with one atomic, so all lanes must name the same counter. A warp's
/// slots are adjacent and in the order of its lanes. The order of the warps varies from run to run.
///
/// ```
/// use gpu_std::{Slice, SliceMut, kernel, thread, warp};
///
/// /// Stream compaction: copies the positive values to the front of `kept`. `length[0]` starts at 0.
/// #[kernel]
/// pub fn keep_positive(values: Slice<f32>, kept: SliceMut<f32>, length: SliceMut<u32>) {
///     let value = values.load_or(thread::index_1d(), 0.0);
///     if let Some(slot) = warp::append(length, 0, value > 0.0) {
///         kept.store(slot, value);
///     }
/// }
/// ```
#[inline(always)]
#[track_caller]
pub fn append<A: Writable>(lengths: View<u32, A>, index: usize, has_item: bool) -> Option<usize> {
    let (lanes, lane) = (ballot(has_item), lane_id());
    let first = if (lane == 0) & (lanes != 0) { lengths.atomic_add(index, lanes.count_ones()) } else { 0 };
    let slot = shuffle_idx(first, 0) + (lanes & ((1 << lane) - 1)).count_ones();
    has_item.then_some(slot as usize)
}
