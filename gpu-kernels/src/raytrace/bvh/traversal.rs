//! While-while traversal (Aila and Laine, "Understanding the Efficiency of Ray Traversal on GPUs", 2009).
//!
//! One inner loop descends through nodes until it reaches a leaf, and another tests the leaf's shapes. So the lanes of
//! a warp test boxes together, and then shapes together.

use core::mem::MaybeUninit;

use super::stack::Stack;
use super::{LEAF, NONE, STACK_LINKS, Slabs, Tree, children};
use crate::math::Ray;
use crate::raytrace::intrinsics::do_not_unroll;
use crate::raytrace::records::Storage;

/// The closest hit found so far along a ray.
#[derive(Clone, Copy)]
pub struct Hit {
    /// How far away it is, or how far to look.
    pub distance: f32,
    /// Its record, or [`NONE`].
    pub shape: u32,
}

impl Hit {
    /// Takes `shape` if it lies ahead and nearer. A distance that is NaN does not.
    #[inline(always)]
    pub fn offer(&mut self, shape: u32, distance: f32) {
        if (distance > 0.0) & (distance < self.distance) {
            *self = Self { distance, shape };
        }
    }
}

/// A ray, prepared for intersection tests with the one kind of shape in a tree's leaves.
pub trait Intersector {
    /// Quads in a shape.
    const QUADS: u32;

    fn new(ray: Ray) -> Self;

    /// Offers `shape` to `hit` if the ray meets it.
    fn test(&self, records: impl Storage, shape: u32, hit: &mut Hit);
}

impl Slabs {
    /// Updates `hit` with the closest hit in `tree`. With `ANY_HIT`, which is enough for a shadow ray, the first will
    /// do.
    #[inline(always)]
    pub fn traverse<S: Storage, P: Intersector, const ANY_HIT: bool>(
        &self,
        records: S,
        tree: Tree,
        ray: Ray,
        hit: &mut Hit,
    ) {
        if tree.link == NONE || (ANY_HIT && hit.shape != NONE) || !self.enter(tree, hit.distance).0 {
            return;
        }
        let intersector = P::new(ray);
        let mut links = [MaybeUninit::uninit(); STACK_LINKS];
        let mut stack = Stack::<S>::new(&mut links);
        let mut link = tree.link;
        loop {
            while link < LEAF {
                let (left, right) = children(records, link);
                let (in_left, to_left) = self.enter(left, hit.distance);
                let (in_right, to_right) = self.enter(right, hit.distance);
                // The nearer child goes first, in the hope of a hit that rules out the other.
                let right_first = !in_left | (!ANY_HIT & in_right & (to_right < to_left));
                link = if right_first { right.link } else { left.link };
                if in_left & in_right {
                    stack.push(if right_first { left.link } else { right.link });
                }
                if !(in_left | in_right) {
                    // SAFETY: the traversal ends when it pops `NONE`.
                    link = unsafe { stack.pop() };
                }
            }
            if link == NONE {
                return;
            }
            // One subtraction lowers the leaf's count by one and advances its index to the next shape.
            while link >= LEAF {
                do_not_unroll();
                intersector.test(records, link % LEAF, hit);
                link -= LEAF - P::QUADS;
            }
            if ANY_HIT && hit.shape != NONE {
                return;
            }
            // SAFETY: as above.
            link = unsafe { stack.pop() };
        }
    }
}

/// Enters each box that `touches` accepts, and says whether it reaches a leaf whose link `is_wanted` accepts.
#[inline(always)]
pub fn any_leaf<S: Storage>(
    records: S,
    tree: Tree,
    touches: impl Fn(Tree) -> bool,
    is_wanted: impl Fn(u32) -> bool,
) -> bool {
    let mut links = [MaybeUninit::uninit(); STACK_LINKS];
    let mut stack = Stack::<S>::new(&mut links);
    let mut link = if tree.link != NONE && touches(tree) { tree.link } else { NONE };
    while link != NONE {
        let mut next = NONE;
        if link < LEAF {
            let (left, right) = children(records, link);
            next = if touches(right) { right.link } else { NONE };
            if touches(left) {
                if next != NONE {
                    stack.push(next);
                }
                next = left.link;
            }
        } else if is_wanted(link) {
            return true;
        }
        // SAFETY: the traversal ends when it pops `NONE`.
        link = if next == NONE { unsafe { stack.pop() } } else { next };
    }
    false
}
