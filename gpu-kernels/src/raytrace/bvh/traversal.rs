//! While-while traversal (Aila and Laine, "Understanding the Efficiency of Ray Traversal on GPUs", 2009).
//!
//! One inner loop descends through nodes until it reaches a leaf, and another tests the leaf's shapes. So the lanes of
//! a warp test boxes together, and then shapes together. A lane that has found a leaf idles until the descent ends, so
//! in a deep tree that is cut short after a few nodes.

use core::mem::MaybeUninit;

use super::stack::Stack;
use super::{Format, LEAF, NONE, STACK_LINKS, Slabs, Span, Tree, oriented};
use crate::math::{Ray, Vec3};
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
    /// The tree's nodes.
    const NODES: Format;
    /// The most nodes that a lane visits before the others get to test their leaves.
    const NODES_IN_A_ROW: Option<u32>;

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
        let ahead = |hit: &Hit| Span { near: 0.0, far: hit.distance };
        if tree.link == NONE || (ANY_HIT && hit.shape != NONE) || !self.enter(tree, ahead(hit)).0 {
            return;
        }
        let intersector = P::new(ray);
        let mut links = [MaybeUninit::uninit(); STACK_LINKS];
        let mut stack = Stack::<S>::new(&mut links);
        let mut link = tree.link;
        while link != NONE {
            let mut visited = 0;
            while link < LEAF && P::NODES_IN_A_ROW.is_none_or(|most| visited < most) {
                // SAFETY: the traversal ends when it pops `NONE`.
                link = unsafe { self.visit::<S, P, ANY_HIT>(records, link, ray, ahead(hit), &mut stack) };
                visited += 1;
            }
            if (LEAF..NONE).contains(&link) {
                // One subtraction lowers the leaf's count by one and advances its index to the next shape.
                while link >= LEAF {
                    do_not_unroll();
                    intersector.test(records, link % LEAF, hit);
                    link -= LEAF - P::QUADS;
                }
                // SAFETY: as above.
                link = if ANY_HIT && hit.shape != NONE { NONE } else { unsafe { stack.pop() } };
            }
        }
    }

    /// Tests the children of the node at `link`, and gives the link to go on with.
    ///
    /// # Safety
    /// Once it has returned [`NONE`], `stack` must not be used again.
    #[inline(always)]
    unsafe fn visit<S: Storage, P: Intersector, const ANY_HIT: bool>(
        &self,
        records: S,
        link: u32,
        ray: Ray,
        mut span: Span,
        stack: &mut Stack<S>,
    ) -> u32 {
        if P::NODES.has_slab {
            let [x, y, z, offset] = P::NODES.read(records, link, P::NODES.box_quads());
            span = oriented::clip(span, ray, (Vec3::new(x, y, z), offset));
        }
        let (mut found, mut next, mut best) = (false, NONE, if ANY_HIT { i32::MIN } else { i32::MAX });
        for index in 0..P::NODES.width {
            let child = P::NODES.child(records, link, index);
            let (is_in, entry) = self.enter(child, span);
            // The nearest child goes first, in the hope of a hit that rules out the others. For a shadow ray in
            // a mesh it is the furthest: the nearest mostly holds the surface that the ray leaves.
            let goes_first = is_in
                & match (ANY_HIT, P::NODES.has_slab) {
                    (false, _) => entry <= best,
                    (true, true) => entry >= best,
                    (true, false) => !found,
                };
            let later = if goes_first { next } else { child.link };
            if is_in & found {
                stack.push(later);
            }
            (next, best) = if goes_first { (child.link, entry) } else { (next, best) };
            found |= is_in;
        }
        // SAFETY: the caller's promise.
        if found { next } else { unsafe { stack.pop() } }
    }
}
