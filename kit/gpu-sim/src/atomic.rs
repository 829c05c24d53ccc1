//! Atomics and fences, and the order that they make together.
//!
//! In PTX's memory model a fence and then an atomic write *release* what preceded the fence. An atomic read of that
//! write, or of a later update of it, and then a fence *acquire* it. Neither half orders anything alone.

use std::collections::BTreeMap;

use crate::clock::Scope;
use crate::machine::Machine;
use crate::memory::Space;
use crate::site::{Action, Place};
use crate::vector::VectorClock;

/// How an atomic access is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atomic {
    /// One of the three atomic actions.
    pub action: Action,
    /// For whom it acquires or releases.
    pub scope: Scope,
    /// Whether it needs no fence after it.
    pub acquire: bool,
    /// Whether it needs no fence before it.
    pub release: bool,
}

impl Atomic {
    /// An access that orders nothing without a fence.
    pub fn relaxed(action: Action) -> Self {
        Self { action, scope: Scope::Device, acquire: false, release: false }
    }
}

/// What the writes to one word have released.
#[derive(Default)]
pub struct Released {
    to_all: VectorClock,
    /// To the writer's own block, by how that is known.
    to_block: BTreeMap<u32, VectorClock>,
}

impl Machine {
    /// Replaces the `len ≤ 8` bytes at `address` by `update` of them in one step, and returns what they were.
    /// `operand` only tells a repeated attempt from a new one. Ask [`should_yield`](Self::should_yield) afterwards.
    #[inline]
    pub fn atomic(
        &mut self,
        address: u64,
        len: usize,
        how: Atomic,
        operand: u64,
        place: Place,
        update: impl FnOnce(u64) -> u64,
    ) -> u64 {
        let (bytes, mut word) = (self.access_atomically(address, len, how.action, place), [0; 8]);
        word[..len].copy_from_slice(bytes);
        let old = u64::from_le_bytes(word);
        let new = update(old).to_le_bytes();
        bytes.copy_from_slice(&new[..len]);
        self.progress.note_atomic(
            &mut self.block.polls,
            self.thread,
            [address, operand, old],
            new[..len] == word[..len],
        );
        if how.release || self.clock.is_intricate() {
            self.hand_over(address, how);
        }
        old
    }

    #[inline(never)]
    fn access_atomically(&mut self, address: u64, len: usize, action: Action, place: Place) -> &mut [u8] {
        self.has_atomics = true;
        self.access(address, len, len, action, place)
    }

    fn hand_over(&mut self, address: u64, Atomic { action, scope, acquire, release }: Atomic) {
        let (block, thread) = (self.clock.block(), self.thread);
        if !action.reads() {
            self.released.remove(&address);
        } else if let Some(Released { to_all, to_block }) = self.released.get(&address) {
            let published = [to_block.get(&block).cloned().unwrap_or_default(), to_all.clone()];
            self.clock.observe(thread, &published, acquire.then_some(scope));
        }
        if action.writes() {
            let [to_block, to_all] = self.clock.publish(thread, release.then_some(scope));
            if !to_block.is_empty() {
                // Shared memory passes from block to block, but what is released through it does not.
                let global = self.space(address) == Some(Space::Global);
                let released = self.released.entry(address).or_default();
                released.to_block.entry(block).or_default().join(&to_block);
                if global {
                    released.to_all.join(&to_all);
                }
            }
        }
    }

    /// A fence of the running thread.
    pub fn fence(&mut self, scope: Scope) {
        self.clock.fence(self.thread, scope);
    }
}
