//! The state of the simulated device, and the checks on each access to its memory.

use std::any::TypeId;
use std::cell::RefCell;

use crate::address::Address;
use crate::clock::{Clock, LONG_AGO, Stamp};
use crate::fault::{Fault, FaultKind, Witness};
use crate::heap::Heap;
use crate::launch::{Launch, Limits, Reserve};
use crate::memory::{Memory, Space};
use crate::nested::Queue;
use crate::profile::{Operation, Profiler};
use crate::request::Part;
use crate::shadow::Hazard;
use crate::site::{Action, Place, Sites};

#[derive(Default)]
pub struct Machine {
    pub memory: Memory,
    pub heap: Heap,
    pub queue: Queue,
    pub reserve: Reserve,
    pub clock: Clock,
    pub profiler: Option<Profiler>,
    pub launch: Launch,
    /// The running block.
    pub block_idx: [u32; 3],
    /// The running thread's number in its block.
    pub thread: u16,
    /// Each thread's coordinates, which kernels ask for too often to divide each time.
    pub thread_indices: Vec<[u32; 3]>,
    /// The grids of this launch so far, each with the number of its first block: the parts of a split grid, which race
    /// with each other as its blocks do, and those that kernels launched.
    grids: Vec<(u64, Launch)>,
    sites: Sites,
    /// The launch's shared memory: each array by its identity (`None` if dynamic) and its size.
    shared: Vec<((Option<TypeId>, usize), u64)>,
    static_shared_bytes: usize,
}

thread_local! {
    static RUNNING: RefCell<Option<Box<Machine>>> = const { RefCell::new(None) };
}

/// Makes `machine` the one that kernels on this thread talk to while `work`, which must not unwind, runs.
pub fn lend<R>(machine: &mut Box<Machine>, work: impl FnOnce() -> R) -> R {
    RUNNING.set(Some(std::mem::take(machine)));
    let result = work();
    *machine = RUNNING.take().expect("the machine stays lent until the launch ends");
    result
}

/// Whether this thread is inside a simulated launch.
pub fn is_running() -> bool {
    RUNNING.try_with(|running| running.try_borrow().map_or(true, |machine| machine.is_some())).unwrap_or(false)
}

#[inline]
pub fn with<R>(work: impl FnOnce(&mut Machine) -> R) -> R {
    RUNNING.with_borrow_mut(|machine| work(machine.as_mut().expect("device functions are called only from kernels")))
}

/// Ends the launch with `fault`, by unwinding to the scheduler.
pub fn stop(fault: Fault) -> ! {
    std::panic::resume_unwind(Box::new(fault))
}

impl Machine {
    pub fn start_launch(&mut self, launch: Launch) {
        if !launch.continues() {
            if self.clock.is_late() {
                self.memory.forget_times();
                self.clock = Clock::default();
            }
            self.clock.start_launch();
            self.grids.clear();
        }
        self.queue = Queue::default();
    }

    pub fn start_grid(&mut self, launch: Launch) {
        if launch.block != self.launch.block {
            self.thread_indices = (0..launch.threads()).map(|thread| launch.thread_idx(thread as u16)).collect();
        }
        self.grids.push((self.clock.blocks_started(), launch));
        self.launch = launch;
    }

    pub fn end_grid(&mut self) {
        for (_, address) in self.shared.drain(..) {
            self.memory.free(address);
        }
        self.static_shared_bytes = 0;
        // A fault leaves requests open, which must not count for the next kernel.
        self.close_requests();
        if let Some(profiler) = &mut self.profiler {
            profiler.end_launch(self.launch.kernel);
        }
    }

    /// Tells the profiler that the lanes of the running warp have all waited or ended.
    pub fn close_requests(&mut self) {
        if let Some(profiler) = &mut self.profiler {
            profiler.close_requests();
        }
    }

    /// The address of the static array that `declared` makes, or with `None` of the dynamic shared memory.
    pub fn shared(&mut self, declared: Option<(TypeId, Place)>, bytes: usize) -> u64 {
        let key = (declared.map(|(identity, _)| identity), bytes);
        if let Some(&(_, address)) = self.shared.iter().find(|(known, _)| *known == key) {
            return address;
        }
        if let Some((_, place)) = declared {
            // On a GPU each array starts at a multiple of 16 bytes.
            self.static_shared_bytes += bytes.next_multiple_of(16);
            let total = self.static_shared_bytes + self.launch.shared_bytes as usize;
            if let Some(what) = Limits::default().shared_refusal(total) {
                self.fail(FaultKind::BadLaunch, what, place, &format!("declares {bytes} of them"));
            }
        }
        let address = self.memory.allocate(bytes, Space::Shared).expect("the host has room for shared memory");
        self.shared.push((key, address));
        address
    }

    /// Checks an access by the running thread, and returns the bytes that it touches.
    #[inline]
    pub fn access(&mut self, bits: u64, len: usize, align: usize, action: Action, place: Place) -> &mut [u8] {
        let address = Address::unpack(bits);
        let range = address.offset..address.offset + len;
        let now = self.stamp(place, action);
        let Some(allocation) = self.memory.find(address) else {
            self.stop_if_freed(bits, FaultKind::UseAfterFree, self.witness_of(now));
            self.refuse(FaultKind::OutOfBounds, "the address is null, freed or wild".into(), now)
        };
        let (space, size) = (allocation.space, allocation.bytes.len());
        let born = if space == Space::Shared { self.clock.block_start() } else { LONG_AGO };
        let spot = || format!("{len} bytes at offset {} of {size} bytes of {} memory", address.offset, space.name());
        if range.end > size {
            self.refuse(FaultKind::OutOfBounds, spot(), now);
        }
        if address.offset & (align - 1) != 0 {
            self.refuse(FaultKind::Misaligned, format!("{}, not at a multiple of {align}", spot()), now);
        }
        match allocation.shadow.access(range.clone(), now, born, &self.clock) {
            Ok(()) => {}
            Err(Hazard::Uninitialised) => self.refuse(FaultKind::Uninitialised, spot(), now),
            Err(Hazard::Race(earlier)) => {
                let witnesses = vec![self.witness_of(earlier), self.witness_of(now)];
                let kind = if self.clock.in_other_grid(earlier) { FaultKind::NestedRace } else { FaultKind::Race };
                stop(Fault::new(kind, Some(self.launch.kernel), spot(), witnesses))
            }
        }
        self.count(place, Operation::access(space, action), Part::new(bits, len, align));
        &mut self.memory.find(address).expect("it was found above").bytes[range]
    }

    /// An access by the running thread, now.
    #[inline]
    pub fn stamp(&mut self, place: Place, action: Action) -> Stamp {
        self.clock.stamp(self.thread, self.sites.site(place, action))
    }

    /// Tells the profiler that the running thread sits out an access which others of its warp may make.
    pub fn skip(&mut self, bits: u64, action: Action, place: Place) {
        if self.profiler.is_some()
            && let Some(space) = self.memory.find(Address::unpack(bits)).map(|allocation| allocation.space)
        {
            self.count(place, Operation::access(space, action), Part::IDLE);
        }
    }

    #[inline]
    pub fn count(&mut self, place: Place, operation: Operation, part: Part) {
        if let Some(profiler) = &mut self.profiler {
            profiler.record(self.sites.number(place), place, operation, self.thread, part);
        }
    }

    /// Stops the launch at something that the running thread does at `place`.
    #[cold]
    pub fn fail(&self, kind: FaultKind, what: String, place: Place, deed: &str) -> ! {
        stop(Fault::new(kind, Some(self.launch.kernel), what, vec![self.witness(place, deed)]))
    }

    /// Something that the running thread does at `place`.
    pub fn witness(&self, place: Place, deed: &str) -> Witness {
        Witness::new(place, format!("{} {deed}", self.running_thread()))
    }

    #[cold]
    fn refuse(&self, kind: FaultKind, what: String, access: Stamp) -> ! {
        stop(Fault::new(kind, Some(self.launch.kernel), what, vec![self.witness_of(access)]))
    }

    pub fn witness_of(&self, access: Stamp) -> Witness {
        let block = self.clock.block_of(access);
        let (first, grid) = self.grids[self.grids.partition_point(|&(first, _)| first <= block) - 1];
        let mut thread = grid.name_thread(access.thread, grid.block_idx(block - first));
        if self.clock.in_other_grid(access) {
            thread += &format!(" in {}", grid.kernel);
        }
        Witness::new(self.sites.place(access.site), format!("{thread} {} it", access.site.action().verb()))
    }

    pub fn running_thread(&self) -> String {
        self.launch.name_thread(self.thread, self.block_idx)
    }
}
