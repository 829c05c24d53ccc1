//! Runs decoded kernels, a warp at a time.
//!
//! The lanes that are at one instruction form a *group*, and run it together. A branch may split a group. Groups take
//! turns in the [order](crate::order) of their instructions, and merge when they meet. A group that has to wait leaves
//! the others running, so each lane makes progress on its own, as it does from Volta on.

mod calls;
mod library;
mod meet;
mod memory;
mod step;
mod warp;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gpu_sim::front::{Kernel, Lane, Machine, Threads, take_clock_visits};

use self::library::Launches;
pub use self::warp::Pool;
use self::warp::Warp;
use crate::{Budget, Entry, WARP};

/// What a launch has used of its budget.
pub struct Account {
    budget: Budget,
    steps: Cell<u64>,
    pub output: RefCell<Vec<u8>>,
}

impl Account {
    pub fn new(budget: Budget) -> Self {
        // Earlier launches do not count.
        take_clock_visits();
        Self { budget, steps: Cell::new(0), output: RefCell::default() }
    }
}

/// A kernel with its arguments.
#[derive(Clone)]
pub struct Grid {
    entry: Entry,
    parameters: Rc<[u8]>,
    account: Rc<Account>,
}

impl Grid {
    pub fn new(entry: Entry, parameters: Vec<u8>, account: Rc<Account>) -> Self {
        Self { entry, parameters: parameters.into(), account }
    }
}

impl Kernel for Grid {
    fn start_block(&self, machine: &mut Machine) -> Box<dyn Threads> {
        let warps = (machine.launch().block.iter().product::<u32>() as usize).div_ceil(WARP);
        let common = Common { steps: 0, shared: Vec::new(), launches: Launches::default() };
        Box::new(Block { grid: self.clone(), warps: (0..warps).map(|_| None).collect(), common })
    }
}

struct Block {
    grid: Grid,
    /// Those that have started and not ended.
    warps: Vec<Option<Box<Warp>>>,
    common: Common,
}

/// What the warps of a block have in common.
struct Common {
    steps: u64,
    /// The simulator's address of each region of shared memory, or 0 before the block has touched it.
    shared: Vec<u64>,
    launches: Launches,
}

impl Threads for Block {
    fn run(&mut self, machine: &mut Machine, number: usize, ready: u32, lanes: &mut [Lane]) {
        let (grid, module) = (&self.grid, &*self.grid.entry.module);
        let warp = self.warps[number].get_or_insert_with(|| module.pool.take());
        let (common, first_thread) = (&mut self.common, number * WARP);
        step::Turn { machine, module, grid, common, warp, first_thread, lanes, steps: 0, slice: 0 }.run(ready);
        if warp.exited.count_ones() as usize == lanes.len() {
            module.pool.give_back(self.warps[number].take());
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.grid.entry.module.pool.give_back(self.warps.drain(..).flatten());
    }
}
