//! Which grids of a launch have ended before the running one starts.
//!
//! Grids run depth first, so a grid and all that descend from it fill one span of time.

use std::ops::Range;

use crate::clock::{Stamp, covers};
use crate::vector::VectorClock;

/// The thread that launched a child, at that moment.
pub struct Launcher {
    pub block: u32,
    pub call: Stamp,
    pub known: VectorClock,
}

/// The running grid, or one of its ancestors. A tail launch takes its parent's place.
struct Generation {
    launcher: Option<Launcher>,
    /// The grids that it is a tail launch of, with their children. Without any, it is empty and starts with the grid.
    ended: Range<u32>,
    /// When each of its children so far started, and the block and the call that launched it.
    children: Vec<(u32, u32, Stamp)>,
}

#[derive(Default)]
pub struct Lineage(Vec<Generation>);

impl Lineage {
    pub fn new(now: u32) -> Self {
        Self(vec![Generation { launcher: None, ended: now..now, children: Vec::new() }])
    }

    pub fn depth(&self) -> usize {
        self.0.len() - 1
    }

    /// Starts a child of the grid at `depth`, or with no launcher its tail launch.
    pub fn start_grid(&mut self, now: u32, depth: usize, launcher: Option<Launcher>) {
        self.0.truncate(depth + 1);
        let parent = &mut self.0[depth];
        if let Some(Launcher { block, call, .. }) = launcher {
            parent.children.push((now, block, call));
            self.0.push(Generation { launcher, ended: now..now, children: Vec::new() });
        } else {
            parent.ended.end = now;
            parent.children.clear();
        }
    }

    /// The accesses that preceded the running grid's launch.
    pub fn inherited(&self) -> VectorClock {
        let launcher = self.0.last().and_then(|grid| grid.launcher.as_ref());
        launcher.map(|launcher| launcher.known.clone()).unwrap_or_default()
    }

    /// Whether the grid that ran at `time` is certain to have ended.
    pub fn has_ended(&self, time: u32) -> bool {
        // A block's children share a stream, which they join in the order of their launches, if these have one.
        let in_stream = |(parent, grid): (&Generation, &Generation)| {
            let started = &parent.children[..parent.children.partition_point(|&(start, ..)| start <= time)];
            time < grid.ended.start
                && started.last().zip(grid.launcher.as_ref()).is_some_and(|(&(_, block, call), launcher)| {
                    block == launcher.block && covers(&launcher.known, block, call)
                })
        };
        self.0.iter().any(|grid| grid.ended.contains(&time)) || self.0.iter().zip(&self.0[1..]).any(in_stream)
    }
}
