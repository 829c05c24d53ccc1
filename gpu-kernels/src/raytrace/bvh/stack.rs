//! The traversal stack: the subtrees that a ray has still to visit.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::{NONE, STACK_LINKS};
use crate::raytrace::records::Storage;

/// A stack of links, with [`NONE`] at the bottom as a sentinel.
///
/// On a GPU they lie in local memory, where clearing them all would cost more than most traversals. With a bare pointer
/// a push or a pop is two instructions.
pub struct Stack<'a, S> {
    top: *mut u32,
    last: *mut u32,
    marker: PhantomData<(&'a mut u32, S)>,
}

impl<'a, S: Storage> Stack<'a, S> {
    #[inline(always)]
    pub fn new(links: &'a mut [MaybeUninit<u32>; STACK_LINKS]) -> Self {
        links[0].write(NONE);
        let top = links.as_mut_ptr().cast::<u32>();
        Self { top, last: top.wrapping_add(STACK_LINKS - 1), marker: PhantomData }
    }

    #[inline(always)]
    pub fn push(&mut self, link: u32) {
        assert!(S::TRUSTED || self.top != self.last, "the tree is too deep");
        // SAFETY: there is room, as checked. In a trusted tree there is too, since `STACK_LINKS` allows for its depth.
        unsafe {
            self.top = self.top.add(1);
            self.top.write(link);
        }
    }

    /// # Safety
    /// Once it has returned [`NONE`], the stack must not be used again.
    #[inline(always)]
    pub unsafe fn pop(&mut self) -> u32 {
        // SAFETY: every place from the `NONE` to the top has been written.
        let link = unsafe { self.top.read() };
        self.top = self.top.wrapping_sub(1);
        link
    }
}
