//! A vector clock: for each of many parties, the time before which its accesses are known to be done.
//!
//! A fence copies one, and along a chain of blocks each adds a little to the one before. So it is a persistent binary
//! trie: a copy costs nothing, and a join visits only what the two do not share.

use std::cell::Cell;
use std::rc::Rc;

thread_local! {
    static VISITS: Cell<u64> = const { Cell::new(0) };
}

/// The nodes that joins of vector clocks have visited on this thread since the last call.
///
/// One fence among many threads can cost as much as thousands of other accesses, which a limit on work must know.
pub fn take_clock_visits() -> u64 {
    VISITS.take()
}

#[derive(Clone, Default)]
pub struct VectorClock(Option<Rc<Node>>);

enum Node {
    Leaf { key: u64, time: u32 },
    Branch([VectorClock; 2]),
}

/// Multiplying by an odd number loses nothing, and lets the highest bits tell neighbouring parties apart.
fn key_of(party: u64) -> u64 {
    party.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn side(key: u64, depth: u32) -> usize {
    (key << depth >> 63) as usize
}

impl VectorClock {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// 0 if nothing is known of `party`.
    pub fn time_of(&self, party: u64) -> u32 {
        let (wanted, mut clock, mut depth) = (key_of(party), self, 0);
        loop {
            match clock.0.as_deref() {
                Some(Node::Branch(halves)) => (clock, depth) = (&halves[side(wanted, depth)], depth + 1),
                Some(&Node::Leaf { key, time }) if key == wanted => return time,
                _ => return 0,
            }
        }
    }

    pub fn raise(&mut self, party: u64, time: u32) {
        self.join(&Self(Some(Rc::new(Node::Leaf { key: key_of(party), time }))));
    }

    /// Takes the later time of each party.
    pub fn join(&mut self, other: &Self) {
        *self = self.joined(other, 0);
    }

    /// Gives one of the two where it can, so that later joins find them shared.
    fn joined(&self, other: &Self, depth: u32) -> Self {
        match (self.0.as_deref(), other.0.as_deref()) {
            (None, _) => return other.clone(),
            (_, None) => return self.clone(),
            _ if self.is(other) => return self.clone(),
            (Some(Node::Leaf { key, time }), Some(Node::Leaf { key: same, time: theirs })) if key == same => {
                return if time > theirs { self } else { other }.clone();
            }
            _ => {}
        }
        VISITS.set(VISITS.get() + 1);
        let (ours, theirs) = (self.halves(depth), other.halves(depth));
        let halves = [0, 1].map(|half| ours[half].joined(&theirs[half], depth + 1));
        let equal = |those: &[Self; 2]| halves[0].is(&those[0]) && halves[1].is(&those[1]);
        if equal(&theirs) {
            other.clone()
        } else if equal(&ours) {
            self.clone()
        } else {
            Self(Some(Rc::new(Node::Branch(halves))))
        }
    }

    fn halves(&self, depth: u32) -> [Self; 2] {
        let mut halves: [Self; 2] = Default::default();
        match self.0.as_deref() {
            Some(Node::Branch(both)) => halves.clone_from(both),
            Some(&Node::Leaf { key, .. }) => halves[side(key, depth)] = self.clone(),
            None => {}
        }
        halves
    }

    fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }
}

#[test]
fn joins_agree_with_arrays_of_times() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut clocks = vec![(VectorClock::default(), [0; 40]); 5];
    for _ in 0..2000 {
        let (other, theirs) = clocks[random.usize(..5)].clone();
        let (clock, times) = &mut clocks[random.usize(..5)];
        let (party, time) = (random.usize(..40), random.u32(..1000));
        clock.raise(party as u64, time);
        times[party] = times[party].max(time);
        if random.u8(..4) == 0 {
            clock.join(&other);
            *times = std::array::from_fn(|party| times[party].max(theirs[party]));
        }
        assert!((0..40).map(|party| clock.time_of(party)).eq(*times));
    }
}
