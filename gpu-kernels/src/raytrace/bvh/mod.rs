//! A bounding volume hierarchy (BVH): a tree of boxes, with a few shapes in each leaf. The host builds it.
//!
//! A node holds the boxes of all its children, so that one visit decides among them:
//!
//! ```text
//! | three quads for each pair of children | its oriented slab, if it has one |
//! ```

mod oriented;
mod search;
mod slabs;
mod stack;
mod traversal;

use bytemuck::{Pod, Zeroable};
use gpu_std::Quad;
pub(super) use search::{Verdict, search};
pub(super) use slabs::{Slabs, Span};
pub(super) use traversal::{Hit, Intersector};

use super::records::{Storage, quad};
use crate::math::Vec3;

/// The greatest depth of a tree. On the way from the root to a leaf, a node counts once for each child that is left for later.
pub const MAX_DEPTH: usize = 63;
/// The nodes of the spheres' tree.
pub const SPHERE_NODES: Format = Format { width: 2, has_slab: false };
/// Those of the triangles' tree.
pub const TRIANGLE_NODES: Format = Format { width: 4, has_slab: true };
/// The size of the stack that a traversal needs. The two more are for the sentinel, and for the child that a search pushes
/// and pops at once.
pub const STACK_LINKS: usize = MAX_DEPTH + 2;
/// A link to a leaf is `shapes·LEAF + the index of its first shape`. A link to a node is smaller: it is
/// the index of its first quad, divided by its size.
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

impl Tree {
    /// A box that is inside out, so that no ray enters it.
    pub const EMPTY: Self = Self { center: Vec3::ZERO, half: Vec3::new(-1e30, -1e30, -1e30), link: NONE };
}

/// What each node of a tree holds.
#[derive(Clone, Copy)]
pub struct Format {
    /// The children that it has room for: an even number.
    pub width: usize,
    /// Whether an oriented slab follows their boxes.
    pub has_slab: bool,
}

impl Format {
    /// The quads of the children's boxes.
    pub const fn box_quads(self) -> usize {
        3 * self.width / 2
    }

    /// All its quads.
    pub const fn quads(self) -> usize {
        self.box_quads() + self.has_slab as usize
    }

    /// Quad number `part` of the node at `link`.
    #[inline(always)]
    fn read(self, records: impl Storage, link: u32, part: usize) -> [f32; 4] {
        records.quad(link as usize * self.quads() + part).0
    }

    /// Child number `index` of the node at `link`.
    #[inline(always)]
    fn child(self, records: impl Storage, link: u32, index: usize) -> Tree {
        let (first, side) = (index / 2 * 3, index % 2);
        let ([x, y, z, below], sides) = (self.read(records, link, first + side), self.read(records, link, first + 2));
        let (xy, half_z) = if side == 0 { (sides[0], sides[1]) } else { (sides[2], sides[3]) };
        // y's 16 bits stay as the low bits of x. That saves a mask, and only makes the box a little wider.
        let half = Vec3::new(xy, f32::from_bits(xy.to_bits() << 16), half_z);
        Tree { center: Vec3::new(x, y, z), half, link: below.to_bits() }
    }
}

/// The quads of a pair of children. To fit in three, the sides in x and y share a word, rounded up to 16 bits each.
pub fn pair(left: Tree, right: Tree) -> [Quad<f32>; 3] {
    let short = |side: f32| side.to_bits().div_ceil(1 << 16);
    let xy = |half: Vec3| f32::from_bits(short(half.x) << 16 | short(half.y));
    [
        quad(left.center, f32::from_bits(left.link)),
        quad(right.center, f32::from_bits(right.link)),
        Quad([xy(left.half), left.half.z, xy(right.half), right.half.z]),
    ]
}
