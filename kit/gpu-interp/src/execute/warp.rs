//! The state of a warp: registers, calls and local memory.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;

use crate::{Row, WARP};

/// Where some lanes are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub function: usize,
    pub instruction: usize,
    /// The calls that they are inside.
    pub depth: usize,
    /// The first row of their call's registers. Lanes in different calls may share rows, as each has its own column.
    pub base: usize,
}

/// Lanes that run together.
#[derive(Clone, Copy)]
pub struct Group {
    pub at: Position,
    pub lanes: u32,
    pub rank: u32,
}

/// One call that a lane is inside.
pub struct Frame {
    /// Where it goes on, once it has paused or made a call.
    pub at: Position,
    /// Where its two areas start in the lane's local memory, and where the second ends.
    pub bounds: [usize; 3],
}

#[derive(Default)]
pub struct Thread {
    pub frames: Vec<Frame>,
    pub local: Vec<u8>,
    /// What `cudaGetLastError` gives.
    pub last_error: u32,
}

#[derive(Default)]
pub struct Warp {
    pub registers: Vec<Row>,
    pub threads: [Thread; WARP],
    /// The groups that wait for their turn, the next one last.
    pub groups: Vec<Group>,
    pub started: u32,
    pub exited: u32,
    /// The lanes that wait for the answer to the instruction before their position.
    pub meeting: u32,
    /// The most local memory that any of its lanes has had.
    pub local_bytes: usize,
}

impl Warp {
    /// Adds lanes to the groups that wait. Deeper calls run first, so that they return to their callers' group.
    #[inline]
    pub fn queue(&mut self, mut group: Group) {
        if let Some(index) = self.groups.iter().rposition(|other| other.at == group.at) {
            group.lanes |= self.groups.remove(index).lanes;
        }
        let priority = |group: &Group| (group.at.depth, Reverse(group.rank));
        let index = self.groups.iter().rposition(|other| priority(other) <= priority(&group));
        self.groups.insert(index.map_or(0, |index| index + 1), group);
    }

    fn bytes(&self) -> usize {
        size_of_val(self.registers.as_slice()) + WARP * self.local_bytes
    }
}

/// Warps to use again, since fresh memory for a large kernel's registers costs as much as running it.
#[derive(Default)]
pub struct Pool {
    #[allow(clippy::vec_box)] // They move in and out.
    idle: RefCell<Vec<Box<Warp>>>,
    /// The memory of all warps, idle or not.
    bytes: Cell<usize>,
}

impl Pool {
    pub(super) fn take(&self) -> Box<Warp> {
        let mut warp = self.idle.borrow_mut().pop().unwrap_or_default();
        (warp.started, warp.exited, warp.meeting) = (0, 0, 0);
        warp
    }

    pub(super) fn give_back(&self, warps: impl IntoIterator<Item = Box<Warp>>) {
        self.idle.borrow_mut().extend(warps);
    }

    /// Makes room in `warp` for so many registers and bytes of local memory, unless that would pass `limit`.
    pub(super) fn grow(&self, warp: &mut Warp, registers: usize, local_bytes: usize, limit: usize) -> bool {
        let (registers, local_bytes) = (registers.max(warp.registers.len()), local_bytes.max(warp.local_bytes));
        let more = registers * size_of::<Row>() + WARP * local_bytes - warp.bytes();
        if self.bytes.get() + more > limit {
            self.bytes.update(|bytes| bytes - self.idle.take().iter().map(|warp| warp.bytes()).sum::<usize>());
        }
        let fits = self.bytes.get() + more <= limit;
        if fits {
            self.bytes.update(|bytes| bytes + more);
            warp.registers.resize(registers, [0; WARP]);
            warp.local_bytes = local_bytes;
        }
        fits
    }
}
