//! The primitives on the host, where the simulator answers them. `nvptx.rs` has the same ones for a GPU.
//!
//! Those that are `unsafe` there are `unsafe` here, although the simulator checks every access.

#![allow(clippy::extra_unused_type_parameters)] // A simulated address knows its own space.

use core::any::TypeId;

use std::string::String;

use bytemuck::Pod;
use gpu_sim::calls::{self, Action, Scope, WarpOp};
pub(crate) use gpu_sim::calls::{block_dim, block_idx, grid_dim, lane_id, malloc, mark, out_of_bounds, thread_idx};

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

pub(crate) fn constant_symbol<Array, const ID: u64>() -> String {
    std::format!("constant_array_{ID}_{}", size_of::<Array>())
}

pub(crate) fn constant<Array, const ID: u64>() -> Address {
    Address(calls::constant(ID, constant_symbol::<Array, ID>, size_of::<Array>()))
}

#[inline]
#[track_caller]
pub(crate) unsafe fn load_constant<T: Pod>(address: Address) -> T {
    // SAFETY: the simulator checks the access.
    unsafe { load::<T, crate::access::ReadOnly>(address) }
}

#[track_caller]
pub(crate) fn sync_threads() {
    calls::barrier(false);
}

#[track_caller]
pub(crate) fn sync_warp(mask: u32) {
    calls::warp(mask, WarpOp::Sync);
}

#[track_caller]
pub(crate) fn ballot(mask: u32, vote: bool) -> u32 {
    calls::warp(mask, WarpOp::Ballot(vote))
}

#[track_caller]
pub(crate) fn match_any(mask: u32, value: u32) -> u32 {
    calls::warp(mask, WarpOp::Match(value.into()))
}

#[track_caller]
pub(crate) fn activemask() -> u32 {
    calls::warp(0, WarpOp::ActiveMask)
}

/// As on the device, only the low five bits of the operand count, and a lane with no source keeps its own value.
#[track_caller]
pub(crate) fn shuffle(mask: u32, value: u32, how: Shuffle) -> u32 {
    let lane = lane_id();
    let source = match how {
        Shuffle::Up(delta) => lane.wrapping_sub(delta % WARP_SIZE),
        Shuffle::Down(delta) => lane + delta % WARP_SIZE,
        Shuffle::Xor(bits) => lane ^ (bits % WARP_SIZE),
        Shuffle::Lane(source) => source % WARP_SIZE,
    };
    calls::warp(mask, WarpOp::Shuffle { value, source: if source < WARP_SIZE { source } else { lane } })
}

pub(crate) fn block_fence() {
    calls::fence(Scope::Block);
}

pub(crate) fn device_fence() {
    calls::fence(Scope::Device);
}

pub(crate) use device_fence as system_fence;

fn to_bits<T: Pod>(value: T) -> u64 {
    let mut bytes = [0; 8];
    bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
    u64::from_le_bytes(bytes)
}

fn from_bits<T: Pod>(bits: u64) -> T {
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}

#[track_caller]
fn atomically<T: Pod>(address: Address, action: Action, operand: T, update: impl Fn(T) -> T) -> T {
    let update = |old| to_bits(update(from_bits(old)));
    from_bits(calls::atomic(address.0, size_of::<T>(), action, to_bits(operand), &update))
}

#[track_caller]
pub(crate) unsafe fn atomic_load<T: Pod, A: Access>(address: Address) -> T {
    atomically(address, Action::AtomicRead, T::zeroed(), |old| old)
}

#[track_caller]
pub(crate) unsafe fn atomic_store<T: Pod, A: Access>(address: Address, value: T) {
    atomically(address, Action::AtomicWrite, value, |_| value);
}

#[track_caller]
pub(crate) unsafe fn atomic_cas<T: Pod, A: Access>(address: Address, expected: T, new: T) -> T {
    atomically(address, Action::Atomic, new, |old| if to_bits(old) == to_bits(expected) { new } else { old })
}

#[track_caller]
pub(crate) unsafe fn update<T: Pod>(address: Address, value: T, update: fn(T, T) -> T) -> T {
    atomically(address, Action::Atomic, value, |old| update(old, value))
}

/// One atomic update of the value at `$address`. Evaluates to the old value.
macro_rules! atomic {
    ($access:ty, $instruction:literal, $register:ident, $address:expr, $value:expr, $update:expr) => {
        $crate::sys::update($address, $value, $update)
    };
}
pub(crate) use atomic;
