//! Logical time, which decides whether one access is ordered before another.
//!
//! The clock ticks when a launch or a block starts and when a barrier opens. Blocks run one after another, so one
//! number says in which launch, in which block and between which barriers an access fell.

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

pub struct Clock {
    now: u32,
    launch: u32,
    block: u32,
    barrier: u32,
    warp_barriers: [u32; 32],
    /// When each block of this launch started.
    block_starts: Vec<u32>,
}

impl Default for Clock {
    fn default() -> Self {
        Self { now: LONG_AGO, launch: 0, block: 0, barrier: 0, warp_barriers: [0; 32], block_starts: Vec::new() }
    }
}

impl Clock {
    /// Whether so much time has passed that the next launch might run out of it.
    pub fn is_late(&self) -> bool {
        self.now > u32::MAX / 2
    }

    pub fn start_launch(&mut self) {
        self.launch = self.tick();
        self.block_starts.clear();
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
        earlier.time >= self.block
            && (earlier.time < self.barrier
                || earlier.thread == now.thread
                || earlier.warp() == now.warp() && earlier.time < self.warp_barriers[now.warp()])
    }

    /// The number, in running order, of the block that made an access of this launch.
    pub fn block_of(&self, stamp: Stamp) -> u64 {
        self.block_starts.partition_point(|&start| start <= stamp.time) as u64 - 1
    }
}
