//! Runs and checks GPU kernels on the host.
//!
//! A launch runs on the calling thread, in an order that is fixed or drawn from a seed, so a [`Fault`] is the same on
//! every run. Races are found from what orders two accesses in PTX's memory model, not from the order in which they
//! happened to run.
//!
//! [`Simulator`] is the host's side. [`front`] is the side of whatever executes threads. One such front end is here: it
//! runs a kernel's Rust, which reaches it through [`calls`], wrapped by `gpu-std`.

mod address;
mod atomic;
mod block;
pub mod calls;
mod clock;
mod fault;
pub mod front;
mod heap;
mod launch;
mod lineage;
mod machine;
mod meeting;
mod memory;
mod nested;
mod profile;
mod progress;
mod request;
mod rust;
mod schedule;
mod seed;
mod shadow;
mod shared;
mod site;
mod stack;
mod stream;
mod vector;

use std::panic::Location;
use std::rc::Rc;

pub use fault::{Fault, FaultKind, Witness};
pub use launch::{Launch, Limits, Reserve};
pub use profile::{LineProfile, Operation, Profile};

pub use stream::Event;

use front::{Action, Kernel, Machine, Space};

/// Bytes of the host's memory that a byte of device memory costs when it is accessed in 4-byte words.
pub const HOST_BYTES_PER_BYTE: u64 = 1 + shadow::BYTES_PER_GRANULE as u64 / 4;

/// A simulated device: its memory, and a way to run kernels on it.
#[derive(Default)]
pub struct Simulator {
    machine: Box<Machine>,
}

impl Simulator {
    /// A device that has as much shared memory as `limits` says. The caller holds its launches to the rest of them.
    pub fn new(limits: Limits) -> Self {
        let mut simulator = Self::default();
        simulator.machine.limits = limits;
        simulator
    }

    /// With a seed, blocks, warps and atomics run in a shuffled order from now on, which is the same for the same seed.
    pub fn set_seed(&mut self, seed: Option<u64>) {
        self.machine.random = seed.map(fastrand::Rng::with_seed);
    }

    /// The device as a front end sees it, to load a module.
    pub fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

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
        self.machine.clock.streams.join_default();
        self.machine.memory.host_write(address, len)
    }

    /// `len` bytes for the host to read. It is `reader`'s fault if nothing has written some of them.
    ///
    /// # Panics
    /// If they do not lie in a live allocation.
    pub fn read(&mut self, address: u64, len: usize, reader: &'static Location<'static>) -> Result<&[u8], Fault> {
        self.machine.clock.streams.join_default();
        self.machine.memory.host_read(address, len, reader)
    }

    /// Runs `body` once for each thread of `launch`, and then what they launch, stopping at the first fault.
    pub fn launch(&mut self, launch: Launch, body: Rc<dyn Fn()>) -> Result<(), Fault> {
        let outcome = self.run(launch, &rust::Body::new(body));
        stack::trim();
        outcome
    }

    /// [`launch`](Self::launch), for any front end.
    pub fn run(&mut self, launch: Launch, kernel: &dyn Kernel) -> Result<(), Fault> {
        schedule::run(&mut self.machine, launch, kernel).inspect_err(|_| self.machine.clear_heap())?;
        self.check_leaks()
    }

    /// Puts the launches and copies that follow on `stream`. They still run at once, but race with those of other
    /// streams. Work on `None`, the default, follows all before it and precedes all after it.
    pub fn set_stream(&mut self, stream: Option<usize>) {
        self.machine.clock.streams.current = stream;
    }

    /// The point that `stream` has reached.
    pub fn record(&mut self, stream: usize) -> Event {
        self.machine.clock.streams.record(stream)
    }

    /// Makes later work on `stream` follow `event`. With `None` the host has waited, so all later work does.
    pub fn wait(&mut self, stream: Option<usize>, event: &Event) {
        self.machine.clock.streams.wait(stream, event);
    }

    /// Notes that the host has waited for all work so far.
    pub fn synchronize(&mut self) {
        self.machine.clock.streams.synchronize();
    }

    /// Checks a copy, before its [`read`](Self::read) or [`write`](Self::write), against the work of other streams.
    ///
    /// # Panics
    /// If the bytes do not lie in a live allocation.
    pub fn check_copy(
        &mut self,
        address: u64,
        len: usize,
        action: Action,
        caller: &'static Location<'static>,
    ) -> Result<(), Fault> {
        schedule::attempt(|| self.machine.copy(address, len, action, caller))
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
