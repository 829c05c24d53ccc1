//! A search of the tree with any volume in place of a ray: does it touch a shape?

use core::mem::MaybeUninit;

use super::stack::Stack;
use super::{Intersector, LEAF, NONE, STACK_LINKS, Tree};
use crate::raytrace::intrinsics::do_not_unroll;
use crate::raytrace::records::Storage;

/// What a search does with a box.
pub enum Verdict {
    /// The volume misses it.
    Skip,
    /// Its contents decide.
    Open,
    /// It counts as a shape that is touched.
    Accept,
}

/// Whether `judge` accepts a box of `tree`, or opens the way to a shape that `touches` accepts. `P` is the shapes' kind.
#[inline(always)]
pub fn search<S: Storage, P: Intersector>(
    records: S,
    tree: Tree,
    judge: impl Fn(Tree) -> Verdict,
    touches: impl Fn(u32) -> bool,
) -> bool {
    if tree.link == NONE || matches!(judge(tree), Verdict::Skip) {
        return false;
    }
    let mut links = [MaybeUninit::uninit(); STACK_LINKS];
    let mut stack = Stack::<S>::new(&mut links);
    let mut link = tree.link;
    while link != NONE {
        if link < LEAF {
            for index in 0..P::NODES.width {
                let child = P::NODES.child(records, link, index);
                match if child.link == NONE { Verdict::Skip } else { judge(child) } {
                    Verdict::Skip => {}
                    Verdict::Open => stack.push(child.link),
                    Verdict::Accept => return true,
                }
            }
        }
        while link >= LEAF {
            do_not_unroll();
            if touches(link % LEAF) {
                return true;
            }
            link -= LEAF - P::QUADS;
        }
        // SAFETY: the search ends when it pops `NONE`.
        link = unsafe { stack.pop() };
    }
    false
}
