//! The stacks of a Rust kernel's threads.
//!
//! They are address space: only the pages that a thread touches cost memory. A grid's first thread is a scout. Its
//! stack is far larger, with a mark at the depth that the others have, so that too large a frame is a report and no crash.

use std::cell::RefCell;

use corosensei::stack::{DefaultStack, Stack};

/// Room for a GPU's 512 KiB of local memory three times over, since an unoptimised build copies arrays.
const DEPTH: usize = 7 << 18;
/// What is left beyond that is for the simulator's own calls. The whole is less than a huge page.
const BYTES: usize = DEPTH + (192 << 10);
const SCOUT_BYTES: usize = 256 << 20;

/// A frame touches every page that it covers, so it cannot step over this.
const MARK: [u8; 4096] = [0xa5; 4096];
/// The stacks that are kept between launches: those of the largest block.
const KEPT: usize = 1024;

thread_local! {
    /// Ordinary stacks and the scout's, to use again: mapping one costs as much as a hundred short threads.
    static SPARE: RefCell<[Vec<DefaultStack>; 2]> = const { RefCell::new([Vec::new(), Vec::new()]) };
}

pub fn take(scout: bool) -> Option<DefaultStack> {
    let spare = SPARE.with_borrow_mut(|spare| spare[usize::from(scout)].pop());
    spare.or_else(|| DefaultStack::new(if scout { SCOUT_BYTES } else { BYTES }).ok())
}

pub fn give_back(stack: DefaultStack, scout: bool) {
    SPARE.with_borrow_mut(|spare| spare[usize::from(scout)].push(stack));
}

pub fn trim() {
    SPARE.with_borrow_mut(|[ordinary, _]| ordinary.truncate(KEPT));
}

/// The mark in a scout's stack.
#[derive(Clone, Copy)]
pub struct Mark(*mut [u8; MARK.len()]);

impl Mark {
    /// Marks a scout's stack before it runs. Windows lets a stack be touched only from its top down.
    pub fn set(stack: &mut DefaultStack) -> Option<Self> {
        let (base, limit) = (stack.base().get(), stack.limit().get());
        (cfg!(unix) && base - limit >= SCOUT_BYTES).then(|| {
            let mark = std::ptr::with_exposed_provenance_mut::<[u8; MARK.len()]>(base - DEPTH);
            // SAFETY: the bytes lie within the stack, far from its guard page, and nothing runs on it.
            unsafe { mark.write(MARK) };
            Self(mark)
        })
    }

    /// # Safety
    /// The stack must still exist, and nothing may be running on it.
    pub unsafe fn is_overrun(self) -> bool {
        // SAFETY: the caller's promise. The bytes are mapped memory, which always has a value.
        unsafe { self.0.read_volatile() != MARK }
    }
}
