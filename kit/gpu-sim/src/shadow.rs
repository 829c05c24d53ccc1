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
///
/// Reads do not race with reads, nor atomics with atomics, so a granule's life is a series of writes and of *runs* of
/// one of those two kinds. Each is ordered after the one before, or there was a race. So whatever races with an old
/// access also races with one of the three kept here.
#[derive(Clone, Copy, Default)]
struct History {
    /// The last access before the run: a write, or the end of a run of the other kind.
    before: Stamp,
    /// Two of the run, one of them its latest. Two are enough because warps take their turns one after another: if
    /// these are ordered before the next access, all are.
    run: [Stamp; 2],
}

impl History {
    /// A granule that was last written at `time`, before any launch that could race.
    fn settled(time: u32) -> Self {
        Self { before: Stamp { time, ..Stamp::default() }, ..Self::default() }
    }

    /// Records `now`. Accesses before `since` are from launches or blocks that can no longer race.
    #[inline]
    fn record(&mut self, now: Stamp, since: u32, clock: &Clock) -> Result<(), Stamp> {
        let action = now.site.action();
        let concurrent = |earlier: Stamp| earlier.time >= since && !clock.orders(earlier, now);
        let [first, second] = self.run;
        for earlier in [self.before, first, second] {
            if concurrent(earlier) && (action == Action::Write || earlier.site.action() != action) {
                return Err(earlier);
            }
        }
        if action == Action::Write {
            *self = Self { before: now, ..Self::default() };
        } else if first.time >= since && first.site.action() != action {
            let latest = if second.time > first.time { second } else { first };
            *self = Self { before: latest, run: [now, Stamp::default()] };
        } else {
            // `now` can stand in for an access that is ordered before it.
            self.run[usize::from(concurrent(first))] = now;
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
            if history.before.time < born {
                return Err(Hazard::Uninitialised);
            }
        }
        Ok(())
    }

    pub fn host_write(&mut self, bytes: Range<usize>) {
        self.granules(bytes).fill(History::settled(LONG_AGO));
    }

    /// The first of `bytes` that nothing has written.
    pub fn first_unwritten(&mut self, bytes: Range<usize>) -> Option<usize> {
        let granule = self.granules(bytes.clone()).iter().position(|history| history.before.time == NEVER)?;
        Some(bytes.start + (granule << self.granule_bits))
    }

    /// Keeps only whether each granule was written, so that the clock can start again.
    pub fn forget_times(&mut self) {
        for history in &mut self.histories {
            *history = History::settled(history.before.time.min(LONG_AGO));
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
