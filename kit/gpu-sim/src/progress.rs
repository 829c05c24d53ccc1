//! Tells when a thread seems to wait for another, and when all wait for something that will never come.
//!
//! A thread's atomics use up its patience, quickly if they repeat and change nothing. Then it yields. If much patience
//! is spent and no thread ends, every access is watched. While those only repeat themselves, nothing is happening.

use std::collections::HashSet;

use crate::machine::Machine;

/// What a thread spends before it yields. An atomic costs 1, or one of the following.
const PATIENCE: u32 = 1 << 10;
const CHANGES_NOTHING: u32 = 4;
const REPEATS: u32 = 64;

/// What all threads spend before accesses are watched, and before they count as waiting forever: a million polls.
const SUSPECT: u64 = 1 << 22;
const HOPELESS: u64 = 1 << 26;
/// The turns that every block must have had by then.
const ROUNDS: u32 = 256;
/// More distinct accesses than this are work, not waiting.
const WATCHED: usize = 1 << 18;

/// An address, an operand, and the value that was there.
type Attempt = [u64; 3];

/// One thread's atomics.
#[derive(Clone, Copy, Default)]
pub struct Poll {
    last: Attempt,
    spent: u32,
}

#[derive(Default)]
pub struct Progress {
    /// Patience spent, and rounds of all blocks, since something last happened.
    spent: u64,
    rounds: u32,
    watched: Option<HashSet<Attempt>>,
    /// Whether a thread has run out of patience in this round.
    waited: bool,
}

impl Progress {
    #[inline]
    pub fn note_access(&mut self, address: u64) {
        if self.watched.is_some() {
            self.watch([address, 0, 0]);
        }
    }

    pub fn note_atomic(&mut self, polls: &mut Vec<Poll>, thread: usize, attempt: Attempt, unchanged: bool) {
        if thread >= polls.len() {
            polls.resize(thread + 1, Poll::default());
        }
        let poll = &mut polls[thread];
        poll.spent = poll.spent.saturating_add(match (unchanged, poll.last == attempt) {
            (false, _) => 1,
            (true, false) => CHANGES_NOTHING,
            (true, true) => REPEATS,
        });
        poll.last = attempt;
        if self.watched.is_some() {
            self.watch(attempt);
        }
    }

    #[cold]
    fn watch(&mut self, attempt: Attempt) {
        let Some(watched) = &mut self.watched else { return };
        if watched.len() == WATCHED {
            self.advance();
        } else if watched.insert(attempt) {
            (self.spent, self.rounds) = (SUSPECT, 0);
        }
    }

    /// Notes that a thread yields because it has `spent` its patience.
    pub fn note_wait(&mut self, spent: u32) {
        self.spent += u64::from(spent);
        self.waited = true;
    }

    /// Notes that a thread has ended or a block has started.
    #[inline]
    pub fn advance(&mut self) {
        (self.spent, self.rounds, self.watched) = (0, 0, None);
    }

    /// Ends a round of all live blocks, and says whether a thread waited in it.
    pub fn end_round(&mut self) -> bool {
        self.rounds = self.rounds.saturating_add(1);
        if self.spent >= SUSPECT {
            self.watched.get_or_insert_default();
        }
        std::mem::take(&mut self.waited)
    }

    pub fn is_hopeless(&self) -> bool {
        self.spent >= HOPELESS && self.rounds >= ROUNDS
    }
}

impl Machine {
    /// Whether the running thread, which has just made an atomic access, must let others run.
    #[inline]
    pub fn should_yield(&mut self) -> bool {
        match self.block.polls.get_mut(self.thread) {
            Some(poll) if poll.spent >= PATIENCE => {
                self.progress.note_wait(std::mem::take(&mut poll.spent));
                true
            }
            _ => self.may_split_warps() && self.chance(4),
        }
    }
}
