//! Runs and checks GPU kernels on the host.
//!
//! A launch runs on the calling thread, block after block, with one coroutine for each GPU thread. The order is
//! fixed, so a [`Fault`] is the same on every run. Races are found from what orders two accesses (a barrier, the end
//! of a launch), not from the order in which they happened to run.
//!
//! [`Simulator`] is the host's side. [`calls`] is the kernel's side, which `gpu-std` wraps.

mod address;
pub mod calls;
mod clock;
mod fault;
mod heap;
mod launch;
mod machine;
mod memory;
mod nested;
mod profile;
mod request;
mod schedule;
mod shadow;
mod site;

use std::panic::Location;
use std::rc::Rc;

pub use fault::{Fault, FaultKind, Witness};
pub use launch::{Launch, Limits, Reserve};
pub use profile::{LineProfile, Operation, Profile};

use machine::Machine;
use memory::Space;

/// Threads in a warp.
const WARP: usize = 32;

/// Bytes of the host's memory that a byte of device memory costs when it is accessed in 4-byte words.
pub const HOST_BYTES_PER_BYTE: u64 = 1 + shadow::BYTES_PER_GRANULE as u64 / 4;

/// A simulated device: its memory, and a way to run kernels on it.
#[derive(Default)]
pub struct Simulator {
    machine: Box<Machine>,
    stacks: schedule::Stacks,
}

impl Simulator {
    /// Allocates uninitialised global memory and returns its address, or `None` if there is no room.
    pub fn allocate(&mut self, bytes: usize) -> Option<u64> {
        self.machine.memory.allocate(bytes, Space::Global)
    }

    /// Frees what [`allocate`](Self::allocate) returned.
    pub fn free(&mut self, address: u64) {
        self.machine.memory.free(address);
    }

    /// `len` bytes for the host to fill. They count as initialised from now on.
    ///
    /// # Panics
    /// If they do not lie in a live allocation.
    pub fn write(&mut self, address: u64, len: usize) -> &mut [u8] {
        self.machine.memory.host_write(address, len)
    }

    /// `len` bytes for the host to read. It is `reader`'s fault if nothing has written some of them.
    ///
    /// # Panics
    /// If they do not lie in a live allocation.
    pub fn read(&mut self, address: u64, len: usize, reader: &'static Location<'static>) -> Result<&[u8], Fault> {
        self.machine.memory.host_read(address, len, reader)
    }

    /// Runs `body` once for each thread of `launch`, and then what they launch, stopping at the first fault.
    pub fn launch(&mut self, launch: Launch, body: Rc<dyn Fn()>) -> Result<(), Fault> {
        let outcome = machine::lend(&mut self.machine, || schedule::run(launch, &body, &mut self.stacks));
        outcome.inspect_err(|_| self.machine.clear_heap())?;
        self.check_leaks()
    }

    /// Reports heap memory that no kernel can free any more, because no buffer holds its address.
    pub fn check_leaks(&mut self) -> Result<(), Fault> {
        self.machine.check_leaks()
    }

    /// The size of the heap and the room for pending launches, to read or change.
    pub fn reserve(&mut self) -> &mut Reserve {
        &mut self.machine.reserve
    }

    /// Counts, from now on, what each line of a kernel costs.
    pub fn start_profile(&mut self) {
        self.machine.profiler = Some(profile::Profiler::default());
    }

    /// Stops counting, and returns the counts since [`start_profile`](Self::start_profile).
    pub fn take_profile(&mut self) -> Option<Profile> {
        self.machine.profiler.take().map(profile::Profiler::finish)
    }
}
