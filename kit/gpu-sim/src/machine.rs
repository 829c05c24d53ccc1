//! The state of the simulated device, and the checks on each access to its memory.

use std::collections::BTreeMap;
use std::panic::Location;

use crate::address::{Address, MAX_BYTES};
use crate::atomic::Released;
use crate::clock::{BlockClock, Clock, Stamp};
use crate::fault::{Fault, FaultKind, Witness};
use crate::front::WARP;
use crate::heap::Heap;
use crate::launch::{Launch, Limits, Reserve};
use crate::memory::{Memory, Space};
use crate::nested::Queue;
use crate::profile::{Operation, Profiler};
use crate::progress::{Poll, Progress};
use crate::request::Part;
use crate::shadow::Hazard;
use crate::shared::{SharedArrays, SharedPool};
use crate::site::{Action, Place, Sites, Source};

/// The simulated device, as a kernel's threads see it. A call that finds a fault does not return.
#[derive(Default)]
pub struct Machine {
    pub(crate) memory: Memory,
    pub(crate) heap: Heap,
    pub(crate) queue: Queue,
    pub(crate) limits: Limits,
    pub(crate) reserve: Reserve,
    pub(crate) clock: Clock,
    /// By address, for the running launch.
    pub(crate) released: BTreeMap<u64, Released>,
    pub(crate) has_atomics: bool,
    pub(crate) progress: Progress,
    pub(crate) random: Option<fastrand::Rng>,
    pub(crate) profiler: Option<Profiler>,
    pub(crate) sites: Sites,
    pub(crate) shared_pool: SharedPool,
    pub(crate) block: RunningBlock,
    /// The running thread's number in its block.
    pub(crate) thread: usize,
    launch: Launch,
    /// Each thread's coordinates, which kernels ask for too often to divide each time.
    thread_indices: Vec<[u32; 3]>,
    /// When each grid started whose accesses can still race, or with `None` a copy of the host's.
    grids: Vec<(u32, Option<Launch>)>,
    /// The same as `constants`, by the number that a Rust kernel has for each and the size.
    pub(crate) constant_addresses: BTreeMap<(u64, usize), u64>,
    /// The name, size and address of each array in constant memory.
    constants: Vec<(String, usize, u64)>,
}

#[derive(Default)]
pub struct RunningBlock {
    idx: [u32; 3],
    pub shared: SharedArrays,
    pub polls: Vec<Poll>,
}

/// A block between its turns.
pub struct Suspended(RunningBlock, BlockClock);

/// Ends the launch with `fault`, by unwinding to the scheduler.
pub fn stop(fault: Fault) -> ! {
    std::panic::resume_unwind(Box::new(fault))
}

/// The scheduler's side.
impl Machine {
    /// Starts a launch or a copy, unless it `continues` a grid that was split.
    pub(crate) fn start_launch(&mut self, continues: bool) {
        if !continues {
            if self.clock.is_late() {
                self.memory.forget_times();
                self.clock.restart();
            }
            if self.clock.start_launch() {
                self.grids.clear();
            }
            self.released.clear();
            self.has_atomics = false;
        }
        self.queue = Queue::default();
    }

    pub(crate) fn start_grid(&mut self, launch: Launch) {
        if launch.block != self.launch.block {
            self.thread_indices = (0..launch.threads()).map(|thread| launch.thread_idx(thread)).collect();
        }
        self.grids.push((self.clock.now(), Some(launch)));
        self.launch = launch;
    }

    pub(crate) fn end_grid(&mut self) {
        self.free_shared();
        // A fault leaves requests open, which must not count for the next kernel.
        self.close_requests();
        if let Some(profiler) = &mut self.profiler {
            profiler.end_launch(self.launch.kernel, &self.sites);
        }
    }

    pub(crate) fn start_block(&mut self, number: u64) {
        let born = self.clock.start_block(number);
        let shared = self.take_shared(born);
        (self.block, self.thread) = (RunningBlock { idx: self.launch.block_idx(number), shared, polls: Vec::new() }, 0);
        self.progress.advance();
    }

    pub(crate) fn suspend_block(&mut self) -> Suspended {
        Suspended(std::mem::take(&mut self.block), self.clock.suspend_block())
    }

    pub(crate) fn resume_block(&mut self, Suspended(block, clock): Suspended) {
        self.block = block;
        self.clock.resume_block(clock);
    }

    pub(crate) fn end_block(&mut self) {
        self.shared_pool.give_back(std::mem::take(&mut self.block.shared));
    }

    /// Tells the profiler that the lanes of the running warp have all paused.
    pub(crate) fn close_requests(&mut self) {
        if let Some(profiler) = &mut self.profiler {
            profiler.close_requests();
        }
    }

    /// Checks and records a copy that the host puts on the current stream.
    pub(crate) fn copy(&mut self, bits: u64, len: usize, action: Action, caller: &'static Location<'static>) {
        self.start_launch(false);
        if self.clock.streams.current.is_none() {
            return;
        }
        self.grids.push((self.clock.now(), None));
        self.clock.start_block(0);
        let (address, now) = (Address::unpack(bits), self.clock.stamp(0, self.sites.locate(caller), action));
        let allocation = self.memory.find(address).expect("the host copies only to and from live buffers");
        let range = address.offset..address.offset + len;
        if let Err(Hazard::Race(earlier)) = allocation.shadow.access(range, action, now, &self.clock) {
            stop(Fault { kernel: None, ..self.race(earlier, now, bits, len) });
        }
    }
}

/// The front end's side.
impl Machine {
    /// The number of a line of a kernel. Ask once for each instruction, and keep the answer.
    pub fn place(&mut self, source: Source) -> Place {
        self.sites.place(source, 0)
    }

    /// Says which thread of the block makes the calls that follow.
    #[inline]
    pub fn select(&mut self, thread: usize) {
        self.thread = thread;
    }

    /// The running grid.
    #[inline]
    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    /// The running block's coordinates, in the whole of a grid that was split.
    #[inline]
    pub fn block_idx(&self) -> [u32; 3] {
        self.block.idx
    }

    /// The coordinates of a block's thread with this number.
    #[inline]
    pub fn thread_idx(&self, thread: usize) -> [u32; 3] {
        self.thread_indices[thread]
    }

    /// Whether accesses are being counted.
    #[inline]
    pub fn is_profiling(&self) -> bool {
        self.profiler.is_some()
    }

    /// The address of new, uninitialised memory, or `None` if there is no room.
    pub fn allocate(&mut self, bytes: usize, space: Space) -> Option<u64> {
        self.memory.allocate(bytes, space)
    }

    /// `len` bytes of a live allocation to fill, as the host would. They count as initialised from now on.
    pub fn write(&mut self, address: u64, len: usize) -> &mut [u8] {
        self.memory.host_write(address, len)
    }

    /// The address of the array in constant memory that has this name and size. It starts as zeros.
    pub fn constant(&mut self, name: &str, bytes: usize) -> u64 {
        let known = self.constants.iter().find(|constant| constant.1 == bytes && constant.0 == name);
        known.map(|constant| constant.2).unwrap_or_else(|| {
            let address = self.memory.allocate(bytes, Space::Constant).expect("the host has room for constant memory");
            self.memory.host_write(address, bytes);
            self.constants.push((name.to_owned(), bytes, address));
            address
        })
    }

    /// Where `address` points, if into a live allocation.
    pub fn space(&mut self, address: u64) -> Option<Space> {
        self.memory.find(Address::unpack(address)).map(|allocation| allocation.space)
    }

    /// The `len` bytes at `address`, which must be a multiple of `align`.
    pub fn load(&mut self, address: u64, len: usize, align: usize, place: Place) -> &[u8] {
        self.access(address, len, align, Action::Read, place)
    }

    /// The `len` bytes at `address`, which must be a multiple of `align`, to overwrite.
    pub fn store(&mut self, address: u64, len: usize, align: usize, place: Place) -> &mut [u8] {
        self.access(address, len, align, Action::Write, place)
    }

    /// Checks an access by the running thread, and returns the bytes that it touches.
    #[inline(always)]
    pub(crate) fn access(&mut self, bits: u64, len: usize, align: usize, action: Action, place: Place) -> &mut [u8] {
        let address = Address::unpack(bits);
        let range = address.offset..address.offset + len;
        let now = self.clock.stamp(self.thread, place, action);
        let Some(allocation) = self.memory.find(address) else {
            self.stop_if_freed(bits, FaultKind::UseAfterFree, self.witness_of(now));
            self.refuse(FaultKind::OutOfBounds, bits, len, "", now)
        };
        let space = allocation.space;
        if range.end > allocation.bytes.len() {
            self.refuse(FaultKind::OutOfBounds, bits, len, "", now);
        }
        if address.offset & (align - 1) != 0 {
            self.refuse(FaultKind::Misaligned, bits, len, &format!(", not at a multiple of {align}"), now);
        }
        if space == Space::Constant && action.writes() {
            self.refuse(FaultKind::OutOfBounds, bits, len, ", which only the host can write", now);
        }
        match allocation.shadow.access(range.clone(), action, now, &self.clock) {
            Ok(()) => {}
            Err(Hazard::Uninitialised) => self.refuse(FaultKind::Uninitialised, bits, len, "", now),
            Err(Hazard::Race(earlier)) => stop(self.race(earlier, now, bits, len)),
        }
        self.progress.note_access(bits);
        self.count(place, Operation::access(space, action), Part::new(bits, len, align));
        &mut self.memory.find(address).expect("it was found above").bytes[range]
    }

    /// Tells the profiler of an access to the running thread's local memory, which the front end holds.
    pub fn count_local(&mut self, offset: u64, len: usize, action: Action, place: Place) {
        let operation = if action.writes() { Operation::LocalStore } else { Operation::LocalLoad };
        self.count(place, operation, Part::local(offset, len, self.thread % WARP));
    }

    /// Tells the profiler that the running thread sits out an access which others of its warp may make.
    pub(crate) fn skip(&mut self, bits: u64, action: Action, place: Place) {
        if self.is_profiling()
            && let Some(space) = self.space(bits)
        {
            self.count(place, Operation::access(space, action), Part::IDLE);
        }
    }

    #[inline(always)]
    pub(crate) fn count(&mut self, place: Place, operation: Operation, part: Part) {
        if let Some(profiler) = &mut self.profiler {
            profiler.record(place, operation, self.thread % WARP, part);
        }
    }

    /// Stops the launch at something that the running thread does at `place`.
    #[cold]
    pub fn fail(&self, kind: FaultKind, what: String, place: Place, deed: &str) -> ! {
        stop(Fault::new(kind, Some(self.launch.kernel), what, vec![self.witness(place, deed)]))
    }
}

/// Reports.
impl Machine {
    /// Something that the running thread does at `place`.
    pub(crate) fn witness(&self, place: Place, deed: &str) -> Witness {
        Witness::new(self.sites.source(place), format!("{} {deed}", self.running_thread()))
    }

    pub(crate) fn witness_of(&self, access: Stamp) -> Witness {
        let turn = self.clock.turn_of(access);
        let who = match self.grids[self.grids.partition_point(|&(start, _)| start < turn.block) - 1].1 {
            None => "a copy of the host's".into(),
            Some(grid) => {
                let thread = grid.name_thread(access.thread(), grid.block_idx(turn.number));
                if self.clock.in_other_grid(access) { format!("{thread} in {}", grid.kernel) } else { thread }
            }
        };
        Witness::new(self.sites.source(access.place()), format!("{who} {} it", access.action().verb()))
    }

    pub(crate) fn running_thread(&self) -> String {
        self.launch.name_thread(self.thread, self.block.idx)
    }

    #[cold]
    fn refuse(&mut self, kind: FaultKind, bits: u64, len: usize, remark: &str, access: Stamp) -> ! {
        stop(Fault::new(kind, Some(self.launch.kernel), self.spot(bits, len) + remark, vec![self.witness_of(access)]))
    }

    #[cold]
    fn race(&mut self, earlier: Stamp, now: Stamp, bits: u64, len: usize) -> Fault {
        let kind = match (self.clock.in_other_launch(earlier), self.clock.in_other_grid(earlier)) {
            (true, _) => FaultKind::StreamRace,
            (false, true) => FaultKind::NestedRace,
            (false, false) => FaultKind::Race,
        };
        let witnesses = vec![self.witness_of(earlier), self.witness_of(now)];
        let plain = [earlier, now].iter().all(|access| matches!(access.action(), Action::Read | Action::Write));
        let may_lack_fence = kind == FaultKind::Race && plain && self.has_atomics;
        Fault { may_lack_fence, ..Fault::new(kind, Some(self.launch.kernel), self.spot(bits, len), witnesses) }
    }

    fn spot(&mut self, bits: u64, len: usize) -> String {
        let address = Address::unpack(bits);
        // A negative index leads to just below an allocation's first address.
        let above = Address::unpack((bits | MAX_BYTES as u64).wrapping_add(1));
        let (address, offset) = match self.memory.find(address) {
            None if address.offset > MAX_BYTES / 2 => (above, address.offset as i64 - MAX_BYTES as i64 - 1),
            _ => (address, address.offset as i64),
        };
        self.memory.find(address).map_or("the address is null, freed or wild".into(), |allocation| {
            let (size, space) = (allocation.bytes.len(), allocation.space.name());
            format!("{len} bytes at offset {offset} of {size} bytes of {space} memory")
        })
    }
}
