//! The choices that a GPU leaves open. With no seed everything runs in the order of its number.

use crate::machine::Machine;

impl Machine {
    /// True once in `times`, and never without a seed.
    #[inline]
    pub(crate) fn chance(&mut self, times: u32) -> bool {
        self.random.as_mut().is_some_and(|random| random.u32(..times) == 0)
    }

    /// The profile puts requests together from lanes that run in one go, so it keeps warps whole.
    #[inline]
    pub(crate) fn may_split_warps(&self) -> bool {
        self.random.is_some() && self.profiler.is_none()
    }

    /// Which of the `ready` lanes run first.
    pub(crate) fn first_lanes(&mut self, ready: u32) -> u32 {
        let splits = self.may_split_warps();
        self.random.as_mut().filter(|_| splits).map_or(ready, |random| ready & random.u32(..))
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        if let Some(random) = &mut self.random {
            // `Rng::shuffle` draws a `usize`, so its order would depend on the host.
            (1..items.len()).for_each(|last| items.swap(last, random.u32(..=last as u32) as usize));
        }
    }

    /// Each number below `blocks` once. A stride with no factor in common with them needs no list.
    pub(crate) fn block_order(&mut self, blocks: u64) -> impl Iterator<Item = u64> + use<> {
        let (mut next, mut stride) = (0, 1);
        if let Some(random) = self.random.as_mut().filter(|_| blocks > 1) {
            (next, stride) = (random.u64(..blocks), random.u64(1..blocks));
            while greatest_common_divisor(stride, blocks) != 1 {
                stride += 1;
            }
        }
        (0..blocks).map(move |_| {
            let block = next;
            next = (next + stride) % blocks;
            block
        })
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
