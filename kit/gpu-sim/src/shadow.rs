//! Shadow memory: who last touched each part of an allocation.

use std::ops::Range;

use crate::clock::{Clock, Distance, LONG_AGO, NEVER, Stamp};
use crate::site::Action;

/// The widest access that a thread can make, and so the widest granule worth having.
const WIDEST: usize = 16;

pub const BYTES_PER_GRANULE: usize = size_of::<History>();

/// What is wrong with an access.
pub enum Hazard {
    Uninitialised,
    /// It races with this earlier one.
    Race(Stamp),
}

/// Two of many accesses that do not race with each other: the latest, and the one farthest from it.
///
/// If any were made by different blocks, warps or lanes with nothing to order them, then so were these two. So where
/// only barriers order accesses, whatever races with one of the many races with one of the two.
type Sample = [Stamp; 2];

/// The plain accesses to one granule that a later access could race with: the last write, and the reads since.
#[derive(Clone, Copy, Default)]
struct History {
    write: Stamp,
    reads: Sample,
}

/// The atomic accesses to one granule since its last plain write.
#[derive(Clone, Copy, Default)]
struct AtomicHistory {
    writes: Sample,
    reads: Sample,
}

/// The access that is being checked.
#[derive(Clone, Copy)]
struct Now<'a> {
    stamp: Stamp,
    /// Accesses before this are from launches or blocks that can no longer race.
    since: u32,
    clock: &'a Clock,
}

impl Now<'_> {
    #[inline(always)]
    fn distance(self, earlier: Stamp) -> Distance {
        if earlier.time < self.since { Distance::Ordered } else { self.clock.distance(earlier, self.stamp.thread()) }
    }

    #[inline(always)]
    fn follows(self, earlier: Stamp) -> Result<(), Hazard> {
        if self.distance(earlier) == Distance::Ordered { Ok(()) } else { Err(Hazard::Race(earlier)) }
    }

    #[inline(always)]
    fn follows_both(self, [first, second]: Sample) -> Result<(), Hazard> {
        self.follows(first).and_then(|()| self.follows(second))
    }

    #[inline(always)]
    fn join(self, sample: &mut Sample) {
        let [first, second] = *sample;
        let far = self.distance(first);
        // Nothing is farther than another block, while one launch is all there is to see.
        let farthest = far >= Distance::Launch && !self.clock.is_intricate();
        *sample = [if !farthest && self.distance(second) > far { second } else { first }, self.stamp];
    }
}

/// One [`History`] a granule. Granules start wide and are split when a narrower access arrives, so an array costs
/// what its element size demands, and neighbouring bytes are never mistaken for one.
pub struct Shadow {
    /// Only a write at or after this time makes the memory initialised, and only a later access can race.
    pub born: u32,
    granule_bits: u32,
    histories: Vec<History>,
    /// As many as `histories`, once an atomic has touched the allocation.
    atomics: Vec<AtomicHistory>,
}

impl Shadow {
    pub fn new(bytes: usize) -> Option<Self> {
        let mut histories = Vec::new();
        histories.try_reserve_exact(bytes.div_ceil(WIDEST)).ok()?;
        histories.resize(bytes.div_ceil(WIDEST), History::default());
        Some(Self { born: LONG_AGO, granule_bits: WIDEST.ilog2(), histories, atomics: Vec::new() })
    }

    /// Checks and records an access.
    #[inline(always)]
    pub fn access(&mut self, bytes: Range<usize>, action: Action, stamp: Stamp, clock: &Clock) -> Result<(), Hazard> {
        let now = Now { stamp, since: clock.horizon().max(self.born + 1), clock };
        let granules = self.granules(bytes);
        if !matches!(action, Action::Read | Action::Write) || !self.atomics.is_empty() {
            self.access_among_atomics(granules.clone(), action, now)?;
        }
        for history in &mut self.histories[granules] {
            now.follows(history.write)?;
            if action.writes() {
                now.follows_both(history.reads)?;
            }
            match action {
                Action::Write => *history = History { write: stamp, reads: Sample::default() },
                Action::Read => now.join(&mut history.reads),
                Action::AtomicWrite if history.write.time < self.born => history.write = Stamp::settled(self.born),
                _ => {}
            }
            if history.write.time < self.born {
                return Err(Hazard::Uninitialised);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn access_among_atomics(&mut self, granules: Range<usize>, action: Action, now: Now) -> Result<(), Hazard> {
        self.atomics.resize(self.histories.len(), AtomicHistory::default());
        for history in &mut self.atomics[granules] {
            match action {
                Action::Read => now.follows_both(history.writes)?,
                Action::Write => {
                    let AtomicHistory { writes, reads } = std::mem::take(history);
                    now.follows_both(writes).and_then(|()| now.follows_both(reads))?;
                }
                Action::AtomicRead => now.join(&mut history.reads),
                Action::Atomic | Action::AtomicWrite => now.join(&mut history.writes),
            }
        }
        Ok(())
    }

    pub fn host_write(&mut self, bytes: Range<usize>) {
        let granules = self.granules(bytes);
        self.histories[granules].iter_mut().for_each(|history| history.write.time = history.write.time.max(LONG_AGO));
    }

    /// The first of `bytes` that nothing has written.
    pub fn first_unwritten(&mut self, bytes: Range<usize>) -> Option<usize> {
        let granules = self.granules(bytes.clone());
        let granule = self.histories[granules].iter().position(|history| history.write.time == NEVER)?;
        Some(bytes.start + (granule << self.granule_bits))
    }

    /// Keeps only whether each granule was written, so that the clock can start again.
    pub fn forget_times(&mut self) {
        self.atomics.clear();
        for history in &mut self.histories {
            *history = History { write: Stamp::settled(history.write.time.min(LONG_AGO)), ..History::default() };
        }
    }

    #[inline(always)]
    fn granules(&mut self, bytes: Range<usize>) -> Range<usize> {
        let bits = (bytes.start | bytes.end).trailing_zeros();
        if bits < self.granule_bits {
            split(&mut self.histories, self.granule_bits - bits);
            split(&mut self.atomics, self.granule_bits - bits);
            self.granule_bits = bits;
        }
        bytes.start >> self.granule_bits..bytes.end >> self.granule_bits
    }
}

/// Repeats each history `2^shift` times.
#[cold]
fn split<T: Copy + Default>(histories: &mut Vec<T>, shift: u32) {
    let old = histories.len();
    histories.reserve_exact((old << shift) - old);
    histories.resize(old << shift, T::default());
    for index in (0..histories.len()).rev() {
        histories[index] = histories[index >> shift];
    }
}
