//! Counts what each line of a kernel would cost on a GPU.
//!
//! A GPU serves the lanes of a warp together, as one *request*. Here lanes run in turn, so a request is put together
//! afterwards: the n-th time that each lane passes a place, since the warp last met, makes one.

use std::collections::{BTreeMap, HashMap};

use crate::WARP;
use crate::memory::Space;
use crate::site::{Action, Place};

/// Global memory moves in aligned pieces of this many bytes.
const SECTOR: u64 = 32;
/// Shared memory has this many banks, each serving one 4-byte word a pass.
const BANKS: u64 = 32;
const WORD: u64 = 4;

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
    /// No access, only a count of the lanes that pass.
    Mark,
}

impl Operation {
    pub(crate) fn access(space: Space, action: Action) -> Self {
        match (space, action) {
            (Space::Global, Action::Read) => Self::GlobalLoad,
            (Space::Global, Action::Write) => Self::GlobalStore,
            (Space::Global, Action::Atomic) => Self::GlobalAtomic,
            (Space::Shared, Action::Read) => Self::SharedLoad,
            (Space::Shared, Action::Write) => Self::SharedStore,
            (Space::Shared, Action::Atomic) => Self::SharedAtomic,
        }
    }

    /// Whether it touches global memory, so that its cost is counted in sectors.
    pub fn is_global(self) -> bool {
        matches!(self, Self::GlobalLoad | Self::GlobalStore | Self::GlobalAtomic)
    }
}

/// The totals for one operation on one line of one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineProfile {
    /// The kernel.
    pub kernel: &'static str,
    /// The Rust file.
    pub file: &'static str,
    /// The line in it.
    pub line: u32,
    /// What the line does.
    pub operation: Operation,
    /// How often a warp did it.
    pub requests: u64,
    /// How often a lane did it: 32 a request when none is idle.
    pub lanes: u64,
    /// For global memory, 32-byte sectors touched. For shared memory, passes over the banks.
    pub cost: u64,
    /// The cost of the same bytes with perfect coalescing, or with no bank conflict.
    pub ideal_cost: u64,
}

/// Every line that ran, ordered by kernel, file and line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    /// One entry for each operation of each line.
    pub lines: Vec<LineProfile>,
}

/// The address and length of each lane's part in a request, if it has one.
type Request = [Option<(u64, usize)>; WARP];

#[derive(Default)]
struct OpenRequests {
    passes: [usize; WARP],
    requests: Vec<Request>,
}

#[derive(Default)]
pub struct Profiler {
    open: HashMap<(Place, Operation), OpenRequests>,
    totals: BTreeMap<(&'static str, &'static str, u32, Operation), LineProfile>,
}

impl Profiler {
    pub fn record(&mut self, place: Place, operation: Operation, thread: u16, bytes: Option<(u64, usize)>) {
        let (open, lane) = (self.open.entry((place, operation)).or_default(), usize::from(thread) % WARP);
        if open.passes[lane] == open.requests.len() {
            open.requests.push([None; WARP]);
        }
        open.requests[open.passes[lane]][lane] = bytes;
        open.passes[lane] += 1;
    }

    /// Adds up the requests of a warp whose lanes have all waited or ended.
    pub fn close_requests(&mut self, kernel: &'static str) {
        for ((place, operation), open) in self.open.drain() {
            let (file, line) = (place.file(), place.line());
            for request in open.requests.iter().filter(|request| request.iter().any(Option::is_some)) {
                let none = LineProfile { kernel, file, line, operation, requests: 0, lanes: 0, cost: 0, ideal_cost: 0 };
                let total = self.totals.entry((kernel, file, line, operation)).or_insert(none);
                let (cost, ideal_cost) = match operation {
                    Operation::Mark => (0, 0),
                    _ if operation.is_global() => sectors(request),
                    _ => bank_passes(request),
                };
                total.requests += 1;
                total.lanes += request.iter().flatten().count() as u64;
                total.cost += cost;
                total.ideal_cost += ideal_cost;
            }
        }
    }

    pub fn finish(self) -> Profile {
        Profile { lines: self.totals.into_values().collect() }
    }
}

/// The distinct aligned pieces of `unit` bytes that `lanes` touch.
fn pieces(lanes: &[Option<(u64, usize)>], unit: u64) -> Vec<u64> {
    let span = |&(address, len): &(u64, usize)| address / unit..(address + len as u64).div_ceil(unit);
    let mut pieces: Vec<u64> = lanes.iter().flatten().flat_map(span).collect();
    pieces.sort_unstable();
    pieces.dedup();
    pieces
}

fn width(request: &Request) -> u64 {
    request.iter().flatten().map(|&(_, len)| len as u64).max().unwrap_or(0)
}

fn sectors(request: &Request) -> (u64, u64) {
    let mut addresses: Vec<u64> = request.iter().flatten().map(|&(address, _)| address).collect();
    addresses.sort_unstable();
    addresses.dedup();
    (pieces(request, SECTOR).len() as u64, (addresses.len() as u64 * width(request)).div_ceil(SECTOR))
}

/// Lanes that want one word share it. Wide accesses go half a warp or a quarter at a time, and only lanes of the
/// same part can conflict.
fn bank_passes(request: &Request) -> (u64, u64) {
    let lanes_a_pass = (BANKS * WORD / width(request).clamp(WORD, 16).next_power_of_two()) as usize;
    request.chunks(lanes_a_pass).fold((0, 0), |(passes, ideal), lanes| {
        let (words, mut per_bank) = (pieces(lanes, WORD), [0; BANKS as usize]);
        words.iter().for_each(|word| per_bank[(word % BANKS) as usize] += 1);
        (passes + per_bank.into_iter().max().unwrap_or(0), ideal + (words.len() as u64).div_ceil(BANKS))
    })
}
