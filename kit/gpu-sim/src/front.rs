//! What stands between the checker and a *front end*, which executes a kernel's threads.
//!
//! A front end runs lanes when the scheduler says so, and asks the [`Machine`] for every access. All rules about
//! memory, barriers and warps lie on the checker's side. A fault unwinds through the front end to the scheduler.

pub use crate::atomic::Atomic;
pub use crate::clock::{MAX_TURNS, Scope};
pub use crate::machine::Machine;
pub use crate::memory::Space;
pub use crate::nested::{Child, Refusal};
pub use crate::site::{Action, Place, Source, intern};
pub use crate::vector::take_clock_visits;

/// Threads in a warp.
pub const WARP: usize = 32;

/// A kernel with its arguments.
pub trait Kernel {
    /// The threads of the block that `machine` is starting. Several blocks may be alive at once.
    fn start_block(&self, machine: &mut Machine) -> Box<dyn Threads>;
}

/// The threads of one block.
pub trait Threads {
    /// Runs the lanes of `warp` that have a bit in `ready`, in any order or together, and sets the pause of each.
    ///
    /// After an uninitialised read has unwound from here, other lanes are run once more to look for a late writer.
    fn run(&mut self, machine: &mut Machine, warp: usize, ready: u32, lanes: &mut [Lane]);
}

/// What the scheduler and a thread tell each other.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lane {
    /// Why the thread last stopped.
    pub pause: Pause,
    /// The result of that pause, once the thread is ready again.
    pub answer: Answer,
}

/// Why a thread stops running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pause {
    /// It has not run yet.
    #[default]
    Start,
    /// It has ended.
    Exit,
    /// It could go on, but lets others run.
    Yield(Place),
    /// It waits for its block. The answer counts the votes for yes, and the threads that came.
    Barrier {
        /// All threads must come to the same one.
        place: Place,
        /// Its vote.
        vote: bool,
    },
    /// It waits for lanes of its warp. The answer's `members` has a bit for each that came.
    Warp {
        /// All lanes must come to the same one, except for [`WarpOp::Sync`].
        place: Place,
        /// The lanes that take part, unless they have ended.
        mask: u32,
        /// What they do together.
        op: WarpOp,
    },
}

/// What the lanes of a warp do together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarpOp {
    /// Orders their accesses.
    Sync,
    /// Answers with the value of another lane.
    Shuffle {
        /// What this lane offers.
        value: u32,
        /// The lane that it reads.
        source: u32,
    },
    /// Answers with a bit for each lane that votes yes.
    Ballot(bool),
    /// Answers with a bit for each lane that has the same value.
    Match(u64),
    /// Answers with the lanes that happen to be here together. It waits for none, whatever the mask.
    ActiveMask,
}

/// The result of a [`Pause`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Answer {
    /// What the operation returns.
    pub value: u32,
    /// Who took part.
    pub members: u32,
}

/// The numbers of the lanes in `mask`, lowest first.
#[inline]
pub fn lanes_in(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
