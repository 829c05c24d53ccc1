//! A bounding volume hierarchy (BVH): a binary tree of boxes, with a few shapes in each leaf. The host builds it.
//!
//! A node holds the boxes of both its children, so that one visit decides between them.

mod slabs;
mod stack;
mod traversal;

use bytemuck::{Pod, Zeroable};
use gpu_std::Quad;
pub(super) use slabs::Slabs;
pub(super) use traversal::{Hit, Intersector, any_leaf};

use super::records::{Storage, quad};
use crate::math::Vec3;

/// The most nodes from the root to a leaf.
pub const MAX_DEPTH: usize = 63;
/// The size of the stack that a traversal needs.
pub const STACK_LINKS: usize = MAX_DEPTH + 1;
/// Quads in a node.
pub const NODE_QUADS: u32 = 3;
/// A link to a node is the node's index. A link to a leaf is `shapes·LEAF + the index of its first shape`.
pub const LEAF: u32 = 1 << 28;
/// No link, or no shape.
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
    // y's 16 bits stay as the low bits of x. That saves a mask, and only makes the box a little wider.
    let child = |(center, link): (Vec3, f32), pair: f32, z: f32| Tree {
        center,
        half: Vec3::new(pair, f32::from_bits(pair.to_bits() << 16), z),
        link: link.to_bits(),
    };
    let Quad(sides) = records.quad(node as usize + 2);
    (child(records.read(node, 0), sides[0], sides[1]), child(records.read(node, 1), sides[2], sides[3]))
}
