//! Walks a bounding volume hierarchy: a binary tree of boxes, with a few shapes in each leaf.
//!
//! A node holds the boxes of both its children, so one visit decides between them. A box is a centre and half its
//! sides. A ray then crosses each pair of faces at `middle ± half·|1/direction|`, which takes three multiply-adds and
//! no sorting of the two.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable};
use gpu_std::{Quad, approx};

use super::instructions::do_not_unroll;
use super::records::{Storage, quad};
use crate::math::{Ray, Vec3};

/// The most nodes from the root to a leaf.
pub const MAX_DEPTH: usize = 63;
/// The size of the stack that a walk needs.
pub const STACK_LINKS: usize = MAX_DEPTH + 1;
/// Quads in a node.
pub const NODE_QUADS: u32 = 3;
/// A link is the index of a record, plus this for each shape if it leads to a leaf.
pub const LEAF: u32 = 1 << 28;
/// A link or a record that is none.
pub const NONE: u32 = u32::MAX;

/// A box, and a link to what is in it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tree {
    /// The middle of the box.
    pub center: Vec3,
    /// Half its sides.
    pub half: Vec3,
    /// A node, a [`LEAF`], or [`NONE`].
    pub link: u32,
}

/// The quads of a node. To fit in three, the sides in x and y share a word, rounded up to 16 bits each.
pub fn node(left: Tree, right: Tree) -> [Quad<f32>; NODE_QUADS as usize] {
    let short = |side: f32| side.to_bits().div_ceil(1 << 16);
    let pair = |half: Vec3| f32::from_bits(short(half.x) << 16 | short(half.y));
    [
        quad(left.center, f32::from_bits(left.link)),
        quad(right.center, f32::from_bits(right.link)),
        Quad([pair(left.half), left.half.z, pair(right.half), right.half.z]),
    ]
}

#[inline(always)]
fn children(records: impl Storage, node: u32) -> (Tree, Tree) {
    // The bits of y are left in x, which only makes the box a little wider.
    let child = |(center, link): (Vec3, f32), pair: f32, z: f32| Tree {
        center,
        half: Vec3::new(pair, f32::from_bits(pair.to_bits() << 16), z),
        link: link.to_bits(),
    };
    let Quad(sides) = records.quad(node as usize + 2);
    (child(records.read(node, 0), sides[0], sides[1]), child(records.read(node, 1), sides[2], sides[3]))
}

/// The nearest shape found so far along a ray.
#[derive(Clone, Copy)]
pub(super) struct Hit {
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

/// A ray, made ready for the one kind of shape in a tree's leaves.
pub(super) trait Probe {
    /// Quads in a shape.
    const QUADS: u32;

    fn new(ray: Ray) -> Self;

    /// Offers `shape` to `hit` if the ray meets it.
    fn test(&self, records: impl Storage, shape: u32, hit: &mut Hit);
}

/// A ray, made ready for boxes: it reaches the coordinate `c` at the distance `c·slope + start`.
#[derive(Clone, Copy)]
pub(super) struct Slabs {
    slope: Vec3,
    start: Vec3,
}

impl Slabs {
    #[inline(always)]
    pub fn new(Ray { origin, direction }: Ray) -> Self {
        // This keeps the slope of a ray along an axis finite, and is lost in the rounding of any other.
        const TILT: f32 = 1e-20;
        let Vec3 { x, y, z } = direction + Vec3::new(TILT, TILT, TILT);
        let slope = Vec3::new(approx::recip(x), approx::recip(y), approx::recip(z));
        Self { slope, start: -(origin * slope) }
    }

    /// Whether the ray is in the box of `tree` before `limit`, and the bits of the distance from which it is.
    ///
    /// As integers, the bits of positive numbers keep their order and those of negative ones stay below 0. That is all
    /// that matters here, and recent GPUs find the largest of three integers in one instruction.
    #[inline(always)]
    pub fn enter(&self, Tree { center, half, .. }: Tree, limit: f32) -> (bool, i32) {
        let Self { slope, start } = *self;
        let middle = center.mul_add_each(slope, start);
        let (near, far) = ((-half).mul_add_each(slope.abs(), middle), half.mul_add_each(slope.abs(), middle));
        let bits = |distance: f32| distance.to_bits() as i32;
        let entry = bits(near.x).max(bits(near.y)).max(bits(near.z)).max(0);
        (entry <= bits(far.x).min(bits(far.y)).min(bits(far.z)).min(bits(limit)), entry)
    }

    /// Brings `hit` to the nearest shape of `tree` along `ray`, or with `ANY` to the first that it finds.
    #[inline(always)]
    pub fn walk<S: Storage, P: Probe, const ANY: bool>(&self, records: S, tree: Tree, ray: Ray, hit: &mut Hit) {
        if tree.link == NONE || (ANY && hit.shape != NONE) || !self.enter(tree, hit.distance).0 {
            return;
        }
        let probe = P::new(ray);
        let mut links = [MaybeUninit::uninit(); STACK_LINKS];
        let mut later = Stack::<S>::new(&mut links);
        let mut link = tree.link;
        loop {
            while link < LEAF {
                let (left, right) = children(records, link);
                let (in_left, to_left) = self.enter(left, hit.distance);
                let (in_right, to_right) = self.enter(right, hit.distance);
                // The nearer child goes first, in the hope of a hit that rules out the other.
                let right_first = !in_left | (!ANY & in_right & (to_right < to_left));
                link = if right_first { right.link } else { left.link };
                if in_left & in_right {
                    later.push(if right_first { left.link } else { right.link });
                }
                if !(in_left | in_right) {
                    // SAFETY: the walk ends when it pops `NONE`.
                    link = unsafe { later.pop() };
                }
            }
            if link == NONE {
                return;
            }
            // Each turn takes one from the leaf's count and moves on to its next shape.
            while link >= LEAF {
                do_not_unroll();
                probe.test(records, link % LEAF, hit);
                link -= LEAF - P::QUADS;
            }
            if ANY && hit.shape != NONE {
                return;
            }
            // SAFETY: as above.
            link = unsafe { later.pop() };
        }
    }
}

/// Whether `is_wanted` holds for the link of some leaf, of those whose every box on the way `touches` accepts.
#[inline(always)]
pub(super) fn any_leaf<S: Storage>(
    records: S,
    tree: Tree,
    touches: impl Fn(Tree) -> bool,
    is_wanted: impl Fn(u32) -> bool,
) -> bool {
    let mut links = [MaybeUninit::uninit(); STACK_LINKS];
    let mut later = Stack::<S>::new(&mut links);
    let mut link = if tree.link != NONE && touches(tree) { tree.link } else { NONE };
    while link != NONE {
        let mut next = NONE;
        if link < LEAF {
            let (left, right) = children(records, link);
            next = if touches(right) { right.link } else { NONE };
            if touches(left) {
                if next != NONE {
                    later.push(next);
                }
                next = left.link;
            }
        } else if is_wanted(link) {
            return true;
        }
        // SAFETY: the walk ends when it pops `NONE`.
        link = if next == NONE { unsafe { later.pop() } } else { next };
    }
    false
}

/// Links still to visit, above one that is [`NONE`].
///
/// On a GPU they lie in local memory, where clearing them all would cost more than most walks. With a bare pointer a
/// push or a pop is two instructions.
struct Stack<'a, S> {
    top: *mut u32,
    last: *mut u32,
    marker: PhantomData<(&'a mut u32, S)>,
}

impl<'a, S: Storage> Stack<'a, S> {
    #[inline(always)]
    fn new(links: &'a mut [MaybeUninit<u32>; STACK_LINKS]) -> Self {
        links[0].write(NONE);
        let top = links.as_mut_ptr().cast::<u32>();
        Self { top, last: top.wrapping_add(MAX_DEPTH), marker: PhantomData }
    }

    #[inline(always)]
    fn push(&mut self, link: u32) {
        assert!(S::TRUSTED || self.top != self.last, "the tree is too deep");
        // SAFETY: there is room, as checked. In a trusted tree there is too, since a walk keeps one link a level.
        unsafe {
            self.top = self.top.add(1);
            self.top.write(link);
        }
    }

    /// # Safety
    /// Once it has returned [`NONE`], the stack must not be used again.
    #[inline(always)]
    unsafe fn pop(&mut self) -> u32 {
        // SAFETY: every place from the `NONE` to the top has been written.
        let link = unsafe { self.top.read() };
        self.top = self.top.wrapping_sub(1);
        link
    }
}
