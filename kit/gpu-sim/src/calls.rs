//! What a running Rust kernel asks of the simulator.
//!
//! Each function takes its caller's place in the source for reports, and panics outside a launch. One that finds a
//! fault does not return.

use std::any::TypeId;
use std::fmt;
use std::panic::Location;
use std::rc::Rc;

use crate::fault::FaultKind;
use crate::front::{self, Atomic, Machine, Pause, Place, WARP};
pub use crate::front::{Action, Answer, Refusal, Scope, WarpOp};
use crate::launch::Launch;
use crate::profile::Operation;
use crate::request::Part;
use crate::rust::{self, Body, pause, with};

/// A thread that loads one address this often in a row may be waiting, wrongly, with no atomic. It lets others run,
/// so that the race is found.
const PLAIN_POLLS: u32 = 1 << 16;

#[inline]
#[track_caller]
fn here<R>(work: impl FnOnce(&mut Machine, Place) -> R) -> R {
    let location = Location::caller();
    with(|machine| {
        let place = machine.sites.locate(location);
        work(machine, place)
    })
}

#[inline]
#[track_caller]
fn place() -> Place {
    here(|_, place| place)
}

/// The thread's coordinates in its block.
pub fn thread_idx() -> [u32; 3] {
    with(|machine| machine.thread_idx(machine.thread))
}

/// The block's coordinates in the grid.
pub fn block_idx() -> [u32; 3] {
    with(|machine| machine.block_idx())
}

/// The block's size.
pub fn block_dim() -> [u32; 3] {
    with(|machine| machine.launch().block)
}

/// The grid's size.
pub fn grid_dim() -> [u32; 3] {
    with(|machine| machine.launch().grid_dim())
}

/// The thread's number in its warp.
pub fn lane_id() -> u32 {
    with(|machine| (machine.thread % WARP) as u32)
}

/// Copies memory at `address`, which must be a multiple of `align`, into `bytes`.
#[track_caller]
pub fn load(address: u64, bytes: &mut [u8], align: usize) {
    here(|machine, place| bytes.copy_from_slice(machine.access(address, bytes.len(), align, Action::Read, place)));
    if rust::count_repeats(address) == PLAIN_POLLS {
        with(|machine| machine.progress.note_wait(PLAIN_POLLS));
        pause(Pause::Yield(place()));
    }
}

/// Copies `bytes` to `address`, which must be a multiple of `align`.
#[track_caller]
pub fn store(address: u64, bytes: &[u8], align: usize) {
    here(|machine, place| machine.access(address, bytes.len(), align, Action::Write, place).copy_from_slice(bytes));
}

/// Replaces the `len ≤ 8` bytes at `address` by `update` of them in one step, and returns what they were.
#[track_caller]
pub fn atomic(address: u64, len: usize, action: Action, operand: u64, update: &dyn Fn(u64) -> u64) -> u64 {
    let (old, yields) = here(|machine, place| {
        (machine.atomic(address, len, Atomic::relaxed(action), operand, place, update), machine.should_yield())
    });
    if yields {
        pause(Pause::Yield(place()));
    }
    old
}

/// Orders the thread's accesses, for those in `scope` that its atomics talk to.
pub fn fence(scope: Scope) {
    with(|machine| machine.fence(scope));
}

/// Marks a guarded access to the allocation of `address` that this thread does not make, so that the profiler
/// keeps the lanes of a warp in step.
#[track_caller]
pub fn skip(address: u64, action: Action) {
    here(|machine, place| machine.skip(address, action, place));
}

/// Shows the profiler that this thread is active here.
#[track_caller]
pub fn mark() {
    here(|machine, place| machine.count(place, Operation::Mark, Part::new(0, 1, 1)));
}

/// Stops the launch: an index lies outside a view.
#[track_caller]
pub fn out_of_bounds(what: fmt::Arguments) -> ! {
    match here(|machine, place| -> std::convert::Infallible {
        machine.fail(FaultKind::OutOfBounds, what.to_string(), place, "asks for it")
    }) {}
}

/// The address of the block's copy of the shared array that the caller declares, and knows as `identity`.
#[track_caller]
pub fn static_shared(identity: TypeId, bytes: usize) -> u64 {
    here(|machine, place| machine.shared(rust::shared_key(identity), bytes, place))
}

/// The address and size of the block's dynamic shared memory.
pub fn dynamic_shared() -> (u64, u32) {
    with(|machine| (machine.dynamic_shared(), machine.launch().shared_bytes))
}

/// The address of the array in constant memory that the kernel knows as `identity`, and the host by its `name`.
pub fn constant(identity: u64, name: fn() -> String, bytes: usize) -> u64 {
    with(|machine| {
        machine.constant_addresses.get(&(identity, bytes)).copied().unwrap_or_else(|| {
            let address = machine.constant(&name(), bytes);
            machine.constant_addresses.insert((identity, bytes), address);
            address
        })
    })
}

/// Waits for the block, and orders its accesses before those that follow. The answer counts the votes.
#[track_caller]
pub fn barrier(vote: bool) -> Answer {
    pause(Pause::Barrier { place: place(), vote })
}

/// Waits for the lanes in `mask`, to do `op` with them.
#[track_caller]
pub fn warp(mask: u32, op: WarpOp) -> u32 {
    pause(Pause::Warp { place: place(), mask, op }).value
}

/// The address of `bytes` new bytes on the heap, or 0 if it is full.
#[track_caller]
pub fn malloc(bytes: usize) -> u64 {
    here(|machine, place| machine.malloc(bytes, place))
}

/// Frees what [`malloc`] returned.
#[track_caller]
pub fn free(address: u64) {
    here(|machine, place| machine.free(address, place));
}

/// A launch that a kernel asks for: a [`front::Child`] with Rust for its kernel.
pub struct Child {
    /// Its kernel and shape.
    pub launch: Launch,
    /// The largest block that its kernel is compiled for, if that says.
    pub max_threads: Option<u32>,
    /// Whether it waits for its parent's whole grid and children.
    pub tail: bool,
    /// The address of each view among its arguments.
    pub views: Vec<u64>,
    /// What each of its threads runs.
    pub body: Rc<dyn Fn()>,
}

/// Queues a launch, to run once this grid has ended.
#[track_caller]
pub fn launch(Child { launch, max_threads, tail, views, body }: Child) -> Result<(), Refusal> {
    let child = front::Child { launch, max_threads, tail, views, kernel: Rc::new(Body::new(body)) };
    here(|machine, place| machine.queue(child, place))
}
