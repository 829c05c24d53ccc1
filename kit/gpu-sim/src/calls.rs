//! What a running kernel asks of the simulator.
//!
//! Each function takes its caller's place in the source for reports, and panics outside a launch. One that finds a
//! fault does not return.

use std::any::TypeId;
use std::fmt;
use std::panic::Location;

use crate::fault::FaultKind;
use crate::machine::with;
pub use crate::nested::{Child, Refusal};
use crate::profile::Operation;
use crate::request::Part;
use crate::schedule::{Wait, wait};
pub use crate::site::Action;

/// The thread's coordinates in its block.
pub fn thread_idx() -> [u32; 3] {
    with(|machine| machine.thread_indices[usize::from(machine.thread)])
}

/// The block's coordinates in the grid.
pub fn block_idx() -> [u32; 3] {
    with(|machine| machine.block_idx)
}

/// The block's size.
pub fn block_dim() -> [u32; 3] {
    with(|machine| machine.launch.block)
}

/// The grid's size.
pub fn grid_dim() -> [u32; 3] {
    with(|machine| machine.launch.grid_dim())
}

/// The thread's number in its warp.
pub fn lane_id() -> u32 {
    with(|machine| u32::from(machine.thread) % crate::WARP as u32)
}

/// Copies memory at `address`, which must be a multiple of `align`, into `bytes`.
#[track_caller]
pub fn load(address: u64, bytes: &mut [u8], align: usize) {
    let place = Location::caller();
    with(|machine| bytes.copy_from_slice(machine.access(address, bytes.len(), align, Action::Read, place)));
}

/// Copies `bytes` to `address`, which must be a multiple of `align`.
#[track_caller]
pub fn store(address: u64, bytes: &[u8], align: usize) {
    let place = Location::caller();
    with(|machine| machine.access(address, bytes.len(), align, Action::Write, place).copy_from_slice(bytes));
}

/// Lets `update` change `len` bytes at `address` in one indivisible step.
#[track_caller]
pub fn atomic(address: u64, len: usize, update: &mut dyn FnMut(&mut [u8])) {
    let place = Location::caller();
    with(|machine| update(machine.access(address, len, len, Action::Atomic, place)));
}

/// Marks a guarded access to the allocation of `address` that this thread does not make, so that the profiler
/// keeps the lanes of a warp in step.
#[track_caller]
pub fn skip(address: u64, action: Action) {
    let place = Location::caller();
    with(|machine| machine.skip(address, action, place));
}

/// Shows the profiler that this thread is active here.
#[track_caller]
pub fn mark() {
    let place = Location::caller();
    with(|machine| machine.count(place, Operation::Mark, Part::new(0, 1, 1)));
}

/// Stops the launch: an index lies outside a view.
#[track_caller]
pub fn out_of_bounds(what: fmt::Arguments) -> ! {
    let place = Location::caller();
    match with(|machine| -> std::convert::Infallible {
        machine.fail(FaultKind::OutOfBounds, what.to_string(), place, "asks for it")
    }) {}
}

/// The address of the block's copy of the shared array that the caller declares, and knows as `identity`.
#[track_caller]
pub fn static_shared(identity: TypeId, bytes: usize) -> u64 {
    let place = Location::caller();
    with(|machine| machine.shared(Some((identity, place)), bytes))
}

/// The address and size of the block's dynamic shared memory.
pub fn dynamic_shared() -> (u64, u32) {
    with(|machine| (machine.shared(None, machine.launch.shared_bytes as usize), machine.launch.shared_bytes))
}

/// Waits for the whole block, and orders its accesses before those that follow.
#[track_caller]
pub fn sync_threads() {
    wait(Wait::Barrier, Location::caller());
}

/// Waits for the whole warp, and orders its accesses before those that follow.
#[track_caller]
pub fn sync_warp() {
    wait(Wait::WarpBarrier, Location::caller());
}

/// Offers `value` to the warp, and returns the one that lane `source` offers.
#[track_caller]
pub fn shuffle(value: u32, source: u32) -> u32 {
    wait(Wait::Shuffle { value, source }, Location::caller())
}

/// Returns the warp's votes, lane 0 in the lowest bit.
#[track_caller]
pub fn ballot(vote: bool) -> u32 {
    wait(Wait::Ballot(vote), Location::caller())
}

/// The address of `bytes` new bytes on the heap, or 0 if it is full.
#[track_caller]
pub fn malloc(bytes: usize) -> u64 {
    let place = Location::caller();
    with(|machine| machine.malloc(bytes, place))
}

/// Frees what [`malloc`] returned.
#[track_caller]
pub fn free(address: u64) {
    let place = Location::caller();
    with(|machine| machine.free(address, place));
}

/// Queues a launch, to run once this grid has ended.
#[track_caller]
pub fn launch(child: Child) -> Result<(), Refusal> {
    let place = Location::caller();
    with(|machine| machine.queue(child, place))
}
