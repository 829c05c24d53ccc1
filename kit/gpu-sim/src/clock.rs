//! Logical time, which decides whether one access is ordered before another.
//!
//! The clock ticks when a launch or a block starts, when blocks change places, at a barrier and at a fence. So one
//! number says in which launch, in which block and between which barriers an access fell, and that settles most
//! questions. What a thread learns by a fence, or by meeting only part of its warp, is kept in vector clocks.

use crate::fault::{Fault, FaultKind};
use crate::front::{WARP, lanes_in};
use crate::lineage::{Launcher, Lineage};
use crate::machine::stop;
use crate::site::{Action, Place};
use crate::stream::Streams;
use crate::vector::VectorClock;

/// The time of memory that nothing has touched.
pub const NEVER: u32 = 0;
/// A time before every launch: that of the host's writes.
pub const LONG_AGO: u32 = 1;

/// The most times in a launch that a block starts, or takes over from another. The clock keeps 16 bytes of each.
pub const MAX_TURNS: usize = 1 << 25;

/// The most threads in a block.
const THREADS: usize = 1 << 10;

/// One access: when, by which thread of its block, and from where.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stamp {
    pub time: u32,
    /// From the lowest bit: 10 of the thread, 3 of the action, 19 of the place.
    packed: u32,
}

impl Stamp {
    /// A write that can race with nothing.
    pub fn settled(time: u32) -> Self {
        Self { time, packed: 0 }
    }

    #[inline]
    pub fn thread(self) -> usize {
        self.packed as usize % THREADS
    }

    #[inline]
    pub fn action(self) -> Action {
        match self.packed >> 10 & 7 {
            0 => Action::Read,
            1 => Action::Write,
            2 => Action::Atomic,
            3 => Action::AtomicRead,
            _ => Action::AtomicWrite,
        }
    }

    pub fn place(self) -> Place {
        Place(self.packed >> 13)
    }
}

/// The threads for which a fence orders accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those of the same block.
    Block,
    /// All.
    Device,
}

/// The smallest group that holds the makers of two accesses, unless these are ordered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    Ordered,
    Warp,
    Block,
    Launch,
    Device,
}

/// A vector clock for each [`Scope`].
pub type Scoped = [VectorClock; 2];

/// What a thread has learnt, or its whole block by the last barrier.
#[derive(Clone, Default)]
struct Knowledge {
    /// The accesses that precede its own.
    acquired: VectorClock,
    /// What preceded its last fence. Its atomic writes publish that.
    released: Scoped,
    /// What the writes that its atomics have read had published. Its next fence acquires that.
    observed: Scoped,
}

impl Knowledge {
    fn join(&mut self, other: &Self) {
        self.acquired.join(&other.acquired);
        for scope in 0..2 {
            self.released[scope].join(&other.released[scope]);
            self.observed[scope].join(&other.observed[scope]);
        }
    }
}

/// The parties of a vector clock are the threads, the warps and the whole of each block.
fn parties(block: u32, thread: usize) -> [u64; 3] {
    [thread, THREADS + thread / WARP, 2 * THREADS].map(|member| u64::from(block) << 12 | member as u64)
}

/// Whether `clock` has an access that was made by `block`.
pub fn covers(clock: &VectorClock, block: u32, access: Stamp) -> bool {
    parties(block, access.thread()).into_iter().any(|party| access.time < clock.time_of(party))
}

/// The times of one live block.
#[derive(Default)]
pub struct BlockClock {
    /// When it started, which is also how it is known.
    start: u32,
    /// Its number in its grid.
    number: u64,
    /// Since when it has run with no other block between.
    resumed: u32,
    barrier: u32,
    warp_barriers: [u32; THREADS / WARP],
    common: Knowledge,
    /// Only as many as have learnt something since the last barrier.
    threads: Vec<Knowledge>,
}

/// A stretch of time in which one block ran.
#[derive(Clone, Copy)]
pub struct Turn {
    start: u32,
    pub block: u32,
    pub number: u64,
}

pub struct Clock {
    now: u32,
    /// No access before this can race with the running launch.
    horizon: u32,
    launch: u32,
    grid: u32,
    /// Whether anything but a barrier could order two accesses since the horizon.
    intricate: bool,
    block: BlockClock,
    turns: Vec<Turn>,
    lineage: Lineage,
    pub streams: Streams,
}

impl Default for Clock {
    fn default() -> Self {
        let (block, turns, lineage, streams) = Default::default();
        Self { now: LONG_AGO, horizon: 0, launch: 0, grid: 0, intricate: false, block, turns, lineage, streams }
    }
}

impl Clock {
    /// Whether so much time has passed that the next launch might run out of it.
    pub fn is_late(&self) -> bool {
        self.now > u32::MAX / 2
    }

    pub fn restart(&mut self) {
        self.now = LONG_AGO;
        self.streams.synchronize();
    }

    /// Starts a launch or a copy of the host's. Returns whether all earlier work is over, and so forgotten.
    pub fn start_launch(&mut self) -> bool {
        self.launch = self.tick();
        self.grid = self.launch;
        self.lineage = Lineage::new(self.launch);
        let afresh = self.streams.is_idle();
        if afresh {
            self.turns.clear();
        }
        self.horizon = self.streams.start_work(self.launch);
        self.intricate = self.horizon < self.launch;
        afresh
    }

    /// How many generations of children lie between the host's grid and the running one.
    pub fn depth(&self) -> usize {
        self.lineage.depth()
    }

    /// Notes that `thread` launches a child now.
    pub fn launcher(&mut self, thread: usize) -> Launcher {
        let call = self.stamp(thread, Place::default(), Action::Write);
        Launcher { block: self.block.start, call, known: self.snapshot(thread) }
    }

    /// Starts a grid that a kernel at `depth` launched. A tail launch has no launcher.
    pub fn start_grid(&mut self, depth: usize, launcher: Option<Launcher>) {
        self.grid = self.tick();
        self.intricate = true;
        self.lineage.start_grid(self.grid, depth, launcher);
    }

    /// Starts block `number` of the running grid. All its accesses are later than the time that this returns.
    pub fn start_block(&mut self, number: u64) -> u32 {
        let start = self.tick();
        let common = Knowledge { acquired: self.lineage.inherited(), ..Knowledge::default() };
        self.resume_block(BlockClock { start, number, common, ..BlockClock::default() });
        start
    }

    pub fn suspend_block(&mut self) -> BlockClock {
        std::mem::take(&mut self.block)
    }

    pub fn resume_block(&mut self, mut block: BlockClock) {
        if self.turns.last().is_none_or(|turn| turn.block != block.start) {
            if self.turns.len() == MAX_TURNS {
                let what = format!("in a simulated launch, blocks start or take turns at most {MAX_TURNS} times");
                stop(Fault::new(FaultKind::Limit, None, what, Vec::new()));
            }
            block.resumed = self.tick();
            self.turns.push(Turn { start: block.resumed, block: block.start, number: block.number });
        }
        self.block = block;
    }

    pub fn open_barrier(&mut self) {
        self.block.barrier = self.tick();
        // Fences are in one order, so one on the far side of a barrier serves as well as the thread's own.
        let BlockClock { common, threads, .. } = &mut self.block;
        threads.drain(..).for_each(|thread| common.join(&thread));
    }

    /// Orders the accesses of `members` of `warp`, which are `all` that are left of it, or not.
    pub fn open_warp_barrier(&mut self, warp: usize, members: u32, all: bool) {
        let (now, mut pooled) = (self.tick(), Knowledge::default());
        let members = || lanes_in(members).map(|lane| warp * WARP + lane);
        if all {
            self.block.warp_barriers[warp] = now;
        } else {
            members().for_each(|thread| pooled.acquired.raise(parties(self.block.start, thread)[0], now));
        }
        if !all || self.block.threads.len() > warp * WARP {
            members().for_each(|thread| pooled.join(self.knowledge(thread)));
            members().for_each(|thread| self.knowledge(thread).clone_from(&pooled));
        }
    }

    /// Acquires what the thread's atomics have observed, and readies what precedes for them to publish.
    pub fn fence(&mut self, thread: usize, scope: Scope) {
        let mut observed = self.block.common.observed.clone();
        observed.iter_mut().zip(&self.knowledge(thread).observed).for_each(|(all, own)| all.join(own));
        self.observe(thread, &observed, Some(scope));
        let snapshot = self.snapshot(thread);
        self.knowledge(thread).released[..=scope as usize].fill(snapshot);
    }

    /// Notes that an atomic read finds `published`, which it may `acquire` at once.
    pub fn observe(&mut self, thread: usize, published: &Scoped, acquire: Option<Scope>) {
        let Knowledge { acquired, observed, .. } = self.knowledge(thread);
        observed.iter_mut().zip(published).for_each(|(observed, published)| observed.join(published));
        if let Some(scope) = acquire {
            published[..=scope as usize].iter().for_each(|published| acquired.join(published));
        }
    }

    /// What an atomic write publishes: what preceded the last fence, or with `release` the write itself.
    pub fn publish(&mut self, thread: usize, release: Option<Scope>) -> Scoped {
        let mut published = self.block.common.released.clone();
        if let Some(own) = self.block.threads.get(thread) {
            published.iter_mut().zip(&own.released).for_each(|(all, own)| all.join(own));
        }
        if let Some(scope) = release {
            published[..=scope as usize].fill(self.snapshot(thread));
        }
        published
    }

    /// All that precedes the thread's next access.
    fn snapshot(&mut self, thread: usize) -> VectorClock {
        let (now, mut known) = (self.tick(), self.knowledge(thread).acquired.clone());
        let BlockClock { start, barrier, ref warp_barriers, ref common, .. } = self.block;
        known.join(&common.acquired);
        let times = [now, warp_barriers[thread / WARP], barrier];
        for (party, time) in parties(start, thread).into_iter().zip(times) {
            if time > known.time_of(party) {
                known.raise(party, time);
            }
        }
        known
    }

    fn knowledge(&mut self, thread: usize) -> &mut Knowledge {
        self.intricate = true;
        if thread >= self.block.threads.len() {
            self.block.threads.resize_with(thread + 1, Knowledge::default);
        }
        &mut self.block.threads[thread]
    }

    fn tick(&mut self) -> u32 {
        self.now = self.now.checked_add(1).unwrap_or_else(|| {
            let what = "a simulated launch has at most 2³¹ blocks, barriers and fences".into();
            stop(Fault::new(FaultKind::Limit, None, what, Vec::new()))
        });
        self.now
    }

    #[inline]
    pub fn stamp(&self, thread: usize, place: Place, action: Action) -> Stamp {
        Stamp { time: self.now, packed: place.0 << 13 | (action as u32) << 10 | thread as u32 }
    }

    pub fn now(&self) -> u32 {
        self.now
    }

    #[inline]
    pub fn horizon(&self) -> u32 {
        self.horizon
    }

    /// How the running block is known.
    pub fn block(&self) -> u32 {
        self.block.start
    }

    /// Whether a fence or the like has been seen in this launch.
    #[inline]
    pub fn is_intricate(&self) -> bool {
        self.intricate
    }

    pub fn in_other_launch(&self, access: Stamp) -> bool {
        access.time < self.launch
    }

    pub fn in_other_grid(&self, access: Stamp) -> bool {
        access.time < self.grid
    }

    /// Whether `earlier`, an access since the horizon, is certain to precede what `thread` does now, on any device.
    #[inline]
    pub fn distance(&self, earlier: Stamp, thread: usize) -> Distance {
        let (block, time) = (&self.block, earlier.time);
        let distance = if time < block.resumed && (time < block.start || self.turn_of(earlier).block != block.start) {
            if time < self.launch { Distance::Device } else { Distance::Launch }
        } else if time < block.barrier || earlier.thread() == thread {
            return Distance::Ordered;
        } else if earlier.thread() / WARP != thread / WARP {
            Distance::Block
        } else if time < block.warp_barriers[thread % THREADS / WARP] {
            return Distance::Ordered;
        } else {
            Distance::Warp
        };
        if self.intricate && self.has_learnt(earlier, thread) { Distance::Ordered } else { distance }
    }

    #[inline(never)]
    fn has_learnt(&self, earlier: Stamp, thread: usize) -> bool {
        if self.in_other_launch(earlier) {
            return self.streams.precedes(earlier.time);
        }
        let knowledge = self.block.threads.get(thread).into_iter().chain([&self.block.common]);
        let mut clocks = knowledge.map(|knowledge| &knowledge.acquired).filter(|clock| !clock.is_empty());
        clocks.any(|clock| covers(clock, self.turn_of(earlier).block, earlier))
            || self.in_other_grid(earlier) && self.lineage.has_ended(earlier.time)
    }

    /// The turn in which an access since the horizon was made.
    #[inline(never)]
    pub fn turn_of(&self, access: Stamp) -> Turn {
        self.turns[self.turns.partition_point(|turn| turn.start <= access.time) - 1]
    }
}
