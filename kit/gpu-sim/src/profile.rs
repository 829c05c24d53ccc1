//! Counts what each line of a kernel would cost on a GPU.
//!
//! A GPU serves the lanes of a warp together, as one *request*. Here lanes run one by one, so a request is put together
//! afterwards: each lane's n-th visit to a place, since the warp last synchronised, makes one.

use std::collections::BTreeMap;

use crate::front::WARP;
use crate::memory::Space;
use crate::request::{Part, Request, Totals};
use crate::site::{Action, Place, Sites, Source};

/// What a line does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Operation {
    /// A load from global memory.
    GlobalLoad,
    /// A store to global memory.
    GlobalStore,
    /// An atomic update of global memory.
    GlobalAtomic,
    /// A load from shared memory.
    SharedLoad,
    /// A store to shared memory.
    SharedStore,
    /// An atomic update of shared memory.
    SharedAtomic,
    /// A load from constant memory.
    ConstantLoad,
    /// A load from a thread's local memory. Only PTX shows these.
    LocalLoad,
    /// A store to a thread's local memory.
    LocalStore,
    /// No access, only a count of the lanes that get here.
    Mark,
}

impl Operation {
    const COUNT: usize = Self::Mark as usize + 1;

    #[inline]
    pub(crate) fn access(space: Space, action: Action) -> Self {
        match (space, action) {
            (Space::Constant, _) => Self::ConstantLoad,
            (Space::Global, Action::Read | Action::AtomicRead) => Self::GlobalLoad,
            (Space::Global, Action::Write | Action::AtomicWrite) => Self::GlobalStore,
            (Space::Global, Action::Atomic) => Self::GlobalAtomic,
            (Space::Shared, Action::Read | Action::AtomicRead) => Self::SharedLoad,
            (Space::Shared, Action::Write | Action::AtomicWrite) => Self::SharedStore,
            (Space::Shared, Action::Atomic) => Self::SharedAtomic,
        }
    }

    /// Whether it touches global memory, where local memory lies too, so that its cost is counted in sectors.
    pub fn is_global(self) -> bool {
        matches!(self, Self::GlobalLoad | Self::GlobalStore | Self::GlobalAtomic | Self::LocalLoad | Self::LocalStore)
    }
}

/// The totals for one operation on one line of one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineProfile {
    /// The kernel.
    pub kernel: &'static str,
    /// The file that it was written in.
    pub file: &'static str,
    /// The line in it.
    pub line: u32,
    /// What the line does.
    pub operation: Operation,
    /// How often a warp did it.
    pub requests: u64,
    /// How often a lane did it: 32 a request when none is idle.
    pub lanes: u64,
    /// For global memory, 32-byte sectors touched. For shared memory, wavefronts, in which a bank serves one word.
    /// For constant memory, distinct addresses.
    pub cost: u64,
    /// The cost of the same bytes with perfect coalescing, or with no bank conflict.
    pub ideal_cost: u64,
}

/// Every line that ran, ordered by kernel, file and line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// One entry for each operation of each line.
    pub lines: Vec<LineProfile>,
    /// The grids that ran, whether the host or a kernel launched them.
    pub launches: u64,
}

/// One operation at one place, during one launch.
struct Counter {
    place: Place,
    operation: Operation,
    /// How often each lane has come by since its warp last synchronised.
    visits: [usize; WARP],
    open: Vec<Request>,
    totals: Totals,
}

#[derive(Default)]
pub struct Profiler {
    /// Indexed by the place's number and the operation.
    counters: Vec<Option<Box<Counter>>>,
    /// The counters that have open requests.
    busy: Vec<usize>,
    lines: BTreeMap<(&'static str, &'static str, u32, Operation), LineProfile>,
    launches: u64,
}

impl Profiler {
    /// Notes what `lane` of the running warp does at `place`.
    pub fn record(&mut self, place: Place, operation: Operation, lane: usize, part: Part) {
        let index = place.0 as usize * Operation::COUNT + operation as usize;
        if index >= self.counters.len() {
            self.counters.resize_with(index + 1, || None);
        }
        let counter = self.counters[index].get_or_insert_with(|| {
            Box::new(Counter { place, operation, visits: [0; WARP], open: Vec::new(), totals: Totals::default() })
        });
        if counter.open.is_empty() {
            self.busy.push(index);
        }
        if counter.visits[lane] == counter.open.len() {
            counter.open.push(Request::default());
        }
        counter.open[counter.visits[lane]].join(lane, part);
        counter.visits[lane] += 1;
    }

    /// Adds up the requests of a warp whose lanes have all waited or ended.
    pub fn close_requests(&mut self) {
        for index in self.busy.drain(..) {
            let counter = self.counters[index].as_mut().expect("a busy counter exists");
            counter.open.iter().for_each(|request| request.add_to(&mut counter.totals, counter.operation));
            counter.open.clear();
            counter.visits = [0; WARP];
        }
    }

    /// Books the closed requests to `kernel`.
    pub fn end_launch(&mut self, kernel: &'static str, sites: &Sites) {
        self.launches += 1;
        for counter in self.counters.drain(..).flatten().filter(|counter| counter.totals.requests > 0) {
            let (Source { file, line, .. }, operation) = (sites.source(counter.place), counter.operation);
            let none = LineProfile { kernel, file, line, operation, requests: 0, lanes: 0, cost: 0, ideal_cost: 0 };
            let sum = self.lines.entry((kernel, file, line, operation)).or_insert(none);
            sum.requests += counter.totals.requests;
            sum.lanes += counter.totals.lanes;
            sum.cost += counter.totals.cost;
            sum.ideal_cost += counter.totals.ideal_cost;
        }
    }

    pub fn finish(self) -> Profile {
        Profile { lines: self.lines.into_values().collect(), launches: self.launches }
    }
}
