//! Logical time, which decides whether one access is ordered before another.
//!
//! The clock ticks when a launch or a block starts and when a barrier opens. Blocks run one after another, so one
//! number says in which launch, in which block and between which barriers an access fell.
//!
//! A launch from the host includes the grids that its kernels launch. They run depth first, so a grid and all that
//! descend from it fill one span of time.

use std::ops::Range;

use crate::WARP;
use crate::site::Site;

/// The time of memory that nothing has touched.
pub const NEVER: u32 = 0;
/// A time before every launch: that of the host's writes.
pub const LONG_AGO: u32 = 1;

/// One access: when, by which thread of its block, and from where.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stamp {
    pub time: u32,
    pub thread: u16,
    pub site: Site,
}

impl Stamp {
    pub fn warp(self) -> usize {
        usize::from(self.thread) / WARP
    }
}

/// What one thread can rely on at one time: when its block started, and when it last met the others.
#[derive(Clone, Copy)]
struct Viewpoint {
    thread: u16,
    block: u32,
    barrier: u32,
    warp_barrier: u32,
}

impl Viewpoint {
    #[inline]
    fn sees(self, earlier: Stamp) -> bool {
        earlier.time >= self.block
            && (earlier.time < self.barrier
                || earlier.thread == self.thread
                || earlier.warp() == usize::from(self.thread) / WARP && earlier.time < self.warp_barrier)
    }
}

/// Where a kernel launched a grid.
#[derive(Clone, Copy)]
pub struct Origin {
    /// That of the new grid. A tail launch takes its parent's place.
    depth: usize,
    /// The launching thread and the time, unless it is a tail launch.
    parent: Option<(Viewpoint, u32)>,
}

/// What precedes the running grid, or one of its ancestors.
struct Ancestry {
    parent: Option<(Viewpoint, u32)>,
    /// The grids that ended before it: earlier children of the same block, and those that it is a tail launch of.
    ended: Range<u32>,
}

pub struct Clock {
    now: u32,
    launch: u32,
    grid: u32,
    /// From the host's grid down to the running one.
    ancestry: Vec<Ancestry>,
    block: u32,
    barrier: u32,
    warp_barriers: [u32; 32],
    /// When each block of this launch started.
    block_starts: Vec<u32>,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            now: LONG_AGO,
            launch: 0,
            grid: 0,
            ancestry: Vec::new(),
            block: 0,
            barrier: 0,
            warp_barriers: [0; 32],
            block_starts: Vec::new(),
        }
    }
}

impl Clock {
    /// Whether so much time has passed that the next launch might run out of it.
    pub fn is_late(&self) -> bool {
        self.now > u32::MAX / 2
    }

    pub fn start_launch(&mut self) {
        self.launch = self.tick();
        self.grid = self.launch;
        self.ancestry = vec![Ancestry { parent: None, ended: self.launch..self.launch }];
        self.block_starts.clear();
    }

    /// How many generations of children lie between the host's grid and the running one.
    pub fn depth(&self) -> usize {
        self.ancestry.len() - 1
    }

    /// Notes that `thread` launches a grid now.
    pub fn origin(&mut self, thread: u16, tail: bool) -> Origin {
        let parent = (!tail).then(|| (self.viewpoint(thread), self.tick()));
        Origin { depth: self.depth() + usize::from(!tail), parent }
    }

    /// Starts a grid that a kernel launched.
    pub fn start_grid(&mut self, Origin { depth, parent }: Origin) {
        self.grid = self.tick();
        self.ancestry.truncate(depth + 1);
        let block = |parent: Option<(Viewpoint, u32)>| parent.map(|(viewpoint, _)| viewpoint.block);
        match self.ancestry.get_mut(depth) {
            Some(before) if parent.is_none() || block(before.parent) == block(parent) => {
                *before = Ancestry { parent: parent.or(before.parent), ended: before.ended.start..self.grid };
            }
            _ => {
                self.ancestry.truncate(depth);
                self.ancestry.push(Ancestry { parent, ended: self.grid..self.grid });
            }
        }
    }

    /// Whether an access of this launch was made by another grid than the running one.
    #[inline]
    pub fn in_other_grid(&self, access: Stamp) -> bool {
        access.time < self.grid
    }

    /// The number that the next block will have.
    pub fn blocks_started(&self) -> u64 {
        self.block_starts.len() as u64
    }

    pub fn start_block(&mut self) {
        self.block = self.tick();
        self.barrier = self.block;
        self.block_starts.push(self.block);
    }

    pub fn open_barrier(&mut self) {
        self.barrier = self.tick();
    }

    pub fn open_warp_barrier(&mut self, warp: usize) {
        self.warp_barriers[warp] = self.tick();
    }

    fn tick(&mut self) -> u32 {
        self.now = self.now.checked_add(1).expect("a simulated launch has at most 2³¹ blocks and barriers");
        self.now
    }

    #[inline]
    pub fn stamp(&self, thread: u16, site: Site) -> Stamp {
        Stamp { time: self.now, thread, site }
    }

    /// When the running launch started.
    #[inline]
    pub fn launch_start(&self) -> u32 {
        self.launch
    }

    /// When the running block started.
    #[inline]
    pub fn block_start(&self) -> u32 {
        self.block
    }

    /// Whether `earlier`, an access of this launch, is certain to precede `now` on any device.
    #[inline]
    pub fn orders(&self, earlier: Stamp, now: Stamp) -> bool {
        self.viewpoint(now.thread).sees(earlier) || self.in_other_grid(earlier) && self.precedes_grid(earlier)
    }

    fn precedes_grid(&self, earlier: Stamp) -> bool {
        self.ancestry.iter().any(|Ancestry { parent, ended }| {
            ended.contains(&earlier.time)
                || parent.is_some_and(|(thread, time)| earlier.time < time && thread.sees(earlier))
        })
    }

    #[inline]
    fn viewpoint(&self, thread: u16) -> Viewpoint {
        let warp_barrier = self.warp_barriers[usize::from(thread) / WARP];
        Viewpoint { thread, block: self.block, barrier: self.barrier, warp_barrier }
    }

    /// The number, in running order, of the block that made an access of this launch.
    pub fn block_of(&self, stamp: Stamp) -> u64 {
        self.block_starts.partition_point(|&start| start <= stamp.time) as u64 - 1
    }
}
