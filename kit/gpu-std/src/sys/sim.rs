//! The primitives on the host, where the simulator answers them. `nvptx.rs` has the same ones for a GPU.
//!
//! Those that are `unsafe` there are `unsafe` here, although the simulator checks every access.

#![allow(clippy::extra_unused_type_parameters)] // A simulated address knows its own space.

use core::any::TypeId;

use bytemuck::Pod;
use gpu_sim::calls::{self, Action};
pub(crate) use gpu_sim::calls::{
    ballot, block_dim, block_idx, grid_dim, lane_id, malloc, mark, out_of_bounds, sync_threads, sync_warp, thread_idx,
};

use crate::access::Access;
use crate::warp::{Shuffle, WARP_SIZE};

/// A place in a device's memory: the simulator's handle, or a GPU's address on its way to a launch.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Address(pub u64);

impl Address {
    #[inline]
    pub(crate) fn add(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes as u64))
    }
}

#[inline]
#[track_caller]
pub(crate) unsafe fn load<T: Pod, A: Access>(address: Address) -> T {
    let mut value = T::zeroed();
    calls::load(address.0, bytemuck::bytes_of_mut(&mut value), align_of::<T>());
    value
}

#[inline]
#[track_caller]
pub(crate) unsafe fn store<T: Pod, A: Access>(address: Address, value: T) {
    calls::store(address.0, bytemuck::bytes_of(&value), align_of::<T>());
}

#[track_caller]
pub(crate) fn skip_load(address: Address) {
    calls::skip(address.0, Action::Read);
}

#[track_caller]
pub(crate) fn skip_store(address: Address) {
    calls::skip(address.0, Action::Write);
}

#[track_caller]
pub(crate) unsafe fn free(address: u64) {
    calls::free(address);
}

pub(crate) const CHECKS_EVERYTHING: bool = true;

pub(crate) fn dynamic_shared() -> (Address, u32) {
    let (address, bytes) = calls::dynamic_shared();
    (Address(address), bytes)
}

/// The address of the static shared `Array` that belongs to the type `Site`.
#[track_caller]
pub fn static_shared<Array, Site: 'static>(_: Site) -> Address {
    Address(calls::static_shared(TypeId::of::<Site>(), size_of::<Array>()))
}

/// As on the device, only the low five bits of the operand count, and a lane with no source keeps its own value.
#[track_caller]
pub(crate) fn shuffle(value: u32, how: Shuffle) -> u32 {
    let lane = lane_id();
    let source = match how {
        Shuffle::Up(delta) => lane.wrapping_sub(delta % WARP_SIZE),
        Shuffle::Down(delta) => lane + delta % WARP_SIZE,
        Shuffle::Xor(bits) => lane ^ (bits % WARP_SIZE),
        Shuffle::Lane(source) => source % WARP_SIZE,
    };
    calls::shuffle(value, if source < WARP_SIZE { source } else { lane })
}

#[track_caller]
pub(crate) unsafe fn update<T: Pod>(address: Address, value: T, update: fn(T, T) -> T) -> T {
    let mut old = value;
    calls::atomic(address.0, size_of::<T>(), &mut |bytes| {
        old = bytemuck::pod_read_unaligned(bytes);
        bytes.copy_from_slice(bytemuck::bytes_of(&update(old, value)));
    });
    old
}

/// One atomic update of the value at `$address`. Evaluates to the old value.
macro_rules! atomic {
    ($access:ty, $instruction:literal, $register:ident, $address:expr, $value:expr, $update:expr) => {
        $crate::sys::update($address, $value, $update)
    };
}
pub(crate) use atomic;
