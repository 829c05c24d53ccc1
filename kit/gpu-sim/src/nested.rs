//! Launches that kernels make. They wait until their parent grid has ended, and then run depth first: each child with
//! all that it launches, and after the children the tail launches.

use std::rc::Rc;

use crate::address::Address;
use crate::fault::FaultKind;
use crate::front::Kernel;
use crate::launch::{Launch, Limits};
use crate::lineage::Launcher;
use crate::machine::Machine;
use crate::memory::Space;
use crate::site::Place;

/// CUDA's limit on the generations of children.
const MAX_DEPTH: usize = 24;

/// Why a launch from a kernel is not queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Children are nested too deep.
    TooDeep,
    /// Too many launches are waiting.
    TooManyPending,
}

/// A launch that a kernel asks for.
pub struct Child {
    /// Its kernel and shape.
    pub launch: Launch,
    /// The largest block that its kernel is compiled for, if that says.
    pub max_threads: Option<u32>,
    /// Whether it waits for its parent's whole grid and children.
    pub tail: bool,
    /// The address of each view among its arguments.
    pub views: Vec<u64>,
    /// What each of its threads runs.
    pub kernel: Rc<dyn Kernel>,
}

/// The depth of a child's parent, and the thread that launched it unless it is a tail launch.
type Origin = (usize, Option<Launcher>);

#[derive(Default)]
pub struct Queue {
    /// The running grid's launches, in order.
    new: Vec<(Child, Origin)>,
    /// Those of grids that have ended, the next to run last.
    waiting: Vec<(Child, Origin)>,
}

impl Machine {
    /// Queues a launch that the running thread makes, to run once its grid has ended.
    pub fn queue(&mut self, child: Child, place: Place) -> Result<(), Refusal> {
        let deed = || format!("launches {}", child.launch.kernel);
        let limits = Limits::of_children().for_kernel(child.max_threads);
        let split = self.launch().part_of.map(|_| Limits::SPLIT_PARENT.to_owned());
        if let Some(what) = split.or_else(|| limits.refusal(&child.launch)) {
            self.fail(FaultKind::BadLaunch, what, place, &deed());
        }
        for &view in &child.views {
            let address = Address::unpack(view);
            let found = self.memory.find(address).filter(|allocation| address.offset < allocation.bytes.len());
            let what = match found.map(|allocation| allocation.space) {
                Some(Space::Global) => continue,
                Some(Space::Shared) => "an argument points to the block's shared memory",
                Some(Space::Constant) => "an argument points to constant memory",
                None => {
                    self.stop_if_freed(view, FaultKind::UseAfterFree, self.witness(place, &(deed() + " with it")));
                    "an argument points to a thread's local memory, or nowhere"
                }
            };
            self.fail(FaultKind::PrivateMemory, what.into(), place, &deed());
        }
        if !child.tail && self.clock.depth() == MAX_DEPTH {
            return Err(Refusal::TooDeep);
        }
        if self.queue.new.len() + self.queue.waiting.len() >= self.reserve.pending_launches {
            return Err(Refusal::TooManyPending);
        }
        let origin = (self.clock.depth(), (!child.tail).then(|| self.clock.launcher(self.thread)));
        self.queue.new.push((child, origin));
        Ok(())
    }

    /// Once a grid has ended: the next to run, for which the clock has been set.
    pub(crate) fn next_grid(&mut self) -> Option<Child> {
        let Queue { new, waiting } = &mut self.queue;
        new.sort_by_key(|(child, _)| child.tail);
        waiting.extend(new.drain(..).rev());
        let (child, (depth, launcher)) = waiting.pop()?;
        self.clock.start_grid(depth, launcher);
        Some(child)
    }
}
