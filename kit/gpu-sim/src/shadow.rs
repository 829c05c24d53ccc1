//! Shadow memory: who last touched each part of an allocation.

use std::ops::Range;

use crate::clock::{Clock, LONG_AGO, NEVER, Stamp};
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

/// The accesses to one granule that a later access could race with.
#[derive(Clone, Copy, Default)]
struct History {
    write: Stamp,
    /// Reads and atomics since then. Two are enough: whichever thread comes next, one of them is not its own.
    others: [Stamp; 2],
}

impl History {
    /// Records `now`. Accesses before `since` are from launches or blocks that can no longer race.
    #[inline]
    fn record(&mut self, now: Stamp, since: u32, clock: &Clock) -> Result<(), Stamp> {
        let action = now.site.action();
        let concurrent = |earlier: Stamp| earlier.time >= since && !clock.orders(earlier, now);
        if concurrent(self.write) {
            return Err(self.write);
        }
        for other in self.others {
            if other.site.action() != action && concurrent(other) {
                return Err(other);
            }
        }
        if action == Action::Write {
            *self = Self { write: now, ..Self::default() };
            return Ok(());
        }
        // `now` can stand in for an access of its own kind that is ordered before it.
        let [first, second] = self.others;
        if first.time < since || first.site.action() == action && !concurrent(first) {
            self.others[0] = now;
        } else if !concurrent(second) || second.time >= clock.block_start() && second.warp() == first.warp() {
            self.others[1] = now;
        }
        Ok(())
    }
}

/// One [`History`] a granule. Granules start wide and are split when a narrower access arrives, so an array costs
/// what its element size demands, and neighbouring bytes are never mistaken for one.
pub struct Shadow {
    granule_bits: u32,
    histories: Vec<History>,
}

impl Shadow {
    pub fn new(bytes: usize) -> Option<Self> {
        let mut histories = Vec::new();
        histories.try_reserve_exact(bytes.div_ceil(WIDEST)).ok()?;
        histories.resize(bytes.div_ceil(WIDEST), History::default());
        Some(Self { granule_bits: WIDEST.ilog2(), histories })
    }

    /// Checks and records a kernel's access. Only a write at or after `born` makes the memory initialised.
    #[inline]
    pub fn access(&mut self, bytes: Range<usize>, now: Stamp, born: u32, clock: &Clock) -> Result<(), Hazard> {
        let since = born.max(clock.launch_start());
        for history in self.granules(bytes) {
            history.record(now, since, clock).map_err(Hazard::Race)?;
            if history.write.time < born {
                return Err(Hazard::Uninitialised);
            }
        }
        Ok(())
    }

    pub fn host_write(&mut self, bytes: Range<usize>) {
        self.granules(bytes)
            .fill(History { write: Stamp { time: LONG_AGO, ..Stamp::default() }, ..History::default() });
    }

    /// The first of `bytes` that nothing has written.
    pub fn first_unwritten(&mut self, bytes: Range<usize>) -> Option<usize> {
        let granule = self.granules(bytes.clone()).iter().position(|history| history.write.time == NEVER)?;
        Some(bytes.start + (granule << self.granule_bits))
    }

    /// Keeps only whether each granule was written, so that the clock can start again.
    pub fn forget_times(&mut self) {
        for history in &mut self.histories {
            let time = history.write.time.min(LONG_AGO);
            *history = History { write: Stamp { time, ..Stamp::default() }, ..History::default() };
        }
    }

    #[inline]
    fn granules(&mut self, bytes: Range<usize>) -> &mut [History] {
        let bits = (bytes.start | bytes.end).trailing_zeros();
        if bits < self.granule_bits {
            self.split(bits);
        }
        &mut self.histories[bytes.start >> self.granule_bits..bytes.end >> self.granule_bits]
    }

    #[cold]
    fn split(&mut self, bits: u32) {
        let (shift, old) = (self.granule_bits - bits, self.histories.len());
        self.histories.reserve_exact((old << shift) - old);
        self.histories.resize(old << shift, History::default());
        for index in (0..self.histories.len()).rev() {
            self.histories[index] = self.histories[index >> shift];
        }
        self.granule_bits = bits;
    }
}
