//! A hash table with linear probing, whose slots are claimed by compare-and-swap.

use gpu_std::prelude::*;

/// What a free slot holds. It cannot be a key.
pub const EMPTY: u32 = 0;

/// Counts how often each key occurs. `slots` and `counts` start as zeros, and have room for every distinct key.
#[kernel]
pub fn count_keys(keys: Slice<u32>, slots: SliceMut<u32>, counts: SliceMut<u32>) {
    let key = keys.load_or(thread::index_1d(), EMPTY);
    if key == EMPTY {
        return;
    }
    // Fibonacci hashing: the product's high bits depend on all of the key.
    let start = (key.wrapping_mul(0x9e37_79b9) as usize * slots.len()) >> 32;
    for slot in (start..slots.len()).chain(0..start) {
        let found = slots.atomic_cas(slot, EMPTY, key);
        // Either this thread has claimed the slot, or another has for the same key.
        if found == EMPTY || found == key {
            counts.atomic_add(slot, 1);
            return;
        }
    }
    panic!("the table is full");
}
